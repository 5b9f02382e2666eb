package legalize

import "github.com/tblgen/tblgen/globalisel/mir"

var nonNegative = mir.FlagNamed("nneg")

func isArtifact(op mir.Opcode) bool {
	switch op {
	case mir.GAnyext, mir.GSext, mir.GZext, mir.GTrunc, mir.GMergeValues, mir.GUnmergeValues:
		return true
	}
	return false
}

// fold replaces an artifact if what defines its operand allows something better.
func (p *Pass) fold(id mir.InstrID) bool {
	in := &p.f.Instrs[id]
	op, t, v := in.Op, p.typeOf(p.reg(id, 0)), p.source(id, int(in.NumDefs))
	p.at(id)
	var r mir.Reg
	switch op {
	case mir.GMergeValues:
		r = p.remerged(id)
	case mir.GUnmergeValues:
		if !p.comesApart(v) {
			return false
		}
		p.replace(id, p.pieces(v, t.Bits())...)
		return true
	case mir.GTrunc:
		r = p.truncated(v, t)
	default:
		if op == mir.GZext && in.Flags&nonNegative != 0 && p.bits(v) == p.half {
			op = mir.GSext
		}
		if t.Bits() < p.word && !p.native(t.Bits()) {
			r = p.resize(op, v, p.room(t.Bits()))
		} else if p.bits(v) > p.word && t.Bits() <= maxPieces*p.word && p.comesApart(v) {
			// Or v would be put together, perhaps in memory, only to be taken apart.
			r = p.merge(p.pieces(p.reg(id, 0), p.word))
		} else if r = p.extended(op, v, t, id < p.original); r == 0 {
			p.f.Instrs[id].Op = op
		}
	}
	if r != 0 {
		p.replace(id, r)
	}
	return r != 0
}

// remerged returns the register whose pieces a G_MERGE_VALUES puts back together, or 0.
func (p *Pass) remerged(id mir.InstrID) mir.Reg {
	n := int(p.f.Instrs[id].NumOps) - 1
	from, op := p.def(p.source(id, 1))
	if op != mir.GUnmergeValues || int(p.f.Instrs[from].NumDefs) != n || p.typeOf(p.reg(from, n)) != p.typeOf(p.reg(id, 0)) {
		return 0
	}
	for i := range n {
		if p.source(id, 1+i) != p.reg(from, i) {
			return 0
		}
	}
	return p.reg(from, n)
}

// foldStore does without the artifact that a store reads, whose type is not native. It reports whether it has
// replaced the store.
func (p *Pass) foldStore(id mir.InstrID, depth int32) bool {
	f := p.f
	v, m := p.source(id, 0), &f.Mems[f.Instrs[id].Mem]
	if p.bits(v) <= p.word {
		// Only in the input: the rules may have asked for this very truncation.
		if from, op := p.def(v); op == mir.GTrunc && depth == 0 && isWhole(m, p.bits(v)) && p.native(p.width(from, 1)) {
			f.SetReg(id, 0, p.source(from, 1))
		}
		return false
	}
	if !m.IsSimple() || !p.isApart(v) || p.isPattern(v) {
		return false
	}
	p.at(id)
	return p.access(id, p.word) == ""
}

// isPattern reports whether v is such as memory is filled with, so that it pays to put it together once.
func (p *Pass) isPattern(v mir.Reg) bool {
	id, op := p.def(v)
	if op != mir.GMergeValues || p.f.Regs[v].Uses < 2 {
		return false
	}
	low, high := p.source(id, 1), p.source(id, int(p.f.Instrs[id].NumOps)-1)
	return low == high || p.isConstant(low) && p.isConstant(high)
}

// lowerArtifact rewrites an artifact that neither folds nor can be selected: with shifts, with artifacts that deal
// in words, or through memory.
func (p *Pass) lowerArtifact(id mir.InstrID) bool {
	f := p.f
	op, last := f.Instrs[id].Op, int(f.Instrs[id].NumOps)-1
	to, from := p.reg(id, 0), p.source(id, last)
	w, n := p.bits(to), p.bits(from)
	if max(w, n) > maxPieces*p.word || p.typeOf(to).IsVector() || p.typeOf(from).IsVector() {
		return false
	}
	if op != mir.GMergeValues && n > p.word && !p.comesApart(from) && (n%p.word != 0 || op == mir.GUnmergeValues && w == p.word) {
		from = p.reload(p.typeOf(from), p.spill(from))
		f.SetReg(id, last, from)
		p.at(f.Regs[from].Def)
		p.access(f.Regs[from].Def, p.word)
		p.at(id)
	}
	switch {
	case op == mir.GUnmergeValues:
		p.replace(id, p.pieces(from, w)...)
	case w > p.word && w%p.word == 0 && (op != mir.GMergeValues || n != p.word):
		p.replace(id, p.merge(p.pieces(to, p.word)))
	case w > p.word:
		whole := p.reload(p.typeOf(to), p.spill(p.merge(p.pieces(to, p.word))))
		p.info(whole).pinned = true
		p.replace(id, whole)
	case op == mir.GMergeValues:
		p.replace(id, p.assemble(f.Ops(id)[1:], 0, w))
	case n > p.word:
		p.replace(id, p.field(from, 0, w))
	case op == mir.GSext || op == mir.GZext:
		p.replace(id, p.extendInto(op, f.NewReg(p.typeOf(to), 0, 0), p.c.Unary(mir.GAnyext, p.typeOf(to), from), n))
	default:
		return false
	}
	return true
}
