// Package branches turns a branch on the and, or the or, of two conditions into a branch on each. A compare can then
// fuse with its branch, and no condition needs a register.
package branches

import (
	"cmp"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// maxDepth bounds how often the edges of one block move, and so the work for each operand of a phi.
const maxDepth = 16

// Pass splits branches. The zero Pass is ready to use, and reuses its arrays.
type Pass struct {
	moves   []move // by block
	orphans []mir.InstrID
}

// move says from where the edges now leave that phis still take to leave a block.
type move struct {
	to, from [2]mir.BlockID
	depth    int
	origin   mir.BlockID // of a new block, the one whose branch it is a part of
}

// Run splits the branches of a generic function.
func (p *Pass) Run(f *mir.Function) {
	blocks := len(f.Blocks)
	p.moves = append(p.moves[:0], make([]move, blocks)...)
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for p.moves[b].depth < maxDepth && p.simplify(f, b) {
			p.moves[b].depth++
		}
	}
	if len(f.Blocks) == blocks {
		return
	}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; f.Instrs[id].Op == mir.GPhi; id = f.Instrs[id].Next {
			for i, ops := 2, f.Ops(id); i < len(ops); i += 2 {
				ops[i] = p.source(mir.BlockID(ops[i].Index), b).Operand()
			}
		}
	}
}

// source returns the block that an edge now leaves.
func (p *Pass) source(from, to mir.BlockID) mir.BlockID {
	for {
		switch m := &p.moves[from]; to {
		case m.to[0]:
			from = m.from[0]
		case m.to[1]:
			from = m.from[1]
		default:
			return from
		}
	}
}

// simplify takes the outermost operation off the condition on which a block branches, if it can.
func (p *Pass) simplify(f *mir.Function, b mir.BlockID) bool {
	jump := f.Blocks[b].Last
	branch := f.Instrs[jump].Prev
	if f.Instrs[jump].Op != mir.GBr || f.Instrs[branch].Op != mir.GBrcond {
		return false
	}
	condition := &f.Regs[f.Ops(branch)[0].Reg()]
	def, then, otherwise := condition.Def, &f.Ops(branch)[1], &f.Ops(jump)[0]
	if condition.Uses != 1 || condition.Type != mir.S1 || *then == *otherwise {
		return false
	}
	// What an earlier block computes, perhaps before a loop, is cheaper to test than its parts are.
	if f.Instrs[def].Block != cmp.Or(p.moves[b].origin, b) {
		return false
	}
	switch op, ops := f.Instrs[def].Op, f.Ops(def); op {
	case mir.GFreeze: // nothing that follows takes a branch on poison for unreachable
		f.SetReg(branch, 0, ops[1].Reg())
	case mir.GXor:
		if v, ok := cursor.ConstantOf(f, ops[2].Reg()); !ok || v == 0 {
			return false
		}
		f.SetReg(branch, 0, ops[1].Reg())
		*then, *otherwise = *otherwise, *then
	case mir.GAnd, mir.GOr:
		f.SetReg(branch, 0, ops[1].Reg())
		p.split(f, b, op, ops[2].Reg())
	default:
		return false
	}
	p.orphans = f.Remove(def, p.orphans[:0])
	return true
}

// split makes a block go on to test a second condition where its own does not decide.
func (p *Pass) split(f *mir.Function, b mir.BlockID, op mir.Opcode, second mir.Reg) {
	jump := f.Blocks[b].Last
	branch := f.Instrs[jump].Prev
	targets := [2]mir.BlockID{mir.BlockID(f.Ops(branch)[1].Index), mir.BlockID(f.Ops(jump)[0].Index)}
	decided, open := 1, 0 // among the targets, where one condition can send it, and where only both can
	if op == mir.GOr {
		decided, open = 0, 1
	}
	likely, next := f.Blocks[b].Likely, p.newBlock(f, b, f.Instrs[branch].Pos)
	p.note(f, b, open, targets[open], next.Block)
	if shared := targets[decided]; f.Instrs[f.Blocks[shared].First].Op == mir.GPhi {
		// Both edges meet first, so that the phis need no more operands.
		join := p.newBlock(f, next.Block, next.Pos)
		join.Instr(mir.GBr, 0, shared.Operand())
		f.SetSuccessors(join.Block, shared)
		p.note(f, b, decided, shared, join.Block)
		if targets[decided] = join.Block; likely == shared {
			likely = join.Block
		}
	}
	next.Instr(mir.GBrcond, 0, second.Use(), targets[0].Operand())
	next.Instr(mir.GBr, 0, targets[1].Operand())
	f.SetSuccessors(next.Block, targets[0], targets[1])

	if f.Blocks[next.Block].Likely, f.Blocks[b].Likely = likely, 0; likely == targets[open] {
		f.Blocks[b].Likely = next.Block
	}
	targets[open] = next.Block
	f.Ops(branch)[1], f.Ops(jump)[0] = targets[0].Operand(), targets[1].Operand()
	f.SetSuccessors(b, targets[0], targets[1])
}

func (p *Pass) newBlock(f *mir.Function, after mir.BlockID, pos uint32) cursor.Cursor {
	b, parent := f.NewBlock(after), p.moves[after]
	f.Blocks[b].Cold = f.Blocks[after].Cold
	p.moves = append(p.moves, move{depth: parent.depth + 1, origin: cmp.Or(parent.origin, after)})
	return cursor.Cursor{F: f, Block: b, Pos: pos}
}

// note records that the edge from a block to a successor now leaves another. Only a block's first split can move an
// edge to a phi, since that leaves it with successors that have none.
func (p *Pass) note(f *mir.Function, b mir.BlockID, side int, to, from mir.BlockID) {
	if f.Instrs[f.Blocks[to].First].Op == mir.GPhi {
		p.moves[b].to[side], p.moves[b].from[side] = to, from
	}
}
