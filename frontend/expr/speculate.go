package expr

// speculation is the cost of the work that may be done in vain to save a branch. Most nodes cost 1, so a field costs 2.
const (
	speculation = 24
	slowCost    = 6
)

// spare returns what is left of a budget once n is computed. That is negative if n costs too much, or could fault, read memory
// that is not there, loop or call. Each step down costs something, so the budget also bounds the walk.
func (g *builder) spare(n *Node, budget int) int {
	if n == nil || budget < 0 || n.op <= opParam {
		return budget
	} else if _, ok := g.known[fact{node: n}]; ok {
		return budget
	}
	cost, f := g.cost(n), g.formOf(n)
	if cost < 0 {
		return -1
	}
	budget -= cost
	for i, x := range [...]*Node{n.x, n.y, n.z} {
		converted := n.op == opConvert || n.op > opLet && (i == 0 || n.op < opShl || n.op > opUshr) || n.op >= opCond && n.op <= opLet && i > 0
		compared := n.op >= opEq && n.op <= opGe && i < 2 && (n.x.form.class == float || n.y.form.class == float)
		switch {
		case x == nil:
		case converted:
			budget = g.spareAs(x, f, budget)
		case compared:
			budget = g.spareAs(x, float64Form, budget)
		default:
			budget = g.spare(x, budget)
		}
	}
	return budget
}

// spareAs is like spare, for an n that is then converted.
func (g *builder) spareAs(n *Node, to form, budget int) int {
	switch from := g.formOf(n); {
	case from == to, from == boolForm, n.fits(to):
	case from.class == float && to.bits == 128, to.class == float && from.bits == 128:
		return -1
	case g.TrackOverflow && to.integer() && (from.class == float || !to.holds(from)):
		return -1
	case from.class == float && to.integer():
		budget -= slowCost
	}
	return g.spare(n, budget)
}

// cost returns that of n without its operands, or -1 if it is not safe.
func (g *builder) cost(n *Node) int {
	f, safe, cost := g.formOf(n), true, 1
	switch n.op {
	case opNonNil:
		safe = g.tested(n.x)
	case opElement:
		safe = inArray(n.x, n.y)
	case opStride, opRuneCount, opSpelled:
		safe = false
	case opEq, opNe:
		safe = n.x.form.class != text || n.x.isEmpty() || n.y.isEmpty()
	case opNeg, opAbs, opAdd, opSub, opMul:
		safe = !g.TrackOverflow || f.class == float
	case opShl, opShr, opUshr:
		safe = (n.y.natural() || g.formOf(n.y).class == unsigned) && (n.op != opShl || !g.TrackOverflow)
	case opDiv, opRem, opDivFloor:
		safe, cost = f.class == float || f.bits < 128 && n.y.harmless(), slowCost
	case opDivExact, opDivNonNeg, opRemNonNeg:
		safe = false
	}
	if !safe {
		return -1
	}
	return cost
}

// tested reports whether a pointer is known not to be nil.
func (g *builder) tested(p *Node) bool {
	r := g.known[fact{node: p}].reg
	if p.op == opParam {
		r = g.param(p)
	}
	_, ok := g.known[notNil(r)]
	return ok
}

// inArray reports whether an index is a constant within the bounds of an array.
func inArray(x, index *Node) bool {
	i, ok := index.small()
	return ok && x.form.class == aggregate && i >= 0 && i < int64(x.typ.Len())
}

func (n *Node) isEmpty() bool { return n.op == opConst && n.form.class == text && n.text == "" }
