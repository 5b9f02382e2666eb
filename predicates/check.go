package predicates

import (
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
)

// Var is what a name in a pattern stands for.
type Var struct {
	InReg bool // it is held in the register at Reg
	Reg   table.Ref
	Kind  mir.Kind // if it is also, or instead, a constant, a global or a predicate: that, at Imm
	Imm   table.Ref
	Props mir.Props // if it is a matched operation, which is in the slot of Node: its properties
	Fence bool
	Node  table.Ref
	Value *Expr // if it is a computed integer instead

	Vector Vector
}

// Named is a condition with a name and parameters.
type Named struct {
	Params []string
	Body   *Source
}

// Env is what the names in an expression stand for.
type Env struct {
	Vars       map[string]Var
	Lets       map[string]*Source
	Conditions map[string]Named
	Features   []mir.Feature
	Lanewise   bool              // bits gives the width of a lane
	Used       func(name string) // if set, it is told of each of Vars whose constant is read
}

// Condition checks a "where".
func (env *Env) Condition(src *Source) (*Expr, *diag.Error) {
	return env.compile(src, func(c *checker) *Expr { return c.expect(src.tree, typeBool) })
}

// Integer checks a "let" that must be a number.
func (env *Env) Integer(src *Source) (*Expr, *diag.Error) {
	return env.compile(src, func(c *checker) *Expr { return c.expect(src.tree, typeInt) })
}

// Value checks a "let", which is a number, a list or a mask.
func (env *Env) Value(src *Source) (*Expr, *diag.Error) {
	return env.compile(src, func(c *checker) *Expr { return c.value(src.tree) })
}

func (env *Env) compile(src *Source, check func(*checker) *Expr) (e *Expr, err *diag.Error) {
	err = diag.Catch(func() {
		c := checker{env: env, src: src, budget: new(maxNodes)}
		if e = check(&c); e.size(maxNodes*10) < 0 {
			c.failf(src.tree, "this expression is too large when written out")
		}
	})
	return e, err
}

// size returns what is left of a budget after counting e's nodes, stopping once it is negative.
func (e *Expr) size(budget int) int {
	budget--
	for i := 0; i < len(e.args) && budget >= 0; i++ {
		budget = e.args[i].size(budget)
	}
	return budget
}

// checker types one source text.
type checker struct {
	env    *Env
	src    *Source
	budget *int
	inside []*Source           // the lets and named conditions being expanded
	args   map[string]argument // in a named condition, its parameters, which hide all other names
	loop   *Expr               // what # stands for, or nil
	depth  int                 // how many loops it is inside
}

// argument is an expression passed to a named condition, with the checker that knows its names.
type argument struct {
	node ast.Node
	from *checker
}

func (c *checker) failf(n ast.Node, format string, args ...any) {
	diag.Fail(c.src.at(n.Location().From), format, args...)
}

func (c *checker) expect(n ast.Node, want typ) *Expr { return c.typed(n, c.check(n), want) }

// value checks a number, a list or a mask.
func (c *checker) value(n ast.Node) *Expr {
	e := c.check(n)
	if e.typ == typeList || e.typ == typeMask {
		return e
	}
	return c.typed(n, e, typeInt)
}

func (c *checker) typed(n ast.Node, e *Expr, want typ) *Expr {
	if e.typ != want {
		advice := ""
		if b, ok := n.(*ast.BinaryNode); ok && b.Operator == "/" {
			advice = "; / divides as floats, so use quotient or bitshr for integers"
		} else if want == typeBool && e.typ == typeInt {
			advice = "; compare it, as in x != 0"
		}
		c.failf(n, "expected %s, but this is %s%s", want, e.typ, advice)
	}
	return e
}

func (c *checker) check(node ast.Node) *Expr {
	if *c.budget--; *c.budget < 0 {
		c.failf(node, "the expression has more than %d parts when written out", maxNodes)
	}
	switch n := node.(type) {
	case *ast.IntegerNode:
		return Int(int64(n.Value))
	case *ast.FloatNode:
		return &Expr{typ: typeFloat, value: unfloat(n.Value)}
	case *ast.BoolNode:
		return boolean(n.Value)
	case *ast.IdentifierNode:
		return c.identifier(n)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		cond, then := c.expect(n.Cond, typeBool), c.check(n.Exp1)
		return apply(opCond, cond, then, c.expect(n.Exp2, then.typ))
	case *ast.ArrayNode:
		return c.array(n)
	case *ast.PointerNode:
		return c.pointer(n)
	case *ast.MemberNode:
		if _, field := n.Property.(*ast.StringNode); !field {
			return apply(opEntry, c.list(n.Node), c.expect(n.Property, typeInt))
		}
	case *ast.BuiltinNode:
		return c.call(n, n.Name, n.Arguments)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return c.call(callee, callee.Value, n.Arguments)
		}
	case *ast.StringNode:
		c.failf(n, "a string can only be compared with another, with ordering(n) or with a compare's predicate")
	}
	c.failf(node, "conditions do not have this part of expr; they have numbers, booleans, lists, arithmetic, comparisons, in, ?: and function calls")
	return nil
}

