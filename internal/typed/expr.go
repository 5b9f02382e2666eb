package typed

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/table"
)

// Type is the type of an expression.
type Type uint8

// The types.
const (
	TypeInt Type = iota
	TypeBool
	TypeFloat
	TypeOrdering
	TypeIntPred
	TypeFloatPred
	TypeList
	TypeMask
	typeGo     // over a struct: a Go type other than int, float64 and bool
	typeVaries // over a struct: a number whose Go type depends on values
)

func (t Type) String() string {
	return [...]string{"an integer", "a boolean", "a float", "an ordering", "an integer predicate", "a floating-point predicate", "a list", "a mask", "a Go value", "a number"}[t]
}

// Expr is a typed expression over the facts of a match, or the fields of a struct. It is a constant, a
// fact, or an operator with arguments, and never changes.
type Expr struct {
	Type   Type
	faulty bool  // this operator, or one among its arguments, can be undefined
	At     int32 // over a struct: 1 + its offset in the source, or 0
	Op     *Operator
	Args   []*Expr
	Value  int64 // of a constant: a boolean is 0 or 1, and a float is its bits
	isFact bool
	fact   table.Fact
	Ref    table.Ref
	domain uint32 // for a fact that takes only small values, the set of them
	Width  *Expr  // the width of the widest imm in it, or nil
}

// Int returns a constant.
func Int(v int64) *Expr { return &Expr{Value: v} }

// Boolean returns a constant.
func Boolean(b bool) *Expr { return &Expr{Type: TypeBool, Value: table.Int(b)} }

// Fact returns a fact of a match. If it takes only small values, domain is the set of them.
func Fact(t Type, f table.Fact, ref table.Ref, domain uint32) *Expr {
	return &Expr{Type: t, isFact: true, fact: f, Ref: ref, domain: domain}
}

// Constant returns the value of e if it has but one.
func (e *Expr) Constant() (int64, bool) { return e.Value, e.Op == nil && !e.isFact }

// MayFault reports whether evaluating e can be undefined.
func (e *Expr) MayFault() bool { return e.faulty || e.Type == TypeMask }

// operation returns an operator with its arguments, as they are.
func operation(t Type, op *Operator, args []*Expr) *Expr {
	e := &Expr{Type: t, Op: op, Args: args, faulty: op.vector || slices.ContainsFunc(args, (*Expr).MayFault)}
	if faults(op, 0) || faults(op, -1) {
		v, known := args[1].Constant()
		e.faulty = e.faulty || !known || faults(op, v)
	}
	return e
}

// faults reports whether an operator is undefined for a second argument. Only then does it use its Match.
func faults(op *Operator, b int64) bool {
	return (op == OpMod || op == OpQuotient) && b == 0 || (op == OpShl || op == OpShr || op == OpUshr) && b < 0
}

// Defined returns a condition that holds unless e faults.
func (e *Expr) Defined() *Expr {
	if !e.MayFault() {
		return Boolean(true)
	}
	return Apply(OpOr, Apply(OpEq, e, Int(0)), Boolean(true))
}

// Wrap returns the low bits of e as a signed number.
func (e *Expr) Wrap(bits int) *Expr {
	if bits >= 64 {
		return e
	}
	spare := Int(int64(64 - bits))
	wrapped := new(*Apply(OpShr, Apply(OpShl, e, spare), spare))
	wrapped.Width = Int(int64(bits))
	return wrapped
}
