package cursor

import "github.com/tblgen/tblgen/globalisel/mir"

// Shorten prepares for a generic block to be split at an instruction. A split moves all that follows, so splitting at each
// of many instructions in turn would take quadratic time. This cuts a long rest into pieces, from its end. It cuts only
// before instructions with the same opcode, where a split is known to be safe.
func Shorten(f *mir.Function, at mir.InstrID) {
	const piece = 64 // instructions
	head, op, length := f.Instrs[at].Block, f.Instrs[at].Op, 0
	for id := f.Blocks[head].Last; id != at; {
		prev := f.Instrs[id].Prev
		if length++; length >= piece && f.Instrs[id].Op == op {
			tail := f.NewBlock(head)
			f.MoveTail(head, id, tail)
			c := Cursor{F: f, Block: head, Pos: f.Instrs[id].Pos}
			c.Instr(mir.GBr, 0, tail.Operand())
			length = 0
		}
		id = prev
	}
}
