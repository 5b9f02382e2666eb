package mir

// Step is one part of what a pseudo-instruction becomes once registers are allocated.
type Step struct{ Op Opcode }
