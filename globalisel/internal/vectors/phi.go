package vectors

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/pow2"
)

// splitPhi is a phi that has been replaced by one for each part. What flows into those is known only when all blocks
// have been gone through.
type splitPhi struct {
	incoming []mir.Operand
	parts    []mir.Reg
}

// phi splits or pads one whose type is short or not held.
func (p *Pass) phi(id mir.InstrID) {
	t := p.typeAt(id, 0)
	s := p.spanOf(t)
	if n := max(1, min(max(s.least, pow2.Ceil(t.Lanes())), s.most)); n != t.Lanes() {
		p.splitPhi(id, n)
	}
}

// splitPhi replaces a phi by those of n lanes each.
func (p *Pass) splitPhi(id mir.InstrID, n int) {
	t := p.typeAt(id, 0)
	phi := splitPhi{incoming: slices.Clone(p.f.Ops(id)[1:])}
	for at := 0; at < t.Lanes(); at += n {
		phi.parts = append(phi.parts, p.c.Value(mir.GPhi, withLanes(t, n), phi.incoming...))
		p.notePart(id, 0, at)
	}
	p.phis, p.c = append(p.phis, phi), cursor.AfterPhis(p.f, p.c.Block)
	p.replace(id, p.trimmed(join(&p.c, phi.parts...), t))
}

// trimmed returns the first lanes of a vector that was just made, as type t.
func (p *Pass) trimmed(v mir.Reg, t mir.Type) mir.Reg {
	if p.typeOf(v) == t {
		return v
	}
	return p.c.Value(mir.GExtractSubvector, t, v.Use(), mir.Imm(0))
}

func (p *Pass) fillPhis() {
	for _, phi := range p.phis {
		for i := 0; i < len(phi.incoming); i += 2 {
			p.c = cursor.BeforeTerminators(p.f, mir.BlockID(phi.incoming[i+1].Index))
			for k, r := range phi.parts {
				n := p.typeOf(r).Lanes()
				p.f.SetReg(p.f.Regs[r].Def, 1+i, p.part(phi.incoming[i].Reg(), k*n, n))
			}
		}
	}
	p.phis = p.phis[:0]
}
