package shuffle

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// Source is where one byte of a vector comes from: a byte of a register or, if that is 0, Undefined or Zero.
type Source struct {
	Reg  mir.Reg
	Byte int32
}

var (
	undefinedByte = Source{Byte: Undefined}
	zeroByte      = Source{Byte: Zero}
)

// maxBytes is the size of the largest vector that a chain can hold.
const maxBytes = 256

// Tracer follows bytes through shuffles, and through the operations that are shuffles in disguise.
type Tracer struct {
	F    *mir.Function
	bits Bits
}

// traceable reports whether a type is a vector that can be cut into bytes.
func traceable(t mir.Type) bool {
	return t.IsVector() && !t.IsPointer() && t.Elem().Bits()%8 == 0 && t.Elem().Bits() <= 64 && t.Bits() <= 8*maxBytes
}

func (t *Tracer) size(r mir.Reg) int { return t.F.Regs[r].Type.Bits() / 8 }

// span appends the sources of n bytes of a register.
func span(to []Source, r mir.Reg, from, n int) []Source {
	for i := range n {
		to = append(to, Source{r, int32(from + i)})
	}
	return to
}

func fill(to []Source, s Source, n int) []Source {
	for range n {
		to = append(to, s)
	}
	return to
}

// ConstantIndex returns the lane, of a vector of some type, that a register names.
func ConstantIndex(f *mir.Function, r mir.Reg, of mir.Type) (int, bool) {
	def := f.Regs[r].Def
	if f.Instrs[def].Op != mir.GConstant {
		return 0, false
	}
	o := f.Ops(def)[1]
	return int(o.Imm), o.Kind == mir.KindConst && o.Imm >= 0 && o.Imm < int64(of.Lanes())
}

// step returns the bytes of a register in terms of the operands of its definition, or nil if that is no shuffle. To see
// through an or, it looks depth definitions further.
func (t *Tracer) step(r mir.Reg, depth int) []Source {
	f := t.F
	def, typ := f.Regs[r].Def, f.Regs[r].Type
	if def == 0 || !traceable(typ) {
		return nil
	}
	ops, lane := f.Ops(def), typ.Elem().Bits()/8
	var bytes []Source
	switch op := f.Instrs[def].Op; op {
	case mir.GBitcast, mir.Copy:
		if from := castOf(f, r); from != 0 {
			bytes = span(nil, from, 0, t.size(r))
		}
	case mir.GShuffleVector:
		n := f.Regs[ops[1].Reg()].Type.Lanes()
		for _, e := range f.Mask(ops[3]) {
			if e < 0 {
				bytes = fill(bytes, undefinedByte, lane)
			} else {
				bytes = span(bytes, ops[1+int(e)/n].Reg(), int(e)%n*lane, lane)
			}
		}
	case mir.GConcatVectors:
		for _, o := range ops[1:] {
			bytes = span(bytes, o.Reg(), 0, t.size(o.Reg()))
		}
	case mir.GUnmergeValues:
		i := slices.IndexFunc(ops, func(o mir.Operand) bool { return o.Reg() == r })
		bytes = span(nil, ops[len(ops)-1].Reg(), i*t.size(r), t.size(r))
	case mir.GExtractSubvector:
		bytes = span(nil, ops[1].Reg(), int(ops[2].Imm)*lane, t.size(r))
	case mir.GInsertSubvector:
		bytes = t.insert(ops[1].Reg(), int(ops[3].Imm)*lane, span(nil, ops[2].Reg(), 0, t.size(ops[2].Reg())))
	case mir.GInsertVectorElt:
		if i, ok := ConstantIndex(f, ops[3].Reg(), typ); ok {
			bytes = t.insert(ops[1].Reg(), i*lane, t.element(ops[2].Reg(), lane))
		}
	case mir.GBuildVector:
		for _, o := range ops[1:] {
			bytes = append(bytes, t.element(o.Reg(), lane)...)
		}
	case mir.GZext:
		from := f.Regs[ops[1].Reg()].Type.Elem().Bits() / 8
		for i := 0; from > 0 && i < typ.Lanes(); i++ {
			bytes = fill(span(bytes, ops[1].Reg(), i*from, from), zeroByte, lane-from)
		}
	case mir.GAnd:
		if bytes = t.masked(ops[1].Reg(), ops[2].Reg()); bytes == nil {
			bytes = t.masked(ops[2].Reg(), ops[1].Reg())
		}
	case mir.GOr:
		bytes = t.merged(ops[1].Reg(), ops[2].Reg(), depth)
	case mir.GShl, mir.GLshr:
		bytes = t.shifted(ops[1].Reg(), ops[2].Reg(), op == mir.GShl)
	}
	if len(bytes) != t.size(r) || slices.ContainsFunc(bytes, func(s Source) bool {
		return s.Reg != 0 && (!traceable(f.Regs[s.Reg].Type) || s.Byte < 0 || int(s.Byte) >= t.size(s.Reg))
	}) {
		return nil
	}
	return bytes
}

