package globalisel

import (
	"cmp"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/reuse"
)

// draft is the state of making a plan, which runs a rule's actions on the places of operands instead of on operands.
type draft struct {
	stack, temps []place
	fragments    []uint8 // the slots of those that were expanded, in order
	cells        uint32
	results      uint8
}

// place stands for an operand.
type place struct {
	patch
	constant mir.Operand
	flags    uint32 // if it is a flags register, one more than where in planner.images that is written
	owned    bool   // nothing else reads its cell
}

// builtin stands for the description of COPY and its like, whose operands the table constrains.
var builtin mir.InstrDesc

// makePlan returns the plan for the match in hand, and the slots of the fragments on whose alternatives it depends.
func (s *Selector) makePlan(accept uint32) (plan, []uint8) {
	d := &s.draft
	d.stack, d.fragments, d.cells, d.results = d.stack[:0], d.fragments[:0], 0, 0
	p := plan{first: uint32(len(s.steps))}
	s.draftActions(accept, 0, 0)
	p.end, p.rule, p.results = uint32(len(s.steps)), s.code[accept+2], d.results
	p.frame = s.table.Rules[p.rule].Frame
	if len(s.cells) < int(d.cells) {
		s.cells = reuse.Zeroed(s.cells, 2*int(d.cells))
	}
	return p, d.fragments
}

// draftActions plans the actions after an Accept, with the slots from frame on and the temporaries from temps on.
func (s *Selector) draftActions(accept uint32, frame, temps uint8) {
	code, d := s.code, &s.draft
	s.unpack(accept)
	for pc := accept + 3; ; {
		w := code[pc]
		pc++
		st := step{op: bytecode.Op(w), a: uint8(w >> 8), b: uint16(w >> 16), frame: frame, pc: pc}
		switch st.op {
		case bytecode.Done:
			return
		case bytecode.PushOperand:
			d.stack = append(d.stack, place{patch: patch{from: fromMatch, slot: frame + uint8(st.b>>8), operand: uint8(st.b)}})
		case bytecode.PushImm:
			d.pushConstant(mir.Imm(wide(code, pc)))
			pc += 2
		case bytecode.PushPhys:
			d.pushConstant(mir.PhysReg(st.b).Operand(0))
		case bytecode.PushSubReg:
			d.pushConstant(mir.Operand{Kind: mir.KindSubReg, Sub: st.b})
		case bytecode.PushTemp:
			d.stack = append(d.stack, d.temps[temps+st.a])
		case bytecode.SetTemp:
			d.deliver(bytecode.Word(bytecode.ToTemp, st.a, 0), temps, d.pop(1)[0])
		case bytecode.Expand:
			d.fragments = append(d.fragments, frame+st.a)
			s.draftActions(s.match.Slots[frame+st.a].Accept, frame+st.a, temps+uint8(st.b))
		case bytecode.PushRest: // it and a PHI are the whole of a rule
			s.steps = append(s.steps, step{op: becomePhi})
			return
		case bytecode.Emit:
			s.draftEmit(st, d.pop(code[pc]), code[pc+1:][:st.a], temps)
			pc += 1 + uint32(st.a)
		case bytecode.Generic:
			pc = s.draftGeneric(st, temps)
		case bytecode.Access:
			st.cells = s.draftLoads(d.stack)
			s.steps = append(s.steps, st)
		default:
			pc += s.draftSimple(st)
		}
	}
}

// simpleActions says how many operands each of the other actions pops and pushes, and how many words follow its first.
var simpleActions = [len(bytecode.Ops)]struct{ pops, pushes, words uint32 }{
	bytecode.PushValue: {0, 1, 1}, bytecode.PushMapped: {0, 1, 1}, bytecode.PushSymbol: {0, 1, 1}, bytecode.PushMask: {0, 1, 1},
	bytecode.PushOtherwise: {0, 1, 0}, bytecode.PushAgain: {0, 1, 0}, bytecode.PushSlot: {0, 1, 0},
	bytecode.SetReloc: {1, 1, 0}, bytecode.ToPool: {1, 1, 0}, bytecode.PoolList: {1, 1, 0}, bytecode.AddOffset: {2, 1, 0},
	bytecode.Constrain: {1, 1, 1}, bytecode.Hold: {1, 1, 2}, bytecode.Cast: {1, 1, 2},
	bytecode.Constant: {1, 0, 0}, bytecode.Memory: {},
}

