package backend

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// reuseCondition removes the test of a bit that a SETcc has just made, while the flags that it was made from still hold.
// A carry between the words of a sum, and a branch on an overflow, are selected in that way.
func (x *mechanics) reuseCondition(f *mir.Function, test mir.InstrID) {
	ops, carries := f.Ops(test), f.Instrs[test].Op == x.bitTest
	if ops[0].Kind != mir.KindPhys || carries && ops[1] != mir.Imm(0) || !carries && ops[1] != mir.Imm(1) {
		return
	}
	set := x.lastWriter(f, test, ops[0])
	if f.Instrs[set].Op != x.set || x.places[ops[0].Index].sized[0] != mir.PhysReg(f.Ops(set)[0].Index) {
		return
	}
	saved := f.Ops(set)[1].Imm
	readers, known := x.readers(f, test)
	if !known || carries && saved != conditionB || slices.ContainsFunc(readers, func(id mir.InstrID) bool {
		at := x.roles[f.Instrs[id].Op].condition
		return carries && !x.roles[f.Instrs[id].Op].takesCarry || !carries && (at == 0 || f.Ops(id)[at].Imm|1 != conditionNE)
	}) {
		return
	}
	for _, id := range readers {
		if at := x.roles[f.Instrs[id].Op].condition; !carries {
			f.Ops(id)[at].Imm ^= saved ^ conditionNE
		}
	}
	wanted := ops[0].Flags&mir.Killed == 0
	for id := f.Instrs[set].Next; id != test; id = f.Instrs[id].Next {
		wanted = wanted || slices.ContainsFunc(f.Ops(id), func(o mir.Operand) bool { return x.sameRegister(o, ops[0]) })
	}
	if x.remove(f, test); !wanted {
		x.remove(f, set)
	}
}
