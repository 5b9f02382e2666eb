package compiled

import "github.com/tblgen/tblgen/globalisel/table"

// ActionLength returns how many words the first of some actions has.
func ActionLength(code []uint32) int {
	switch a := int(uint8(code[0] >> 8)); table.Op(code[0]) {
	case table.PushValue, table.PushMapped, table.PushSymbol, table.PushMask, table.Constrain, table.Allows:
		return 2
	case table.PushImm, table.Selects, table.Literal, table.Hold, table.Cast:
		return 3
	case table.Emit:
		return 2 + a
	case table.Generic:
		return 2 + 3*a
	case table.Build:
		return 3 + 2*a
	}
	return 1
}
