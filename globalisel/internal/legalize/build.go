package legalize

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

func (p *Pass) reg(id mir.InstrID, i int) mir.Reg {
	return p.f.Operands[p.f.Instrs[id].First+uint32(i)].Reg()
}

func (p *Pass) typeOf(r mir.Reg) mir.Type       { return p.f.Regs[r].Type }
func (p *Pass) bits(r mir.Reg) int              { return p.f.Regs[r].Type.Bits() }
func (p *Pass) width(id mir.InstrID, i int) int { return p.bits(p.reg(id, i)) }
func (p *Pass) native(bits int) bool            { return p.natives>>uint(bits-1)&1 != 0 }
func (p *Pass) at(id mir.InstrID)               { p.c = cursor.Before(p.f, id) }
func (p *Pass) remove(id mir.InstrID)           { p.orphans = p.f.Remove(id, p.orphans[:0]) }

// isOnVectors reports whether the first or the last operand of an instruction is a vector.
func (p *Pass) isOnVectors(id mir.InstrID) bool {
	return (p.typeOf(p.reg(id, 0)) | p.typeOf(p.reg(id, int(p.f.Instrs[id].NumOps)-1))).IsVector()
}

// def returns the instruction that defines r, and its opcode.
func (p *Pass) def(r mir.Reg) (mir.InstrID, mir.Opcode) {
	id := p.f.Regs[r].Def
	return id, p.f.Instrs[id].Op
}

// source returns the i'th operand of an instruction, seen through copies.
func (p *Pass) source(id mir.InstrID, i int) mir.Reg { return p.resolve(p.reg(id, i)) }

// room returns the narrowest native type that has so many bits, or the word.
func (p *Pass) room(bits int) mir.Type {
	n := 8
	for n < p.word && (n < bits || !p.native(n)) {
		n *= 2
	}
	return mir.Scalar(n)
}

// varOf returns which type of a signature the i'th operand of an instruction has, and false if it names none.
func varOf(s *mir.Signature, in *mir.Instr, i int) (uint8, bool) {
	var param mir.Param
	if i < int(in.NumDefs) {
		param = s.Result(i)
	} else {
		param, _ = s.Param(i - int(in.NumDefs))
	}
	return param.Var, param.Kind == mir.KindReg
}

// varType returns what a type of its signature is in an instruction, or 0.
func (p *Pass) varType(id mir.InstrID, v uint8) mir.Type {
	in := &p.f.Instrs[id]
	s := p.f.Machine.Signature(in.Op)
	for i := range int(in.NumOps) {
		if have, ok := varOf(s, in, i); ok && have == v {
			return p.typeOf(p.reg(id, i))
		}
	}
	return 0
}

// after returns the first place at which what an instruction defines can be used.
func (p *Pass) after(id mir.InstrID) cursor.Cursor {
	f := p.f
	switch b := f.Instrs[id].Block; f.Instrs[id].Op {
	case mir.GPhi:
		p.lastPhi = append(p.lastPhi, make([]mir.InstrID, len(f.Blocks)-len(p.lastPhi))...)
		if hint := p.lastPhi[b]; f.Instrs[hint].Block == b {
			id = hint
		}
		for f.Instrs[f.Instrs[id].Next].Op == mir.GPhi {
			id = f.Instrs[id].Next
		}
		p.lastPhi[b] = id
	case mir.Copy: // the physical registers are let go first
		for next := f.Instrs[id].Next; f.Instrs[next].Op == mir.Copy && f.Ops(next)[1].Kind == mir.KindPhys; next = f.Instrs[next].Next {
			id = next
		}
	}
	return cursor.After(f, id)
}

// define gives a register the value of another, truncated or extended by zeros.
func (p *Pass) define(to, from mir.Reg) {
	op, t := mir.Copy, p.typeOf(to)
	if t != p.typeOf(from) {
		switch from = p.integer(from); {
		case t.IsPointer():
			op, from = mir.GInttoptr, p.resize(mir.GZext, from, mir.Scalar(t.Bits()))
		case t.Bits() < p.bits(from):
			op = mir.GTrunc
		case t.Bits() > p.bits(from):
			op = mir.GZext
		}
	}
	p.c.Instr(op, 1, to.Def(), from.Use())
}

// replace defines the results of an instruction by values, and removes it. It refuses nothing.
func (p *Pass) replace(id mir.InstrID, values ...mir.Reg) string {
	for i, v := range values {
		p.define(p.reg(id, i), v)
	}
	p.remove(id)
	return ""
}

// integer returns the bits of a pointer, and any other register as it is.
func (p *Pass) integer(r mir.Reg) mir.Reg {
	if t := p.typeOf(r); t.IsPointer() {
		return p.c.Unary(mir.GPtrtoint, mir.Scalar(t.Bits()), r)
	}
	return r
}

