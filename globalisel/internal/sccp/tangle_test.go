package sccp

import (
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

var noTarget = &mir.Machine{PointerBits: 64}

// tangle returns a function with arbitrary edges, so with loops that have several entries, and with a phi for each
// of a few variables in every block. Its arithmetic keeps many of them constants or copies. It shows them in
// volatile stores, and after some steps goes to its last block, which is empty.
func tangle(seed uint64) (*mir.Function, error) {
	rnd := rand.New(rand.NewPCG(seed, 1))
	b := mir.NewBuilder(noTarget, "tangle")
	blocks := make([]mir.BlockID, 2+rnd.IntN(12))
	targets, preds := make([][]mir.BlockID, len(blocks)), map[mir.BlockID][]int{}
	// The phis and the count of steps are in blocks[i], and the rest is in the block after it.
	for i := range blocks {
		blocks[i] = b.NewBlock()
		b.NewBlock()
	}
	exit := b.NewBlock()
	for i := range blocks {
		for range []int{1, 2, 2, 2, 4}[rnd.IntN(5)] {
			to := blocks[1+rnd.IntN(len(blocks)-1)]
			if i+1 < len(blocks) && rnd.IntN(3) == 0 {
				to = blocks[i+1]
			}
			if targets[i] = append(targets[i], to); !slices.Contains(preds[to], i) {
				preds[to] = append(preds[to], i)
			}
		}
	}
	const variables = 4
	exits := make([][variables]mir.Reg, len(blocks))
	for i := range exits {
		for v := range variables {
			exits[i][v] = b.NewReg(mir.S8)
		}
	}
	memory, steps := b.Global(mir.Symbol{Name: "@sink"}), b.Alloca(1, 1)
	b.Store(b.Constant(mir.S8, rnd.Int64N(4)), memory)
	b.Store(b.Constant(mir.S8, 40), steps)
	b.Jump(blocks[0])
	b.SetBlock(exit)
	b.Return()
	var tables []mir.JumpTable
	for i, block := range blocks {
		b.SetBlock(block)
		var now [variables]mir.Reg
		for v := range now {
			var inputs []mir.Operand
			for _, from := range preds[block] {
				inputs = append(inputs, exits[from][v].Use(), (blocks[from] + 1).Operand())
			}
			switch {
			case inputs != nil:
				now[v] = b.Value(mir.GPhi, mir.S8, inputs...)
			case v == 0:
				now[v] = b.Load(mir.S8, memory)
			default:
				now[v] = b.Constant(mir.S8, rnd.Int64N(3))
			}
		}
		left := b.Binary(mir.GSub, b.Load(mir.S8, steps), b.Constant(mir.S8, 1))
		b.Store(left, steps)
		b.Instr(mir.GBrcond, b.Compare(mir.IntEQ, left, b.Constant(mir.S8, 0)).Use(), exit.Operand())
		b.SetBlock(block + 1)
		pick := func() mir.Reg {
			if rnd.IntN(4) == 0 {
				return b.Constant(mir.S8, rnd.Int64N(3))
			}
			return now[rnd.IntN(variables)]
		}
		condition := func() mir.Reg { return b.Compare(mir.IntEQ+mir.Predicate(rnd.IntN(10)), pick(), pick()) }
		for range rnd.IntN(3) {
			ops := []mir.Opcode{mir.GAdd, mir.GAdd, mir.GSub, mir.GMul, mir.GAnd, mir.GOr, mir.GXor, mir.GUdiv, mir.GShl}
			switch v := rnd.IntN(variables); rnd.IntN(5) {
			case 0:
				now[v] = pick()
			case 1:
				now[v] = b.Value(mir.GSelect, mir.S8, condition().Use(), pick().Use(), pick().Use())
			default:
				now[v] = b.Binary(ops[rnd.IntN(len(ops))], now[v], pick())
			}
		}
		b.Access(mir.GStore, mir.Mem{Flags: mir.MemStore | mir.MemVolatile, Bits: 8}, pick().Use(), memory.Use())
		for v := range now {
			b.Instr(mir.Copy, exits[i][v].Def(), now[v].Use())
		}
		switch to := targets[i]; {
		case len(to) == 1:
			b.Jump(to[0])
		case len(to) == 2 && to[1] == block+2:
			b.Instr(mir.GBrcond, condition().Use(), to[0].Operand())
		case len(to) == 2:
			b.Branch(condition(), to[0], to[1])
		default:
			tables = append(tables, mir.JumpTable{ID: i, Blocks: to})
			index := b.Binary(mir.GAnd, pick(), b.Constant(mir.S8, 3))
			// A Builder has no jump tables, so branches to the same blocks stand in until it has finished.
			for _, t := range to {
				b.Instr(mir.GBrcond, index.Use(), t.Operand())
			}
			b.Jump(to[0])
		}
	}
	f, err := b.Finish()
	if err != nil {
		return nil, err
	}
	f.Remove(f.Blocks[exit].Last, nil)
	for _, t := range tables {
		block := blocks[t.ID] + 1
		index := f.Ops(f.Instrs[f.Blocks[block].Last].Prev)[0]
		for range len(t.Blocks) + 1 {
			f.Remove(f.Blocks[block].Last, nil)
		}
		table, address := f.NewJumpTable(t.Blocks...), f.NewReg(mir.Pointer(0, 64), 0, 0)
		in := mir.Instr{Op: mir.GJumpTable, NumDefs: 1, First: uint32(len(f.Operands))}
		f.Operands = append(f.Operands, address.Def(), table)
		f.Insert(&in, block, 0)
		in = mir.Instr{Op: mir.GBrjt, First: uint32(len(f.Operands))}
		f.Operands = append(f.Operands, address.Use(), table, index)
		f.Insert(&in, block, 0)
	}
	return f, new(mir.Verifier).Verify(f)
}
