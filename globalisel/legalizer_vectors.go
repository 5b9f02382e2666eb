package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/internal/vectors"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/specimen"
)

// lentDepth is how far under an instruction on vectors a rule that makes it legal can look.
const lentDepth = 3

// vectorRules says from a table which instructions on vectors its rules select.
type vectorRules struct {
	matcher, surveyor *Selector // for the function, and for specimens
	selected          map[shape]bool
	specimen          mir.Function
	lent              []mir.Reg // the registers that have a bank only while the table is asked
}

func newVectorRules(t *Target) vectorRules {
	return vectorRules{matcher: newMatcher(t), surveyor: newMatcher(t)}
}

func (v *vectorRules) use(f *mir.Function) error {
	if v.selected == nil || v.matcher.features != f.Features {
		v.selected = map[shape]bool{}
	}
	return v.matcher.begin(f)
}

func (v *vectorRules) Selects(op mir.Opcode, types [mir.PointerVar]mir.Type) bool {
	answer, known := v.selected[shape{op, types}]
	if !known {
		id := specimen.Specimen{Op: op, Types: types}.Build(&v.specimen, v.matcher.mach, v.matcher.features)
		answer = id != 0 && v.surveyor.begin(&v.specimen) == nil && v.takes(v.surveyor, id)
		v.selected[shape{op, types}] = answer
	}
	return answer
}

func (v *vectorRules) Takes(id mir.InstrID) bool { return v.takes(v.matcher, id) }

// takes also counts the rules that look at the operands, since many instructions on vectors exist only for a constant
// or a splat. Those rules ask for banks, so the registers are lent the ones that they get by default.
func (v *vectorRules) takes(s *Selector, id mir.InstrID) bool {
	if s.table.Legal != 0 && s.acceptLegal(id) != 0 {
		return true
	}
	v.lend(s, id, lentDepth)
	inNoBank := func(o mir.Operand) bool { return o.Kind == mir.KindReg && s.f.Regs[o.Index].Bank == 0 }
	taken := !slices.ContainsFunc(s.f.Ops(id), inNoBank) && s.start(id, s.table.Select) != 0
	for _, r := range v.lent {
		s.f.Regs[r].Bank = 0
	}
	v.lent = v.lent[:0]
	return taken
}

func (v *vectorRules) lend(s *Selector, id mir.InstrID, depth int) {
	for _, o := range s.f.Ops(id) {
		r := &s.f.Regs[o.Reg()]
		if o.Kind != mir.KindReg || r.Bank != 0 {
			continue
		}
		if r.Bank, v.lent = s.defaultBank(r.Type), append(v.lent, o.Reg()); depth > 0 && r.Def != id {
			v.lend(s, r.Def, depth-1)
		}
	}
}

// vectorDecider answers the questions of a vectors.Pass for the legalizer.
type vectorDecider struct {
	vectorRules
	records *decider
}

func (v *vectorDecider) Lower(id mir.InstrID, always bool, n int) []mir.Reg {
	d := v.records
	entry := d.table.Otherwise
	if always {
		entry = d.table.Always
	}
	for accept := d.start(id, entry); accept != 0; accept = d.run(d.code[accept+1], 0) {
		if index := d.code[accept+2]; d.table.Remedies[index].Kind == table.Lower {
			if n--; n < 0 {
				d.fired[index]++
				return slices.Clone(d.emitted(id, accept+3))
			}
		}
	}
	return nil
}

func (l *Legalizer) legalizeVectors(f *mir.Function) error {
	if l.decider.hasVectors = vectors.In(f); !l.decider.hasVectors {
		return nil
	}
	if err := l.vectorDecider.use(f); err != nil {
		return err
	}
	if err := l.booleans.Run(f, l.vectorDecider.Selects); err != nil {
		return err
	}
	return l.vectors.Run(f, &l.vectorDecider)
}
