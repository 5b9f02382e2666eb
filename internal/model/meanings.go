package model

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/predicates"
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

// Meaning says what a result or flag is, in generic operations.
type Meaning struct {
	Name diag.Text
	Is   *Pattern
}

// Intrinsic says what an intrinsic means, in generic operations. Its Name is the intrinsic's.
type Intrinsic struct {
	Record
	Match *Pattern  // a call, with a type for its result and for each operand
	Lane  diag.Text // unless it is empty, Does gives one lane of the result, whose number has this name
	Lets  map[string]*predicates.Source
	Does  []*Pattern // in order, of which the last gives the result; none if it is known only by its name

	Ordering Ordering // of its atomic update
}
