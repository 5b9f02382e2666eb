package predicates

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/shuffle"
	"github.com/tblgen/tblgen/internal/typed"
)

// entryNames are the entries of a mask that name no lane.
var entryNames = map[string]int64{"undef": shuffle.Undefined, "zero": shuffle.Zero}

// list checks a list, or a mask that stands for its entries.
func (c *checker) list(n ast.Node) *typed.Expr { return c.asList(n, c.check(n)) }

func (c *checker) asList(n ast.Node, e *typed.Expr) *typed.Expr {
	if e.Type != typed.TypeList && e.Type != typed.TypeMask {
		c.failf(n, "expected a list or a mask, but this is %s", e.Type)
	}
	return e.List()
}

func (c *checker) array(n *ast.ArrayNode) *typed.Expr {
	if len(n.Nodes) == 0 || len(n.Nodes) > shuffle.MaxLanes {
		c.failf(n, "a list has from 1 to %d entries", shuffle.MaxLanes)
	}
	entries := make([]*typed.Expr, len(n.Nodes))
	for i, item := range n.Nodes {
		entries[i] = c.expect(item, typed.TypeInt)
	}
	return typed.Apply(typed.OpList, entries...)
}

// pointer checks # and #index.
func (c *checker) pointer(n *ast.PointerNode) *typed.Expr {
	switch {
	case c.loop == nil:
	case n.Name == "":
		return c.loop
	case n.Name == "index":
		return typed.Fact(typed.TypeInt, table.FactIndex, c.loop.Ref, 0)
	}
	c.failf(n, "only the second argument of map, all or any has an entry #, and its place #index")
	return nil
}

// iterate checks map, all or any.
func (c *checker) iterate(at ast.Node, name string, args []ast.Node) *typed.Expr {
	if c.depth == bytecode.MaxLoops {
		c.failf(at, "map, all and any can be nested at most %d deep", bytecode.MaxLoops)
	}
	over := c.check(args[0])
	list, inner, body := c.asList(args[0], over), *c, args[1]
	if p, ok := body.(*ast.PredicateNode); ok {
		body = p.Node
	}
	inner.loop, inner.depth = typed.Fact(typed.TypeInt, table.FactElement, table.Ref(c.depth), 0), c.depth+1
	inner.loop.Width = list.Width
	switch depth := typed.Int(int64(c.depth)); {
	case name == "all":
		return typed.Apply(typed.OpAll, list, depth, inner.expect(body, typed.TypeBool))
	case name == "any":
		return typed.Apply(typed.OpNot, typed.Apply(typed.OpAll, list, depth, typed.Apply(typed.OpNot, inner.expect(body, typed.TypeBool))))
	case over.Type == typed.TypeMask:
		return typed.Apply(typed.OpWithEntries, over, typed.Apply(typed.OpMap, list, depth, inner.expect(body, typed.TypeInt)))
	default:
		return typed.Apply(typed.OpMap, list, depth, inner.expect(body, typed.TypeInt))
	}
}

// vectorCall checks a call of a function of lists, masks or constant vectors. It returns nil for any other.
func (c *checker) vectorCall(at ast.Node, name string, args []ast.Node) *typed.Expr {
	count := func(n int, signature string) {
		if len(args) != n {
			c.failf(at, "wrong number of arguments; write %s", signature)
		}
	}
	switch name {
	case "len":
		count(1, "len(v)")
		return typed.Apply(typed.OpLen, c.list(args[0]))
	case "defined":
		count(1, "defined(x)")
		return typed.Apply(typed.OpDefined, c.value(args[0]))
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
		return typed.Fact(typed.TypeInt, table.FactLaneBits, register(), 0)
	}
	op, values := f.op, make([]*typed.Expr, len(args))
	for i, param := range params {
		switch param {
		case "x":
			values[i] = typed.Fact(typed.TypeInt, table.FactRegister, register(), 0)
		case "list", "other":
			values[i] = c.list(args[i])
		case "m":
			if values[i] = c.check(args[i]); name == "fields" && values[i].Type == typed.TypeList {
				op = typed.OpPackFields
			} else if values[i].Type != typed.TypeMask {
				c.failf(args[i], "%s takes a mask, but this is %s", name, values[i].Type)
			}
		default:
			values[i] = c.expect(args[i], typed.TypeInt)
			if v, ok := values[i].Constant(); ok && v&^1 != 0 && slices.Contains(eitherOfTwo, param) {
				c.failf(args[i], "in %s, %s is 0 or 1, not %d", f.signature, param, v)
			}
		}
	}
	e := typed.Apply(op, values...)
	if e.Width = nil; params[0] == "x" {
		e.Width = values[1]
	}
	if f.asks { // a fault in the arguments is still one
		return typed.Apply(typed.OpAnd, values[0].Defined(), typed.Apply(typed.OpDefined, e))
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
