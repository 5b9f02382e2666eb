package mir

import (
	"slices"
	"strconv"
	"strings"
)

// Order lists a function's blocks so that each comes after those that dominate it. The zero Order is
// ready to use, and reuses its arrays.
type Order struct {
	Blocks    []BlockID // the reachable blocks in reverse postorder, then the others
	Reachable int       // how many are reachable

	seen  []bool
	stack []visit
}

type visit struct {
	block      BlockID
	first, end uint32 // its unvisited successors, in Function.Succs
}

// Compute orders the blocks of f.
func (o *Order) Compute(f *Function) {
	o.seen = append(o.seen[:0], make([]bool, len(f.Blocks))...)
	order, stack, seen, blocks, succs := o.Blocks[:0], o.stack[:0], o.seen, f.Blocks, f.Succs
	seen[0], seen[f.Entry] = true, true
	for b, first, end := f.Entry, blocks[f.Entry].Succ, blocks[f.Entry].Succ+blocks[f.Entry].NumSuccs; b != 0; {
		if first < end {
			end--
			if next := succs[end]; !seen[next] {
				seen[next], stack = true, append(stack, visit{b, first, end})
				b, first = next, blocks[next].Succ
				end = first + blocks[next].NumSuccs
			}
			continue
		}
		if order = append(order, b); len(stack) == 0 {
			break
		}
		top := &stack[len(stack)-1]
		b, first, end, stack = top.block, top.first, top.end, stack[:len(stack)-1]
	}
	slices.Reverse(order)
	o.Blocks, o.stack = order, stack
	if o.Reachable = len(o.Blocks); o.Reachable < len(f.Blocks)-1 {
		for b := f.Entry; b != 0; b = f.Blocks[b].Next {
			if !o.seen[b] {
				o.Blocks = append(o.Blocks, b)
			}
		}
	}
}

// Successors returns the blocks that control can pass to from b.
func (f *Function) Successors(b BlockID) []BlockID {
	blk := &f.Blocks[b]
	return f.Succs[blk.Succ : blk.Succ+blk.NumSuccs]
}

// SetSuccessors replaces the successors of b.
func (f *Function) SetSuccessors(b BlockID, succs ...BlockID) {
	blk := &f.Blocks[b]
	blk.Succ, blk.NumSuccs = uint32(len(f.Succs)), uint32(len(succs))
	f.notes().ForgetSuccessors(uint32(b))
	f.Succs = append(f.Succs, succs...)
}

// RemoveSuccessors removes the successors of b for which drop is true. The others keep their probabilities,
// which LLVM scales to a sum of one as it reads them. Branches and phis are the caller's to change.
func (f *Function) RemoveSuccessors(b BlockID, drop func(BlockID) bool) {
	blk, succs := &f.Blocks[b], f.Successors(b)
	if !slices.ContainsFunc(succs, drop) {
		return
	}
	f.notes().KeepSuccessors(uint32(b), func(i int) bool { return i < len(succs) && !drop(succs[i]) })
	blk.NumSuccs = uint32(len(slices.DeleteFunc(succs, drop)))
}

// JumpTable lists where a G_BRJT goes for each index.
type JumpTable struct {
	ID     int // its number in text; Function.JumpTables is sorted by it
	Blocks []BlockID
}

const jumpTablePrefix = "%jump-table."

// NewJumpTable adds a jump table and returns an operand that names it.
func (f *Function) NewJumpTable(blocks ...BlockID) Operand {
	id := 0
	if n := len(f.JumpTables); n > 0 {
		id = f.JumpTables[n-1].ID + 1
	}
	f.JumpTables = append(f.JumpTables, JumpTable{id, slices.Clone(blocks)})
	return Operand{Kind: KindText, Index: f.AddString(jumpTablePrefix + strconv.Itoa(id))}
}

// JumpTable returns the jump table that an operand names, or nil.
func (f *Function) JumpTable(o Operand) *JumpTable {
	if o.Kind != KindText || !strings.HasPrefix(f.Strings[o.Index], jumpTablePrefix) {
		return nil
	}
	id, err := strconv.Atoi(f.Strings[o.Index][len(jumpTablePrefix):])
	i, found := slices.BinarySearchFunc(f.JumpTables, id, func(t JumpTable, id int) int { return t.ID - id })
	if err != nil || !found {
		return nil
	}
	return &f.JumpTables[i]
}

// InferSuccessors sets the successors of b from its instructions: the blocks that they name, and the
// next block unless b ends in a terminator that is not a conditional branch.
func (f *Function) InferSuccessors(b BlockID) {
	blk, props := &f.Blocks[b], f.Machine.Props()
	blk.Succ = uint32(len(f.Succs))
	f.notes().ForgetSuccessors(uint32(b))
	for id := blk.First; id != 0; id = f.Instrs[id].Next {
		for _, o := range f.Ops(id) {
			if o.Kind == KindBlock && props.Of(f.Instrs[id].Op)&IsPhi == 0 {
				f.Succs = append(f.Succs, BlockID(o.Index))
			} else if f.Instrs[id].Op == GBrjt && f.JumpTable(o) != nil {
				f.Succs = append(f.Succs, f.JumpTable(o).Blocks...)
			}
		}
	}
	last := f.Instrs[blk.Last].Op
	conditional := func() bool {
		d := f.Machine.Desc(last)
		return d != nil && len(d.Ins) > 1 && len(f.Succs) > int(blk.Succ)
	}
	if blk.Next != 0 && (props.Of(last)&Terminator == 0 || last == GBrcond || conditional()) {
		f.Succs = append(f.Succs, blk.Next)
	}
	blk.NumSuccs = uint32(len(f.Succs)) - blk.Succ
}
