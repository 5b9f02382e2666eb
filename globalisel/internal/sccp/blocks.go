package sccp

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/textform"
)

// pruneBlocks folds branches, and removes infeasible edges and the blocks that were not reached.
func (p *Pass) pruneBlocks() {
	f := p.f
	var last mir.BlockID
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		blk := &f.Blocks[b]
		if p.blocks[b].reached {
			p.foldBranches(b)
			p.pruneSuccessors(b)
			p.pruneInputs(b)
			last = b
			continue
		}
		for blk.First != 0 {
			p.remove(blk.First)
		}
		f.SetSuccessors(b)
		if notes := textform.Of(f); strings.Contains(notes.Header(uint32(b)).Label, "address-taken") { // its address may be stored or compared
			notes.EditHeader(uint32(b)).Successors, last = "successors:", b
		} else {
			f.Blocks[last].Next = blk.Next
		}
	}
}

func (p *Pass) pruneSuccessors(b mir.BlockID) {
	p.tick++
	for _, e := range p.edges[p.blocks[b].out:p.blocks[b].outEnd] {
		if e.feasible {
			p.blocks[e.to].tick = p.tick
		}
	}
	p.f.RemoveSuccessors(b, func(s mir.BlockID) bool { return p.blocks[s].tick != p.tick })
}

func (p *Pass) pruneInputs(b mir.BlockID) {
	f := p.f
	for id := f.Blocks[b].First; p.isPhi(id); id = f.Instrs[id].Next {
		ops, kept := f.Ops(id), 1
		for i, in := range p.inputs[p.firstInput[id]:][:len(ops)/2] {
			if p.edges[in.edge].feasible {
				kept += copy(ops[kept:], ops[1+2*i:][:2])
			} else {
				f.Regs[in.reg].Uses--
			}
		}
		f.Instrs[id].NumOps = uint32(kept)
	}
}

// pruneJumpTables removes the jump tables that nothing names. In the others, an entry that no jump can take may
// name a block that is gone; any other will do for it.
func (p *Pass) pruneJumpTables() {
	f := p.f
	if len(f.JumpTables) == 0 {
		return
	}
	named := map[int]mir.BlockID{}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			for _, o := range f.Ops(id) {
				if t := f.JumpTable(o); t != nil {
					named[t.ID] = b
				}
			}
		}
	}
	f.JumpTables = slices.DeleteFunc(f.JumpTables, func(t mir.JumpTable) bool { return named[t.ID] == 0 })
	for _, t := range f.JumpTables {
		for i, b := range t.Blocks {
			if !p.blocks[b].reached {
				t.Blocks[i] = named[t.ID]
			}
		}
	}
}
