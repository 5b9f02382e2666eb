package vectors

import (
	"github.com/tblgen/tblgen/globalisel/internal/divide"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// splatOf returns the number that is in every lane of a vector that is defined.
func (p *Pass) splatOf(r mir.Reg) (v int64, found bool) {
	id, op := p.def(r)
	if op != mir.GBuildVector {
		return 0, false
	}
	for _, lane := range p.inputs(id) {
		if n, ok := p.constant(lane); ok && (!found || n == v) {
			v, found = n, true
		} else if !p.isUndefined(lane) {
			return 0, false
		}
	}
	return v, found
}

// divideByConstant does a division or a remainder by a constant splat with a multiplication.
func (p *Pass) divideByConstant(id mir.InstrID) mir.Reg {
	op := p.f.Instrs[id].Op
	if op != mir.GUdiv && op != mir.GSdiv && op != mir.GUrem && op != mir.GSrem {
		return 0
	}
	t := p.typeAt(id, 0)
	divisor, known := p.splatOf(p.reg(id, 2))
	if !known || divisor == 0 || t.IsBooleans() || laneBits(t) > 64 {
		return 0
	}
	return divide.Division{Op: op, X: p.reg(id, 1), Width: laneBits(t), Divisor: divisor}.Emit(&p.c, p.splat)
}
