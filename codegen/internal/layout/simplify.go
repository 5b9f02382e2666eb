package layout

import (
	"cmp"

	"github.com/tblgen/tblgen/codegen/internal/flow"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// resolve returns the first block with something in it that control reaches from b. Of a cycle of empty blocks, one stays.
func (p *Pass) resolve(b mir.BlockID) mir.BlockID {
	end := b
	for p.blocks[end].forward == 0 && p.f.Blocks[end].First == 0 && p.blocks[end].exit != 0 {
		p.blocks[end].forward, end = end, p.blocks[end].exit
	}
	last := cmp.Or(p.blocks[end].forward, end)
	for ; b != end; b = p.blocks[b].exit {
		p.blocks[b].forward = last
	}
	return last
}

// skipEmpty has branches go past empty blocks, and drops those that make no difference.
func (p *Pass) skipEmpty() {
	f := p.f
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		p.resolve(b)
	}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		blk := &f.Blocks[b]
		exit := p.resolve(p.blocks[b].exit)
		for id := blk.Last; p.isBranch(id); id = f.Instrs[id].Prev {
			to := flow.Target(f, id)
			if to.Index = uint32(p.resolve(mir.BlockID(to.Index))); id == blk.Last && *to == exit.Operand() {
				p.remove(id)
			}
		}
		p.blocks[b].exit, blk.Likely = exit, p.resolve(blk.Likely)
		succs, kept := f.Successors(b), uint32(0)
		for _, to := range succs {
			if to = p.resolve(to); p.blocks[to].listedBy != b {
				succs[kept], p.blocks[to].listedBy = to, b
				kept++
			}
		}
		blk.NumSuccs = kept
	}
}

const (
	maxDispatch = 20      // instructions
	maxCopied   = 1 << 16 // edges, in one function
)

// copyDispatch gives each way to a computed goto its own, since a processor predicts each indirect jump apart.
func (p *Pass) copyDispatch() {
	f, budget := p.f, maxCopied
	for b := f.Entry; b != 0 && len(f.Labels) > 0; b = f.Blocks[b].Next {
		to := p.blocks[b].exit
		if to == 0 || to == b || f.Blocks[b].NumSuccs != 1 || !p.isDispatch(to) || budget < int(f.Blocks[to].NumSuccs) {
			continue
		}
		for id := f.Blocks[to].First; id != 0; id = f.Instrs[id].Next {
			in, ops := f.Instrs[id], f.Ops(id)
			in.First, f.Operands = uint32(len(f.Operands)), append(f.Operands, ops...)
			f.Insert(&in, b, 0)
		}
		f.SetSuccessors(b, f.Successors(to)...)
		p.blocks[b].exit, budget = 0, budget-int(f.Blocks[to].NumSuccs)
	}
}

func (p *Pass) isDispatch(b mir.BlockID) bool {
	id := p.f.Blocks[b].First
	for n := 0; id != 0 && n < maxDispatch; n++ {
		id = p.f.Instrs[id].Next
	}
	return id == 0 && p.blocks[b].exit == 0 && p.f.Blocks[b].NumSuccs > 1
}