// draftSimple plans one of the simpleActions, and returns how many words follow its first.
func (s *Selector) draftSimple(st step) uint32 {
	d, action := &s.draft, simpleActions[st.op]
	switch operands := d.pop(action.pops); {
	case len(operands) == 0:
		st.cells = d.newCells(1)
	case len(operands) == 1 && operands[0].owned:
		st.cells = span{operands[0].cell, operands[0].cell + 1}
	default:
		st.cells = s.draftLoads(operands)
	}
	if action.words > 0 {
		st.word = s.code[st.pc]
	}
	if s.steps = append(s.steps, st); action.pushes != 0 {
		d.stack = append(d.stack, cellAt(st.cells.first))
	}
	return action.words
}

// draftGeneric plans a Generic, whose cells hold its results and then its operands, and returns the address that follows.
func (s *Selector) draftGeneric(st step, temps uint8) uint32 {
	d, results := &s.draft, uint32(st.a)
	st.cells = span{d.newCells(results).first, s.draftLoads(d.pop(s.code[st.pc])).end}
	s.steps = append(s.steps, st)
	for i := range results {
		d.deliver(s.code[st.pc+1+3*i], temps, cellAt(st.cells.first+i))
	}
	return st.pc + 1 + 3*results
}

// draftLoads plans to put operands into new cells, side by side.
func (s *Selector) draftLoads(operands []place) span {
	cells := s.draft.newCells(uint32(len(operands)))
	for i, o := range operands {
		cell, constant, patches := cells.first+uint32(i), uint32(len(s.images)), uint32(len(s.patches))
		s.images, s.patches = append(s.images, o.constant), append(s.patches, o.patch)
		s.steps = append(s.steps, step{op: loadCell, cells: span{cell, cell + 1}, word: constant, patches: span{patches, patches + 1}})
	}
	return cells
}

// draftEmit plans an instruction. Each of dests says where one result goes.
func (s *Selector) draftEmit(st step, operands []place, dests []uint32, temps uint8) {
	desc := cmp.Or(s.mach.Desc(mir.Opcode(st.b)), &builtin)
	explicit := func(result int) bool {
		return desc == &builtin || result < len(desc.Outs) && desc.Outs[result].Fixed == 0
	}
	s.draftFixedInputs(desc, operands)
	st.a, st.word, st.cells.first, st.patches.first = 0, uint32(desc.Flags), uint32(len(s.images)), uint32(len(s.patches))

	result := mir.Reg(0).Def()
	if desc.Props&mir.WritesEarly != 0 {
		result.Flags |= mir.EarlyClobber
	}
	for i := range dests {
		if explicit(i) {
			s.images = append(s.images, result)
			st.a++
		}
	}
	for i, o := range operands {
		if i >= len(desc.Ins) {
			s.draftInput(&st, o, mir.OperandDesc{})
		} else if desc.Ins[i].Fixed == 0 {
			s.draftInput(&st, o, desc.Ins[i])
		}
	}
	if desc.Preserves != "" {
		cell := s.draft.newCells(1)
		s.steps = append(s.steps, step{op: loadMask, b: st.b, cells: cell})
		s.draftInput(&st, cellAt(cell.first), mir.OperandDesc{})
	}
	for i, at := 0, uint32(0); i < len(dests); i++ { // after the operands, since the copies of those come first
		if explicit(i) {
			s.draftResult(dests[i], temps, patch{from: rootResult, at: at}, newResult)
			at++
		}
	}
	s.draftImplicit(desc, dests, temps)
	st.cells.end, st.patches.end = uint32(len(s.images)), uint32(len(s.patches))
	if last := len(s.steps) - 1; last >= 0 && s.steps[last].op == bytecode.Memory {
		st.access, st.frame, s.steps = true, s.steps[last].frame+s.steps[last].a, s.steps[:last]
	}
	s.steps = append(s.steps, st)
}

