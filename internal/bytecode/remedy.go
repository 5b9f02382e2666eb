package bytecode

// ByTypes is the rule in an Accept of the code for what is legal, if that answer holds for every instruction with the
// same opcode, width and ordering of access, and types and predicates among its first KeyOperands.
const (
	ByTypes     = NoRule - 1
	KeyOperands = 3
)
