package scalarize

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

func (p *Pass) signBits(result, vector mir.Reg) bool {
	t := p.f.Regs[vector].Type.Elem()
	signs := slices.Clone(p.lanesOf(vector))
	for i, lane := range signs {
		if p.f.Instrs[p.f.Regs[lane].Def].Op == mir.GImplicitDef { // it must not spoil the others
			signs[i] = p.c.Constant(mir.S1, 0)
		} else {
			signs[i] = p.c.Compare(mir.IntSLT, lane, p.c.Constant(t, 0))
		}
	}
	return p.define(result, p.cast(signs, p.f.Regs[result].Type, 1))
}

// masked splits a masked load or store. A lane that is off goes to a scratch place in the frame, so no branch is needed.
func (p *Pass) masked(id mir.InstrID) bool {
	f, c, loads, ops := p.f, &p.c, p.f.Instrs[id].Op == mir.GMaskedLoad, p.f.Ops(id)
	a, ok := p.accessOf(id)
	pointer, lane := f.Regs[a.pointer].Type, a.t.Elem()
	if !ok || !a.byLanes() || pointer.AddrSpace() != 0 {
		return false
	}
	size := uint32(lane.Bits() / 8)
	align := min(max(1, a.Align), size&-size)
	given := a.value
	if loads {
		given = ops[3].Reg()
	}
	values := slices.Clone(p.lanesOf(given))
	var scratch mir.Reg
	for i, on := range p.lowBits(p.lanesOf(ops[2].Reg())) {
		always, known := cursor.ConstantOf(f, on)
		if known && always == 0 {
			continue
		}
		at := c.Offset(a.pointer, int64(i)*int64(size))
		if known {
			on = 0
		} else {
			if scratch == 0 {
				scratch = c.Value(mir.GFrameIndex, pointer, f.NewStackObject(int(size), int(align)))
			}
			at = c.Select(on, at, scratch)
		}
		if loads {
			values[i] = p.choose(on, c.Load(lane, at, align), values[i])
		} else {
			c.Store(values[i], at, align)
		}
	}
	return !loads || p.define(a.value, values)
}
