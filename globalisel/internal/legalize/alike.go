package legalize

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// likeness is what instructions share if an Action of kind Alike holds for them all.
type likeness struct {
	head    uint64 // the opcode, and the width and ordering of its access
	a, b, c uint64 // of the first operands: a type, or a predicate
}

var _ [3]struct{} = [bytecode.KeyOperands]struct{}{} // as many as the table counts on

// alike holds the likenesses that were found legal, each in the one place that its hash gives.
type alike [512]likeness

// lookUp returns the place for an instruction, and its likeness. The operands of nearly every instruction pass through here,
// so it takes no branch on them: where there are too few, the last stands in again.
func (l *alike) lookUp(f *mir.Function, in *mir.Instr) (*likeness, likeness) {
	m, last := &f.Mems[in.Mem], min(in.NumOps, bytecode.KeyOperands)-1
	k := likeness{head: uint64(in.Op) | uint64(m.Ordering)<<16 | uint64(m.Failure)<<20 | uint64(uint8(last))<<24 | uint64(m.Bits)<<32}
	if in.NumOps > 0 {
		operands, regs := f.Operands, f.Regs
		part := func(i uint32) uint64 {
			o := &operands[i]
			v, imm := uint64(regs[o.Reg()].Type), uint64(o.Imm)
			if o.Kind-mir.KindIntPred <= mir.KindFloatPred-mir.KindIntPred {
				v = imm
			}
			return v
		}
		k.a, k.b, k.c = part(in.First), part(in.First+(last+1)/2), part(in.First+last)
	}
	return &l[(k.head+k.a<<9+k.b<<18+k.c<<27)*0x9E3779B97F4A7C15>>55], k
}

func (k likeness) isIn(place *likeness) bool {
	return (k.head^place.head)|(k.a^place.a)|(k.b^place.b)|(k.c^place.c) == 0
}
