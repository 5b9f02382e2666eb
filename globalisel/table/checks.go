package table

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// Checks is the code that selects one opcode, translated to Go. Run gives what that code would, the address of an Accept
// or 0, but leaves it to the executor to see whether the rule would destroy live flags.
type Checks struct {
	Op  mir.Opcode
	Run func(*Match) uint32
}

// Executor runs the code that Checks has not translated, with the slots from frame on.
type Executor interface {
	// Run runs checks until one accepts, and returns the address of that Accept, or 0.
	Run(at uint32, frame uint8) uint32
	// Passes runs one check that is no switch, and reports whether it holds.
	Passes(at uint32, frame uint8) bool
	// CanFold is Passes for a Fold.
	CanFold(slot *Slot) bool
}

// WidthKey returns the key of a Width for a scalar, and for a vector something that is no scalar's.
func WidthKey(r *mir.VReg) uint32 { return uint32(r.Type) & (1<<(bytecode.BankShift-1) - 1) }

// ShapeKey is like WidthKey, for a Shape. It does not call that, so as to be inlined even into large functions.
func ShapeKey(r *mir.VReg) uint32 {
	return uint32(r.Type)&(1<<(bytecode.BankShift-1)-1) | uint32(r.Bank)<<bytecode.BankShift
}
