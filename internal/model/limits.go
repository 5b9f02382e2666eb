package model

import "github.com/tblgen/tblgen/globalisel/mir"

// The limits of a machine, which loading enforces and an import keeps within.
const (
	MaxRegisters    = 16_000
	MaxClasses      = 500 // and as many sub-register indices, relocations and declared opcodes
	MaxBanks        = 100
	MaxBits         = 1 << 15
	MaxInstructions = int(mir.FirstUnknown-mir.FirstTarget) - MaxClasses
)
