// Package layout orders the blocks of a function whose registers are allocated, so that the likely way is the one
// that falls through, and keeps only the branches that this order needs.
package layout

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/codegen/internal/flow"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// Branches is what layout needs to know of a machine.
type Branches interface {
	Jump() mir.Opcode
	Invert(f *mir.Function, id mir.InstrID) bool
}

// Pass lays functions out. The zero Pass is ready to use, and reuses its arrays.
type Pass struct {
	f       *mir.Function
	g       *flow.Graph
	props   mir.PropTable
	machine Branches

	blocks  []block
	edges   []edge
	keys    []uint64
	heads   []mir.BlockID
	orphans []mir.InstrID
}

type block struct {
	exit       mir.BlockID // where control goes from its end; the jump there is left out until the order is known
	forward    mir.BlockID // for an empty block, the first that is not
	listedBy   mir.BlockID
	prev, next mir.BlockID // in its chain
	far        mir.BlockID // for either end of a chain, the other
}

type edge struct{ from, to mir.BlockID }

// Run lays f out. It leaves g describing the result.
func (p *Pass) Run(f *mir.Function, g *flow.Graph, machine Branches) {
	p.f, p.g, p.props, p.machine = f, g, f.Machine.Props(), machine
	p.blocks = append(p.blocks[:0], make([]block, len(f.Blocks))...)
	p.takeJumps()
	p.skipEmpty()
	p.copyDispatch()
	g.Compute(f)
	p.chain()
	p.link()
	p.putJumps()
}

func (p *Pass) remove(id mir.InstrID) { p.orphans = p.f.Remove(id, p.orphans[:0]) }

func (p *Pass) isBranch(id mir.InstrID) bool {
	return p.props.Of(p.f.Instrs[id].Op)&mir.Terminator != 0 && flow.Target(p.f, id) != nil
}

func (p *Pass) takeJumps() {
	f, jump := p.f, p.machine.Jump()
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		if last := f.Blocks[b].Last; f.Instrs[last].Op == jump {
			p.blocks[b].exit = mir.BlockID(f.Ops(last)[0].Index)
			p.remove(last)
		} else if flow.FallsThrough(f, b) {
			p.blocks[b].exit = f.Blocks[b].Next
		}
	}
}

// putJumps ends each block as the order asks: a jump only where no branch can be turned round to fall through.
func (p *Pass) putJumps() {
	f := p.f
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		blk, exit := &f.Blocks[b], p.blocks[b].exit
		if exit == 0 || exit == blk.Next {
			continue
		}
		if p.isBranch(blk.Last) {
			taken := mir.BlockID(flow.Target(f, blk.Last).Index)
			if (taken == blk.Next || p.odds(b, exit) > p.odds(b, taken)) && p.machine.Invert(f, blk.Last) {
				*flow.Target(f, blk.Last), exit = exit.Operand(), taken
			}
		}
		if exit != blk.Next {
			c := cursor.Cursor{F: f, Block: b, Pos: f.Instrs[blk.Last].Pos}
			c.Instr(p.machine.Jump(), 0, exit.Operand())
		}
	}
}

func (p *Pass) odds(from, to mir.BlockID) float32 {
	return p.g.Odds(p.f, from)[slices.Index(p.f.Successors(from), to)]
}

// placeLabels gives each label and entry of a jump table whose block is gone some block that is not.
func (p *Pass) placeLabels() {
	f := p.f
	alive := func(b mir.BlockID) mir.BlockID {
		if b = cmp.Or(p.blocks[b].forward, b); p.g.Freq[b] == 0 {
			return f.Entry
		}
		return b
	}
	for _, t := range f.JumpTables {
		for i, b := range t.Blocks {
			t.Blocks[i] = alive(b)
		}
	}
	for i := range f.Labels {
		f.Labels[i].Block = alive(f.Labels[i].Block)
	}
}
