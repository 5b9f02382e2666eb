// Package instance goes through the instances of a candidate: every shape of MIR that passes its checks. In an instance the
// opcodes, types, predicates and orderings are fixed, and the inputs and constants are variables.
//
// Whatever passes the checks must be some instance with some values of its variables, or differ from one only where a comment here
// says why that cannot matter. Where that cannot be had, Coverage says so.
package instance

import (
	"context"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/compiled"
	"github.com/tblgen/tblgen/internal/semantics"
	"github.com/tblgen/tblgen/internal/smt"
	"github.com/tblgen/tblgen/internal/term"
	"github.com/tblgen/tblgen/predicates"
)

// Options are what all the instances of a program share. They belong to one goroutine, as the Prover does.
type Options struct {
	Program *compiled.Program
	Prover  *smt.Prover
	// Other is that of the source.
	Other func(s *semantics.Side, in *semantics.Instr) ([]semantics.Value, bool)
	// Abstract, if it is set, reports whether a fragment with an emit is proved apart. A call of it then takes any value.
	Abstract func(*compiled.Fragment) bool
}

// Coverage says how far the instances that were visited stand for all that a rule matches.
type Coverage struct {
	Instances int
	// Incomplete, if it is not empty, is why some were left out. The rule is then at best tested.
	Incomplete string
	// Refused, if it is not empty, is why some have no meaning, or what visit refused. The rule is then not checked.
	Refused string
	// Unsatisfiable says that it is certain that nothing meets the conditions.
	Unsatisfiable bool
}

// Instance is one shape of MIR that a candidate matches, once the source has run. It is valid until visit returns.
type Instance struct {
	*semantics.World
	Candidate *compiled.Candidate
	// Func holds the matched instructions. Its constants, offsets and masks are only placeholders for the terms here.
	Func *mir.Function
	// Match has its slots as the checks leave them, with Frame 0. The root is in slot 0, unless the rule is a fragment's alternative.
	Match  *table.Match
	Source *semantics.Side
	// Results are those of the root, or the one value that a fragment is called on.
	Results []semantics.Value
	// Inputs are the values that the source reads and does not compute, for a counterexample.
	Inputs []Input
}

// Input is a register that nothing in the pattern defines, a constant or an immediate.
type Input struct {
	Name string
	semantics.Value
}

// Call is a fragment that has matched.
type Call struct {
	Fragment  *compiled.Fragment
	Candidate *compiled.Candidate // nil if the fragment is abstract; the value that it was called on is operand 0 of its slot
}

// Each calls visit with every instance of every candidate of a rule, until that reports false. Visit may call Choose and Number,
// and is then called again for the other answers; it may also call semantics.Refuse. The error is the solver's.
func Each(ctx context.Context, o *Options, rule *compiled.Rule, visit func(*Instance) bool) (Coverage, error) {
	return Coverage{Refused: "instances are not built yet"}, nil
}

// Choose returns a number below n. There is an instance for each.
func (in *Instance) Choose(n int) int { return 0 }

// Operand returns the value of a matched operand, for the rule or fragment whose slots start at frame. An immediate has 64 bits,
// the operand of a constant has its width, and a global has its offset added.
func (in *Instance) Operand(frame uint8, r table.Ref) semantics.Operand { return semantics.Operand{} }

// OperandAt is Operand for an index in Func.Operands.
func (in *Instance) OperandAt(index uint32) semantics.Operand { return semantics.Operand{} }

// Register returns the value of a register of Func.
func (in *Instance) Register(r mir.Reg) semantics.Value { return semantics.Value{} }

// Called returns the fragment whose slots start at a slot, which counts from the rule's first.
func (in *Instance) Called(slot uint8) Call { return Call{} }

// Fact is table.Match.Fact as a term of 64 bits.
func (in *Instance) Fact(frame uint8, fact table.Fact, r table.Ref) *term.Term { return nil }

// Integer returns an integer or a truth that a rule computes, as 64 bits.
func (in *Instance) Integer(frame uint8, e *predicates.Expr) *term.Term { return nil }

// String describes the shape, as the matched instructions with their types.
func (in *Instance) String() string { return "" }
