package llvmir

import (
	"github.com/tblgen/tblgen/globalisel/mir"
)

// popVector makes a vector of the lanes on top of the stack.
func (b *body) popVector(t *typ) mir.Reg {
	if !t.low.IsVector() {
		return b.pop(t).r
	}
	return b.popInto(mir.GBuildVector, t.low, int(t.count))
}

// spread returns a value of type t with r in every lane.
func (b *body) spread(t *typ, r mir.Reg) mir.Reg {
	if !t.low.IsVector() {
		return r
	}
	for range t.count {
		b.stack = append(b.stack, r)
	}
	return b.popVector(t)
}

// lanes returns those of a vector, each in a register.
func (b *body) lanes(x operand) []mir.Reg {
	if !x.t.low.IsVector() {
		return []mir.Reg{x.r}
	}
	f, lanes, first := b.f, make([]mir.Reg, x.t.count), len(b.f.Operands)
	for i := range lanes {
		lanes[i] = f.NewReg(x.t.elem.low, 0, 0)
		f.Operands = append(f.Operands, lanes[i].Def())
	}
	f.Operands = append(f.Operands, x.r.Use())
	b.out.Close(mir.GUnmergeValues, len(lanes), first)
	return lanes
}

func (b *body) vector() operand {
	at := b.at
	t := b.valueType()
	if t.kind != vectorKind {
		b.failf(at, "expected a vector type, not %s", t)
	}
	return b.value(t)
}

// laneIndex reads a comma and an index into a vector. It returns 0 for a constant that is out of range.
func (b *body) laneIndex(vector *typ) mir.Reg {
	b.expect(',')
	index := b.value(b.scalarInteger())
	n, known := b.constantOf(index.r)
	if !known {
		return b.out.Resize(mir.GZext, b.address().low, index.r)
	}
	if index.t.bits() < 64 {
		n &= 1<<index.t.bits() - 1
	}
	if n < 0 || n >= vector.count {
		return 0
	}
	return b.integerConstant(b.address().low, n)
}

func (b *body) extractElement() operand {
	x := b.vector()
	t, index := x.t.elem, b.laneIndex(x.t)
	switch {
	case index == 0:
		return operand{t, b.undefined(t.low)}
	case x.t.count == 1:
		return operand{t, x.r}
	}
	return operand{t, b.out.Value(mir.GExtractVectorElt, t.low, x.r.Use(), index.Use())}
}

func (b *body) insertElement() operand {
	x := b.vector()
	b.expect(',')
	lane, index := b.typed(x.t.elem), b.laneIndex(x.t)
	switch {
	case index == 0:
		return operand{x.t, b.undefined(x.t.low)}
	case x.t.count == 1:
		return operand{x.t, lane}
	}
	return operand{x.t, b.out.Value(mir.GInsertVectorElt, x.t.low, x.r.Use(), lane.Use(), index.Use())}
}

// shuffleMask reads one that chooses among so many lanes. An undefined entry is -1.
func (b *body) shuffleMask(lanes int64) []int32 {
	at := b.at
	t := b.valueType()
	if t.kind != vectorKind || t.elem != b.ints[32] {
		b.failf(at, "the mask of a shuffle is a vector of i32, not %s", t)
	}
	mask := make([]int32, t.count)
	entry := func() int32 {
		switch {
		case b.eatWord("undef") || b.eatWord("poison"):
			return -1
		case b.eatWord("zeroinitializer"):
			return 0
		}
		return int32(b.number(lanes-1, "an entry of this mask"))
	}
	if b.ch == '<' {
		b.elements(t, func(_ *typ, i int64) { mask[i] = entry() })
		return mask
	}
	splat := b.splat(t)
	if !splat && b.is(digit) {
		b.expected("a value of type " + t.String())
	}
	all := entry()
	if splat {
		b.expect(')')
	}
	for i := range mask {
		mask[i] = all
	}
	return mask
}

func (b *body) shuffle() operand {
	x := b.vector()
	b.expect(',')
	y := operand{x.t, b.typed(x.t)}
	b.expect(',')
	mask := b.shuffleMask(2 * x.t.count)
	t := b.vectorOf(int64(len(mask)), x.t.elem, b.pos())
	if x.t.count == 1 || t.count == 1 { // which MIR takes for scalars
		lanes := append(append([]mir.Reg{b.undefined(t.elem.low)}, b.lanes(x)...), b.lanes(y)...)
		for _, i := range mask {
			b.stack = append(b.stack, lanes[i+1])
		}
		return operand{t, b.popVector(t)}
	}
	o := b.f.NewMask(mask...)
	return operand{t, b.out.Value(mir.GShuffleVector, t.low, x.r.Use(), y.r.Use(), o)}
}

// reduction makes the intrinsics llvm.vector.reduce.*. Those of two operands start from the first.
func (b *body) reduction(s *site) operand {
	x := s.args[len(s.args)-1]
	switch {
	case x.t.count > 1:
		return b.operation(s)
	case len(s.args) == 1:
		return operand{s.result, x.r}
	case s.op == mir.GVecreduceSeqFadd:
		return operand{s.result, b.out.Binary(mir.GFadd, s.args[0].r, x.r)}
	}
	return operand{s.result, b.out.Binary(mir.GFmul, s.args[0].r, x.r)}
}

// firstSetLane makes llvm.experimental.cttz.elts.
func (b *body) firstSetLane(s *site) operand {
	x := s.args[0].operand
	lanes, r := b.lanes(x), b.integerConstant(s.result.low, max(1, x.t.count))
	for i := len(lanes) - 1; i >= 0; i-- {
		r = b.out.Select(b.out.Compare(mir.IntNE, lanes[i], b.zero(x.t.lane)), b.integerConstant(s.result.low, int64(i)), r)
	}
	return operand{s.result, r}
}
