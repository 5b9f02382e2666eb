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
	case f.class == text && n.op == opNe:
		return g.not(g.sameString(n.x, n.y))
	case f.class == text:
		return g.sameString(n.x, n.y)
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

func (g *builder) logical(n *Node) mir.Reg {
	x, op := g.value(n.x).reg, mir.GAnd
	if n.op == opOr {
		op = mir.GOr
	}
	if g.spare(n.y, speculation) >= 0 {
		return g.Binary(op, x, g.value(n.y).reg)
	}
	return g.shortCircuit(x, n.op == opOr, func() mir.Reg { return g.value(n.y).reg })
}

// shortCircuit gives x if it is decisive, and otherwise runs the rest.
func (g *builder) shortCircuit(x mir.Reg, decisive bool, rest func() mir.Reg) mir.Reg {
	var bit int64
	if decisive {
		bit = 1
	}
	early := mir.Edge{Value: g.Constant(mir.S1, bit), From: g.Block()}
	more, facts := g.NewBlock(), len(g.learned)
	g.SetBlock(more)
	y := rest()
	late, join := mir.Edge{Value: y, From: g.Block()}, g.NewBlock()
	g.forget(facts)
	g.Jump(join)
	if g.SetBlock(early.From); decisive {
		g.Branch(x, join, more)
	} else {
		g.Branch(x, more, join)
	}
	g.SetBlock(join)
	return g.Phi(early, late)
}

func (g *builder) conditional(n *Node, f form) (r, length mir.Reg) {
	condition := g.value(n.x).reg
	if g.spareAs(n.z, f, g.spareAs(n.y, f, speculation)) >= 0 {
		then, otherwise := g.operand(n.y, f), g.operand(n.z, f)
		if f.sequence() {
			length = g.choose(intForm, condition, then.length, otherwise.length)
		}
		return g.choose(f, condition, then.reg, otherwise.reg), length
	}
	var starts [2]mir.BlockID
	var regs, lengths [2]mir.Edge
	from, facts := g.Block(), len(g.learned)
	for i, arm := range [...]*Node{n.y, n.z} {
		starts[i] = g.NewBlock()
		g.SetBlock(starts[i])
		v := g.operand(arm, f)
		regs[i], lengths[i] = mir.Edge{Value: v.reg, From: g.Block()}, mir.Edge{Value: v.length, From: g.Block()}
		g.forget(facts)
	}
	join := g.NewBlock()
	for _, e := range regs {
		g.SetBlock(e.From)
		g.Jump(join)
	}
	g.SetBlock(from)
	g.Branch(condition, starts[0], starts[1])
	if g.SetBlock(join); f.sequence() {
		length = g.Phi(lengths[:]...)
	}
	return g.Phi(regs[:]...), length
}