// draftFixedInputs plans the copies into the registers that an instruction reads, and keeps alive the flags that it reads.
func (s *Selector) draftFixedInputs(desc *mir.InstrDesc, operands []place) {
	copies := false
	for i, in := range desc.Ins {
		if o := &operands[i]; in.Fixed != 0 && o.flags != 0 {
			s.images[o.flags-1].Flags &^= mir.Dead
		} else if in.Fixed != 0 && o.from != fromImage {
			copies = true
		}
	}
	for i := 0; copies && i < len(desc.Ins); i++ { // other copies come first, so that the fixed registers are held briefly
		if in := desc.Ins[i]; in.Fixed == 0 && in.Class != 0 && operands[i].from != fromImage {
			cell := s.draftLoads(operands[i : i+1])
			s.steps, operands[i] = append(s.steps, step{op: narrowCell, cells: cell, class: in.Class}), cellAt(cell.first)
		}
	}
	for i := 0; copies && i < len(desc.Ins); i++ {
		if in := desc.Ins[i]; in.Fixed != 0 && operands[i].from != fromImage {
			cell := s.draftLoads(operands[i : i+1])
			s.steps = append(s.steps, step{op: narrowCell, b: uint16(in.Fixed), cells: cell, class: in.Class})
		}
	}
}

// draftInput adds an explicit operand to the instruction of a step.
func (s *Selector) draftInput(st *step, o place, in mir.OperandDesc) {
	if in.Bits != 0 && in.Bits < 64 {
		o.wrap = 64 - in.Bits
	}
	if o.from != fromImage {
		o.at, o.class, o.bank = uint32(len(s.images))-st.cells.first, in.Class, s.mach.Classes[in.Class].Bank
		s.patches = append(s.patches, o.patch)
	} else if o.constant.Kind == mir.KindImm {
		o.constant.Imm = mir.SignExtend(o.constant.Imm, int(in.Bits))
	}
	s.images = append(s.images, o.constant)
}

// draftResult adds a patch for a result of the root or, with another source, for a new register that goes where dest says.
func (s *Selector) draftResult(dest uint32, temps uint8, p patch, otherwise source) {
	d := &s.draft
	p.operand, p.class = uint8(dest>>8), mir.ClassID(dest>>16)
	if p.bank = s.mach.Classes[p.class].Bank; bytecode.Dest(dest) == bytecode.ToRoot {
		d.results++
	} else {
		p.from, p.cell = otherwise, d.newCells(1).first
		d.deliver(dest, temps, cellAt(p.cell))
	}
	s.patches = append(s.patches, p)
}

// draftImplicit adds the physical registers that an instruction writes, and then those that it reads.
func (s *Selector) draftImplicit(desc *mir.InstrDesc, dests []uint32, temps uint8) {
	for i := range len(desc.Outs) + len(desc.Defs) {
		var r mir.PhysReg
		if i >= len(desc.Outs) {
			r = desc.Defs[i-len(desc.Outs)]
		} else if r = desc.Outs[i].Fixed; r == 0 {
			continue
		}
		flags := mir.Implicit | mir.Def | mir.Dead
		switch {
		case i >= len(dests) || bytecode.Dest(dests[i]) == bytecode.ToNowhere:
		case s.banksOf[r] == 0:
			s.draft.deliver(dests[i], temps, place{patch: patch{from: fromImage}, constant: r.Operand(0), flags: uint32(len(s.images)) + 1})
		default:
			flags &^= mir.Dead
			s.draftResult(dests[i], temps, patch{from: rootFixed, at: uint32(r)}, newFixed)
		}
		s.images = append(s.images, r.Operand(flags))
	}
	for _, in := range desc.Ins {
		if in.Fixed != 0 {
			s.images = append(s.images, in.Fixed.Operand(mir.Implicit))
		}
	}
	for _, r := range desc.Uses {
		s.images = append(s.images, r.Operand(mir.Implicit))
	}
}

func cellAt(cell uint32) place { return place{patch: patch{from: fromCell, cell: cell}, owned: true} }

func (d *draft) newCells(n uint32) span {
	d.cells += n
	return span{d.cells - n, d.cells}
}

func (d *draft) pushConstant(o mir.Operand) {
	d.stack = append(d.stack, place{patch: patch{from: fromImage}, constant: o})
}

// pop returns the operands on top, which are valid until the next push.
func (d *draft) pop(n uint32) []place {
	rest := len(d.stack) - int(n)
	top := d.stack[rest:]
	d.stack = d.stack[:rest]
	return top
}

// deliver sends a result to the stack or to a temporary, if dest says so.
func (d *draft) deliver(dest uint32, temps uint8, p place) {
	switch bytecode.Dest(dest) {
	case bytecode.ToStack:
		d.stack = append(d.stack, p)
	case bytecode.ToTemp:
		i := int(temps + uint8(dest>>8))
		d.temps, p.owned = append(d.temps, make([]place, max(0, i+1-len(d.temps)))...), false
		d.temps[i] = p
	}
}
