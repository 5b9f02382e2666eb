package predicates

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
)

func (c *checker) unary(n *ast.UnaryNode) *Expr {
	if n.Operator == "!" || n.Operator == "not" {
		return apply(opNot, c.expect(n.Node, typeBool))
	}
	x := c.number(n.Node)
	if n.Operator == "+" {
		return c.notPointer(n.Node, x)
	}
	return eachType(load(x), negate)
}

// negate keeps its operand's type.
func negate(x *Expr) *Expr {
	switch x.typ {
	case typeInt:
		return apply(opNeg, x)
	case typeFloat:
		return apply(opFloatNeg, x)
	}
	return host(hostOp{name: "neg", goType: x.goType()}, x)
}

func (c *checker) number(n ast.Node) *Expr {
	e := c.check(n)
	if e.kinds() == 0 {
		c.failf(n, "expected a number, but this is %s%s", e.describe(), e.numberAdvice())
	}
	return e
}

// integer checks a number that is never a float.
func (c *checker) integer(n ast.Node) *Expr {
	e := c.check(n)
	if e.kinds() == 0 || e.kinds()&floatKinds != 0 {
		c.typed(n, e, typeInt)
	}
	return e
}

// onIntegers checks the operands of an operation on ints, and applies it.
func (c *checker) onIntegers(f func([]*Expr) *Expr, nodes ...ast.Node) *Expr {
	operands, ints := make([]*Expr, len(nodes)), make([]*Expr, len(nodes))
	for i, n := range nodes {
		operands[i] = c.integer(n)
		ints[i] = toInt(load(operands[i]))
	}
	return c.after(f(ints), operands...)
}

// promote applies expr's rule for two numbers: they are taken as float64s if either is a float, and
// otherwise as ints. An operation that has no form for ints takes floats always.
func (c *checker) promote(x, y *Expr, ints, floats func(x, y *Expr) *Expr) *Expr {
	a, b := load(x), load(y)
	var e *Expr
	switch {
	case ints == nil || a.kinds()&^floatKinds == 0 || b.kinds()&^floatKinds == 0:
		e = floats(toFloat(a), toFloat(b))
	case (a.kinds()|b.kinds())&floatKinds == 0:
		e = ints(toInt(a), toInt(b))
	default:
		e = choose(apply(opOr, isFloat(a), isFloat(b)), floats(toFloat(a), toFloat(b)), ints(toInt(a), toInt(b)))
	}
	return c.after(e, x, y)
}

// pair returns an operator of two arguments as a function, or nil for none.
func pair(op *operator) func(x, y *Expr) *Expr {
	if op == nil {
		return nil
	}
	return func(x, y *Expr) *Expr { return apply(op, x, y) }
}

// arithmetic gives each operator's form for integers and for floats.
var arithmetic = map[string][2]*operator{"+": {opAdd, opFloatAdd}, "-": {opSub, opFloatSub}, "*": {opMul, opFloatMul}, "/": {nil, opFloatDiv}}

func (c *checker) binary(n *ast.BinaryNode) *Expr {
	switch op := n.Operator; op {
	case "&&", "and":
		return apply(opAnd, c.expect(n.Left, typeBool), c.lastCondition(n.Right))
	case "||", "or":
		return apply(opOr, c.expect(n.Left, typeBool), c.lastCondition(n.Right))
	case "%":
		return c.onIntegers(plain(opMod), n.Left, n.Right)
	case "+", "-", "*", "/":
		return c.promote(c.number(n.Left), c.number(n.Right), pair(arithmetic[op][0]), pair(arithmetic[op][1]))
	case "==", "!=":
		left, right := n.Left, n.Right
		if _, ok := left.(*ast.StringNode); ok {
			left, right = right, left
		}
		e := c.compare(left, right)
		if op == "!=" {
			return apply(opNot, e)
		}
		return e
	case "<", "<=":
		return c.less(c.ordinal(n.Left), c.ordinal(n.Right), op == "<=")
	case ">", ">=":
		x, y := c.ordinal(n.Left), c.ordinal(n.Right)
		return c.after(c.less(y, x, op == ">="), x, y)
	case "..":
		return apply(opSpan, c.expect(n.Left, typeInt), c.expect(n.Right, typeInt))
	case "in":
		return c.member(n)
	}
	c.failf(n, "conditions do not have the operator %q", n.Operator)
	return nil
}

