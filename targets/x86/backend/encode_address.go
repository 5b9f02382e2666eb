package backend

import (
	"debug/elf"
	"encoding/binary"
	"math/bits"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
)

const (
	wrongBase         misfit = "the base of an address must be a 64-bit register"
	wrongIndex        misfit = "the index of an address must be a 64-bit register other than rsp, and cannot stand beside rip"
	wrongScale        misfit = "the scale of an address must be 1, 2, 4 or 8"
	wrongSegment      misfit = "the segment of an address must be fs or gs"
	wrongDisplacement misfit = "a displacement must fit 32 bits"
	wrongSymbol       misfit = "position-independent code cannot reach a symbol in this way"
)

// address is the five operands of an address, once they are known to make one.
type address struct {
	base, index, segment hardware // each has no family if it is absent
	shift                uint8
	hasREX               bool // the instruction has that prefix
	relocation           relocation
	symbol               *mir.Operand // or nil
	displacement         int64
}

// The numbers to which ModRM and SIB give other meanings.
const (
	numberOfSP = 4 // as rm, a SIB follows; as an index, there is none
	numberOfBP = 5 // with mod 0, there is no base, but a displacement
)

func isAbsent(o *mir.Operand) bool { return o.Kind == mir.KindPhys && o.Index == 0 }

func (e *encoder) address(a *address, f *mir.Function, ops *[addressOperands]mir.Operand) misfit {
	base, scale, index, displacement, segment := &ops[0], &ops[1], &ops[2], &ops[3], &ops[4]
	if a.base = e.register(base); a.base.family != words64 && a.base.family != instructionPointer && !isAbsent(base) {
		return wrongBase
	}
	if !isAbsent(index) {
		if a.index = e.register(index); a.index.family != words64 || a.index.number == numberOfSP || a.base.family == instructionPointer {
			return wrongIndex
		}
		if a.shift = uint8(bits.TrailingZeros64(uint64(scale.Imm))); scale.Kind != mir.KindImm || a.shift > 3 || scale.Imm != 1<<a.shift {
			return wrongScale
		}
	}
	if !isAbsent(segment) {
		if a.segment = e.register(segment); a.segment.family != segments {
			return wrongSegment
		}
	}
	if a.displacement = displacement.Imm; displacement.Kind != mir.KindImm {
		if displacement.Kind != mir.KindGlobal {
			if a.displacement = 0; displacement.Kind != mir.KindPool && f.JumpTable(*displacement) == nil {
				return wrongDisplacement
			}
		}
		a.symbol, a.relocation = displacement, e.relocation(displacement)
		isEntry := a.relocation == gotEntry || a.relocation == threadOffsetEntry
		if a.relocation == unknownRelocation || (a.relocation == threadOffset) == (a.base.family == instructionPointer) || isEntry && a.displacement != 0 {
			return wrongSymbol
		}
	}
	if a.displacement != int64(int32(a.displacement)) {
		return wrongDisplacement
	}
	return ""
}

// put stores at an offset ModRM, whose reg field is given in place, and the SIB and the displacement that the address
// needs. It returns where they end.
func (a *address) put(w *window, at int, form *form, reg uint8) int {
	base, index, d := a.base.number&7, uint8(numberOfSP), a.displacement
	if a.index.family != noFamily {
		index = a.index.number & 7
	}
	mod, size, sib := 2, 4, count(a.index.family != noFamily)|count(base == numberOfSP)
	if a.symbol != nil {
		d = 0
	}
	if a.base.family != words64 {
		mod, base, sib = 0, numberOfBP, count(a.base.family == noFamily)
	} else if a.symbol == nil {
		scale := form.scale & 63
		short := int64(int8(d >> scale))
		if short<<scale == d {
			d, mod = short, 1
		}
		mod -= count(d == 0) & count(base != numberOfBP)
		size = mod * mod
	}
	rm := uint(base)
	if sib != 0 {
		rm = numberOfSP
	}
	w[at], w[at+1] = uint8(mod)<<6|reg|uint8(rm), a.shift<<6|index<<3|base
	at += 1 + sib
	binary.LittleEndian.PutUint32(w[at:], uint32(d))
	return at + size
}

func (a *address) reference(at int, form *form) codegen.Reference {
	kind := elf.R_X86_64_PC32
	switch {
	case a.relocation == threadOffset:
		return codegen.Reference{At: at, Type: uint32(elf.R_X86_64_TPOFF32), To: *a.symbol, Addend: a.displacement}
	case a.relocation == threadOffsetEntry:
		kind = elf.R_X86_64_GOTTPOFF
	case a.relocation == gotEntry && !form.relaxes:
		kind = elf.R_X86_64_GOTPCREL
	case a.relocation == gotEntry && a.hasREX:
		kind = elf.R_X86_64_REX_GOTPCRELX
	case a.relocation == gotEntry:
		kind = elf.R_X86_64_GOTPCRELX
	}
	// rip is the end of the instruction.
	addend := a.displacement - 4
	if form.is4.present {
		addend--
	}
	addend -= int64(form.immediates[0].bytes + form.immediates[1].bytes)
	return codegen.Reference{At: at, Type: uint32(kind), To: *a.symbol, Addend: addend}
}
