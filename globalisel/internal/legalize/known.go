package legalize

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// register is what the pass remembers about a register of at most 64 bits.
type register struct {
	// open, unless it is 0, says that only so many low bits matter to any use, so the others may yet be changed.
	open uint8
	// zero and sign are those of its extent, or 0 until that is asked for.
	zero, sign uint8
	pinned     bool       // it is loaded, and the load must stay as it is
	from       [2]uint8   // how many bits of it each of extended has
	extended   [2]mir.Reg // by zeros and by the sign, just after its definition
}

// info returns what is remembered about r. Another call makes the pointer stale.
func (p *Pass) info(r mir.Reg) *register {
	if int(r) >= len(p.registers) {
		p.registers = append(p.registers, make([]register, len(p.f.Regs)-len(p.registers))...)
	}
	return &p.registers[r]
}

// extent says that a value is the zero extension of its low zero bits, and the sign extension of its low sign bits.
// It follows from what instructions do and not from their flags, so it holds of poison too.
type extent struct{ zero, sign int }

func (e extent) of(kind mir.Opcode) int {
	if kind == mir.GZext {
		return e.zero
	}
	return e.sign
}

// isExtended reports whether r is known to be an extension of its low n bits.
func (p *Pass) isExtended(kind mir.Opcode, r mir.Reg, n int) bool {
	const lookBack = 6
	return p.extent(r, lookBack).of(kind) <= n
}

func (p *Pass) extent(r mir.Reg, depth int) extent {
	r = p.resolve(r)
	w := p.bits(r)
	if known := p.info(r); known.sign != 0 {
		return extent{int(known.zero), int(known.sign)}
	}
	if depth == 0 || w > 64 {
		return extent{w, w}
	}
	e := p.derive(r, w, depth-1)
	e.zero = max(0, min(e.zero, w))
	e.sign = max(1, min(e.sign, e.zero+1, w))
	known := p.info(r)
	if n := int(known.open); n != 0 { // nothing may come to rely on bits that can change
		if e.zero > n {
			e.zero = w
		}
		if e.sign > n {
			e.sign = min(e.zero+1, w)
		}
	}
	known.zero, known.sign = uint8(e.zero), uint8(e.sign)
	return e
}

// derive finds an extent from the definition of r, which has w bits. The numbers may be out of range.
func (p *Pass) derive(r mir.Reg, w, depth int) extent {
	id, op := p.def(r)
	if id == 0 || p.reg(id, 0) != r {
		return extent{w, w}
	}
	operand := func(i int) extent { return p.extent(p.reg(id, i), depth) }
	switch op {
	case mir.GConstant:
		v, _ := p.constant(r)
		return extent{bits.Len64(uint64(v)), bits.Len64(uint64(v^v>>63)) + 1}
	case mir.GIcmp, mir.GFcmp:
		return extent{1, w}
	case mir.GSignBits:
		return extent{p.f.Regs[p.reg(id, 1)].Type.Lanes(), w}
	case mir.GCtlz, mir.GCttz, mir.GCtpop:
		return extent{bits.Len(uint(p.width(id, 1))), w}
	case mir.GZextload:
		return extent{int(p.f.Mems[p.f.Instrs[id].Mem].Bits), w}
	case mir.GSextload:
		return extent{w, int(p.f.Mems[p.f.Instrs[id].Mem].Bits)}
	case mir.GAssertZext:
		return extent{int(p.f.Ops(id)[2].Imm), w}
	case mir.GAssertSext:
		return extent{w, int(p.f.Ops(id)[2].Imm)}
	case mir.GTrunc, mir.GFreeze:
		return operand(1)
	case mir.GZext:
		return extent{operand(1).zero, w}
	case mir.GSext:
		return operand(1).signed(p.width(id, 1), w)
	case mir.GSextInreg:
		return operand(1).signed(int(p.f.Ops(id)[2].Imm), w)
	case mir.GSelect:
		a, b := operand(2), operand(3)
		return extent{max(a.zero, b.zero), max(a.sign, b.sign)}
	case mir.GShl, mir.GLshr, mir.GAshr:
		n, known := p.constant(p.reg(id, 2))
		if known && uint64(n) < uint64(w) {
			return operand(1).shifted(op, int(n), w)
		} else if op != mir.GShl {
			return operand(1).shifted(op, 0, w)
		}
	case mir.GAnd, mir.GOr, mir.GXor, mir.GAdd, mir.GSub, mir.GMul, mir.GUdiv, mir.GUrem, mir.GSrem,
		mir.GSmin, mir.GSmax, mir.GUmin, mir.GUmax:
		return combine(op, operand(1), operand(2), w)
	}
	return extent{w, w}
}

// signed returns the extent after the low n bits are extended by their sign to w.
func (e extent) signed(n, w int) extent {
	if e.zero >= n {
		e.zero = w
	}
	return extent{e.zero, min(e.sign, n)}
}

// shifted returns the extent after a shift by n or, if that goes right, by more.
func (e extent) shifted(op mir.Opcode, n, w int) extent {
	switch {
	case op == mir.GShl:
		return extent{e.zero + n, e.sign + n}
	case op == mir.GLshr || e.zero < w:
		return extent{e.zero - n, w}
	}
	return extent{w, e.sign - n}
}

func combine(op mir.Opcode, a, b extent, w int) extent {
	zero, sign := max(a.zero, b.zero), max(a.sign, b.sign)
	switch op {
	case mir.GAnd, mir.GUmin:
		return extent{min(a.zero, b.zero), sign}
	case mir.GAdd:
		return extent{zero + 1, sign + 1}
	case mir.GSub:
		return extent{w, sign + 1}
	case mir.GMul:
		return extent{a.zero + b.zero, a.sign + b.sign}
	case mir.GUdiv:
		return extent{a.zero, w}
	case mir.GUrem:
		return extent{min(a.zero, b.zero), w}
	}
	return extent{zero, sign}
}
