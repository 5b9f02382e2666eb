package typed

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/table"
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
