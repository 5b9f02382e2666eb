package predicates

import (
	"reflect"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"

	"github.com/tblgen/tblgen/internal/typed"
)

// structBinary checks the operators that take more over a struct than in a rule, and hands on the rest.
func (c *checker) structBinary(n *ast.BinaryNode) *typed.Expr {
	advice := "compute it in Go, and keep the result in a field"
	switch n.Operator {
	case "&&", "and", "||", "or", "+", "-", "*", "/", "%", "<", "<=", ">", ">=":
		return c.binary(n)
	case "==":
		return c.equality(n)
	case "!=":
		return typed.Apply(typed.OpNot, c.equality(n))
	case "in":
		if r, ok := n.Right.(*ast.BinaryNode); ok && r.Operator == ".." {
			return c.inRange(c.number(n.Left), r)
		}
		return c.inList(c.check(n.Left), n.Right)
	case "??":
		p := c.check(n.Left)
		if p.GoKind() != reflect.Pointer {
			c.failf(n, "?? takes a pointer on its left, and this is %s", p.Describe())
		}
		return c.either(n.Right, typed.Apply(typed.OpNot, pointsNowhere(p)), c.notPointer(n.Left, typed.Load(p)), c.notPointer(n.Right, c.check(n.Right)))
	case "**", "^":
		advice = "it is a power, so multiply, or write bitxor(a, b) for an exclusive or"
	case "..":
		advice = `a range can only follow "in"`
	}
	c.failf(n, "the operator %q is not compiled; %s", n.Operator, advice)
	return nil
}

func isNilNode(n ast.Node) bool {
	_, ok := n.(*ast.NilNode)
	return ok
}

func (c *checker) equality(n *ast.BinaryNode) *typed.Expr {
	switch {
	case isNilNode(n.Right):
		return c.isNil(n, c.check(n.Left))
	case isNilNode(n.Left):
		return c.isNil(n, c.check(n.Right))
	}
	x, y := c.check(n.Left), c.check(n.Right)

	// expr takes min and max to have the type of their first argument. Where it believes that it has two
	// ints, the VM fails on anything else.
	if n.Left.Type() == typed.IntType && n.Right.Type() == typed.IntType && (x.Type != typed.TypeInt || y.Type != typed.TypeInt) {
		c.failf(n, "expr takes both sides for ints, and fails when min or max gives another type; give their arguments one type with int(x) or float(x)")
	}
	return c.after(c.same(n, x, y), x, y)
}

func pointsNowhere(x *typed.Expr) *typed.Expr {
	return typed.Host(typed.HostOp{Name: "nil", GoType: typed.BoolType}, x)
}

func (c *checker) isNil(at ast.Node, x *typed.Expr) *typed.Expr {
	switch x.GoKind() {
	case reflect.Pointer:
		if to := typed.Load(x); !to.IsScalar() && to.GoKind() != reflect.Struct && to.GoKind() != reflect.Array {
			return typed.Apply(typed.OpOr, pointsNowhere(x), c.isNil(at, c.notPointer(at, to)))
		}
		return pointsNowhere(x)
	case reflect.Struct, reflect.Array:
		return typed.Then(x, typed.Boolean(false))
	case reflect.Slice, reflect.Map:
		return pointsNowhere(x)
	}
	return typed.Then(c.scalar(at, x), typed.Boolean(false))
}

// same is "==". It compares what pointers point to, and a nil one equals only another.
func (c *checker) same(at ast.Node, x, y *typed.Expr) *typed.Expr {
	if a, b := typed.Load(x), typed.Load(y); !a.IsScalar() || !b.IsScalar() {
		c.failf(at, "only numbers, booleans and strings can be compared, and these are %s and %s", x.Describe(), y.Describe())
	}
	switch xPoints, yPoints := x.GoKind() == reflect.Pointer, y.GoKind() == reflect.Pointer; {
	case xPoints && yPoints:
		return typed.Apply(typed.OpCond, pointsNowhere(x), pointsNowhere(y), c.same(at, typed.Load(x), y))
	case xPoints:
		return typed.Apply(typed.OpAnd, typed.Apply(typed.OpNot, pointsNowhere(x)), c.same(at, typed.Load(x), y))
	case yPoints:
		return c.same(at, y, x)
	case x.IsGoNumber() && y.IsGoNumber():
		return c.equalNumbers(x, y)
	case x.Type == typed.TypeBool && y.Type == typed.TypeBool:
		return typed.Apply(typed.OpEq, x, y)
	case x.GoType() == y.GoType():
		return typed.Host(typed.HostOp{Name: "==", GoType: typed.BoolType}, x, y)
	}
	for _, e := range []*typed.Expr{x, y} {
		if t := e.GoType(); t != nil && t.PkgPath() != "" {
			c.failf(at, "to expr, a value of type %s equals only another of that type; convert it with int(x) or string(x)", t)
		}
	}
	return typed.Boolean(false)
}

