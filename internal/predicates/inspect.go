package predicates

import (
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/tblgen/tblgen/internal/diag"
)

// Conjuncts returns the parts of a condition between its outermost "&&"s.
func (s *Source) Conjuncts() []*Source {
	if b, ok := s.tree.(*ast.BinaryNode); ok && (b.Operator == "&&" || b.Operator == "and") {
		return append((&Source{s.text, b.Left}).Conjuncts(), (&Source{s.text, b.Right}).Conjuncts()...)
	}
	return []*Source{s}
}

// String returns the expression as expr prints it.
func (s *Source) String() string { return s.tree.String() }

type visitor func(ast.Node)

func (v visitor) Visit(n *ast.Node) { v(*n) }

func (s *Source) walk(visit visitor) { ast.Walk(new(s.tree), visit) }

// Pos returns where the expression starts.
func (s *Source) Pos() diag.Pos {
	first := s.tree.Location().From
	s.walk(func(n ast.Node) { first = min(first, n.Location().From) })
	return s.at(first)
}

// Strings returns the strings in the expression, among which are the features that it asks for.
func (s *Source) Strings() (list []string) {
	if !strings.ContainsAny(s.text.Value, "\"'`") {
		return nil
	}
	s.walk(func(n ast.Node) {
		if text, ok := n.(*ast.StringNode); ok {
			list = append(list, text.Value)
		}
	})
	return list
}

// Unknown returns an error for each name in an expression that stands for nothing. Unlike Condition, it
// goes on after the first, and needs nothing but the keys of env's maps.
func (env *Env) Unknown(s *Source) (list []*diag.Error) {
	callees := map[ast.Node]bool{}
	s.walk(func(n ast.Node) {
		if call, ok := n.(*ast.CallNode); ok {
			callees[call.Callee] = true
		}
	})
	s.walk(func(n ast.Node) {
		id, ok := n.(*ast.IdentifierNode)
		if !ok {
			return
		}
		_, isVar := env.Vars[id.Value]
		_, isLet := env.Lets[id.Value]
		_, isNamed := env.Conditions[id.Value]
		switch at := s.at(n.Location().From); {
		case callees[n] && !isNamed && !IsFunction(id.Value):
			list = append(list, env.unknownFunction(at, id.Value))
		case !callees[n] && !isVar && !isLet && entryNames[id.Value] == 0:
			list = append(list, unknownName(at, id.Value, slices.AppendSeq(slices.Collect(maps.Keys(env.Vars)), maps.Keys(env.Lets))))
		}
	})
	return list
}

func (env *Env) unknownFunction(at diag.Pos, name string) *diag.Error {
	names := slices.Concat(listFunctions, slices.Collect(maps.Keys(functionsByName)), slices.Collect(maps.Keys(vectorFunctionsByName)))
	return diag.Unknown(at, "function", name, slices.Values(slices.AppendSeq(names, maps.Keys(env.Conditions))))
}

func unknownName(at diag.Pos, name string, names []string) *diag.Error {
	return diag.Errorf(at, "nothing here is named %q%s", name, diag.Suggest(name, slices.Values(names)))
}
