package regalloc

import "github.com/tblgen/tblgen/globalisel/mir"

// readBuiltin reads an instruction that is not the target's own. Most only give a value another name.
func (a *Allocator) readBuiltin(id mir.InstrID) {
	op, ops := a.f.Instrs[id].Op, a.f.Ops(id)
	virtual := len(ops) > 0 && ops[0].Kind == mir.KindReg
	switch {
	case op == mir.Copy && len(ops) == 2:
		a.readCopy(id)
		return
	case op == mir.ImplicitDef && virtual:
		a.names[ops[0].Index] = undefined
	case op == mir.ImplicitDef && len(ops) == 1 && ops[0].Kind == mir.KindPhys:
		a.addStep(id, frozen)
		a.writePhysical(ops[0].Index, int32(len(a.steps)-1))
		return
	case (op == mir.InsertSubreg || op == mir.SubregToReg) && virtual && len(ops) == 4:
		if op == mir.InsertSubreg && a.valueOf(id, &ops[1]) != undefined {
			a.fail(id, "the rest of the register must be undefined")
		}
		part := ops[2]
		part.Sub = ops[3].Sub
		v := a.valueOf(id, &part)
		if a.names[ops[0].Index] = v; op == mir.SubregToReg { // the zeros above are now a part of the value
			a.values[v].width = max(a.values[v].width, a.classes[a.classOf(id, ops[0].Index)].width)
		}
	case op == mir.Cfi:
		return
	case a.props.Of(op)&mir.IsDebug == 0:
		a.fail(id, "it is not selected")
	}
	a.unlink(id)
}

func (a *Allocator) readCopy(id mir.InstrID) {
	first := a.f.Instrs[id].First
	to, from := &a.f.Operands[first], &a.f.Operands[first+1]
	at := int32(len(a.steps))
	switch file := a.fileOf(id, to); {
	case to.Kind == mir.KindPhys && a.physicals[to.Index].upper:
		a.fail(id, "it writes an upper part of a register")
	case file&a.fileOf(id, from) == 0 || to.Kind == mir.KindPhys && from.Kind == mir.KindPhys || to.Sub != 0:
		a.readInstr(id)
	case to.Kind == mir.KindPhys:
		a.addStep(id, toPhysical)
		a.addRef(id, first+1)
		a.writePhysical(to.Index, at)
		a.copies = append(a.copies, physicalCopy{a.refs[len(a.refs)-1].value, at, file.first()})
	case from.Kind == mir.KindPhys:
		a.addStep(id, fromPhysical)
		a.readPhysical(from.Index, at)
		a.addRef(id, first)
		a.copies = append(a.copies, physicalCopy{a.names[to.Index], at, a.physicals[from.Index].bit.first()})
	case a.valueOf(id, from) == undefined:
		a.addStep(id, frozen)
		a.addRef(id, first)
	default:
		a.names[to.Index] = a.names[from.Index]
		a.unlink(id)
	}
}

// fileOf returns the registers in which the allocator may keep what an operand names.
func (a *Allocator) fileOf(id mir.InstrID, o *mir.Operand) mask {
	switch {
	case o.Kind == mir.KindReg:
		return a.classes[a.classOf(id, o.Index)].file & a.usable
	case o.Kind == mir.KindPhys && !a.physicals[o.Index].upper:
		return a.physicals[o.Index].bit & a.usable
	}
	return 0
}

// readPhis removes the phis of a block, and returns its first other instruction.
func (a *Allocator) readPhis(b *block) mir.InstrID {
	f := a.f
	b.phis.from = valueID(len(a.values))
	id := f.Blocks[b.id].First
	for ; id != 0 && f.Instrs[id].Op == mir.Phi; id = f.Instrs[id].Next {
		ops := f.Ops(id)
		r := ops[0].Index
		if a.unlink(id); f.Regs[r].Uses == 0 {
			continue
		}
		if into := a.edgesInto(b); len(into) != 1 {
			a.values[a.define(id, r, a.classOf(id, r))].def, a.phis = 0, append(a.phis, id)
		} else {
			a.names[r] = undefined
			for i := 1; i+1 < len(ops); i += 2 {
				if a.places[ops[i+1].Index]-1 == a.edges[into[0]].from {
					a.names[r] = a.valueOf(id, &ops[i])
				}
			}
		}
	}
	b.phis.to = valueID(len(a.values))
	return id
}

