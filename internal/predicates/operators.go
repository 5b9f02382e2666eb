package predicates

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/typed"
)

func (c *checker) unary(n *ast.UnaryNode) *typed.Expr {
	if n.Operator == "!" || n.Operator == "not" {
		return typed.Apply(typed.OpNot, c.expect(n.Node, typed.TypeBool))
	}
	x := c.number(n.Node)
	if n.Operator == "+" {
		return c.notPointer(n.Node, x)
	}
	return typed.EachType(typed.Load(x), negate)
}

// negate keeps its operand's type.
func negate(x *typed.Expr) *typed.Expr {
	switch x.Type {
	case typed.TypeInt:
		return typed.Apply(typed.OpNeg, x)
	case typed.TypeFloat:
		return typed.Apply(typed.OpFloatNeg, x)
	}
	return typed.Host(typed.HostOp{Name: "neg", GoType: x.GoType()}, x)
}

func (c *checker) number(n ast.Node) *typed.Expr {
	e := c.check(n)
	if e.Kinds() == 0 {
		c.failf(n, "expected a number, but this is %s%s", e.Describe(), e.NumberAdvice())
	}
	return e
}

// integer checks a number that is never a float.
func (c *checker) integer(n ast.Node) *typed.Expr {
	e := c.check(n)
	if e.Kinds() == 0 || e.Kinds()&typed.FloatKinds != 0 {
		c.typed(n, e, typed.TypeInt)
	}
	return e
}

// onIntegers checks the operands of an operation on ints, and applies it.
func (c *checker) onIntegers(f func([]*typed.Expr) *typed.Expr, nodes ...ast.Node) *typed.Expr {
	operands, ints := make([]*typed.Expr, len(nodes)), make([]*typed.Expr, len(nodes))
	for i, n := range nodes {
		operands[i] = c.integer(n)
		ints[i] = typed.ToInt(typed.Load(operands[i]))
	}
	return c.after(f(ints), operands...)
}

// promote applies expr's rule for two numbers: they are taken as float64s if either is a float, and
// otherwise as ints. An operation that has no form for ints takes floats always.
func (c *checker) promote(x, y *typed.Expr, ints, floats func(x, y *typed.Expr) *typed.Expr) *typed.Expr {
	a, b := typed.Load(x), typed.Load(y)
	var e *typed.Expr
	switch {
	case ints == nil || a.Kinds()&^typed.FloatKinds == 0 || b.Kinds()&^typed.FloatKinds == 0:
		e = floats(typed.ToFloat(a), typed.ToFloat(b))
	case (a.Kinds()|b.Kinds())&typed.FloatKinds == 0:
		e = ints(typed.ToInt(a), typed.ToInt(b))
	default:
		e = typed.Choose(typed.Apply(typed.OpOr, typed.IsFloat(a), typed.IsFloat(b)), floats(typed.ToFloat(a), typed.ToFloat(b)), ints(typed.ToInt(a), typed.ToInt(b)))
	}
	return c.after(e, x, y)
}

// pair returns an operator of two arguments as a function, or nil for none.
func pair(op *typed.Operator) func(x, y *typed.Expr) *typed.Expr {
	if op == nil {
		return nil
	}
	return func(x, y *typed.Expr) *typed.Expr { return typed.Apply(op, x, y) }
}

// arithmetic gives each operator's form for integers and for floats.
var arithmetic = map[string][2]*typed.Operator{"+": {typed.OpAdd, typed.OpFloatAdd}, "-": {typed.OpSub, typed.OpFloatSub}, "*": {typed.OpMul, typed.OpFloatMul}, "/": {nil, typed.OpFloatDiv}}

