package predicates

import (
	"reflect"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
)

// structBinary checks the operators that take more over a struct than in a rule, and hands on the rest.
func (c *checker) structBinary(n *ast.BinaryNode) *Expr {
	advice := "compute it in Go, and keep the result in a field"
	switch n.Operator {
	case "&&", "and", "||", "or", "+", "-", "*", "/", "%", "<", "<=", ">", ">=":
		return c.binary(n)
	case "==":
		return c.equality(n)
	case "!=":
		return apply(opNot, c.equality(n))
	case "in":
		if r, ok := n.Right.(*ast.BinaryNode); ok && r.Operator == ".." {
			return c.inRange(c.number(n.Left), r)
		}
		return c.inList(c.check(n.Left), n.Right)
	case "??":
		p := c.check(n.Left)
		if p.kind() != reflect.Pointer {
			c.failf(n, "?? takes a pointer on its left, and this is %s", p.describe())
		}
		return c.either(n.Right, apply(opNot, pointsNowhere(p)), c.notPointer(n.Left, load(p)), c.notPointer(n.Right, c.check(n.Right)))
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

func (c *checker) equality(n *ast.BinaryNode) *Expr {
	switch {
	case isNilNode(n.Right):
		return c.isNil(n, c.check(n.Left))
	case isNilNode(n.Left):
		return c.isNil(n, c.check(n.Right))
	}
	x, y := c.check(n.Left), c.check(n.Right)

	// expr takes min and max to have the type of their first argument. Where it believes that it has two
	// ints, the VM fails on anything else.
	if n.Left.Type() == intType && n.Right.Type() == intType && (x.typ != typeInt || y.typ != typeInt) {
		c.failf(n, "expr takes both sides for ints, and fails when min or max gives another type; give their arguments one type with int(x) or float(x)")
	}
	return c.after(c.same(n, x, y), x, y)
}

func pointsNowhere(x *Expr) *Expr { return host(hostOp{name: "nil", goType: boolType}, x) }

func (c *checker) isNil(at ast.Node, x *Expr) *Expr {
	switch x.kind() {
	case reflect.Pointer:
		if to := load(x); !to.isScalar() && to.kind() != reflect.Struct && to.kind() != reflect.Array {
			return apply(opOr, pointsNowhere(x), c.isNil(at, c.notPointer(at, to)))
		}
		return pointsNowhere(x)
	case reflect.Struct, reflect.Array:
		return then(x, boolean(false))
	case reflect.Slice, reflect.Map:
		return pointsNowhere(x)
	}
	return then(c.scalar(at, x), boolean(false))
}

// same is "==". It compares what pointers point to, and a nil one equals only another.
func (c *checker) same(at ast.Node, x, y *Expr) *Expr {
	if a, b := load(x), load(y); !a.isScalar() || !b.isScalar() {
		c.failf(at, "only numbers, booleans and strings can be compared, and these are %s and %s", x.describe(), y.describe())
	}
	switch xPoints, yPoints := x.kind() == reflect.Pointer, y.kind() == reflect.Pointer; {
	case xPoints && yPoints:
		return apply(opCond, pointsNowhere(x), pointsNowhere(y), c.same(at, load(x), y))
	case xPoints:
		return apply(opAnd, apply(opNot, pointsNowhere(x)), c.same(at, load(x), y))
	case yPoints:
		return c.same(at, y, x)
	case x.isNumber() && y.isNumber():
		return c.equalNumbers(x, y)
	case x.typ == typeBool && y.typ == typeBool:
		return apply(opEq, x, y)
	case x.goType() == y.goType():
		return host(hostOp{name: "==", goType: boolType}, x, y)
	}
	for _, e := range []*Expr{x, y} {
		if t := e.goType(); t != nil && t.PkgPath() != "" {
			c.failf(at, "to expr, a value of type %s equals only another of that type; convert it with int(x) or string(x)", t)
		}
	}
	return boolean(false)
}

func (c *checker) constant(n ast.Node) *Expr {
	e := c.check(n)
	if _, isString := n.(*ast.StringNode); !isString && e.op != nil {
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

func (c *checker) inList(x *Expr, right ast.Node) *Expr {
	list, ok := right.(*ast.ArrayNode)
	if !ok {
		c.failf(right, `"in" takes a list such as [1, 2, 4] or a range such as 1..3`)
	}
	c.countEntries(list, uint(len(list.Nodes)))
	tests := []*Expr{boolean(false)}
	var ints []*Expr // among which an integer is searched for, rather than compared with each
	for _, item := range list.Nodes {
		if isNilNode(item) {
			tests = append(tests, c.isNil(item, x))
		} else if y := c.constant(item); y.typ == typeInt && x.isNumber() && x.kinds()&floatKinds == 0 {
			ints = append(ints, y)
		} else {
			tests = append(tests, c.same(item, x, y))
		}
	}
	if ints != nil {
		tests[0] = host(hostOp{name: "in", goType: boolType}, append([]*Expr{toInt(x)}, ints...)...)
	}
	return then(x, anyOf(tests))
}

// anyOf joins conditions in a balanced tree, so that a long list is not a deep one.
func anyOf(tests []*Expr) *Expr {
	if len(tests) == 1 {
		return tests[0]
	}
	return apply(opOr, anyOf(tests[:len(tests)/2]), anyOf(tests[len(tests)/2:]))
}

// inRange holds if x equals one of a range's integers.
func (c *checker) inRange(x *Expr, r *ast.BinaryNode) *Expr {
	low, high := c.typed(r.Left, c.constant(r.Left), typeInt), c.typed(r.Right, c.constant(r.Right), typeInt)
	switch size := high.value - low.value + 1; {
	case (size > 0) != (low.value <= high.value):
		c.failf(r, "the ends of this range are so far apart that expr miscounts it; compare with them instead")
	case size > 0:
		c.countEntries(r, uint(size))
	}
	v := load(x)
	e := apply(opAnd, c.less(low, v, true), c.less(v, high, true))
	if v.kinds()&floatKinds != 0 {
		// Rounding keeps order, and a float too large for a fraction is what some integer between the ends rounds to.
		f := toFloat(v)
		whole := apply(opOr, apply(opFloatEq, f, floatConstant(0x1p63)), apply(opFloatEq, toFloat(truncate(f)), f))
		whole = apply(opOr, apply(opNot, isFloat(v)), whole)
		e = apply(opAnd, e, apply(opAnd, boolean(low.value <= high.value), whole))
	}
	if v != x {
		return apply(opAnd, apply(opNot, pointsNowhere(x)), e)
	}
	return e
}