// readArgs lists what each edge gives to the phis.
func (a *Allocator) readArgs() {
	a.args = a.args[:0]
	phis := a.phis
	for i := range a.blocks {
		b := &a.blocks[i]
		n := b.phis.to - b.phis.from
		if n == 0 {
			continue
		}
		for _, in := range a.edgesInto(b) {
			e := &a.edges[in]
			e.args, a.blocks[e.from].until = int32(len(a.args)), in
			for range n {
				a.args = append(a.args, undefined)
			}
		}
		for k, id := range phis[:n] {
			file := a.classes[a.values[b.phis.from+int32(k)].class].file
			for ops := a.f.Ops(id)[1:]; len(ops) > 1; ops = ops[2:] {
				from := a.places[ops[1].Index] - 1
				if from < 0 {
					continue
				}
				if e := &a.edges[a.blocks[from].until]; e.from == from && e.to == int32(i) {
					v := a.valueOf(id, &ops[0])
					if a.args[int(e.args)+k] = v; v == undefined {
						continue
					}
					if a.classes[a.values[v].class].file != file {
						a.fail(id, "its operands are in different banks")
					}
					a.noteUse(v, from, a.blocks[from].to)
				}
			}
		}
		phis = phis[n:]
	}
}

// findRemade marks the values that are cheaper to make again than to store and load.
func (a *Allocator) findRemade() {
	noisy := false
	for i := undefined + 1; int(i) < len(a.values); i++ {
		v := &a.values[i]
		if s := &a.steps[v.start]; s.kind == plain && a.steps[v.start+1].refs == s.refs+1 && s.writes == 0 && s.call == 0 {
			a.checkRemade(v)
			noisy = noisy || v.remade && v.noisy
		}
	}
	for at := 1; noisy && at < len(a.steps)-1; at++ {
		if a.steps[at-1].flags {
			for _, r := range a.refsAt(int32(at)) {
				if v := &a.values[r.value]; v.noisy && !r.def {
					v.remade = false
				}
			}
		}
	}
}

func (a *Allocator) checkRemade(v *value) {
	f := a.f
	in := &f.Instrs[v.def]
	props := a.props[in.Op]
	if props&(mir.MayStore|mir.HasEffects) != 0 || in.NumDefs != 1 || a.steps[v.start].early {
		return
	}
	if props&mir.MayLoad != 0 && (in.NumMems != 1 || f.Mems[in.Mem].Flags&mir.MemInvariant == 0 || !f.Mems[in.Mem].IsSimple()) {
		return
	}
	ops := f.Ops(v.def)
	for i := 1; i < len(ops); i++ {
		o := &ops[i]
		if o.Kind != mir.KindPhys || o.Index == 0 {
			continue
		}
		p := &a.physicals[o.Index]
		if o.Flags&mir.Def != 0 {
			if v.noisy = true; p.reserved || a.steps[v.start].flags {
				return
			}
		} else if !p.banked || p.bit&a.usable != 0 || p.upper || a.changed[p.whole] {
			return
		}
	}
	c := v.class
	if in.Op != mir.Copy {
		for _, o := range a.m.Desc(in.Op).Outs {
			if o.Fixed == 0 && o.Class != 0 {
				c = o.Class
			}
		}
	} else if r := mir.PhysReg(ops[1].Index); a.m.BankOf(r) == a.m.Classes[c].Bank {
		v.source, c = r, a.m.ClassOf(r)
	}
	if file := a.classes[v.class].file; a.classes[c].members&file == file {
		v.remade, v.class = true, c
	}
}
