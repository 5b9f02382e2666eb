package mir

// Step is one part of what a pseudo-instruction becomes once registers are allocated. An expansion is one or more
// cases, each a StepCase and then its labels and instructions, so even one that makes nothing has a step.
type Step struct {
	Kind    StepKind
	Op      Opcode // of an instruction
	Results int    // how many of its operands are results
	Labels  int    // of a case, how many it has
	Passes  bool   // it calls or returns, so it takes over the implicit operands of the pseudo-instruction

	// Of an instruction, all that MIR holds, the implicit ones too. Of a case, none if it always applies, or else an
	// operand of the pseudo-instruction and the immediate that this must be.
	Operands []StepOperand
}

// StepKind says what a Step is.
type StepKind uint8

// The kinds of step.
const (
	StepInstr StepKind = iota // an instruction
	StepLabel                 // the next of its case's labels, which are numbered from 0
	StepCase                  // the start of a case
)

// StepOperand is an operand in an expansion.
type StepOperand struct {
	// KindPhys, KindImm or KindBlock make Value a register, an immediate or a label. With KindNone, it is the index of
	// an operand of the pseudo-instruction.
	Kind  Kind
	Flags OperandFlags
	Sub   uint16 // the part of that operand's register that is meant, or 0
	Value int64
}
