package predicates

import (
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/tblgen/tblgen/globalisel/table"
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

// Leaf is a fact that an expression reads.
type Leaf struct {
	Fact  table.Fact
	Ref   table.Ref
	Float bool // it is read as a float64, whose bits are its value
}

func (e *Expr) leaf() Leaf { return Leaf{e.fact, e.ref, e.typ == typeFloat} }

// Leaves returns the facts that e reads, each once.
func (e *Expr) Leaves() (list []Leaf) {
	e.leaves(func(l *Expr) {
		if l.fact != table.FactElement && l.fact != table.FactIndex && !slices.Contains(list, l.leaf()) {
			list = append(list, l.leaf())
		}
	})
	return list
}

// Constants returns the numbers in e.
func (e *Expr) Constants() (list []int64) {
	if v, ok := e.Constant(); ok {
		return []int64{v}
	}
	for _, a := range e.args {
		list = append(list, a.Constants()...)
	}
	return list
}

// Rename returns e with other refs in its facts.
func (e *Expr) Rename(ref func(Leaf) table.Ref) *Expr {
	out := new(*e)
	if out.args = nil; e.isFact {
		out.ref = ref(e.leaf())
	}
	for _, a := range e.args {
		out.args = append(out.args, a.Rename(ref))
	}
	return out
}

// Eval returns the value of e where its facts are as given. It sets m.Fault as a compiled form would, and
// uses nothing else of m.
func (e *Expr) Eval(m *table.Match, fact func(Leaf) int64) int64 {
	switch {
	case e.isFact:
		return fact(e.leaf())
	case e.op == nil:
		return e.value
	}
	a := e.args[0].Eval(m, fact)
	switch {
	case e.op == opCond:
		return e.args[2-a].Eval(m, fact)
	case e.op == opAnd && a == 0 || e.op == opOr && a != 0:
		return a
	case e.op == opAnd || e.op == opOr:
		return e.args[1].Eval(m, fact)
	case len(e.args) == 1:
		return e.op.eval(m, a, 0)
	}
	return e.op.eval(m, a, e.args[1].Eval(m, fact))
}

// Either returns the sides of an "||" that cannot fault, or nil.
func (e *Expr) Either() []*Expr {
	if e.op != opOr || e.MayFault() {
		return nil
	}
	return e.args
}

// Negated returns the operand of a "!" that cannot fault, or nil.
func (e *Expr) Negated() *Expr {
	if e.op != opNot || e.MayFault() {
		return nil
	}
	return e.args[0]
}

// Sparse reports whether e is isPow2 or isMask of a fact. Few values meet those, so all can be tried.
func (e *Expr) Sparse() (Leaf, bool) {
	if e.op == opEq && e.args[0].op == opPopCount {
		if n, ok := e.args[1].Constant(); ok && n == 1 {
			return e.args[0].args[0].leaf(), e.args[0].args[0].isFact
		}
	}
	if e.op == opIsMask {
		return e.args[0].leaf(), e.args[0].isFact
	}
	return Leaf{}, false
}
