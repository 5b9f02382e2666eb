package codegen

import "github.com/tblgen/tblgen/globalisel/mir"

// Backend is the Go that goes with a description. The back-end package of a built-in target makes one for that target, or
// for one that extends it. It is safe for concurrent use. The folder examples/backend has a small one in full.
type Backend struct {
	Architecture string // as a triple starts
	ABI          string // as LLVM IR names it, if it does

	Encoder      Encoder
	NewMechanics func() Mechanics // it is called once for each Generator
}

// Mechanics builds the frames and the moves of one machine. It belongs to one goroutine.
type Mechanics interface {
	// StackPointer returns the register that points to the end of the stack, which grows downwards.
	StackPointer() mir.PhysReg
	// Jump returns the instruction that goes to a block.
	Jump() mir.Opcode
	// Invert makes a conditional branch go where it did not, or reports false and leaves it alone.
	Invert(f *mir.Function, id mir.InstrID) bool
	// Reserve returns the registers, beyond the machine's own, that a selected function must keep for its frame.
	Reserve(f *mir.Function) []mir.PhysReg
	// Folds reports whether an instruction has a form that reads one operand from memory.
	Folds(f *mir.Function, id mir.InstrID, operand int) bool
	// Lower replaces each "to = COPY from", "SPILL slot, from" and "to = RELOAD slot" by the machine's instructions, and
	// gives the form that Folds promised to an instruction that has a spill slot for an operand.
	// It may add stack objects, but changes no block's successors, and only a new
	// instruction can come to name a stack object. used has the whole registers that f names, but for reserved ones.
	Lower(f *mir.Function, used []mir.PhysReg) error
	// BuildFrame adds the prologue and the epilogues, and replaces each stack object by a register and an offset.
	BuildFrame(f *mir.Function, frame *Frame) error
}
