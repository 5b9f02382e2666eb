package legalize

import "github.com/tblgen/tblgen/globalisel/mir"

// dead reports whether an instruction can be removed.
func (p *Pass) dead(id mir.InstrID) bool {
	f := p.f
	in := &f.Instrs[id]
	return in.NumDefs != 0 && f.Regs[f.Operands[in.First].Reg()].Uses == 0 && p.useless(in)
}

func (p *Pass) useless(in *mir.Instr) bool {
	f := p.f
	props := p.props.Of(in.Op)
	switch {
	case in.Block == 0, props&(mir.MayStore|mir.HasEffects|mir.Terminator) != 0:
		return false
	case props&mir.IsGeneric == 0:
		return in.Op == mir.Copy && p.copied(in) != 0
	case props&mir.MayLoad != 0 && (in.NumMems == 0 || !f.Mems[in.Mem].IsSimple()):
		return false
	}
	for _, o := range f.Operands[in.First:][:in.NumDefs] {
		if o.Kind != mir.KindReg || f.Regs[o.Index].Uses != 0 {
			return false
		}
	}
	return true
}

// bury removes a dead instruction, and those that only it needed.
func (p *Pass) bury(id mir.InstrID) {
	p.orphans = p.f.Remove(id, p.orphans[:0])
	for n := len(p.orphans); n > 0; n = len(p.orphans) {
		if id, p.orphans = p.orphans[n-1], p.orphans[:n-1]; p.dead(id) {
			p.orphans = p.f.Remove(id, p.orphans)
		}
	}
}

// sweep buries all that is dead.
func (p *Pass) sweep() {
	regs := p.f.Regs
	for r := len(regs) - 1; r > 0; r-- {
		if reg := &regs[r]; reg.Uses == 0 && reg.Def != 0 && p.dead(reg.Def) {
			p.bury(reg.Def)
		}
	}
}

// copied returns the first operand of an instruction if that can stand wherever its result does, and otherwise 0.
func (p *Pass) copied(in *mir.Instr) mir.Reg {
	f := p.f
	source := &f.Operands[in.First+1]
	to, from := f.Operands[in.First].Reg(), source.Reg()
	if to == 0 || from == 0 || source.Sub != 0 || f.Regs[to].Type != f.Regs[from].Type || f.Pinned(to) || f.Pinned(from) {
		return 0
	}
	return from
}

// resolve returns the register that r is a copy of, or r.
func (p *Pass) resolve(r mir.Reg) mir.Reg {
	for {
		in := &p.f.Instrs[p.f.Regs[r].Def]
		if in.Op != mir.Copy {
			return r
		}
		from := p.copied(in)
		if from == 0 {
			return r
		}
		r = from
	}
}

func (p *Pass) noteCopy(id mir.InstrID) {
	r := p.reg(id, 0)
	if int(r) >= len(p.isCopy) {
		p.isCopy = append(p.isCopy, make([]bool, len(p.f.Regs)-len(p.isCopy))...)
	}
	p.isCopy[r] = true
}

// forward makes an instruction read the originals of copies. Registers have no lists of uses, so the result of what
// folds is left as a copy until its uses come by. It returns how many operands it has changed.
func (p *Pass) forward(id mir.InstrID) (changed uint32) {
	isCopy, ops := p.isCopy, p.f.Ops(id)
	for i := range ops {
		if o := &ops[i]; uint(o.Index) < uint(len(isCopy)) && isCopy[o.Index] && o.Kind == mir.KindReg && o.Flags&mir.Def == 0 {
			if original := p.resolve(o.Reg()); original != o.Reg() {
				p.f.SetReg(id, i, original)
				changed++
			}
		}
	}
	return changed
}

// dropCopies gets rid of the copies that are left, and of assertions, which would only hide a value from selection.
func (p *Pass) dropCopies() {
	f := p.f
	var uses uint32
	for _, id := range p.copies {
		if in := &f.Instrs[id]; in.Block != 0 {
			in.Op, in.NumOps, uses = mir.Copy, 2, uses+f.Regs[p.reg(id, 0)].Uses
			p.noteCopy(id)
		}
	}
	// Most uses that are left are by phis, or by what rewrites added, and those come last.
	for id := len(f.Instrs) - 1; (uses > 0 || p.debug) && id > 0; id-- {
		if f.Instrs[id].Block != 0 {
			uses -= min(uses, p.forward(mir.InstrID(id)))
		}
	}
	for _, id := range p.copies {
		if p.dead(id) {
			p.bury(id)
		}
	}
}
