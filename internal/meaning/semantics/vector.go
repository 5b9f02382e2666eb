package semantics

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// structure runs the instructions that only move values or their lanes about, and so can leave poison behind.
func (s *Side) structure(in *Instr) ([]Value, bool) {
	if len(in.Results) == 0 {
		return nil, false
	}
	t, ops := in.Results[0], in.Operands
	var v Value
	switch in.Op {
	case mir.GImplicitDef:
		v = s.Poison(t)
	case mir.GConstant, mir.GFconstant, mir.GFrameIndex, mir.GGlobalValue, mir.GConstantPool, mir.GBlockAddr, mir.GJumpTable:
		v = build(t, func(int) Lane { return s.Lane(s.SExt(ops[0].Lanes[0].Bits, t.Elem().Bits())) })
	case mir.GStepVector:
		step := s.SExt(ops[0].Lanes[0].Bits, t.Elem().Bits())
		v = build(t, func(i int) Lane { return s.Lane(s.Mul(step, s.Like(step, int64(i)))) })
	case mir.Copy, mir.GConstantFoldBarrier, mir.GBitcast:
		v = s.regroup(ops[0].Value, 0, t)
	case mir.GFreeze:
		v = s.Freeze(ops[0].Value)
	case mir.GSelect:
		v = s.choose(in)
	case mir.GBuildVector, mir.GConcatVectors, mir.GMergeValues:
		v = s.regroup(joined(ops), 0, t)
	case mir.GUnmergeValues:
		parts := make([]Value, len(in.Results))
		for i := range parts {
			parts[i] = s.regroup(ops[0].Value, i*t.Bits(), t)
		}
		return parts, true
	case mir.GBuildVectorTrunc, mir.GSplatVector:
		v = build(t, func(i int) Lane { return s.Slice(ops[i%len(ops)].Value, 0, t.Elem().Bits()) })
	case mir.GExtract, mir.GExtractSubvector, mir.GInsert, mir.GInsertSubvector:
		v = s.part(in)
	case mir.GExtractVectorElt:
		v = Value{t, []Lane{s.Element(ops[0].Lanes, ops[1].Lanes[0].Bits)}}
		v.Lanes[0] = s.poisonIf(v.Lanes[0], ops[1].Lanes[0].Poison)
	case mir.GInsertVectorElt:
		index := ops[2].Lanes[0]
		v = build(t, func(i int) Lane {
			here := s.And(s.Not(s.ops.Below(index.Bits, i)), s.ops.Below(index.Bits, i+1))
			return s.poisonIf(s.Pick(here, ops[1].Lanes[0], ops[0].Lanes[i]), s.Or(index.Poison, s.Not(s.ops.Below(index.Bits, t.Lanes()))))
		})
	case mir.GShuffleVector:
		if lanes := slices.Concat(ops[0].Lanes, ops[1].Lanes); len(ops[2].Mask) == t.Lanes() {
			v = build(t, func(i int) Lane { return s.Element(lanes, ops[2].Mask[i]) })
		}
	case mir.GSignBits:
		v = s.Of(t, s.ZExt(s.Bits(s.Freeze(build(mir.Vector(len(ops[0].Lanes), mir.S1), func(i int) Lane {
			return Lane{s.Sign(ops[0].Lanes[i].Bits), ops[0].Lanes[i].Poison, s.no}
		}))), t.Bits()))
	default:
		op, ok := arith.Step(in.Op)
		if in.Op == mir.GVecreduceFadd && len(ops[0].Lanes) <= 2 { // of more lanes, the order is open
			op = mir.GFadd
		} else if !ok || isAtomic(in.Op) {
			return nil, false
		}
		v = s.reduce(op, t, ops)
	}
	if len(v.Lanes) != t.Lanes() || v.Lanes[0].Bits.Width != t.Elem().Bits() {
		Refuse("the operands of %s do not fit its result, %s", s.Machine.OpName(in.Op), t)
	}
	return []Value{v}, true
}

