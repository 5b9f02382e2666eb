package backend

import (
	"debug/elf"
	"slices"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// floatABIs are the flags of the widest floats that travel in float registers. By them, the linker refuses to mix code
// that disagrees.
var floatABIs = map[string]uint32{"f": 2, "d": 4}

func (e *encoder) Format(features *mir.FeatureSet) codegen.Format {
	format := codegen.Format{
		Machine:    elf.EM_RISCV,
		Absolute32: uint32(elf.R_RISCV_32), Absolute64: uint32(elf.R_RISCV_64), Relative32: uint32(elf.R_RISCV_32_PCREL),
		Add:           [4]uint32{uint32(elf.R_RISCV_ADD8), uint32(elf.R_RISCV_ADD16), uint32(elf.R_RISCV_ADD32), uint32(elf.R_RISCV_ADD64)},
		Subtract:      [4]uint32{uint32(elf.R_RISCV_SUB8), uint32(elf.R_RISCV_SUB16), uint32(elf.R_RISCV_SUB32), uint32(elf.R_RISCV_SUB64)},
		FunctionAlign: 4, StackPointer: 2, ReturnAddress: 1,
	}
	if features == nil {
		defaults, _ := e.m.CPU(e.m.DefaultCPU)
		features = &defaults
	}
	for i, feature := range e.m.Features {
		if !features.Has(uint16(i)) {
			continue
		}
		name := feature.Name
		format.Flags = max(format.Flags, floatABIs[name])
		if name == "zaamo" || name == "zalrsc" { // GNU as 2.40 knows them only together
			name = "a"
		}
		if line := ".option arch, +" + name; !slices.Contains(format.Directives, line) {
			format.Directives = append(format.Directives, line)
		}
	}
	format.Directives = append(format.Directives, ".option norvc", ".option norelax", ".option pic")
	return format
}
