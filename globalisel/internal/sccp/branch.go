package sccp

import "github.com/tblgen/tblgen/globalisel/mir"

// constants gives the value of an operand, if that is a constant.
type constants func(mir.Operand) (value, bool)

// decide reports whether it is known where a branch goes. The block is 0 if the branch is never taken.
func (p *Pass) decide(id mir.InstrID, known constants) (mir.BlockID, bool) {
	switch ops := p.f.Ops(id); p.f.Instrs[id].Op {
	case mir.GBr:
		return mir.BlockID(ops[0].Index), true
	case mir.GBrcond:
		if v, ok := known(ops[0]); ok {
			return mir.BlockID(ops[1].Index * uint32(v.lo&1)), true
		}
	case mir.GBrjt:
		table := p.f.JumpTable(ops[1]).Blocks
		if v, ok := known(ops[2]); ok && v.hi == 0 && v.lo < uint64(len(table)) {
			return table[v.lo], true
		}
	}
	return 0, false
}

// eachTarget visits the blocks to which the branches that end b can lead.
func (p *Pass) eachTarget(b mir.BlockID, known constants, visit func(mir.BlockID)) {
	f := p.f
	if p.blocks[b].branches == 0 {
		return
	}
	for id := p.blocks[b].branches; id != 0; id = f.Instrs[id].Next {
		switch to, decided := p.decide(id, known); {
		case to != 0:
			visit(to)
			return
		case decided:
		case f.Instrs[id].Op == mir.GBrcond:
			visit(mir.BlockID(f.Ops(id)[1].Index))
		case f.Instrs[id].Op == mir.GBrjt:
			for _, to := range f.JumpTable(f.Ops(id)[1]).Blocks {
				visit(to)
			}
			return
		}
	}
	if next := f.Blocks[b].Next; next != 0 {
		visit(next)
	}
}

// foldBranches removes the branches of b that are never taken or reached, and makes a G_BR of one that is always
// taken.
func (p *Pass) foldBranches(b mir.BlockID) {
	f, ended := p.f, false
	for id := p.blocks[b].branches; id != 0; id = f.Instrs[id].Next {
		to, decided := p.decide(id, p.constant)
		switch op := f.Instrs[id].Op; {
		case ended && p.isBranch(id), decided && to == 0:
			p.remove(id)
		case decided && op != mir.GBr:
			p.insert(id, id, mir.GBr, to.Operand())
			p.remove(id)
			ended = true
		case op == mir.GBrjt:
			ended = true
		}
	}
}
