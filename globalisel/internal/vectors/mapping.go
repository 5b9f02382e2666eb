package vectors

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/internal/scalarize"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// Part says that an instruction handles a run of the bits of a vector that was too wide.
type Part struct {
	Instr mir.InstrID
	Whole mir.Reg
	Of    mir.Type // the type that Whole had
	Start int      // in bits; the run is as wide as the instruction's first operand
}

// Halve is Run for bank mapping, which has no legalizer after it. It only rewrites the instructions on vectors that are
// too wide for the rules, leaves those that it cannot keep in vectors, and returns the parts that it has made.
func (p *Pass) Halve(f *mir.Function, rules Rules) []Part {
	p.f, p.rules = f, rules
	if p.surveyTypes(); p.full == 0 || f.Machine.BigEndian || scalarize.CheckSize(f) != nil {
		return nil
	}
	p.reset()
	found := false
	_ = p.each(func(id mir.InstrID) error {
		found = found || p.isTooWide(id)
		return nil
	})
	if !found {
		return nil
	}
	p.origins = map[mir.InstrID]Part{}
	p.cutUnreachable()
	p.original = mir.InstrID(len(f.Instrs))
	for round, more := 0, true; more && round < maxRounds; round++ {
		if _ = p.sweep(p.halve); p.changed == 0 {
			p.late = true
			_ = p.sweep(p.settleForMapping)
		}
		more = p.changed != 0
	}
	p.forgetDead()
	var parts []Part
	for _, id := range slices.Sorted(maps.Keys(p.origins)) {
		if f.Instrs[id].Block != 0 {
			parts = append(parts, p.origins[id])
		}
	}
	return parts
}

func (p *Pass) isTooWide(id mir.InstrID) bool {
	t, _ := p.widestType(id)
	generic := p.f.Machine.Props().Of(p.f.Instrs[id].Op)&mir.IsGeneric != 0
	return generic && p.suits(t) && t.Lanes() > p.spanOf(t).least && (!t.IsBooleans() || !p.holds(t)) && !p.legal(id)
}

func (p *Pass) halve(id mir.InstrID) error {
	p.forward(id)
	isNew := func(o mir.Operand) bool { return p.f.Regs[o.Reg()].Def >= p.original }
	switch op := p.f.Instrs[id].Op; {
	case op == mir.GPhi && p.isTooWide(id):
		p.phi(id)
	case p.isTooWide(id) || isArtifact(op) && slices.ContainsFunc(p.f.Ops(id), isNew):
		p.search = search{}
		p.solve(id)
	}
	return nil
}

func (p *Pass) settleForMapping(id mir.InstrID) error {
	if p.search = (search{}); isArtifact(p.f.Instrs[id].Op) && id >= p.original && p.all(id, p.holds) && !p.legal(id) {
		p.simplify(id)
	}
	return nil
}

// notePart records that the instruction that defines r, or else the last, handles the lanes of id from one on.
func (p *Pass) notePart(id mir.InstrID, r mir.Reg, lane int) {
	if p.origins == nil {
		return
	}
	part, found := p.origins[id]
	if !found {
		part = Part{Whole: p.f.Ops(id)[0].Reg(), Of: p.typeAt(id, 0)}
	}
	if part.Instr = p.f.Regs[r].Def; r == 0 {
		part.Instr = mir.InstrID(len(p.f.Instrs) - 1)
	}
	if _, noted := p.origins[part.Instr]; !noted && part.Instr >= p.original && (found || id < p.original) {
		part.Start += lane * laneBits(part.Of)
		p.origins[part.Instr], p.f.Instrs[part.Instr].Trailer = part, p.f.Instrs[id].Trailer
	}
}
