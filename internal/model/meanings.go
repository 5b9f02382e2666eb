package model

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
)

// Yield says what the operands that a fragment yields stand for together.
type Yield struct {
	Record
	Operands []*Pattern // each a type and a name
	Does     *Pattern
}

// Content is what is known of the value in a register.
type Content struct {
	Holds          *int64 // what it always reads as, or nil
	AddressSpace   int    // the address space that starts where it points, or 0
	PointsToItself bool
	ProgramCounter bool // a symbol beside it is made relative to it
}

// Ordering is the ordering that an instruction gives its access.
type Ordering struct {
	Pos     diag.Pos
	Is      mir.Ordering
	Operand string // in the place of Is, the operand that holds its number
}
