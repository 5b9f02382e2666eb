package layout

import (
	"github.com/tblgen/tblgen/globalisel/mir"
)

// follow finds the first block with something in it that control reaches from an empty one. Of a cycle of empty blocks,
// all stay.
func (p *Pass) follow(b mir.BlockID) {
	end := b
	for p.blocks[end].forward == 0 {
		p.blocks[end].forward, end = end, p.blocks[end].exit
	}
	for last := p.blocks[end].forward; b != end; b = p.blocks[b].exit {
		p.blocks[b].forward = last
	}
}

func (p *Pass) resolve(b mir.BlockID) mir.BlockID { return p.blocks[b].forward }

// skipEmpty has branches go past empty blocks, and drops those that make no difference.
func (p *Pass) skipEmpty() {
	f := p.f
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		if f.Blocks[b].First != 0 || p.blocks[b].exit == 0 {
			p.blocks[b].forward = b
		}
	}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		if p.blocks[b].forward == 0 {
			p.follow(b)
		}
	}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		blk := &f.Blocks[b]
		exit := p.resolve(p.blocks[b].exit)
		for id := blk.Last; ; id = f.Instrs[id].Prev {
			to := p.target(id)
			if to == nil {
				break
			}
			if to.Index = uint32(p.resolve(mir.BlockID(to.Index))); id == blk.Last && to.Index == uint32(exit) {
				p.remove(id)
			}
		}
		p.blocks[b].exit, blk.Likely = exit, p.resolve(blk.Likely)
		succs, kept := f.Successors(b), uint32(0)
		if len(succs) < 2 {
			if len(succs) == 1 {
				succs[0] = p.resolve(succs[0])
			}
			continue
		}
		odds := p.g.Odds(f, b)
		for i, to := range succs {
			to = p.resolve(to)
			if next := &p.blocks[to]; next.listedBy == b {
				odds[next.listedAt] += odds[i]
			} else {
				succs[kept], odds[kept], next.listedBy, next.listedAt = to, odds[i], b, kept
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

// copyDispatch gives each way to a computed goto its own, since a processor predicts each indirect jump apart. It
// reports whether there was any.
func (p *Pass) copyDispatch() bool {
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
	return budget < maxCopied
}

func (p *Pass) isDispatch(b mir.BlockID) bool {
	id := p.f.Blocks[b].First
	for n := 0; id != 0 && n < maxDispatch; n++ {
		id = p.f.Instrs[id].Next
	}
	return id == 0 && p.blocks[b].exit == 0 && p.f.Blocks[b].NumSuccs > 1
}
