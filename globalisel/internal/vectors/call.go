package vectors

import (
	"github.com/tblgen/tblgen/globalisel/internal/scalarize"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// isPacked reports whether a vector is passed as the bits of its lanes, put together by shifts.
func (p *Pass) isPacked(t mir.Type) bool { return !p.suits(t) || t.IsBooleans() }

// passedAs says how a vector is passed: whole, padded, or in parts of the widest type. A short one goes as a word.
func (p *Pass) passedAs(vector mir.Type) (t mir.Type, n int, flags mir.ArgFlags) {
	vector = withLaneBits(vector, laneBits(vector))
	if t, n, flags = scalarize.PassedAs(p.f, vector); p.isPacked(vector) || vector.Bits() <= wordBits || flags == 0 {
		return t, n, flags
	}
	s := p.spanOf(vector)
	lanes := min(max(s.least, pow2.Ceil(vector.Lanes())), s.most)
	return withLanes(vector, lanes), (vector.Lanes() + lanes - 1) / lanes, flags
}

// call makes a G_ARGUMENTS, G_CALL or G_RETURN anew, with the parts of each vector in its place.
func (p *Pass) call(id mir.InstrID) error {
	f := p.f
	p.forward(id)
	err := scalarize.Repass(p.c, id, func(r mir.Reg, arrives bool) ([]mir.Reg, mir.ArgFlags) {
		t, n, flags := p.passedAs(p.typeOf(r))
		for i := 0; arrives && i < n; i++ {
			p.arrived[r] = append(p.arrived[r], f.NewReg(t, 0, 0))
		}
		if parts := p.arrived[r]; parts != nil { // so nothing is left between a tail call and the return
			return parts, flags
		}
		return p.partsToPass(r, t, n), flags
	})
	if err != nil {
		return err
	}
	first := len(f.Instrs)
	for _, o := range f.Ops(id)[:f.Instrs[id].NumDefs] {
		if t := p.typeOf(o.Reg()); t.IsVector() {
			v := p.fromParts(t, p.arrived[o.Reg()])
			p.c.Instr(mir.Copy, 1, o.Reg().Def(), v.Use())
		}
	}
	p.remove(id)
	for made, end := mir.InstrID(first), mir.InstrID(len(f.Instrs)); made < end && err == nil; made++ {
		if f.Instrs[made].Block != 0 && p.hasVector(made) {
			err = p.visit(made, false)
		}
	}
	for _, o := range f.Ops(id)[:f.Instrs[id].NumDefs] {
		p.arrived[p.resolve(o.Reg())] = p.arrived[o.Reg()]
	}
	return err
}

func (p *Pass) partsToPass(r mir.Reg, t mir.Type, n int) []mir.Reg {
	vector := p.typeOf(r)
	switch {
	case t.IsVector():
		parts := make([]mir.Reg, n)
		for i := range parts {
			parts[i] = p.part(r, i*t.Lanes(), t.Lanes())
		}
		return parts
	case n == 1 && !p.isPacked(vector):
		return only(p.cast(t, p.part(r, 0, t.Bits()/laneBits(vector))))
	}
	return scalarize.Cast(p.c, p.lanesOf(r), t, n)
}

func (p *Pass) fromParts(vector mir.Type, parts []mir.Reg) mir.Reg {
	switch t := p.typeOf(parts[0]); {
	case t.IsVector():
		return p.trimmed(join(&p.c, parts...), vector)
	case len(parts) == 1 && !p.isPacked(vector):
		return p.trimmed(p.cast(withLanes(vector, t.Bits()/laneBits(vector)), parts[0]), vector)
	}
	return join(&p.c, scalarize.Cast(p.c, parts, vector.Elem(), vector.Lanes())...)
}
