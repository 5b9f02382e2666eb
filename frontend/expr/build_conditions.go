package expr

import "github.com/tblgen/tblgen/globalisel/mir"

var conditionCodes = [...]struct{ signed, unsigned, float mir.Predicate }{
	opEq: {mir.IntEQ, mir.IntEQ, mir.FloatOEQ},
	opNe: {mir.IntNE, mir.IntNE, mir.FloatUNE},
	opLt: {mir.IntSLT, mir.IntULT, mir.FloatOLT},
	opLe: {mir.IntSLE, mir.IntULE, mir.FloatOLE},
	opGt: {mir.IntSGT, mir.IntUGT, mir.FloatOGT},
	opGe: {mir.IntSGE, mir.IntUGE, mir.FloatOGE},
}

func predicate(o op, f form) mir.Predicate {
	switch f.class {
	case signed:
		return conditionCodes[o].signed
	case float:
		return conditionCodes[o].float
	}
	return conditionCodes[o].unsigned
}

func (g *builder) comparison(n *Node) mir.Reg {
	f, other := g.formOf(n.x), g.formOf(n.y)
	switch {
	case !f.number():
		return g.Compare(predicate(n.op, f), g.value(n.x).reg, g.value(n.y).reg)
	case f == other:
	case f.class == float || other.class == float:
		f = float64Form
	case n.y.fits(f):
	case n.x.fits(other), other.holds(f):
		f = other
	case f.holds(other):
	case max(f.bits, other.bits) < 64:
		f = intForm
	default:
		return g.compareMixed(n.op, g.value(n.x), g.value(n.y))
	}
	return g.Compare(predicate(n.op, f), g.operand(n.x, f).reg, g.operand(n.y, f).reg)
}

// compareMixed compares a signed and an unsigned integer, in either order, without a type that holds both.
func (g *builder) compareMixed(o op, x, y value) mir.Reg {
	f := form{unsigned, max(x.form.bits, y.form.bits)}
	r := g.Compare(predicate(o, f), g.resize(x, f), g.resize(y, f))
	withSign, ifNegative := x, o == opNe || o == opLt || o == opLe
	if y.form.class == signed {
		withSign, ifNegative = y, o == opNe || o == opGt || o == opGe
	}
	if ifNegative {
		return g.or(r, g.is(withSign, mir.IntSLT, 0))
	}
	return g.and(r, g.is(withSign, mir.IntSGE, 0))
}

func (g *builder) member(n *Node) mir.Reg {
	x := g.value(n.x)
	place := value{reg: g.Binary(mir.GSub, g.resize(x, intForm), g.value(n.y).reg), form: intForm}
	bit := g.Binary(mir.GLshr, g.word(int64(n.high)), g.and(place.reg, g.word(63)))
	r := g.and(g.is(place, mir.IntULT, 64), g.Value(mir.GTrunc, mir.S1, bit.Use()))
	if !intForm.holds(x.form) {
		r = g.and(r, g.not(g.outside(x, intForm)))
	}
	return r
}
