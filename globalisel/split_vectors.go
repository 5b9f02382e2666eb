package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/internal/booleans"
	"github.com/tblgen/tblgen/globalisel/internal/vectors"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
)

// vectorMapper does for bank mapping the little of the legalizer's work that it needs.
type vectorMapper struct {
	vectorRules
	booleans booleans.Pass
	vectors  vectors.Pass
}

// Lower finds no record, since those are the legalizer's.
func (*vectorMapper) Lower(mir.InstrID, bool, int) []mir.Reg { return nil }

// misplacesVector reports whether a mapping for the instruction being matched puts a vector in a bank for scalars. One
// can, if it comes from a rule whose fragment takes only scalars there.
func (s *Selector) misplacesVector(m *table.Mapping) bool {
	for i, o := range s.f.Ops(s.match.Slots[0].Instr) {
		t, bank := s.f.Regs[o.Reg()].Type, bankAt(m, i)
		if t.IsVector() && bank != 0 && !slices.ContainsFunc(s.mach.Banks[bank].Classes, func(c mir.ClassID) bool { return s.mach.Classes[c].Suits(t) }) {
			return true
		}
	}
	return false
}

// takesBooleans reports whether the rules select every instruction on vectors of booleans as it stands. Making those
// lane-wide could then only call for a legalizer.
func (m *vectorMapper) takesBooleans(f *mir.Function) bool {
	isBooleans := func(o mir.Operand) bool { return f.Regs[o.Reg()].Type.IsBooleans() }
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			if slices.ContainsFunc(f.Ops(id), isBooleans) && !m.Takes(id) {
				return false
			}
		}
	}
	return true
}

// splitVectors decides which booleans are lane-wide, and splits each vector that is too wide for the rules.
func (s *Selector) splitVectors() error {
	f := s.f
	if s.wide == nil {
		s.wide = &vectorMapper{vectorRules: newVectorRules(s.origin)}
	}
	m := s.wide
	if err := m.use(f); err != nil {
		return err
	}
	if !m.takesBooleans(f) {
		if err := m.booleans.Run(f, m.Selects); err != nil {
			return err
		}
	}
	for _, p := range m.vectors.Halve(f, m) {
		t := f.Regs[f.Ops(p.Instr)[0].Reg()].Type
		if bank := s.defaultBank(t); bank != 0 && t.Bits() < p.Of.Bits() {
			s.remarkOn(p.Instr, p.Whole, p.Of, partialMapping{p.Start, t.Bits(), bank})
		}
	}
	return nil
}