// lastCondition checks the right of "&&" or "||", which the VM gives as it is, even if that is nil.
func (c *checker) lastCondition(n ast.Node) *Expr {
	return c.typed(n, c.notPointer(n, c.check(n)), typeBool)
}

func (c *checker) ordinal(n ast.Node) *Expr {
	if call, ok := n.(*ast.CallNode); ok && c.record == nil && call.Callee.String() == "ordering" {
		c.failf(n, "orderings are only partly ordered; use isAcquireOrStronger, isWeakerThanRelease and their like")
	}
	return c.number(n)
}

func (c *checker) less(x, y *Expr, orEqual bool) *Expr {
	if orEqual {
		return c.promote(x, y, func(x, y *Expr) *Expr { return apply(opNot, apply(opLt, y, x)) }, pair(opFloatLe))
	}
	return c.promote(x, y, pair(opLt), pair(opFloatLt))
}

func (c *checker) equalNumbers(x, y *Expr) *Expr {
	return c.promote(x, y, pair(opEq), pair(opFloatEq))
}

// compare is "==". Two strings can be compared, for the sake of templates.
func (c *checker) compare(left, right ast.Node) *Expr {
	x, isString := left.(*ast.StringNode)
	if y, both := right.(*ast.StringNode); isString && both {
		return boolean(x.Value == y.Value)
	}
	return c.equal(c.check(left), right)
}

func (c *checker) equal(x *Expr, right ast.Node) *Expr {
	if s, ok := right.(*ast.StringNode); ok {
		return apply(opEq, x, c.enumValue(x.typ, s))
	}
	if x.typ == typeList || x.typ == typeMask {
		c.failf(right, "%s cannot be compared like this; use matches or all", x.typ)
	}
	if x.typ != typeInt && x.typ != typeFloat {
		return apply(opEq, x, c.expect(right, x.typ))
	}
	return c.equalNumbers(x, c.number(right))
}

func (c *checker) enumValue(t typ, s *ast.StringNode) *Expr {
	var first mir.Predicate
	var names []string
	switch t {
	case typeOrdering:
		names = mir.OrderingNames
	case typeIntPred:
		first, names = mir.Predicates(mir.KindIntPred)
	case typeFloatPred:
		first, names = mir.Predicates(mir.KindFloatPred)
	default:
		c.failf(s, "a string cannot be compared with %s", t)
	}
	i := slices.Index(names, s.Value)
	if i < 0 || s.Value == "" {
		advice := diag.Suggest(s.Value, slices.Values(names))
		if advice == "" {
			advice = "; use one of " + strings.Join(strings.Fields(strings.Join(names, " ")), ", ")
		}
		c.failf(s, "%q is not %s%s", s.Value, t, advice)
	}
	return &Expr{typ: t, value: int64(first) + int64(i)}
}

func (c *checker) member(n *ast.BinaryNode) *Expr {
	constant := func(n ast.Node) {
		if _, isString := n.(*ast.StringNode); !isString {
			if _, ok := c.check(n).Constant(); !ok {
				c.failf(n, `what follows "in" must be constant`)
			}
		}
	}
	if r, ok := n.Right.(*ast.BinaryNode); ok && r.Operator == ".." {
		constant(r.Left)
		constant(r.Right)
		x := c.expect(n.Left, typeInt)
		return apply(opAnd, c.less(c.expect(r.Left, typeInt), x, true), c.less(x, c.expect(r.Right, typeInt), true))
	}
	list, ok := n.Right.(*ast.ArrayNode)
	if !ok || len(list.Nodes) == 0 {
		c.failf(n.Right, `"in" takes a list such as [1, 2, 4] or a range such as 1..3`)
	}
	e := boolean(false)
	for _, item := range list.Nodes {
		constant(item)
		e = apply(opOr, e, c.compare(n.Left, item))
	}
	return e
}
