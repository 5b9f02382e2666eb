package vectors

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// avoidRoundTrips splits the loads and phis that are only ever taken apart, and the stores of what was only just put
// together. It changes only what a rewrite took apart or put together, and leaves the input's own choices to the rules.
func (p *Pass) avoidRoundTrips() {
	if p.late {
		return
	}
	f, takers := p.f, map[mir.Reg][]mir.InstrID{}
	_ = p.each(func(id mir.InstrID) error {
		if whole := p.takenApart(id); whole != 0 && id >= p.original {
			takers[whole] = append(takers[whole], id)
		}
		return nil
	})
	_ = p.sweep(func(id mir.InstrID) error {
		in := f.Instrs[id]
		if in.Op != mir.GLoad && in.Op != mir.GStore && in.Op != mir.GPhi || !f.Mems[in.Mem].IsSimple() || p.typeAt(id, 0).IsBooleans() {
			return nil
		}
		switch v := p.reg(id, 0); {
		case in.Op == mir.GStore:
			p.storeApart(id)
		case len(takers[v]) == 0:
		case in.Op == mir.GLoad && len(takers[v]) == int(f.Regs[v].Uses):
			p.loadApart(id, takers[v])
		case in.Op == mir.GPhi:
			p.phiApart(id, takers[v])
		}
		return nil
	})
}

// takenApart returns the vector of which an instruction gives lanes at a fixed place, or 0.
func (p *Pass) takenApart(id mir.InstrID) mir.Reg {
	switch in := &p.f.Instrs[id]; in.Op {
	case mir.GExtractVectorElt:
		if _, known := p.laneOf(id); !known {
			return 0
		}
		fallthrough
	case mir.GUnmergeValues, mir.GExtractSubvector:
		return p.reg(id, int(in.NumDefs))
	}
	return 0
}

// loadApart loads each part by itself, where the whole was loaded.
func (p *Pass) loadApart(load mir.InstrID, takers []mir.InstrID) {
	for _, id := range takers {
		t, lane := p.typeAt(id, 0), 0
		if op := p.f.Instrs[id].Op; op == mir.GExtractSubvector {
			lane = p.imm(id, 2)
		} else if op == mir.GExtractVectorElt {
			lane, _ = p.laneOf(id)
		}
		p.at(load)
		results := make([]mir.Reg, p.f.Instrs[id].NumDefs)
		for i := range results {
			results[i] = p.loadPiece(load, (lane*laneBits(t)+i*t.Bits())/8, t)
		}
		p.replace(id, results...)
	}
}

// wasPutTogether returns the type of the pieces from which a rewrite joined a vector, at some cost, or 0.
func (p *Pass) wasPutTogether(v mir.Reg) mir.Type {
	id, op := p.def(v)
	if id < p.original || op != mir.GConcatVectors && op != mir.GBuildVector {
		return 0
	}
	pieces := p.inputs(id)
	if op == mir.GBuildVector && !slices.ContainsFunc(pieces, func(r mir.Reg) bool { return r != pieces[0] && !p.isConstant(r) }) {
		return 0
	}
	return p.typeOf(pieces[0])
}

func (p *Pass) storeApart(id mir.InstrID) {
	v := p.reg(id, 0)
	t := p.wasPutTogether(v)
	if t == 0 || p.f.Regs[v].Uses != 1 || t.IsVector() && t.Bits() < p.full {
		return
	}
	for i, x := range p.inputs(p.f.Regs[v].Def) {
		p.storePiece(id, i*t.Bits()/8, x)
	}
	p.remove(id)
}

// phiApart splits a phi into such pieces as flow into it, if it is mostly wanted in pieces.
func (p *Pass) phiApart(id mir.InstrID, takers []mir.InstrID) {
	v := p.reg(id, 0)
	for i := 1; i < int(p.f.Instrs[id].NumOps); i += 2 {
		t := p.wasPutTogether(p.reg(id, i))
		if t != 0 && (t.Bits() >= p.full || !t.IsVector()) && len(takers) == int(p.f.Regs[v].Uses) {
			p.c = cursor.Before(p.f, id)
			p.splitPhi(id, t.Lanes())
			return
		}
	}
}
