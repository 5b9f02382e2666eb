package predicates

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// entryNames are the entries of a mask that name no lane.
var entryNames = map[string]int64{"undef": shuffle.Undefined, "zero": shuffle.Zero}

// Vector says how a name that stands for a vector reads.
type Vector uint8

// The ways in which a vector reads.
const (
	NoVector Vector = iota
	Splat           // as the number in each lane
	Lanes           // as the list of its lanes
	Commuted        // it is a mask whose inputs were matched the other way round
)

// Expr returns a name's value if it is a constant vector or a mask, and otherwise nil.
func (v Var) Expr() *Expr {
	laneBits := func() *Expr { return fact(typeInt, table.FactLaneBits, v.Reg, 0) }
	switch v.Vector {
	case Splat:
		e := fact(typeInt, table.FactSplat, v.Reg, 0)
		e.width = laneBits()
		return e
	case Lanes:
		e := apply(opOwnLanes, fact(typeInt, table.FactRegister, v.Reg, 0), laneBits())
		e.width = e.args[1]
		return e
	case Commuted:
		return apply(opCommute, fact(typeMask, table.FactMask, v.Imm, 0))
	}
	if v.Kind == mir.KindMask {
		return fact(typeMask, table.FactMask, v.Imm, 0)
	}
	return nil
}

// list checks a list, or a mask that stands for its entries.
func (c *checker) list(n ast.Node) *Expr { return c.asList(n, c.check(n)) }

func (c *checker) asList(n ast.Node, e *Expr) *Expr {
	if e.typ != typeList && e.typ != typeMask {
		c.failf(n, "expected a list or a mask, but this is %s", e.typ)
	}
	return e.List()
}

func (c *checker) array(n *ast.ArrayNode) *Expr {
	if len(n.Nodes) == 0 || len(n.Nodes) > shuffle.MaxLanes {
		c.failf(n, "a list has from 1 to %d entries", shuffle.MaxLanes)
	}
	entries := make([]*Expr, len(n.Nodes))
	for i, item := range n.Nodes {
		entries[i] = c.expect(item, typeInt)
	}
	return apply(opList, entries...)
}

// pointer checks # and #index.
func (c *checker) pointer(n *ast.PointerNode) *Expr {
	switch {
	case c.loop == nil:
	case n.Name == "":
		return c.loop
	case n.Name == "index":
		return fact(typeInt, table.FactIndex, c.loop.ref, 0)
	}
	c.failf(n, "only the second argument of map, all or any has an entry #, and its place #index")
	return nil
}

// iterate checks map, all or any.
func (c *checker) iterate(at ast.Node, name string, args []ast.Node) *Expr {
	if c.depth == table.MaxLoops {
		c.failf(at, "map, all and any can be nested at most %d deep", table.MaxLoops)
	}
	over := c.check(args[0])
	list, inner, body := c.asList(args[0], over), *c, args[1]
	if p, ok := body.(*ast.PredicateNode); ok {
		body = p.Node
	}
	inner.loop, inner.depth = fact(typeInt, table.FactElement, table.Ref(c.depth), 0), c.depth+1
	inner.loop.width = list.width
	switch depth := Int(int64(c.depth)); {
	case name == "all":
		return apply(opAll, list, depth, inner.expect(body, typeBool))
	case name == "any":
		return apply(opNot, apply(opAll, list, depth, apply(opNot, inner.expect(body, typeBool))))
	case over.typ == typeMask:
		return apply(opWithEntries, over, apply(opMap, list, depth, inner.expect(body, typeInt)))
	default:
		return apply(opMap, list, depth, inner.expect(body, typeInt))
	}
}

// vectorCall checks a call of a function of lists, masks or constant vectors. It returns nil for any other.
func (c *checker) vectorCall(at ast.Node, name string, args []ast.Node) *Expr {
	count := func(n int, signature string) {
		if len(args) != n {
			c.failf(at, "wrong number of arguments; write %s", signature)
		}
	}
	switch name {
	case "len":
		count(1, "len(v)")
		return apply(opLen, c.list(args[0]))
	case "defined":
		count(1, "defined(x)")
		return apply(opDefined, c.value(args[0]))
	case "map", "all", "any":
		count(2, name+"(v, …)")
		return c.iterate(at, name, args)
	}
	f := vectorFunctionsByName[name]
	if f == nil {
		return nil
	}
	_, params := f.parts()
	count(len(params), f.signature)
	register := func() table.Ref {
		return c.nameArgument(&function{signature: f.signature, param: takesValue}, args[0]).Reg
	}
	if name == "laneBits" && c.isRegister(args[0]) {
		return fact(typeInt, table.FactLaneBits, register(), 0)
	}
	op, values := f.op, make([]*Expr, len(args))
	for i, param := range params {
		switch param {
		case "x":
			values[i] = fact(typeInt, table.FactRegister, register(), 0)
		case "list", "other":
			values[i] = c.list(args[i])
		case "m":
			if values[i] = c.check(args[i]); name == "fields" && values[i].typ == typeList {
				op = opPackFields
			} else if values[i].typ != typeMask {
				c.failf(args[i], "%s takes a mask, but this is %s", name, values[i].typ)
			}
		default:
			values[i] = c.expect(args[i], typeInt)
			if v, ok := values[i].Constant(); ok && v&^1 != 0 && slices.Contains(eitherOfTwo, param) {
				c.failf(args[i], "in %s, %s is 0 or 1, not %d", f.signature, param, v)
			}
		}
	}
	e := apply(op, values...)
	if e.width = nil; params[0] == "x" {
		e.width = values[1]
	}
	if f.asks { // a fault in the arguments is still one
		return apply(opAnd, values[0].Defined(), apply(opDefined, e))
	}
	return e
}

// isRegister reports whether a node is the name of a value in a register.
func (c *checker) isRegister(node ast.Node) bool {
	n, ok := node.(*ast.IdentifierNode)
	if ok && c.args != nil {
		a, ok := c.args[n.Value]
		return ok && a.from.isRegister(a.node)
	}
	if !ok {
		return false
	}
	v, _ := c.env.lookUp(n.Value)
	return v.InReg
}