// enter returns a checker for a let or a named condition.
func (c *checker) enter(at ast.Node, name string, src *Source, args map[string]argument) *checker {
	if slices.Contains(c.inside, src) {
		c.failf(at, "%q is defined in terms of itself", name)
	}
	return &checker{c.env, src, c.budget, append(slices.Clip(c.inside), src), args, nil, c.depth}
}

func (c *checker) variable(n *ast.IdentifierNode) Var {
	v, ok := c.env.Vars[n.Value]
	if !ok || c.args != nil {
		names := slices.Collect(maps.Keys(c.args))
		if c.args == nil {
			names = slices.AppendSeq(slices.Collect(maps.Keys(c.env.Vars)), maps.Keys(c.env.Lets))
		}
		diag.Throw(unknownName(c.src.at(n.Location().From), n.Value, names))
	}
	return v
}

func (c *checker) identifier(n *ast.IdentifierNode) *Expr {
	if a, ok := c.args[n.Value]; ok {
		return a.from.check(a.node)
	}
	if src := c.env.Lets[n.Value]; src != nil && c.args == nil {
		return c.enter(n, n.Value, src, nil).value(src.tree)
	}
	if _, bound := c.env.Vars[n.Value]; entryNames[n.Value] != 0 && (!bound || c.args != nil) {
		return Int(entryNames[n.Value])
	}
	v := c.variable(n)
	if c.env.Used != nil {
		c.env.Used(n.Value)
	}
	switch {
	case v.Value != nil:
		return v.Value
	case v.Expr() != nil:
		return v.Expr()
	case v.Kind == mir.KindImm || v.Kind == mir.KindConst:
		e := fact(typeInt, table.FactImm, v.Imm, 0)
		if e.width = Int(64); v.InReg {
			e.width = fact(typeInt, table.FactBits, v.Reg, 0)
		}
		return e
	case v.Kind == mir.KindFloat:
		return fact(typeFloat, table.FactImm, v.Imm, 0)
	case v.Kind == mir.KindIntPred:
		return fact(typeIntPred, table.FactImm, v.Imm, 1<<(mir.IntSLE+1)-1<<mir.IntEQ)
	case v.Kind == mir.KindFloatPred:
		return fact(typeFloatPred, table.FactImm, v.Imm, 1<<mir.IntEQ-1)
	case v.InReg && n.Value != "root":
		c.failf(n, "%s is not known until the program runs; match it as imm:$%[1]s to use it as a number", n.Value)
	}
	c.failf(n, "%s is not a number; pass it to a function such as bits or hasOneUse", n.Value)
	return nil
}

func (c *checker) unary(n *ast.UnaryNode) *Expr {
	if n.Operator == "!" || n.Operator == "not" {
		return apply(opNot, c.expect(n.Node, typeBool))
	}
	switch x := c.number(n.Node); {
	case n.Operator == "+":
		return x
	case x.typ == typeFloat:
		return apply(opFloatNeg, x)
	default:
		return apply(opNeg, x)
	}
}

func (c *checker) number(n ast.Node) *Expr {
	e := c.check(n)
	if e.typ != typeInt && e.typ != typeFloat {
		c.failf(n, "expected a number, but this is %s", e.typ)
	}
	return e
}

func toFloat(e *Expr) *Expr {
	if e.typ == typeFloat {
		return e
	}
	return apply(opToFloat, e)
}

// arithmetic gives each operator's form for integers and for floats.
var arithmetic = map[string][2]*operator{"+": {opAdd, opFloatAdd}, "-": {opSub, opFloatSub}, "*": {opMul, opFloatMul}, "/": {nil, opFloatDiv}}

func (c *checker) binary(n *ast.BinaryNode) *Expr {
	switch op := n.Operator; op {
	case "&&", "and":
		return apply(opAnd, c.expect(n.Left, typeBool), c.expect(n.Right, typeBool))
	case "||", "or":
		return apply(opOr, c.expect(n.Left, typeBool), c.expect(n.Right, typeBool))
	case "%":
		return apply(opMod, c.expect(n.Left, typeInt), c.expect(n.Right, typeInt))
	case "+", "-", "*", "/":
		x, y, forms := c.number(n.Left), c.number(n.Right), arithmetic[op]
		if x.typ == typeInt && y.typ == typeInt && forms[0] != nil {
			return apply(forms[0], x, y)
		}
		return apply(forms[1], toFloat(x), toFloat(y))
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
		return less(c.ordinal(n.Left), c.ordinal(n.Right), op == "<=")
	case ">", ">=":
		x, y := c.ordinal(n.Left), c.ordinal(n.Right)
		return less(y, x, op == ">=")
	case "..":
		return apply(opSpan, c.expect(n.Left, typeInt), c.expect(n.Right, typeInt))
	case "in":
		return c.member(n)
	}
	c.failf(n, "conditions do not have the operator %q", n.Operator)
	return nil
}

func (c *checker) ordinal(n ast.Node) *Expr {
	if call, ok := n.(*ast.CallNode); ok && call.Callee.String() == "ordering" {
		c.failf(n, "orderings are only partly ordered; use isAcquireOrStronger, isWeakerThanRelease and their like")
	}
	return c.number(n)
}

