package expr

import (
	"fmt"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// FaultKind says what went wrong as the code ran. None is 0.
type FaultKind uint8

// The kinds of fault.
const (
	DivisionByZero   FaultKind = iota + 1 // in any integer division or remainder
	InexactDivision                       // in DivExact
	NegativeDividend                      // in DivNonNeg or RemNonNeg
	NegativeShift
	IndexOutOfRange
	NilPointer
	Overflow // only with Options.TrackOverflow
)

var faultNames = [...]string{
	DivisionByZero:   "integer division by zero",
	InexactDivision:  "an exact division leaves a remainder",
	NegativeDividend: "negative dividend",
	NegativeShift:    "negative shift count",
	IndexOutOfRange:  "index out of range",
	NilPointer:       "nil pointer",
	Overflow:         "integer overflow",
}

// String describes the fault, as an error message would.
func (k FaultKind) String() string {
	if k == 0 || int(k) >= len(faultNames) {
		return fmt.Sprintf("fault %d", uint8(k))
	}
	return faultNames[k]
}

// Fault is a place in the code at which a test has failed.
type Fault struct {
	Kind FaultKind
	Pos  int // from At, of the node or else the nearest above it; or -1

	// IndexOutOfRange has both of these, and NegativeShift has its count as Index; otherwise they are 0. Each is an s64, and is the
	// nearest int64 to a number that does not fit.
	Index, Length mir.Reg
}

// Options say how to build a tree.
type Options struct {
	// TrackOverflow makes it a fault when the result of integer arithmetic or of a conversion does not fit its type.
	TrackOverflow bool
	// OnFault is called for each place at which the code can fault, after the rest is built. The builder is in an empty block, which
	// OnFault must end, as with a return or a jump. If it is nil, a fault traps.
	OnFault func(*mir.Builder, Fault)
	// StringData appends the address of a string constant's bytes, where the code needs them in memory. If it is nil, the code points
	// to the Go string in the tree: it is then good only in this process, and only while the tree is kept alive.
	StringData func(*mir.Builder, string) mir.Reg
}
