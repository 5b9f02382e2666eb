package expr

import "github.com/tblgen/tblgen/globalisel/mir"

// flow is a bool that some paths have already decided. It lets those go straight to where they matter, with no value to test again.
type flow struct {
	yes, no []exit
	rest    mir.Reg // its value on the path that reaches the current block
	sure    int     // if there are exits, how many facts hold at all of them
}

// exit is a block whose branch still lacks one target.
type exit struct {
	from, next mir.BlockID
	condition  mir.Reg
	when       bool // the value of the condition on which it leaves
}

func (c *flow) branches() bool { return len(c.yes)+len(c.no) > 0 }

func (c *flow) exits(value bool) *[]exit {
	if value {
		return &c.yes
	}
	return &c.no
}

func (c *flow) negate(g *builder) { c.yes, c.no, c.rest = c.no, c.yes, g.not(c.rest) }

// steers reports whether n is a bool that can be decided early.
func (n *Node) steers() bool {
	switch n.op {
	case opNot, opAnd, opOr, opSpelled:
		return true
	case opEq, opNe:
		return n.x.form.class == text
	}
	return n.op == opLet && n.form == boolForm
}

func (g *builder) flow(n *Node) (c flow) {
	if _, ok := g.known[fact{node: n}]; ok || !n.steers() {
		return flow{rest: g.value(n).reg}
	}
	outer := g.enter(n)
	switch {
	case g.err != nil:
	case n.op == opNot:
		c = g.flow(n.x)
		c.negate(g)
	case n.op == opLet:
		if n.x.op != opConst {
			g.value(n.x)
		}
		c = g.flow(n.y)
	case n.op == opSpelled:
		c = g.spelled(g.value(n.x), n.text, int(n.low))
	case n.op == opAnd, n.op == opOr:
		c = g.logical(n)
	default:
		if c = g.sameString(n.x, n.y); n.op == opNe {
			c.negate(g)
		}
	}
	if g.pos = outer; !c.branches() || g.shared(n) {
		return flow{rest: g.settle(n, c)}
	}
	return c
}

// shared reports whether the tree uses n twice, so that its value must be kept.
func (g *builder) shared(n *Node) bool {
	if g.uses == nil {
		g.uses = make(map[*Node]int, 32)
		g.countUses(g.tree)
	}
	return g.uses[n] > 1
}

func (g *builder) countUses(n *Node) {
	if n == nil || n.op <= opParam {
		return
	}
	if g.uses[n]++; g.uses[n] == 1 {
		g.countUses(n.x)
		g.countUses(n.y)
		g.countUses(n.z)
	}
}

// leave makes an exit for one value of c, and goes on in a new block that all the paths with the other value reach.
func (g *builder) leave(c *flow, when bool) {
	if !c.branches() {
		c.sure = len(g.learned)
	}
	e, leaving, staying := exit{g.Block(), g.NewBlock(), c.rest, when}, c.exits(when), c.exits(!when)
	if len(*staying) > 0 {
		g.forget(c.sure)
	}
	g.land(*staying, e.next)
	*leaving, *staying = append(*leaving, e), nil
}

// land sends exits to a block, and goes on there.
func (g *builder) land(exits []exit, to mir.BlockID) {
	for _, e := range exits {
		if g.SetBlock(e.from); e.when {
			g.Branch(e.condition, to, e.next)
		} else {
			g.Branch(e.condition, e.next, to)
		}
	}
	g.SetBlock(to)
}

// settle brings all the paths of n together, and returns its value.
func (g *builder) settle(n *Node, c flow) mir.Reg {
	if c.branches() {
		edges, join := []mir.Edge{{Value: c.rest, From: g.Block()}}, g.NewBlock()
		g.Jump(join)
		for bit, exits := range [...][]exit{c.no, c.yes} {
			for _, e := range exits {
				g.SetBlock(e.from)
				edges = append(edges, mir.Edge{Value: g.Constant(mir.S1, int64(bit)), From: e.from})
			}
			g.land(exits, join)
		}
		g.forget(c.sure)
		c.rest = g.Phi(edges...)
	}
	if _, ok := g.known[fact{node: n}]; !ok {
		g.learn(fact{node: n}, value{reg: c.rest, form: boolForm})
	}
	return c.rest
}

func (g *builder) logical(n *Node) flow {
	c, decisive, op := g.flow(n.x), n.op == opOr, mir.GAnd
	if decisive {
		op = mir.GOr
	}
	if len(*c.exits(!decisive)) == 0 && g.spare(n.y, speculation) >= 0 {
		c.rest = g.Binary(op, c.rest, g.value(n.y).reg)
		return c
	}
	g.leave(&c, decisive)
	y := g.flow(n.y)
	c.yes, c.no, c.rest = append(c.yes, y.yes...), append(c.no, y.no...), y.rest
	return c
}

func (g *builder) conditional(n *Node, f form) (r, length mir.Reg) {
	c := g.flow(n.x)
	if !c.branches() && g.spareAs(n.z, f, g.spareAs(n.y, f, speculation)) >= 0 {
		then, otherwise := g.operand(n.y, f), g.operand(n.z, f)
		if f.sequence() {
			length = g.choose(intForm, c.rest, then.length, otherwise.length)
		}
		return g.choose(f, c.rest, then.reg, otherwise.reg), length
	}
	var regs, lengths [2]mir.Edge
	g.leave(&c, false)
	for i, arm := range [...]*Node{n.y, n.z} {
		if i == 1 {
			g.land(c.no, g.NewBlock())
		}
		v := g.operand(arm, f)
		regs[i], lengths[i] = mir.Edge{Value: v.reg, From: g.Block()}, mir.Edge{Value: v.length, From: g.Block()}
		g.forget(c.sure)
	}
	join := g.NewBlock()
	for _, e := range regs {
		g.SetBlock(e.From)
		g.Jump(join)
	}
	if g.SetBlock(join); f.sequence() {
		length = g.Phi(lengths[:]...)
	}
	return g.Phi(regs[:]...), length
}
