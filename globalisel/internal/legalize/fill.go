package legalize

import "github.com/tblgen/tblgen/globalisel/mir"

// Widening leaves the upper bits of a result open. The first use that needs them extended has them filled in where the
// value is made. Often that is free, as with a load or a 32-bit addition, and it always serves the other uses too.

// isOpen reports whether nothing relies on the bits of w above the low n.
func (p *Pass) isOpen(w mir.Reg, n int) bool {
	open := int(p.info(w).open)
	switch id, op := p.def(w); {
	case open != 0:
	case op == mir.GAnyext:
		open = p.width(id, 1)
	case op == mir.GLoad:
		open = int(p.f.Mems[p.f.Instrs[id].Mem].Bits)
	}
	return open == n && !p.isExtended(mir.GZext, w, n) && !p.isExtended(mir.GSext, w, n)
}

// inputs says which operands of an instruction make its result extended if they all are. For most, none.
func (p *Pass) inputs(id mir.InstrID) (first, step, end int) {
	switch in := &p.f.Instrs[id]; in.Op {
	case mir.GAnd, mir.GOr, mir.GXor:
		return 1, 1, 3
	case mir.GFreeze:
		return 1, 1, 2
	case mir.GSelect:
		return 2, 1, 4
	case mir.GPhi:
		return 1, 2, int(in.NumOps)
	}
	return 0, 1, 0
}

// isCheap guesses whether extending the low n bits of w takes no instruction.
func (p *Pass) isCheap(kind mir.Opcode, w mir.Reg, n, depth int) bool {
	const lookBack = 3
	w = p.resolve(w)
	id, op := p.def(w)
	switch {
	case op == mir.GConstant || op == mir.GImplicitDef || p.isExtended(kind, w, n):
		return true
	case !p.isOpen(w, n):
		return false
	}
	switch op {
	case mir.GLoad:
		return p.f.Mems[p.f.Instrs[id].Mem].Ordering == mir.NotAtomic
	case mir.GAdd, mir.GSub, mir.GMul, mir.GShl:
		return kind == mir.GSext && n == p.half
	case mir.GAnyext, mir.GPhi: // what comes round a loop is not known yet
		return kind == mir.GSext || n != p.half
	case mir.GAnd, mir.GOr, mir.GXor, mir.GSelect, mir.GFreeze:
		return depth < lookBack && p.dearInputs(kind, id, n, depth+1) == 0
	}
	return false
}

func (p *Pass) dearInputs(kind mir.Opcode, id mir.InstrID, n, depth int) (dear int) {
	for i, step, end := p.inputs(id); i < end && dear < 2; i += step {
		if !p.isCheap(kind, p.reg(id, i), n, depth) {
			dear++
		}
	}
	return dear
}

// fill makes the open register w an extension of its low n bits, unless that is better left to each use.
func (p *Pass) fill(kind mir.Opcode, w mir.Reg, n int) bool {
	f := p.f
	id, op := p.def(w)
	onlyIfFree := kind == mir.GZext && n == p.half
	saved := p.c
	defer func() { p.c = saved }()
	switch first, step, end := p.inputs(id); {
	case op == mir.GLoad && p.isCheap(kind, w, n, 0):
		p.at(id)
		p.c.Access(extendingLoad(kind), f.Mems[f.Instrs[id].Mem], 1, w.Def(), p.reg(id, 1).Use())
		p.remove(id)
	case op == mir.GAnd && kind == mir.GZext && !onlyIfFree && p.isConstant(p.reg(id, 2)):
		f.SetReg(id, 2, p.inRegister(kind, p.reg(id, 2), n, false))
	case end != 0 && p.worthPassingOn(kind, id, n):
		p.close(kind, w, n) // first, since the inputs of a phi can lead back to it
		for i := first; i < end; i += step {
			f.SetReg(id, i, p.inRegister(kind, p.reg(id, i), n, false))
		}
	case onlyIfFree:
		return false
	case op == mir.GAnyext:
		f.Instrs[id].Op = kind
		p.waiting = append(p.waiting, waiter{id: id})
	case p.reg(id, 0) != w:
		return false
	default:
		raw := f.NewReg(p.typeOf(w), 0, 0)
		f.SetReg(id, 0, raw)
		p.c = p.after(id)
		p.extendInto(kind, w, raw, n)
	}
	p.close(kind, w, n)
	return true
}

// worthPassingOn reports whether extending the inputs of an instruction is no dearer than extending its result.
func (p *Pass) worthPassingOn(kind mir.Opcode, id mir.InstrID, n int) bool {
	dear := p.dearInputs(kind, id, n, 1)
	return dear == 0 || dear == 1 && p.f.Instrs[id].Op == mir.GPhi && (kind == mir.GSext || n != p.half)
}

// close notes that w is now extended from n bits.
func (p *Pass) close(kind mir.Opcode, w mir.Reg, n int) {
	known := p.info(w)
	if known.open, known.zero, known.sign = 0, uint8(p.bits(w)), uint8(n); kind == mir.GZext {
		known.zero, known.sign = uint8(n), uint8(n+1)
	}
}

func (p *Pass) isConstant(r mir.Reg) bool {
	_, ok := p.constant(r)
	return ok
}

func extendingLoad(kind mir.Opcode) mir.Opcode {
	if kind == mir.GSext {
		return mir.GSextload
	}
	return mir.GZextload
}
