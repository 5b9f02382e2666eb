package backend

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

func (x *mechanics) isWide(r mir.PhysReg) bool {
	return x.places[r].vector && x.places[r].sized[0] != r
}

func (x *mechanics) namesWide(ops []mir.Operand) bool {
	for i := range ops {
		if ops[i].Kind == mir.KindPhys && x.isWide(mir.PhysReg(ops[i].Index)) {
			return true
		}
	}
	return false
}

// clearUppers puts a VZEROUPPER before each call and return that passes no ymm or zmm register, if one may have been used
// since the last.
func (x *mechanics) clearUppers(f *mir.Function) {
	arrives := slices.ContainsFunc(f.LiveIns, x.isWide)
	if !arrives && (!x.usesVectors || !x.namesWide(f.Operands)) {
		return
	}
	dirty := make([]bool, len(f.Blocks)) // at the start of each block
	dirty[f.Entry] = arrives
	var work []mir.BlockID
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		work = append(work, b)
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		if work = work[:len(work)-1]; !x.clearIn(f, b, dirty[b]) {
			continue
		}
		for _, to := range f.Successors(b) {
			if !dirty[to] {
				dirty[to], work = true, append(work, to)
			}
		}
	}
}

// clearIn is clearUppers for one block. It reports whether the upper halves may be in use at its end.
func (x *mechanics) clearIn(f *mir.Function, b mir.BlockID, dirty bool) bool {
	props := f.Machine.Props()
	for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
		switch op, ops := f.Instrs[id].Op, f.Ops(id); {
		case op == x.zeroUpper:
			dirty = false
		case x.namesWide(ops):
			dirty = true
		case dirty && (props.Of(op)&mir.Returns != 0 || slices.ContainsFunc(ops, func(o mir.Operand) bool { return o.Kind == mir.KindClobbers })):
			c := cursor.Before(f, id)
			c.Instr(x.zeroUpper, 0)
			dirty = false
		}
	}
	return dirty
}