// constant returns the value of r, extended by its sign, if that is known and an int64 holds it.
func (p *Pass) constant(r mir.Reg) (int64, bool) {
	r = p.resolve(r)
	bits := p.bits(r)
	if id, op := p.def(r); op == mir.GTrunc {
		r = p.source(id, 1)
	}
	v, ok := cursor.ConstantOf(p.f, r)
	return mir.SignExtend(v, bits), ok
}

func (p *Pass) is(r mir.Reg, v int64) bool {
	have, ok := p.constant(r)
	return ok && have == v
}

// zeroExtend keeps the low bits of v.
func zeroExtend(v int64, bits int) int64 { return v & (1<<uint(bits) - 1) }

// like returns a constant of the type of r.
func (p *Pass) like(r mir.Reg, v int64) mir.Reg { return p.c.Constant(p.typeOf(r), v) }

// ones returns a constant whose low n bits are set.
func (p *Pass) ones(t mir.Type, n int) mir.Reg {
	if n < 64 {
		return p.c.Constant(t, zeroExtend(-1, n))
	}
	return p.shift(mir.GLshr, p.c.Constant(t, -1), t.Bits()-n)
}

// binary is Cursor.Binary, but for what constants make needless. Many pieces of wide values are zeros.
func (p *Pass) binary(op mir.Opcode, a, b mir.Reg) mir.Reg {
	x, xKnown := p.constant(a)
	y, yKnown := p.constant(b)
	if xKnown && (!yKnown || x == 0) && p.props.Of(op)&mir.Commutative != 0 {
		a, b, x, y, xKnown, yKnown = b, a, y, x, yKnown, xKnown
	}
	switch {
	case !yKnown:
	case y == 0 && (op == mir.GAnd || op == mir.GMul || op == mir.GUmulh):
		return b
	case y == 0 && (op == mir.GAdd || op == mir.GSub || op == mir.GOr || op == mir.GXor), y == -1 && op == mir.GAnd:
		return a
	case xKnown && op == mir.GOr:
		return p.like(a, x|y)
	case xKnown && op == mir.GAnd:
		return p.like(a, x&y)
	case xKnown && op == mir.GXor:
		return p.like(a, x^y)
	}
	return p.c.Binary(op, a, b)
}

// shift shifts by a constant that is less than the width.
func (p *Pass) shift(op mir.Opcode, a mir.Reg, n int) mir.Reg {
	x, known := p.constant(a)
	switch {
	case n == 0 || known && x == 0:
		return a
	case !known || p.bits(a) > 64:
		return p.c.Binary(op, a, p.c.Constant(mir.Scalar(min(p.bits(a), 64)), int64(n)))
	case op == mir.GShl:
		return p.like(a, x<<n)
	case op == mir.GAshr:
		return p.like(a, x>>n)
	}
	return p.like(a, int64(uint64(zeroExtend(x, p.bits(a)))>>n))
}

// sign returns the top bit of a in all its bits.
func (p *Pass) sign(a mir.Reg) mir.Reg { return p.shift(mir.GAshr, a, p.bits(a)-1) }

// pair adds an operation that gives a value and a carry.
func (p *Pass) pair(op mir.Opcode, operands ...mir.Reg) (value, carry mir.Reg) {
	f := p.f
	value, carry = f.NewReg(p.typeOf(operands[0]), 0, 0), f.NewReg(mir.S1, 0, 0)
	first := len(f.Operands)
	f.Operands = append(f.Operands, value.Def(), carry.Def())
	for _, r := range operands {
		f.Operands = append(f.Operands, r.Use())
	}
	p.c.Close(op, 2, first)
	return value, carry
}

// merge joins pieces of one type, the lowest first.
func (p *Pass) merge(pieces []mir.Reg) mir.Reg {
	if len(pieces) == 1 {
		return pieces[0]
	}
	f := p.f
	whole, first := f.NewReg(mir.Scalar(len(pieces)*p.bits(pieces[0])), 0, 0), len(f.Operands)
	f.Operands = append(f.Operands, whole.Def())
	for _, r := range pieces {
		f.Operands = append(f.Operands, r.Use())
	}
	p.c.Close(mir.GMergeValues, 1, first)
	return whole
}

func slotAlign(bits int) int {
	align := 1
	for 8*align < bits && align < 16 {
		align *= 2
	}
	return align
}

// slot returns the address of a new stack object with room for so many bits.
func (p *Pass) slot(bits int) mir.Reg {
	align := slotAlign(bits)
	object := p.f.NewStackObject(((bits+7)/8+align-1)&-align, align)
	return p.c.Value(mir.GFrameIndex, mir.Pointer(0, p.f.Machine.PointerBits), object)
}

// spill returns the address of a new stack object that holds v.
func (p *Pass) spill(v mir.Reg) mir.Reg {
	address := p.slot(p.bits(v))
	p.c.Store(v, address, uint32(slotAlign(p.bits(v))))
	return address
}

func (p *Pass) reload(t mir.Type, slot mir.Reg) mir.Reg {
	return p.c.Load(t, slot, uint32(slotAlign(t.Bits())))
}
