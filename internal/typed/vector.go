package typed

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// IsNumber reports whether a value is an integer, and not a list or a mask.
func (e *Expr) IsNumber() bool { return e.Type == TypeInt }

// Opaque reports whether e works on lists or masks. Then it has a value only in a real match, and Eval cannot take it.
func (e *Expr) Opaque() bool {
	return e.Type == TypeMask || e.Op != nil && e.Op.vector || slices.ContainsFunc(e.Args, (*Expr).Opaque)
}

// ReadsMask reports whether e depends on a matched mask.
func (e *Expr) ReadsMask() bool {
	return e.Type == TypeMask || slices.ContainsFunc(e.Args, (*Expr).ReadsMask)
}

// Partial reports whether e calls a function that has no value for some masks or vectors, whose lanes are known to
// have at least the given width.
func (e *Expr) Partial(laneBits int) bool {
	if e.Op == OpDefined {
		return false
	}
	if e.Op != nil && e.Op.Partial {
		if bits, ok := e.Args[len(e.Args)-1].Constant(); e.Op != OpScale || !ok || bits > int64(max(8, laneBits)) {
			return true
		}
	}
	return slices.ContainsFunc(e.Args, func(a *Expr) bool { return a.Partial(laneBits) })
}

// List returns a list as it is, the entries of a mask, or a list of one number.
func (e *Expr) List() *Expr {
	switch e.Type {
	case TypeMask:
		return Apply(OpIndices, e)
	case TypeInt:
		return Apply(OpList, e)
	}
	return e
}

// Len returns the length of a list or a mask.
func (e *Expr) Len() *Expr { return Apply(OpLen, e.List()) }

// Fill returns a number, a list or a mask as a list that is repeated to a length. It faults if that is no multiple.
func (e *Expr) Fill(n *Expr) *Expr { return Apply(opFill, e.List(), n) }

// Shuffles returns the condition that a list or a mask makes a result from two inputs, each given as so many lanes.
func (e *Expr) Shuffles(result, inputs *Expr) *Expr {
	return Apply(OpEq, Apply(OpLen, Apply(opSelects, e.List(), inputs)), result)
}

// ShufflesBits is Shuffles for a result and inputs of given widths, whose lanes follow from the length.
func (e *Expr) ShufflesBits(result, inputs int) *Expr {
	n := e.Len()
	whole := Apply(OpEq, Apply(OpMod, Int(int64(result)), n), Int(0))
	return Apply(OpAnd, whole, e.Shuffles(n, Apply(OpQuotient, Apply(OpMul, n, Int(int64(inputs))), Int(int64(result)))))
}

// Fits returns the condition that a number fits some bits, signed.
func (e *Expr) Fits(bits int) *Expr { return Apply(OpIsInt, e, Int(int64(bits))) }

// LanesAt returns the number of lanes of a matched register.
func LanesAt(ref table.Ref) *Expr { return Fact(TypeInt, table.FactLanes, ref, 0) }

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
