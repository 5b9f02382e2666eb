package compiled

import "github.com/tblgen/tblgen/internal/bytecode"

// ActionLength returns how many words the first of some actions has.
func ActionLength(code []uint32) int {
	switch a := int(uint8(code[0] >> 8)); bytecode.Op(code[0]) {
	case bytecode.PushValue, bytecode.PushMapped, bytecode.PushSymbol, bytecode.PushMask, bytecode.Constrain, bytecode.Allows:
		return 2
	case bytecode.PushImm, bytecode.Selects, bytecode.Literal, bytecode.Hold, bytecode.Cast:
		return 3
	case bytecode.Emit:
		return 2 + a
	case bytecode.Generic:
		return 2 + 3*a
	case bytecode.Build:
		return 3 + 2*a
	}
	return 1
}
