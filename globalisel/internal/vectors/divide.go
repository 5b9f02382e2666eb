package vectors

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
)

// splatOf returns the number that is in every lane of a vector that is defined.
func (p *Pass) splatOf(r mir.Reg) (v int64, found bool) {
	id, op := p.def(r)
	if op != mir.GBuildVector {
		return 0, false
	}
	for _, lane := range p.inputs(id) {
		if n, ok := p.constant(lane); ok && (!found || n == v) {
			v, found = n, true
		} else if !p.isUndefined(lane) {
			return 0, false
		}
	}
	return v, found
}

// divideByConstant does a division or a remainder by a constant splat with a multiplication.
func (p *Pass) divideByConstant(id mir.InstrID) mir.Reg {
	op := p.f.Instrs[id].Op
	signed, remainder := op == mir.GSdiv || op == mir.GSrem, op == mir.GUrem || op == mir.GSrem
	if !signed && !remainder && op != mir.GUdiv {
		return 0
	}
	x, t := p.reg(id, 1), p.typeAt(id, 0)
	d, known := p.splatOf(p.reg(id, 2))
	if !known || d == 0 || t.IsBooleans() {
		return 0
	}
	magnitude, quotient := uint64(d)&(1<<laneBits(t)-1), p.unsignedQuotient
	if signed {
		magnitude, quotient = uint64(max(d, -d)), p.signedQuotient
	}
	if op == mir.GUrem && magnitude&(magnitude-1) == 0 {
		return p.with(mir.GAnd, x, d-1)
	}
	switch q := quotient(x, magnitude); {
	case remainder:
		return p.c.Binary(mir.GSub, x, p.with(mir.GMul, q, int64(magnitude)))
	case signed && d < 0:
		return p.c.Binary(mir.GSub, p.splat(t, 0), q)
	default:
		return q
	}
}

func (p *Pass) shift(op mir.Opcode, x mir.Reg, count int) mir.Reg {
	if count == 0 {
		return x
	}
	return p.with(op, x, int64(count))
}

func (p *Pass) signedQuotient(x mir.Reg, d uint64) mir.Reg {
	width := laneBits(p.typeOf(x))
	if d == 1 {
		return x
	} else if zeros := bits.TrailingZeros64(d); d>>zeros == 1 { // a negative x first gains d-1, to round towards zero
		bias := p.shift(mir.GLshr, p.shift(mir.GAshr, x, width-1), width-zeros)
		return p.shift(mir.GAshr, p.c.Binary(mir.GAdd, x, bias), zeros)
	}
	m := table.SdivMultiplier(int64(d), int64(width))
	q := p.with(mir.GSmulh, x, m)
	if mir.SignExtend(m, width) < 0 { // which leaves the high half short by x
		q = p.c.Binary(mir.GAdd, q, x)
	}
	return p.c.Binary(mir.GAdd, p.shift(mir.GAshr, q, int(table.SdivShift(int64(d), int64(width)))), p.shift(mir.GLshr, x, width-1))
}

func (p *Pass) unsignedQuotient(x mir.Reg, d uint64) mir.Reg {
	t := p.typeOf(x)
	width := laneBits(t)
	if zeros := bits.TrailingZeros64(d); d>>zeros == 1 {
		return p.shift(mir.GLshr, x, zeros)
	} else if d>>(width-1) != 0 { // it is 1 if x has its top bit, and taking d off does not borrow
		return p.shift(mir.GLshr, p.c.Binary(mir.GAnd, x, p.with(mir.GXor, p.with(mir.GSub, x, int64(d)), -1)), width-1)
	}
	high, shift := p.with(mir.GUmulh, x, table.UdivMultiplier(int64(d), int64(width))), int(table.UdivShift(int64(d), int64(width)))
	if shift < bits.Len64(d) {
		return p.shift(mir.GLshr, high, shift)
	}
	// The multiplier has a 1 above its width. That adds x, and the sum is halved as it is made.
	return p.shift(mir.GLshr, p.c.Binary(mir.GAdd, p.shift(mir.GLshr, p.c.Binary(mir.GSub, x, high), 1), high), shift-1)
}
