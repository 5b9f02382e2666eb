package flow

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// SplitEdge puts a new block, which holds only a jump, on an edge that is not that of an indirect branch. Phis are
// the caller's to change.
func SplitEdge(f *mir.Function, from, to mir.BlockID, jump mir.Opcode) mir.BlockID {
	c := cursor.Cursor{F: f, Block: from, Pos: f.Instrs[f.Blocks[from].Last].Pos}
	if next := f.Blocks[from].Next; next != to && next != 0 && FallsThrough(f, from) {
		c.Physical(jump, 0, next.Operand())
	}
	b := f.NewBlock(from)
	Retarget(f, from, to, b)
	f.SetSuccessors(b, to)
	c.Block = b
	c.Physical(jump, 0, to.Operand())
	return b
}

// FallsThrough reports whether control can pass from the end of a selected block to the one that follows it.
func FallsThrough(f *mir.Function, b mir.BlockID) bool {
	last := f.Blocks[b].Last
	if f.Machine.Props().Of(f.Instrs[last].Op)&mir.Terminator == 0 {
		return f.Blocks[b].NumSuccs > 0
	}
	return Target(f, last) != nil && len(f.Ops(last)) > 1
}

// Target returns the operand that says where a branch goes, or nil if the instruction names no block.
func Target(f *mir.Function, id mir.InstrID) *mir.Operand {
	ops := f.Ops(id)
	for i := range ops {
		if ops[i].Kind == mir.KindBlock {
			return &ops[i]
		}
	}
	return nil
}

// Retarget makes the branches and the successors of a block name one block in the place of another.
func Retarget(f *mir.Function, b, old, to mir.BlockID) {
	blk, props := &f.Blocks[b], f.Machine.Props()
	for id := blk.Last; id != 0 && props.Of(f.Instrs[id].Op)&mir.Terminator != 0; id = f.Instrs[id].Prev {
		if o := Target(f, id); o != nil && *o == old.Operand() {
			*o = to.Operand()
		}
	}
	for i, succ := range f.Successors(b) {
		if succ == old {
			f.Successors(b)[i] = to
		}
	}
	if blk.Likely == old {
		blk.Likely = to
	}
}

// Calls reports whether an instruction destroys the registers that some convention does not preserve.
func Calls(f *mir.Function, id mir.InstrID) bool {
	ops := f.Ops(id)
	for i := range ops {
		if ops[i].Kind == mir.KindClobbers {
			return true
		}
	}
	return false
}
