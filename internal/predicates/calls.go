package predicates

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/typed"
)

func (c *checker) call(at ast.Node, name string, args []ast.Node) *typed.Expr {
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
	c.countArguments(at, f.signature, args)
	if f.param == takesFlag {
		return typed.Apply(typed.OpEq, typed.Fact(typed.TypeInt, c.flag(args[1]), c.nameArgument(f, args[0]).Node, booleans), typed.Int(1))
	}
	if f.param != takesInts {
		return f.ofName(c.nameArgument(f, args[0]))
	}
	return c.onIntegers(f.ofInts, args...)
}

func (c *checker) countArguments(at ast.Node, signature string, args []ast.Node) {
	want, variadic := strings.Count(signature, ",")+1, strings.HasSuffix(signature, "…)")
	if !variadic && len(args) != want || variadic && len(args) < want-1 {
		c.failf(at, "wrong number of arguments; write %s", signature)
	}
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
	return table.FactFlag + table.Fact(slices.Index(spelling.Flags, s.Value))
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