func (c *checker) binary(n *ast.BinaryNode) *typed.Expr {
	switch op := n.Operator; op {
	case "&&", "and":
		return typed.Apply(typed.OpAnd, c.expect(n.Left, typed.TypeBool), c.lastCondition(n.Right))
	case "||", "or":
		return typed.Apply(typed.OpOr, c.expect(n.Left, typed.TypeBool), c.lastCondition(n.Right))
	case "%":
		return c.onIntegers(plain(typed.OpMod), n.Left, n.Right)
	case "+", "-", "*", "/":
		return c.promote(c.number(n.Left), c.number(n.Right), pair(arithmetic[op][0]), pair(arithmetic[op][1]))
	case "==", "!=":
		left, right := n.Left, n.Right
		if _, ok := left.(*ast.StringNode); ok {
			left, right = right, left
		}
		e := c.compare(left, right)
		if op == "!=" {
			return typed.Apply(typed.OpNot, e)
		}
		return e
	case "<", "<=":
		return c.less(c.ordinal(n.Left), c.ordinal(n.Right), op == "<=")
	case ">", ">=":
		x, y := c.ordinal(n.Left), c.ordinal(n.Right)
		return c.after(c.less(y, x, op == ">="), x, y)
	case "..":
		return typed.Apply(typed.OpSpan, c.expect(n.Left, typed.TypeInt), c.expect(n.Right, typed.TypeInt))
	case "in":
		return c.member(n)
	}
	c.failf(n, "conditions do not have the operator %q", n.Operator)
	return nil
}

// lastCondition checks the right of "&&" or "||", which the VM gives as it is, even if that is nil.
func (c *checker) lastCondition(n ast.Node) *typed.Expr {
	return c.typed(n, c.notPointer(n, c.check(n)), typed.TypeBool)
}

func (c *checker) ordinal(n ast.Node) *typed.Expr {
	if call, ok := n.(*ast.CallNode); ok && c.record == nil && call.Callee.String() == "ordering" {
		c.failf(n, "orderings are only partly ordered; use isAcquireOrStronger, isWeakerThanRelease and their like")
	}
	return c.number(n)
}

func (c *checker) less(x, y *typed.Expr, orEqual bool) *typed.Expr {
	if orEqual {
		return c.promote(x, y, func(x, y *typed.Expr) *typed.Expr { return typed.Apply(typed.OpNot, typed.Apply(typed.OpLt, y, x)) }, pair(typed.OpFloatLe))
	}
	return c.promote(x, y, pair(typed.OpLt), pair(typed.OpFloatLt))
}

func (c *checker) equalNumbers(x, y *typed.Expr) *typed.Expr {
	return c.promote(x, y, pair(typed.OpEq), pair(typed.OpFloatEq))
}

// compare is "==". Two strings can be compared, for the sake of templates.
func (c *checker) compare(left, right ast.Node) *typed.Expr {
	x, isString := left.(*ast.StringNode)
	if y, both := right.(*ast.StringNode); isString && both {
		return typed.Boolean(x.Value == y.Value)
	}
	return c.equal(c.check(left), right)
}

func (c *checker) equal(x *typed.Expr, right ast.Node) *typed.Expr {
	if s, ok := right.(*ast.StringNode); ok {
		return typed.Apply(typed.OpEq, x, c.enumValue(x.Type, s))
	}
	if x.Type == typed.TypeList || x.Type == typed.TypeMask {
		c.failf(right, "%s cannot be compared like this; use matches or all", x.Type)
	}
	if x.Type != typed.TypeInt && x.Type != typed.TypeFloat {
		return typed.Apply(typed.OpEq, x, c.expect(right, x.Type))
	}
	return c.equalNumbers(x, c.number(right))
}

func (c *checker) enumValue(t typed.Type, s *ast.StringNode) *typed.Expr {
	var first mir.Predicate
	var names []string
	switch t {
	case typed.TypeOrdering:
		names = spelling.Orderings
	case typed.TypeIntPred:
		first, names = spelling.Predicates(mir.KindIntPred)
	case typed.TypeFloatPred:
		first, names = spelling.Predicates(mir.KindFloatPred)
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
	return &typed.Expr{Type: t, Value: int64(first) + int64(i)}
}

func (c *checker) member(n *ast.BinaryNode) *typed.Expr {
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
		x := c.expect(n.Left, typed.TypeInt)
		return typed.Apply(typed.OpAnd, c.less(c.expect(r.Left, typed.TypeInt), x, true), c.less(x, c.expect(r.Right, typed.TypeInt), true))
	}
	list, ok := n.Right.(*ast.ArrayNode)
	if !ok || len(list.Nodes) == 0 {
		c.failf(n.Right, `"in" takes a list such as [1, 2, 4] or a range such as 1..3`)
	}
	e := typed.Boolean(false)
	for _, item := range list.Nodes {
		constant(item)
		e = typed.Apply(typed.OpOr, e, c.compare(n.Left, item))
	}
	return e
}

func floatConstant(v float64) *typed.Expr {
	return &typed.Expr{Type: typed.TypeFloat, Value: typed.Unfloat(v)}
}
