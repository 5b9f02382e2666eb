// Package layout orders the blocks of a function whose registers are allocated, so that the likely way is the one
// that falls through, and keeps only the branches that this order needs.
package layout

import (
	"slices"

	"github.com/tblgen/tblgen/codegen/internal/flow"
	"github.com/tblgen/tblgen/codegen/internal/rank"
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
	ranks   rank.List
	order   []mir.BlockID // the blocks that stay
	orphans []mir.InstrID
}

type block struct {
	exit       mir.BlockID // where control goes from its end; the jump there is left out until the order is known
	forward    mir.BlockID // itself or, if it is empty, the first that is not
	listedBy   mir.BlockID
	listedAt   uint32      // among the successors of that
	prev, next mir.BlockID // in its chain
	far        mir.BlockID // for either end of a chain, the other
	like       mir.BlockID // itself or, if the graph does not know it, a neighbour in the same loop
	freq       float32
	rare       bool
}

type edge struct{ from, to mir.BlockID }

// Run lays f out. g describes it, but for the blocks that have since been put on edges, and is of no use afterwards.
func (p *Pass) Run(f *mir.Function, g *flow.Graph, machine Branches) {
	p.f, p.g, p.props, p.machine = f, g, f.Machine.Props(), machine
	p.blocks = append(p.blocks[:0], make([]block, len(f.Blocks))...)
	p.takeJumps()
	p.skipEmpty()
	if p.copyDispatch() {
		g.Compute(f)
	}
	p.survey()
	p.chain()
	p.link()
	p.putJumps()
}

func (p *Pass) remove(id mir.InstrID) { p.orphans = p.f.Remove(id, p.orphans[:0]) }

// target returns the operand that says where an instruction goes, or nil if it is no branch.
func (p *Pass) target(id mir.InstrID) *mir.Operand {
	if p.props.Of(p.f.Instrs[id].Op)&mir.Terminator == 0 {
		return nil
	}
	return flow.Target(p.f, id)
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
		if to := p.target(blk.Last); to != nil {
			taken := mir.BlockID(to.Index)
			if (taken == blk.Next || p.odds(b, exit) > p.odds(b, taken)) && p.machine.Invert(f, blk.Last) {
				*flow.Target(f, blk.Last), exit = exit.Operand(), taken
			}
		}
		if exit != blk.Next {
			c := cursor.Cursor{F: f, Block: b, Pos: f.Instrs[blk.Last].Pos}
			c.Physical(p.machine.Jump(), 0, exit.Operand())
		}
	}
}

var certain = []float32{1}

func (p *Pass) oddsOf(b mir.BlockID) []float32 {
	if p.f.Blocks[b].NumSuccs == 1 {
		return certain
	}
	return p.g.Odds(p.f, b)
}

func (p *Pass) odds(from, to mir.BlockID) float32 {
	return p.oddsOf(from)[slices.Index(p.f.Successors(from), to)]
}

// placeLabels gives each label and entry of a jump table whose block is gone some block that is not.
func (p *Pass) placeLabels() {
	f := p.f
	alive := func(b mir.BlockID) mir.BlockID {
		if b = p.resolve(b); p.blocks[b].freq == 0 {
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
