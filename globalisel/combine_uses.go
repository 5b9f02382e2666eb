package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// useLists finds the readers of a register. They are made when first needed, which in most small functions is never.
type useLists struct {
	listed   bool
	firstUse []uint32 // by register: one more than an index in uses
	uses     []use    // by operand
}

// use is a link in a register's list. Those of removed instructions are dropped as they are met.
type use struct {
	instr mir.InstrID
	next  uint32
}

// listAllUses goes straight through the function's arrays. A loop for each instruction would end at a branch that is hard to predict.
func (o *Optimizer) listAllUses() {
	f := o.f
	o.listed, o.firstUse, o.uses = true, reuse.Zeroed(o.firstUse, len(f.Regs)), reuse.Zeroed(o.uses, len(f.Operands))
	first, uses, operands := o.firstUse, o.uses[:len(f.Operands)], f.Operands
	for id, instrs := 1, f.Instrs; id < len(instrs); id++ {
		if in := &instrs[id]; in.Block != 0 && in.NumOps != 0 {
			uses[in.First].instr = mir.InstrID(id)
		}
	}
	var owner mir.InstrID // an operand that nothing owns goes to the instruction before it, and isLive tells it by that
	for i := range operands {
		op, u := &operands[i], &uses[i]
		if u.instr != 0 {
			owner = u.instr
		}
		if op.Kind == mir.KindReg && op.Flags&mir.Def == 0 {
			op.Flags &^= mir.Killed // a rewrite can add a later use
			u.instr, u.next, first[op.Index] = owner, first[op.Index], uint32(i+1)
		}
	}
}

// listUses adds those of a new instruction.
func (o *Optimizer) listUses(id mir.InstrID) {
	f := o.f
	o.uses = slices.Grow(o.uses, len(f.Operands)-len(o.uses))[:len(f.Operands)]
	for i := f.Instrs[id].First; int(i) < len(f.Operands); i++ {
		if op := &f.Operands[i]; op.Kind == mir.KindReg && op.Flags&mir.Def == 0 {
			op.Flags &^= mir.Killed
			o.uses[i], o.firstUse[op.Index] = use{id, o.firstUse[op.Index]}, i+1
		}
	}
}

func (o *Optimizer) isLive(link uint32) bool {
	in := &o.f.Instrs[o.uses[link-1].instr]
	return in.Block != 0 && link <= in.First+in.NumOps
}

// eachUse calls visit for the instruction of each use of a register. That must add none to it.
func (o *Optimizer) eachUse(r mir.Reg, visit func(mir.InstrID)) {
	if !o.listed {
		o.listAllUses()
	}
	for link := &o.firstUse[r]; *link != 0; {
		if u := &o.uses[*link-1]; o.isLive(*link) {
			visit(u.instr)
			link = &u.next
		} else {
			*link = u.next
		}
	}
}

func (o *Optimizer) moveUses(old, r mir.Reg) {
	for link := o.firstUse[old]; link != 0; {
		u := o.uses[link-1]
		if o.isLive(link) {
			o.f.SetReg(u.instr, int(link-1-o.f.Instrs[u.instr].First), r)
			o.uses[link-1].next, o.firstUse[r] = o.firstUse[r], link
			o.touch(u.instr)
		}
		link = u.next
	}
	o.firstUse[old] = 0
}