func (c *checker) constant(n ast.Node) *typed.Expr {
	e := c.check(n)
	if _, isString := n.(*ast.StringNode); !isString && e.Op != nil {
		c.failf(n, `what follows "in" must be constant`)
	}
	return e
}

// countEntries counts entries that the VM would make, and refuses more than it has memory for.
func (c *checker) countEntries(at ast.Node, n uint) {
	if c.record.listed += min(n, conf.DefaultMemoryBudget); c.record.listed >= conf.DefaultMemoryBudget {
		c.failf(at, "expr has no room for %d entries in lists and ranges; compare with the ends, as in 0 <= x <= 5000000", conf.DefaultMemoryBudget)
	}
}

func (c *checker) inList(x *typed.Expr, right ast.Node) *typed.Expr {
	list, ok := right.(*ast.ArrayNode)
	if !ok {
		c.failf(right, `"in" takes a list such as [1, 2, 4] or a range such as 1..3`)
	}
	c.countEntries(list, uint(len(list.Nodes)))
	tests := []*typed.Expr{typed.Boolean(false)}
	var ints []*typed.Expr // among which an integer is searched for, rather than compared with each
	for _, item := range list.Nodes {
		if isNilNode(item) {
			tests = append(tests, c.isNil(item, x))
		} else if y := c.constant(item); y.Type == typed.TypeInt && x.IsGoNumber() && x.Kinds()&typed.FloatKinds == 0 {
			ints = append(ints, y)
		} else {
			tests = append(tests, c.same(item, x, y))
		}
	}
	if ints != nil {
		tests[0] = typed.Host(typed.HostOp{Name: "in", GoType: typed.BoolType}, append([]*typed.Expr{typed.ToInt(x)}, ints...)...)
	}
	return typed.Then(x, anyOf(tests))
}

// anyOf joins conditions in a balanced tree, so that a long list is not a deep one.
func anyOf(tests []*typed.Expr) *typed.Expr {
	if len(tests) == 1 {
		return tests[0]
	}
	return typed.Apply(typed.OpOr, anyOf(tests[:len(tests)/2]), anyOf(tests[len(tests)/2:]))
}

// inRange holds if x equals one of a range's integers.
func (c *checker) inRange(x *typed.Expr, r *ast.BinaryNode) *typed.Expr {
	low, high := c.typed(r.Left, c.constant(r.Left), typed.TypeInt), c.typed(r.Right, c.constant(r.Right), typed.TypeInt)
	switch size := high.Value - low.Value + 1; {
	case (size > 0) != (low.Value <= high.Value):
		c.failf(r, "the ends of this range are so far apart that expr miscounts it; compare with them instead")
	case size > 0:
		c.countEntries(r, uint(size))
	}
	v := typed.Load(x)
	e := typed.Apply(typed.OpAnd, c.less(low, v, true), c.less(v, high, true))
	if v.Kinds()&typed.FloatKinds != 0 {
		// Rounding keeps order, and a float too large for a fraction is what some integer between the ends rounds to.
		f := typed.ToFloat(v)
		whole := typed.Apply(typed.OpOr, typed.Apply(typed.OpFloatEq, f, floatConstant(0x1p63)), typed.Apply(typed.OpFloatEq, typed.ToFloat(typed.Truncate(f)), f))
		whole = typed.Apply(typed.OpOr, typed.Apply(typed.OpNot, typed.IsFloat(v)), whole)
		e = typed.Apply(typed.OpAnd, e, typed.Apply(typed.OpAnd, typed.Boolean(low.Value <= high.Value), whole))
	}
	if v != x {
		return typed.Apply(typed.OpAnd, typed.Apply(typed.OpNot, pointsNowhere(x)), e)
	}
	return e
}
