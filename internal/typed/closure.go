package typed

import (
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// Closure returns e as a function. A boolean comes out as 0 or 1.
func (e *Expr) Closure() func(*table.Match) int64 {
	f, ref, value := e.fact, e.Ref, e.Value
	switch {
	case e.isFact && e.Type == TypeFloat:
		return func(m *table.Match) int64 { return Unfloat(m.Float(ref)) }
	case e.isFact:
		return func(m *table.Match) int64 { return m.Fact(f, ref) }
	case e.Op == nil:
		return func(*table.Match) int64 { return value }
	case e.Op.vector && e.Op.eval == nil:
		return e.vectorClosure()
	}
	eval, a := e.Op.eval, e.Args[0].Closure()
	if len(e.Args) == 1 {
		return func(m *table.Match) int64 { return eval(m, a(m), 0) }
	}
	b := e.Args[1].Closure()
	switch e.Op {
	case OpAnd:
		return func(m *table.Match) int64 { return table.Int(a(m) != 0 && b(m) != 0) }
	case OpOr:
		return func(m *table.Match) int64 { return table.Int(a(m) != 0 || b(m) != 0) }
	case OpCond:
		c := e.Args[2].Closure()
		return func(m *table.Match) int64 {
			if a(m) != 0 {
				return b(m)
			}
			return c(m)
		}
	}
	return func(m *table.Match) int64 { return eval(m, a(m), b(m)) }
}

// vectorClosure is Closure for an operator that has no eval.
func (e *Expr) vectorClosure() func(*table.Match) int64 {
	args := make([]func(*table.Match) int64, len(e.Args))
	for i, a := range e.Args {
		args[i] = a.Closure()
	}
	first, last := args[0], args[len(args)-1]
	if eval := e.Op.EvalFour; eval != nil {
		return func(m *table.Match) int64 { return eval(m, first(m), args[1](m), args[2](m), last(m)) }
	}
	switch e.Op {
	case OpDefined:
		return func(m *table.Match) int64 { return table.Int(m.Defined(func() int64 { return first(m) })) }
	case OpMap:
		depth := int(e.Args[1].Value)
		return func(m *table.Match) int64 { return m.Map(first(m), depth, func() int64 { return last(m) }) }
	case OpAll:
		depth := int(e.Args[1].Value)
		return func(m *table.Match) int64 {
			return table.Int(m.All(first(m), depth, func() bool { return last(m) != 0 }))
		}
	}
	return func(m *table.Match) int64 {
		var entries [shuffle.MaxLanes]int64
		for i, entry := range args {
			entries[i] = entry(m)
		}
		return m.List(entries[:len(args)]...)
	}
}

// Eval returns the value of e where its facts are as given. It sets m.Fault as a compiled form would, and
// uses nothing else of m.
func (e *Expr) Eval(m *table.Match, fact func(Leaf) int64) int64 {
	switch {
	case e.isFact:
		return fact(e.leaf())
	case e.Op == nil:
		return e.Value
	}
	a := e.Args[0].Eval(m, fact)
	switch {
	case e.Op == OpCond:
		return e.Args[2-a].Eval(m, fact)
	case e.Op == OpAnd && a == 0 || e.Op == OpOr && a != 0:
		return a
	case e.Op == OpAnd || e.Op == OpOr:
		return e.Args[1].Eval(m, fact)
	case len(e.Args) == 1:
		return e.Op.eval(m, a, 0)
	}
	return e.Op.eval(m, a, e.Args[1].Eval(m, fact))
}
