package predicates

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/typed"
)

// checker types one source text.
type checker struct {
	env    *Env
	src    *Source
	budget *int
	inside []*Source           // the lets and named conditions being expanded
	args   map[string]argument // in a named condition, its parameters, which hide all other names
	loop   *typed.Expr         // what # stands for, or nil
	depth  int                 // how many loops it is inside
	record *record             // the struct whose fields the names are, in the place of env; or nil
}

// argument is an expression passed to a named condition, with the checker that knows its names.
type argument struct {
	node ast.Node
	from *checker
}

func (c *checker) failf(n ast.Node, format string, args ...any) {
	diag.Fail(c.src.at(n.Location().From), format, args...)
}

func (c *checker) expect(n ast.Node, want typed.Type) *typed.Expr {
	return c.typed(n, c.check(n), want)
}

// value checks a number, a list or a mask.
func (c *checker) value(n ast.Node) *typed.Expr {
	e := c.check(n)
	if e.Type == typed.TypeList || e.Type == typed.TypeMask {
		return e
	}
	return c.typed(n, e, typed.TypeInt)
}

func (c *checker) typed(n ast.Node, e *typed.Expr, want typed.Type) *typed.Expr {
	if want == typed.TypeBool {
		e = typed.Load(e)
	}
	if e.Type != want {
		advice := ""
		if b, ok := n.(*ast.BinaryNode); ok && b.Operator == "/" {
			advice = "; / divides as floats, so use quotient or bitshr for integers"
			if c.record != nil {
				advice = "; / divides as floats, so use divFloor for integers"
			}
		} else if want == typed.TypeBool && e.Type == typed.TypeInt {
			advice = "; compare it, as in x != 0"
		}
		c.failf(n, "expected %s, but this is %s%s", want, e.Describe(), advice)
	}
	return e
}

func (c *checker) check(node ast.Node) *typed.Expr {
	if *c.budget--; *c.budget < 0 {
		c.failf(node, "the expression has more than %d parts when written out", maxNodes)
	}
	if c.record != nil {
		return c.overStruct(node)
	}
	return c.part(node)
}

func (c *checker) part(node ast.Node) *typed.Expr {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return typed.Int(int64(n.Value))
	case *ast.FloatNode:
		return floatConstant(n.Value)
	case *ast.BoolNode:
		return typed.Boolean(n.Value)
	case *ast.IdentifierNode:
		return c.identifier(n)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		cond, then := c.expect(n.Cond, typed.TypeBool), c.check(n.Exp1)
		if c.record != nil {
			return c.either(n.Exp2, cond, then, c.check(n.Exp2))
		}
		return typed.Apply(typed.OpCond, cond, then, c.expect(n.Exp2, then.Type))
	case *ast.ArrayNode:
		return c.array(n)
	case *ast.PointerNode:
		return c.pointer(n)
	case *ast.MemberNode:
		if _, field := n.Property.(*ast.StringNode); !field {
			return typed.Apply(typed.OpEntry, c.list(n.Node), c.expect(n.Property, typed.TypeInt))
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
	return &checker{c.env, src, c.budget, append(slices.Clip(c.inside), src), args, nil, c.depth, nil}
}

func (c *checker) variable(n *ast.IdentifierNode) Var {
	v, ok := c.env.lookUp(n.Value)
	if !ok || c.args != nil {
		names := slices.Collect(maps.Keys(c.args))
		if c.args == nil {
			names = slices.AppendSeq(slices.Collect(maps.Keys(c.env.Vars)), maps.Keys(c.env.Lets))
		}
		diag.Throw(unknownName(c.src.at(n.Location().From), n.Value, names))
	}
	return v
}

func (c *checker) identifier(n *ast.IdentifierNode) *typed.Expr {
	if a, ok := c.args[n.Value]; ok {
		return a.from.check(a.node)
	}
	_, bound := c.env.lookUp(n.Value)
	if src := c.env.Lets[n.Value]; src != nil && c.args == nil {
		return c.enter(n, n.Value, src, nil).value(src.tree)
	}
	if entryNames[n.Value] != 0 && (!bound || c.args != nil) {
		return typed.Int(entryNames[n.Value])
	}
	v := c.variable(n)
	c.env.use(n.Value)
	switch vector := v.Expr(); {
	case v.Value != nil:
		return v.Value
	case vector != nil:
		return vector
	case v.Kind == mir.KindImm || v.Kind == mir.KindConst:
		e := typed.Fact(typed.TypeInt, table.FactImm, v.Imm, 0)
		if e.Width = typed.Int(64); v.InReg {
			e.Width = typed.Fact(typed.TypeInt, table.FactBits, v.Reg, 0)
		}
		return e
	case v.Kind == mir.KindFloat:
		return typed.Fact(typed.TypeFloat, table.FactImm, v.Imm, 0)
	case v.Kind == mir.KindIntPred:
		return typed.Fact(typed.TypeIntPred, table.FactImm, v.Imm, 1<<(mir.IntSLE+1)-1<<mir.IntEQ)
	case v.Kind == mir.KindFloatPred:
		return typed.Fact(typed.TypeFloatPred, table.FactImm, v.Imm, 1<<mir.IntEQ-1)
	case v.InReg && n.Value != "root":
		c.failf(n, "%s is not known until the program runs; match it as imm:$%[1]s to use it as a number", n.Value)
	}
	c.failf(n, "%s is not a number; pass it to a function such as bits or hasOneUse", n.Value)
	return nil
}