func less(x, y *Expr, orEqual bool) *Expr {
	switch ints := x.typ == typeInt && y.typ == typeInt; {
	case ints && orEqual:
		return apply(opNot, apply(opLt, y, x))
	case ints:
		return apply(opLt, x, y)
	case orEqual:
		return apply(opFloatLe, toFloat(x), toFloat(y))
	}
	return apply(opFloatLt, toFloat(x), toFloat(y))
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
	y := c.number(right)
	if x.typ == typeInt && y.typ == typeInt {
		return apply(opEq, x, y)
	}
	return apply(opFloatEq, toFloat(x), toFloat(y))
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
		return apply(opAnd, less(c.expect(r.Left, typeInt), x, true), less(x, c.expect(r.Right, typeInt), true))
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

func (c *checker) call(at ast.Node, name string, args []ast.Node) *Expr {
	if named, ok := c.env.Conditions[name]; ok {
		if len(args) != len(named.Params) {
			c.failf(at, "%s(%s) takes %s, not %d", name, strings.Join(named.Params, ", "), diag.Count(len(named.Params), "argument"), len(args))
		}
		bound := map[string]argument{}
		for i, p := range named.Params {
			bound[p] = argument{args[i], c}
		}
		return c.enter(at, name, named.Body, bound).check(named.Body.tree)
	}
	if name == "bits" && c.env.Lanewise && len(args) == 1 && c.isRegister(args[0]) {
		name = "laneBits"
	}
	if e := c.vectorCall(at, name, args); e != nil {
		return e
	}
	f := functionsByName[name]
	if f == nil {
		diag.Throw(c.env.unknownFunction(c.src.at(at.Location().From), name))
	}
	want, variadic := strings.Count(f.signature, ",")+1, strings.HasSuffix(f.signature, "…)")
	if !variadic && len(args) != want || variadic && len(args) < want-1 {
		c.failf(at, "wrong number of arguments; write %s", f.signature)
	}
	if f.param == takesFlag {
		return apply(opEq, fact(typeInt, c.flag(args[1]), c.nameArgument(f, args[0]).Node, booleans), Int(1))
	}
	if f.param != takesInts {
		return f.ofName(c.nameArgument(f, args[0]))
	}
	values := make([]*Expr, len(args))
	for i, a := range args {
		values[i] = c.expect(a, typeInt)
	}
	return f.ofInts(values)
}

// flag returns the fact for the flag that a string names.
func (c *checker) flag(node ast.Node) table.Fact {
	if n, ok := node.(*ast.IdentifierNode); ok && c.args[n.Value].from != nil {
		return c.args[n.Value].from.flag(c.args[n.Value].node)
	}
	s, ok := node.(*ast.StringNode)
	if !ok {
		c.failf(node, `hasFlag takes a flag's name in quotes, such as "nsw"`)
	}
	if !slices.Contains(valueFlags, s.Value) {
		diag.Throw(diag.Unknown(c.src.at(s.Location().From), "flag of a generic instruction", s.Value, slices.Values(valueFlags)))
	}
	return table.FactFlag + table.Fact(slices.Index(mir.FlagNames, s.Value))
}

// nameArgument checks the argument of a function that asks about a part of the pattern.
func (c *checker) nameArgument(f *function, node ast.Node) Var {
	if s, ok := node.(*ast.StringNode); ok && f.param == takesFeature {
		var names []string
		for _, feature := range c.env.Features {
			names = append(names, feature.Name)
		}
		if !slices.Contains(names, s.Value) {
			diag.Throw(diag.Unknown(c.src.at(s.Location().From), "feature", s.Value, slices.Values(names)))
		}
		return Var{Imm: table.Ref(slices.Index(names, s.Value))}
	}
	n, ok := node.(*ast.IdentifierNode)
	if ok {
		if a, ok := c.args[n.Value]; ok {
			return a.from.nameArgument(f, a.node)
		}
	}
	if f.param == takesFeature {
		c.failf(node, "%s takes a feature's name in quotes", f.name())
	}
	if !ok || c.env.Lets[n.Value] != nil && c.args == nil {
		c.failf(node, "%s takes root or a name from the pattern", f.name())
	}
	v := c.variable(n)
	access := v.Props & (mir.MayLoad | mir.MayStore)
	need := [...]struct {
		met  bool
		what string
	}{
		takesValue:   {v.InReg, "a value in a register"},
		takesLoad:    {access == mir.MayLoad, "a load"},
		takesStore:   {access == mir.MayStore, "a store"},
		takesAccess:  {access != 0, "a memory access"},
		takesOrdered: {access != 0 || v.Fence, "a memory access or a fence"},
		takesGlobal:  {v.Kind == mir.KindGlobal, "a global"},
		takesFimm:    {v.Kind == mir.KindFloat, "an fimm"},
		takesFlag:    {v.Props&mir.IsGeneric != 0, "an operation"},
	}[f.param]
	if !need.met {
		c.failf(n, "%s takes %s, and the pattern does not match %s as one", f.name(), need.what, n.Value)
	}
	return v
}