func (s *Side) regroup(v Value, low int, t mir.Type) Value {
	if s.Machine.BigEndian && (v.Type.IsVector() || t.IsVector()) && v.Type.Elem().Bits() != t.Elem().Bits() {
		Refuse("the order of lanes on a big-endian machine is not known")
	}
	return s.Part(v, low, t)
}

// joined returns the lanes of some values of one type as one vector.
func joined(ops []Operand) Value {
	var lanes []Lane
	for _, o := range ops {
		lanes = append(lanes, o.Lanes...)
	}
	return Value{mir.Vector(len(lanes), mir.Scalar(ops[0].Type.Elem().Bits())), lanes}
}

func (s *Side) choose(in *Instr) Value {
	c, x, y := in.Operands[0].Value, in.Operands[1].Value, in.Operands[2].Value
	if len(x.Lanes) != len(y.Lanes) || len(x.Lanes) != in.Results[0].Lanes() || c.Type.IsVector() && len(c.Lanes) != len(x.Lanes) {
		return Value{}
	}
	results, _ := s.byLane(in)
	return results[0]
}

// Element returns the lane at an index, or poison. It is a tree over the bits of the index.
func (w *World) Element(lanes []Lane, index *term.Term) Lane {
	var pick func(first, bit int) Lane
	pick = func(first, bit int) Lane {
		switch {
		case bit < 0:
			return lanes[first]
		case first+1<<bit >= len(lanes) || bit >= index.Width || w.Bit(index, bit).Is(0):
			return pick(first, bit-1)
		case w.Bit(index, bit).Is(1):
			return pick(first+1<<bit, bit-1)
		}
		return w.Pick(w.Bit(index, bit), pick(first+1<<bit, bit-1), pick(first, bit-1))
	}
	return w.poisonIf(pick(0, MaskBits), w.Not(w.ops.Below(index, len(lanes))))
}

func (s *Side) part(in *Instr) Value {
	whole, t := in.Operands[0].Value, in.Results[0]
	at := s.Number(in.Operands[len(in.Operands)-1].Lanes[0].Bits)
	if at < 0 || at > mir.MaxBits {
		return Value{}
	} else if in.Op == mir.GExtractSubvector || in.Op == mir.GInsertSubvector {
		at *= int64(whole.Type.Elem().Bits())
	}
	if in.Op == mir.GExtract || in.Op == mir.GExtractSubvector {
		return s.regroup(whole, int(at), t)
	}
	return s.Insert(whole, in.Operands[1].Value, int(at))
}

// Insert returns a value with another in the place of its bits from low on.
func (w *World) Insert(whole, part Value, low int) Value {
	size, end := whole.Type.Elem().Bits(), low+part.Type.Bits()
	if low < 0 || end > whole.Type.Bits() {
		Refuse("%s has no room for %s at bit %d", whole.Type, part.Type, low)
	}
	return build(whole.Type, func(i int) Lane {
		from, to, old := max(low, i*size), min(end, (i+1)*size), whole.Lanes[i]
		if from >= to {
			return old
		}
		l := w.Slice(part, from-low, to-from)
		if n := from - i*size; n > 0 {
			l = Lane{w.Concat(l.Bits, w.Extract(old.Bits, 0, n)), w.Or(l.Poison, old.Poison), w.no}
		}
		if n := (i+1)*size - to; n > 0 {
			l = Lane{w.Concat(w.Extract(old.Bits, size-n, n), l.Bits), w.Or(l.Poison, old.Poison), w.no}
		}
		return l
	})
}

// reduce combines the lanes of all operands, from the first to the last.
func (s *Side) reduce(op mir.Opcode, t mir.Type, ops []Operand) Value {
	all := joined(ops)
	elem := all.Type.Elem()
	v := Value{elem, all.Lanes[:1]}
	for i := 1; i < len(all.Lanes); i++ {
		v = s.Op(op, elem, v, Value{elem, all.Lanes[i : i+1]})
	}
	if t.Bits() > elem.Bits() {
		return s.Op(mir.GAnyext, t, v)
	}
	return Value{t, v.Lanes}
}
