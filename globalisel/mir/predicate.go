package mir

import "strings"

// Predicate is the condition of a G_ICMP or G_FCMP.
type Predicate uint8

// The predicates. A floating-point one is the set of outcomes for which it holds: equal (1),
// greater (2), less (4) and unordered (8).
const (
	FloatFalse Predicate = iota
	FloatOEQ
	FloatOGT
	FloatOGE
	FloatOLT
	FloatOLE
	FloatONE
	FloatORD
	FloatUNO
	FloatUEQ
	FloatUGT
	FloatUGE
	FloatULT
	FloatULE
	FloatUNE
	FloatTrue
	IntEQ
	IntNE
	IntUGT
	IntUGE
	IntULT
	IntULE
	IntSGT
	IntSGE
	IntSLT
	IntSLE
)

var predicateNames = strings.Fields("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true " +
	"eq ne ugt uge ult ule sgt sge slt sle")

// String returns the name that MIR writes, such as "slt".
func (p Predicate) String() string {
	if int(p) >= len(predicateNames) {
		return "invalid"
	}
	return predicateNames[p]
}
