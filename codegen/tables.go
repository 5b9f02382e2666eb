package codegen

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// padTables makes each jump table lead only to blocks that nothing else does, since the allocator cannot split its edges.
// Those of a lowered switch already do.
func padTables(f *mir.Function) {
	if len(f.JumpTables) == 0 {
		return
	}
	ways, last := make([]int32, len(f.Blocks)), make([]mir.BlockID, len(f.Blocks))
	users := map[*mir.JumpTable]int{}
	var jumps []mir.InstrID
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for _, to := range f.Successors(b) {
			if last[to] != b {
				ways[to], last[to] = ways[to]+1, b
			}
		}
		if id := f.Blocks[b].Last; f.Instrs[id].Op == mir.GBrjt && f.Instrs[f.Instrs[id].Prev].Op != mir.GBrcond {
			jumps = append(jumps, id)
			users[f.JumpTable(f.Ops(id)[1])]++
		}
	}
	for _, id := range jumps {
		from, table, pads := f.Instrs[id].Block, f.JumpTable(f.Ops(id)[1]), map[mir.BlockID]mir.BlockID{}
		if table == nil || users[table] > 1 {
			continue
		}
		succs := slices.Clone(f.Successors(from))
		for _, list := range [][]mir.BlockID{table.Blocks, succs} {
			for i, to := range list {
				if ways[to] > 1 {
					if pads[to] == 0 {
						pads[to] = pad(f, from, to)
					}
					list[i] = pads[to]
				}
			}
		}
		if len(pads) > 0 {
			f.SetSuccessors(from, succs...)
			f.Blocks[from].Likely = 0
		}
	}
}

// pad returns a new block that jumps to another, whose phis take from it what they took from a third.
func pad(f *mir.Function, from, to mir.BlockID) mir.BlockID {
	c := cursor.Cursor{F: f, Block: f.NewBlock(from)}
	c.Instr(mir.GBr, 0, to.Operand())
	f.SetSuccessors(c.Block, to)
	for id := f.Blocks[to].First; f.Machine.Props().Of(f.Instrs[id].Op)&mir.IsPhi != 0; id = f.Instrs[id].Next {
		for i, o := range f.Ops(id) {
			if o == from.Operand() {
				f.Ops(id)[i] = c.Block.Operand()
			}
		}
	}
	return c.Block
}