func (t *Tracer) insert(whole mir.Reg, at int, part []Source) []Source {
	if part == nil || at < 0 || at+len(part) > t.size(whole) {
		return nil
	}
	bytes := span(nil, whole, 0, t.size(whole))
	copy(bytes[at:], part)
	return bytes
}

// element returns the n bytes of a scalar that is zero, undefined or a lane of a vector, and otherwise nil.
func (t *Tracer) element(r mir.Reg, n int) []Source {
	f := t.F
	def := f.Regs[r].Def
	switch ops := f.Ops(def); f.Instrs[def].Op {
	case mir.GImplicitDef:
		return fill(nil, undefinedByte, n)
	case mir.GConstant, mir.GFconstant:
		if ops[1].Kind != mir.KindWideConst && ops[1].Imm == 0 {
			return fill(nil, zeroByte, n)
		}
	case mir.GExtractVectorElt:
		from := f.Regs[ops[1].Reg()].Type
		if i, ok := ConstantIndex(f, ops[2].Reg(), from); ok && from.Elem().Bits() == 8*n {
			return span(nil, ops[1].Reg(), i*n, n)
		}
	}
	return nil
}

// masked returns the bytes of an and with a constant whose bytes are all ones or zeros.
func (t *Tracer) masked(x, mask mir.Reg) (bytes []Source) {
	if t.bits.Read(t.F, mask); !t.bits.IsConstant() {
		return nil
	}
	for i := range t.size(x) {
		switch t.bits.value.get(8*i, 8) {
		case 0:
			bytes = append(bytes, zeroByte)
		case 0xff:
			bytes = append(bytes, Source{x, int32(i)})
		default:
			return nil
		}
	}
	return bytes
}

// merged returns the bytes of an or in which each is zero on one side.
func (t *Tracer) merged(x, y mir.Reg, depth int) (bytes []Source) {
	left := t.blanks(x, depth)
	if !slices.Contains(left, true) {
		return nil
	}
	for i, right := range t.blanks(y, depth) {
		switch {
		case right:
			bytes = append(bytes, Source{x, int32(i)})
		case left[i]:
			bytes = append(bytes, Source{y, int32(i)})
		default:
			return nil
		}
	}
	return bytes
}

// blanks reports, of each byte of a register, whether it is zero.
func (t *Tracer) blanks(r mir.Reg, depth int) []bool {
	zero := make([]bool, t.size(r))
	bytes := span(nil, r, 0, len(zero))
	t.settle(bytes, r)
	for ; depth > 0; depth-- {
		for _, leaf := range leavesOf(bytes) {
			if inner := t.step(leaf, depth/2); inner != nil {
				t.substitute(bytes, leaf, inner)
			}
		}
	}
	for i, s := range bytes {
		zero[i] = s == zeroByte
	}
	return zero
}

// shifted returns the bytes of a shift of each lane by whole bytes.
func (t *Tracer) shifted(x, counts mir.Reg, left bool) (bytes []Source) {
	var by List
	typ := t.F.Regs[x].Type
	if t.bits.Read(t.F, counts); !t.bits.Lanes(t.bits.Type.Elem().Bits(), &by) || by.Undefined != 0 {
		return nil
	}
	lane := typ.Elem().Bits() / 8
	for i, count := range by.At[:by.Len] {
		n := int(count / 8)
		switch {
		case count%8 != 0 || n < 0 || n >= lane:
			return nil
		case left:
			bytes = span(fill(bytes, zeroByte, n), x, i*lane, lane-n)
		default:
			bytes = fill(span(bytes, x, i*lane+n, lane-n), zeroByte, n)
		}
	}
	return bytes
}

// substitute puts the sources of a register's bytes in its place.
func (t *Tracer) substitute(bytes []Source, r mir.Reg, inner []Source) {
	for i, s := range bytes {
		if s.Reg == r {
			bytes[i] = inner[s.Byte]
		}
	}
	for _, leaf := range leavesOf(inner) {
		t.settle(bytes, leaf)
	}
}

// settle replaces the bytes of a register that are known to be zero or undefined.
func (t *Tracer) settle(bytes []Source, r mir.Reg) {
	b := &t.bits
	b.Read(t.F, r)
	for i, s := range bytes {
		switch at := 8 * int(s.Byte); {
		case s.Reg != r:
		case b.undefined.get(at, 8) == 0xff:
			bytes[i] = undefinedByte
		case b.known.get(at, 8)&^b.value.get(at, 8) == 0xff:
			bytes[i] = zeroByte
		}
	}
}

// leavesOf returns the registers that some bytes come from, in the order in which they first do.
func leavesOf(bytes []Source) (leaves []mir.Reg) {
	for _, s := range bytes {
		if s.Reg != 0 && !slices.Contains(leaves, s.Reg) {
			leaves = append(leaves, s.Reg)
		}
	}
	return leaves
}
