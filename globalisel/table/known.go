package table

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// knownDepth is how many definitions deep the search for known bits goes. It keeps each question cheap.
const knownDepth = 6

// known is what holds of a value whenever it is not poison.
type known struct {
	zeros, ones int64 // sign-extended from its width, as constants are
	signs       int   // how many of its highest bits are equal, the sign among them
}

var unknown = known{signs: 1}

// knownOf follows the generic definitions of a register. It knows nothing of pointers, vectors and values wider
// than 64 bits, and nothing through a freeze, which turns poison into any bits at all.
func knownOf(f *mir.Function, r mir.Reg, depth int) known {
	reg := &f.Regs[r]
	w := reg.Type.Bits()
	if reg.Def == 0 || w == 0 || w > 64 || reg.Type != mir.Scalar(w) {
		return unknown
	}
	in := &f.Instrs[reg.Def]
	if in.NumDefs != 1 || in.NumOps < 2 || depth == 0 && in.Op != mir.GConstant {
		return unknown
	}
	k := (&definition{f, in, w, depth}).known()
	k.zeros, k.ones = mir.SignExtend(k.zeros, w), mir.SignExtend(k.ones, w)
	k.signs = min(w, max(1, k.signs, leading(k.zeros, w), leading(k.ones, w)))
	return k
}

// leading counts the ones at the top of w bits.
func leading(v int64, w int) int { return bits.LeadingZeros64(^uint64(v << (64 - w))) }

// trailing counts the ones at the bottom.
func trailing(v int64) int { return bits.TrailingZeros64(^uint64(v)) }

// from returns the bits from the n'th up.
func from(n int) int64 { return -1 << max(0, n) }

func (k known) not() known { return known{k.ones, k.zeros, k.signs} }

// either returns what is known of a value that is one of two.
func (k known) either(l known) known {
	return known{k.zeros & l.zeros, k.ones & l.ones, min(k.signs, l.signs)}
}

// plus adds two values and a carry. A carry into a bit is known if the least and the greatest sum agree on it.
func (k known) plus(l known, carry int64) known {
	least, greatest := k.ones+l.ones+carry, ^k.zeros+^l.zeros+carry
	sure := (k.zeros | k.ones) & (l.zeros | l.ones) &^ (least ^ greatest)
	return known{sure &^ least, sure & least, min(k.signs, l.signs) - 1}
}

// extend returns what is known once the bits from the n'th up, of w, copy the one below them.
func (k known) extend(n, w int) known {
	return known{mir.SignExtend(k.zeros, n), mir.SignExtend(k.ones, n), w - n + 1}
}

// clear returns what is known once the bits from the n'th up are zero.
func (k known) clear(n int) known { return known{k.zeros | from(n), k.ones &^ from(n), 1} }

// definition is an instruction with one scalar result of w bits.
type definition struct {
	f        *mir.Function
	in       *mir.Instr
	w, depth int
}

// operand returns the i'th operand after the result.
func (d *definition) operand(i uint32) mir.Operand {
	if i+1 >= d.in.NumOps {
		return mir.Operand{}
	}
	return d.f.Operands[d.in.First+1+i]
}

func (d *definition) of(i uint32) known {
	if o := d.operand(i); o.Kind == mir.KindReg && o.Sub == 0 {
		return knownOf(d.f, o.Reg(), d.depth-1)
	}
	return unknown
}

func (d *definition) bits(i uint32) int {
	o := d.operand(i)
	return d.f.Regs[o.Reg()].Type.Bits()
}

