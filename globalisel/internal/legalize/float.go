package legalize

import "github.com/tblgen/tblgen/globalisel/mir"

// isFloat reports whether type v of an opcode is that of floats.
func isFloat(op mir.Opcode, v uint8) bool {
	switch op {
	case mir.GFcopysign, mir.GFpext, mir.GFptrunc, mir.GIntrinsicFptruncRound:
		return v <= 1
	case mir.GFcmp, mir.GIsFpclass, mir.GFptosi, mir.GFptoui, mir.GFptosiSat, mir.GFptouiSat, mir.GLround, mir.GLlround,
		mir.GIntrinsicLrint, mir.GIntrinsicLlrint:
		return v == 1
	case mir.GFconstant, mir.GSitofp, mir.GUitofp:
		return v == 0
	}
	return v == 0 && (op >= mir.GFadd && op <= mir.GFldexp || op >= mir.GStrictFadd && op <= mir.GStrictFldexp)
}

// precision returns how many significant bits a float of some width has, or 0 if there is none such.
func precision(bits int) int {
	switch bits {
	case 16:
		return 11
	case 32:
		return 24
	case 64:
		return 53
	case 80:
		return 64
	case 128:
		return 113
	}
	return 0
}

// widenFloat does an operation in a wider format, and rounds its result. Rounding twice gives what rounding once
// would for + - * / and the root if the wider format has twice the precision and two bits more.
func (p *Pass) widenFloat(id mir.InstrID, v uint8, t mir.Type) string {
	const twice = "that would round it twice"
	op, n := p.f.Instrs[id].Op, p.varType(id, v).Bits()
	if precision(t.Bits()) == 0 {
		return "there is no float of " + t.String()
	}
	switch op {
	case mir.GFconstant:
		if n > 64 {
			return "there is no way to widen it"
		}
		return p.replace(id, p.c.Constant(mir.Scalar(n), p.f.Ops(id)[1].Imm))
	case mir.GFneg, mir.GFabs, mir.GFcopysign:
		return p.changeSign(id)
	case mir.GIsFpclass:
		return "a wider format has other subnormal numbers"
	case mir.GFpext:
		if v == 1 && t.Bits() >= p.width(id, 0) {
			return "its operand would be as wide as its result"
		}
	case mir.GFptrunc, mir.GIntrinsicFptruncRound:
		if v == 0 {
			return twice
		}
	case mir.GSitofp, mir.GUitofp:
		if n != 16 && p.width(id, 1) > precision(t.Bits()) { // what a float must round is too large for a half
			return twice
		}
	case mir.GFmad:
		return p.replace(id, p.c.Binary(mir.GFadd, p.c.Binary(mir.GFmul, p.reg(id, 1), p.reg(id, 2)), p.reg(id, 3)))
	case mir.GFma, mir.GStrictFma:
		if n != 16 {
			return twice
		}
		t = max(t, mir.S64)
	case mir.GFadd, mir.GFsub, mir.GFmul, mir.GFdiv, mir.GFsqrt, mir.GStrictFadd, mir.GStrictFsub, mir.GStrictFmul, mir.GStrictFdiv, mir.GStrictFsqrt:
		if precision(t.Bits()) < 2*precision(n)+2 {
			return twice
		}
	}
	p.retype(id, v, t, mir.GFpext, mir.GFptrunc)
	return ""
}

// changeSign works on the bits, since a conversion would change a signalling NaN.
func (p *Pass) changeSign(id mir.InstrID) string {
	op, x := p.f.Instrs[id].Op, p.reg(id, 1)
	t, n := p.typeOf(x), p.bits(x)
	if op == mir.GFneg {
		return p.replace(id, p.c.Binary(mir.GXor, x, p.shift(mir.GShl, p.c.Constant(t, 1), n-1)))
	}
	r := p.c.Binary(mir.GAnd, x, p.ones(t, n-1))
	if op == mir.GFcopysign {
		negative := p.shift(mir.GLshr, p.reg(id, 2), p.width(id, 2)-1)
		r = p.c.Binary(mir.GOr, r, p.shift(mir.GShl, p.resize(mir.GAnyext, negative, t), n-1))
	}
	return p.replace(id, r)
}
