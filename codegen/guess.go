package codegen

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// guessBranches notes which way each branch probably goes, where nothing is known: pointers differ, and integers are
// neither zero, negative nor -1.
func guessBranches(f *mir.Function) {
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		blk := &f.Blocks[b]
		branch := f.Instrs[blk.Last].Prev
		if blk.Likely != 0 || f.Instrs[branch].Op != mir.GBrcond || f.Instrs[blk.Last].Op != mir.GBr {
			continue
		}
		compare := f.Regs[f.Ops(branch)[0].Index].Def
		if f.Instrs[compare].Op != mir.GIcmp {
			continue
		}
		if holds, known := guess(f, f.Ops(compare)); known {
			if blk.Likely, blk.Guessed = mir.BlockID(f.Ops(blk.Last)[0].Index), true; holds {
				blk.Likely = mir.BlockID(f.Ops(branch)[1].Index)
			}
		}
	}
}

func guess(f *mir.Function, compare []mir.Operand) (holds, known bool) {
	p, x := mir.Predicate(compare[1].Imm), &f.Regs[compare[2].Index]
	v, constant := cursor.ConstantOf(f, compare[3].Reg())
	switch p {
	case mir.IntEQ, mir.IntNE: // a bit is as often set as clear
		return p == mir.IntNE, x.Type.IsPointer() || constant && (v == 0 || v == -1) && f.Instrs[x.Def].Op != mir.GAnd
	case mir.IntSLT:
		return false, constant && (v == 0 || v == 1)
	}
	return true, p == mir.IntSGT && constant && (v == 0 || v == -1)
}