func (d *definition) known() known {
	w := d.w
	switch op := d.in.Op; op {
	case mir.GConstant:
		if o := d.operand(0); o.Kind == mir.KindConst {
			return known{^o.Imm, o.Imm, 1}
		}
	case mir.Copy:
		if d.bits(0) == w {
			return d.of(0)
		}
	case mir.GAnd:
		a, b := d.of(0), d.of(1)
		return known{a.zeros | b.zeros, a.ones & b.ones, min(a.signs, b.signs)}
	case mir.GOr:
		a, b := d.of(0), d.of(1)
		return known{a.zeros & b.zeros, a.ones | b.ones, min(a.signs, b.signs)}
	case mir.GXor:
		a, b := d.of(0), d.of(1)
		return known{a.zeros&b.zeros | a.ones&b.ones, a.zeros&b.ones | a.ones&b.zeros, min(a.signs, b.signs)}
	case mir.GAdd:
		return d.of(0).plus(d.of(1), 0)
	case mir.GSub:
		return d.of(0).plus(d.of(1).not(), 1)
	case mir.GMul:
		a, b := d.of(0), d.of(1)
		zeros := from(2*w-leading(a.zeros, w)-leading(b.zeros, w)) | ^from(trailing(a.zeros)+trailing(b.zeros))
		return known{zeros, a.ones & b.ones & 1, a.signs + b.signs - w - 1}
	case mir.GUdiv:
		return unknown.clear(w - leading(d.of(0).zeros, w))
	case mir.GUrem, mir.GUmin:
		return unknown.clear(w - max(leading(d.of(0).zeros, w), leading(d.of(1).zeros, w)))
	case mir.GUmax, mir.GSmin, mir.GSmax:
		return d.of(0).either(d.of(1))
	case mir.GSelect:
		return d.of(1).either(d.of(2))
	case mir.GShl, mir.GLshr, mir.GAshr:
		return d.shift(op)
	case mir.GSignBits:
		return unknown.clear(d.f.Regs[d.operand(0).Index].Type.Lanes())
	case mir.GCtpop, mir.GCtlz, mir.GCttz:
		return unknown.clear(bits.Len(uint(d.bits(0))))
	default:
		return d.conversion(op)
	}
	return unknown
}

func (d *definition) shift(op mir.Opcode) known {
	a, count, w := d.of(0), d.of(1), d.w
	least, _ := low(count.ones, int64(d.bits(1)))
	if least >= uint64(w) {
		return unknown
	}
	n, exact := int(least), count.zeros|count.ones == -1
	switch {
	case op == mir.GShl && exact:
		return known{a.zeros<<n | ^from(n), a.ones << n, a.signs - n}
	case op == mir.GShl:
		return known{zeros: ^from(trailing(a.zeros) + n)}
	case op == mir.GLshr && exact:
		return known{a.zeros >> n, a.ones >> n, 1}.clear(w - n)
	case op == mir.GLshr:
		return unknown.clear(w - n - leading(a.zeros, w))
	case exact:
		return known{a.zeros >> n, a.ones >> n, a.signs + n}
	}
	return known{from(w - leading(a.zeros, w)), from(w - leading(a.ones, w)), a.signs + n}
}

func (d *definition) conversion(op mir.Opcode) known {
	w := d.w
	switch op {
	case mir.GZext:
		return d.of(0).clear(d.bits(0))
	case mir.GSext:
		a := d.of(0)
		return known{a.zeros, a.ones, a.signs + w - d.bits(0)}
	case mir.GAnyext:
		a, above := d.of(0), from(d.bits(0))
		return known{a.zeros &^ above, a.ones &^ above, 1}
	case mir.GTrunc:
		a := d.of(0)
		return known{a.zeros, a.ones, a.signs + w - d.bits(0)}
	case mir.GSextInreg, mir.GAssertSext, mir.GAssertZext:
		if n := d.operand(1).Imm; n > 0 && n < int64(w) && op == mir.GAssertZext {
			return d.of(0).clear(int(n))
		} else if n > 0 && n < int64(w) {
			return d.of(0).extend(int(n), w)
		}
	case mir.GZextload, mir.GSextload:
		if n := int(d.f.Mems[d.in.Mem].Bits); n > 0 && n < w && op == mir.GZextload {
			return unknown.clear(n)
		} else if n > 0 && n < w {
			return unknown.extend(n, w)
		}
	}
	return unknown
}
