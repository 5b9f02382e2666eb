package regalloc

import "github.com/tblgen/tblgen/globalisel/mir"

// readBuiltin reads an instruction that is not the target's own. Most only give a value another name.
func (a *Allocator) readBuiltin(id mir.InstrID) {
	op, ops := a.f.Instrs[id].Op, a.f.Ops(id)
	virtual := len(ops) > 0 && ops[0].Kind == mir.KindReg
	switch {
	case op == mir.ImplicitDef && virtual:
		a.names[ops[0].Index].value = undefined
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
		if a.names[ops[0].Index].value = v; op == mir.SubregToReg { // the zeros above are now a part of the value
			a.values[v].width = max(a.values[v].width, a.classes[a.classOf(id, ops[0].Index)].width)
		}
	case op == mir.Cfi:
		return
	case a.props.Of(op)&mir.IsDebug == 0:
		a.fail(id, "it is not selected")
	}
	a.unlink(id)
}

func (a *Allocator) readCopy(id mir.InstrID, in *mir.Instr) {
	first, at := in.First, int32(len(a.steps))
	to, from := &a.f.Operands[first], &a.f.Operands[first+1]
	file, class := a.fileOf(id, to)
	switch other, _ := a.fileOf(id, from); {
	case to.Kind == mir.KindPhys && a.physicals[to.Index].upper:
		a.fail(id, "it writes an upper part of a register")
	case file&other == 0 || to.Kind == mir.KindPhys && from.Kind == mir.KindPhys || to.Sub != 0:
		a.readInstr(id, in)
	case to.Kind == mir.KindPhys:
		a.addStep(id, toPhysical)
		a.addUse(id, first+1, from)
		a.writePhysical(to.Index, at)
		a.copies = append(a.copies, physicalCopy{a.refs[len(a.refs)-1].value, at, file.first()})
	case from.Kind == mir.KindPhys:
		a.addStep(id, fromPhysical)
		a.readPhysical(from.Index, at)
		a.addResult(id, first, to)
		a.copies = append(a.copies, physicalCopy{a.names[to.Index].value, at, other.first()})
	case a.valueOf(id, from) == undefined:
		a.addStep(id, frozen)
		a.addResult(id, first, to)
	default:
		a.names[to.Index] = name{a.names[from.Index].value, class}
		a.unlink(id)
	}
}

// fileOf returns the registers in which the allocator may keep what an operand names, and the class of a virtual one.
func (a *Allocator) fileOf(id mir.InstrID, o *mir.Operand) (mask, mir.ClassID) {
	switch {
	case o.Kind == mir.KindReg:
		c := a.classOf(id, o.Index)
		return a.classes[c].file & a.usable, c
	case o.Kind == mir.KindPhys && !a.physicals[o.Index].upper:
		return a.physicals[o.Index].bit & a.usable, 0
	}
	return 0, 0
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
			v := a.define(id, r, a.classOf(id, r))
			a.values[v].def, a.phis = 0, append(a.phis, id)
		} else {
			a.names[r].value = undefined
			for i := 1; i+1 < len(ops); i += 2 {
				if a.places[ops[i+1].Index]-1 == a.edges[into[0]].from {
					a.names[r].value = a.valueOf(id, &ops[i])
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
	a.giving.Reset()
	phis := a.phis
	for i := range a.blocks {
		b := &a.blocks[i]
		n := b.phis.to - b.phis.from
		if n == 0 {
			continue
		}
		for _, in := range a.edgesInto(b) {
			e := &a.edges[in]
			a.giving.Add(in, e.cost)
			a.blocks[e.from].gives = true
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
