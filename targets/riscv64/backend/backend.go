// Package backend holds the mechanics of RV64 that its description cannot say: how operands become bits, and how a frame
// is built. It selects nothing.
package backend

import (
	"strconv"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/internal/lookup"
)

// New returns the back end for the machine of package riscv64, or for that of a target that extends it.
func New(m *mir.Machine) (codegen.Backend, error) {
	names := lookup.Names{Machine: m}
	shared := findNames(&names)
	if names.Err != nil {
		return codegen.Backend{}, names.Err
	}
	return codegen.Backend{Architecture: "riscv64", ABI: "lp64d", Encoder: newEncoder(m), NewMechanics: func() codegen.Mechanics { return &mechanics{vocabulary: shared} }}, nil
}

type mechanics struct {
	*vocabulary
	reserved []mir.PhysReg
	orphans  []mir.InstrID
}

// vocabulary is the registers and instructions that the mechanics use.
type vocabulary struct {
	zero, ra, sp, fp, base, limit mir.PhysReg
	scratch                       mir.PhysReg // for offsets and jumps that do not fit their instruction

	numbers   []int64 // by register, as in DWARF; the float registers follow the 32 others
	opposites map[mir.Opcode]mir.Opcode

	jump, bne, add, addi, and, lui mir.Opcode

	general moves
	floats  [2]moves // of 32 and 64 bits
}

type moves struct{ copy, load, store, toFloat, toGeneral mir.Opcode }

const firstFloat = 32

func findNames(n *lookup.Names) *vocabulary {
	v := &vocabulary{
		zero: n.Reg("x0"), ra: n.Reg("x1"), sp: n.Reg("x2"), limit: n.Reg("x5"), fp: n.Reg("x8"), base: n.Reg("x9"), scratch: n.Reg("x31"),
		numbers: make([]int64, len(n.Machine.Registers)), opposites: map[mir.Opcode]mir.Opcode{},
		jump: n.Op("PseudoBR"), bne: n.Op("BNE"), add: n.Op("ADD"), addi: n.Op("ADDI"), and: n.Op("AND"), lui: n.Op("LUI"),
		general: moves{load: n.Op("LD"), store: n.Op("SD")},
		floats: [2]moves{
			{n.Op("FSGNJ_S"), n.Op("FLW"), n.Op("FSW"), n.Op("FMV_W_X"), n.Op("FMV_X_W")},
			{n.Op("FSGNJ_D"), n.Op("FLD"), n.Op("FSD"), n.Op("FMV_D_X"), n.Op("FMV_X_D")},
		},
	}
	for i := range int64(firstFloat) {
		number := strconv.FormatInt(i, 10)
		v.numbers[n.Reg("x"+number)], v.numbers[n.Reg("f"+number+"_f")], v.numbers[n.Reg("f"+number+"_d")] = i, firstFloat+i, firstFloat+i
	}
	for _, pair := range [][2]string{{"BEQ", "BNE"}, {"BLT", "BGE"}, {"BLTU", "BGEU"}} {
		a, b := n.Op(pair[0]), n.Op(pair[1])
		v.opposites[a], v.opposites[b] = b, a
	}
	return v
}

func (x *mechanics) StackPointer() mir.PhysReg { return x.sp }

func (x *mechanics) Jump() mir.Opcode { return x.jump }

func (x *mechanics) Folds(*mir.Function, mir.InstrID, int) bool { return false }

func (x *mechanics) Invert(f *mir.Function, id mir.InstrID) bool {
	op, ok := x.opposites[f.Instrs[id].Op]
	if ok {
		f.Instrs[id].Op = op
	}
	return ok
}
