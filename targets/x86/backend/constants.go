package backend

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/targets/internal/lookup"
)

// findIdioms finds the VEX instruction for each way to make zeros or ones. LLVM has one name for both
// encodings of these, so no rule can choose, and legacy SSE is slow among AVX code.
func findIdioms(n *lookup.Names, roles []role) {
	for name, vex := range map[string]string{"V_SET0": "VXORPSrr", "FsFLD0SS": "VXORPSrr", "FsFLD0SD": "VXORPSrr", "V_SETALLONES": "VPCMPEQDrr"} {
		roles[n.Op(name)].idiom = n.Op(vex)
	}
}

func (x *mechanics) useVEX(f *mir.Function, id mir.InstrID) {
	r := mir.PhysReg(f.Ops(id)[0].Index)
	c := cursor.Before(f, id)
	c.Instr(x.roles[f.Instrs[id].Op].idiom, 1, r.Operand(mir.Def), r.Operand(0), r.Operand(0))
	x.remove(f, id)
}

// foldConstant has an instruction read a vector from the pool, if that was loaded just before and only for it.
// Rules cannot do this, as a constant that a loop uses is better kept in a register.
func (x *mechanics) foldConstant(f *mir.Function, id mir.InstrID) bool {
	const displacement = 3 // its place in an address
	load := f.Instrs[id].Prev
	if !slices.Contains(x.wholeLoads[:], f.Instrs[load].Op) || f.Ops(load)[1+displacement].Kind != mir.KindPool {
		return false
	}
	r, ops := f.Ops(load)[0].Index, f.Ops(id)
	reads := func(o mir.Operand) bool {
		return o.Kind == mir.KindPhys && o.Flags&mir.Def == 0 && x.places[o.Index].sized == x.places[r].sized
	}
	for _, form := range x.roles[f.Instrs[id].Op].memoryForms {
		if form.op == 0 {
			break
		}
		before, o, after := ops[:form.operand], ops[form.operand], ops[form.operand+1:]
		if !reads(o) || o.Index != r || o.Flags&mir.Killed == 0 || slices.ContainsFunc(before, reads) || slices.ContainsFunc(after, reads) {
			continue
		}
		c, first := cursor.Before(f, id), len(f.Operands)
		f.Operands = append(append(append(f.Operands, before...), f.Ops(load)[1:1+addressOperands]...), after...)
		c.Close(form.op, int(f.Instrs[id].NumDefs), first)
		x.remove(f, load)
		x.remove(f, id)
		return true
	}
	return false
}
