package globalisel

import (
	"cmp"
	"errors"

	"github.com/tblgen/tblgen/globalisel/internal/booleans"
	"github.com/tblgen/tblgen/globalisel/internal/expand"
	"github.com/tblgen/tblgen/globalisel/internal/legalize"
	"github.com/tblgen/tblgen/globalisel/internal/vectors"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// Legalizer rewrites generic MIR until a target's rules can select it, one function at a time. What is legal follows
// from those rules, and what is done with the rest from the target's legalize records. It reuses its arrays, and
// belongs to one goroutine.
type Legalizer struct {
	booleans booleans.Pass
	vectors  vectors.Pass
	pass     legalize.Pass
	decider  decider

	vectorDecider vectorDecider
}

// decider answers the questions of a legalize.Pass from a table.
type decider struct {
	ruleSet
	survey survey
	fired  []int // by remedy

	chosen  []bool // by instruction: it is an access whose width an expansion chose
	recent  [8]uint32
	applied int // how many remedies, of which recent has the last few
	stuck   []stuck
	hole    *table.Remedy // that the last try came to, or nil

	hasVectors bool // the function does, and the instructions on them are legal already

	stack []mir.Operand
	temps []mir.Reg
}

// NewLegalizer returns a legalizer for a target.
func NewLegalizer(t *Target) *Legalizer {
	l := new(Legalizer)
	l.decider.Selector, l.decider.survey.Selector, l.decider.fired = newMatcher(t), newMatcher(t), make([]int, len(t.table.Remedies))
	l.vectorDecider = vectorDecider{newVectorRules(t), &l.decider}
	return l
}

// newMatcher returns a selector that can only run checks.
func newMatcher(t *Target) *Selector {
	return &Selector{origin: t, table: t.table, code: t.code(), mach: t.table.Machine, props: t.table.Machine.Props()}
}

// Legalize lowers the calls of f, and rewrites every instruction that no rule is sure to select.
// After an error, which is a *mir.Error if an instruction is at fault, f is of no further use.
func (l *Legalizer) Legalize(f *mir.Function) error {
	d := &l.decider
	if err := d.begin(f); err != nil {
		return err
	}
	switch {
	case f.Mapped || f.Selected:
		return errors.New("function " + f.Name + " already has banks, and only generic MIR without them can be legalized")
	case len(d.table.Remedies) == 0:
		return errors.New("the target " + d.mach.Name + " has no backend and no [[legalize]] record, so it has no legalizer")
	}
	if d.survey.use(f.Features) {
		l.pass.Forget()
	}
	if err := l.legalizeVectors(f); err != nil {
		return err
	}
	d.chosen, d.applied, d.stuck = d.chosen[:0], 0, d.stuck[:0]
	if err := l.pass.Run(f, d); err != nil {
		return d.explain(err)
	}
	f.Legalized = true
	return nil
}

func (d *decider) Decide(_ *mir.Function, id mir.InstrID) legalize.Action {
	if d.hasVectors && onVectors(d.f, id) {
		return legalize.Action{}
	}
	always := d.start(id, d.table.Always)
	if always != 0 && !d.isSettled(id) {
		if action := d.try(id, always); action.Kind != legalize.Stuck {
			return action
		}
	}
	if accept := d.acceptLegal(id); accept != 0 {
		if always == 0 && d.code[accept+2] == bytecode.ByTypes {
			return legalize.Action{Kind: legalize.Alike}
		}
		return legalize.Action{}
	}
	action := d.try(id, d.start(id, d.table.Otherwise))
	if action.Kind != legalize.Stuck {
		return action
	}
	if d.props.Of(d.f.Instrs[id].Op)&(mir.Widens|mir.Narrows|mir.Pieces) != 0 { // the pass has its own ways with these
		return legalize.Action{Kind: legalize.Narrow, Bits: d.survey.widest()}
	}
	d.stuck = append(d.stuck, stuck{id, d.hole})
	return legalize.Action{Kind: legalize.Stuck, Reason: noRemedy}
}

// isSettled reports whether an instruction is an access that the records for legal instructions leave alone: an
// expansion has chosen its width, or it stores a physical register.
func (d *decider) isSettled(id mir.InstrID) bool {
	f := d.f
	if f.Instrs[id].Op == mir.GStore {
		if def := f.Regs[f.Ops(id)[0].Reg()].Def; f.Instrs[def].Op == mir.Copy && f.Ops(def)[1].Kind == mir.KindPhys {
			return true
		}
	}
	return int(id) < len(d.chosen) && d.chosen[id]
}

func (d *decider) Legal(op mir.Opcode, t mir.Type) bool {
	return d.survey.selects(shape{op, [...]mir.Type{t, t, t}})
}

// acceptLegal returns the Accept of a rule that is sure to select an instruction, or 0. One that names no class, as
// for a phi, takes any type, so it is asked here that a class holds each.
func (s *Selector) acceptLegal(id mir.InstrID) uint32 {
	ops := s.f.Ops(id)
	if s.f.Instrs[id].Op == mir.GPhi {
		ops = ops[:1]
	}
	for i := range ops {
		if r := ops[i].Reg(); r != 0 && !s.isOrdinary(s.f.Regs[r].Type) && s.defaultBank(s.f.Regs[r].Type) == 0 {
			return 0
		}
	}
	return s.start(id, s.table.Legal)
}

// try takes the first remedy that applies, from the one of an Accept on.
func (d *decider) try(id mir.InstrID, accept uint32) legalize.Action {
	for d.hole = nil; accept != 0; accept = d.run(d.code[accept+1], 0) {
		index := d.code[accept+2]
		action := legalize.Action{Kind: legalize.Replaced}
		switch remedy := &d.table.Remedies[index]; remedy.Kind {
		case table.Refusal:
			d.hole = remedy
			return legalize.Action{Kind: legalize.Stuck}
		case table.Library:
			action = legalize.Action{Kind: legalize.Library, Name: remedy.Text}
		case table.Lower:
			d.lower(id, accept+3)
		case table.Expansion:
			if !d.Expand(d.f, id) {
				continue
			}
		default:
			if action = d.resize(id, remedy); action.Bits == 0 {
				continue
			}
		}
		d.fired[index]++
		d.recent[d.applied%len(d.recent)] = index
		d.applied++
		return action
	}
	return legalize.Action{Kind: legalize.Stuck}
}

// Expand runs the built-in expansion, and notes the accesses that it makes.
func (d *decider) Expand(f *mir.Function, id mir.InstrID) bool {
	first := len(f.Instrs)
	if !expand.Expand(f, id, d.survey.selectsAt) {
		return false
	}
	d.chosen = append(d.chosen, make([]bool, len(f.Instrs)-len(d.chosen))...)
	for i := first; i < len(f.Instrs); i++ {
		d.chosen[i] = f.Instrs[i].Op == mir.GLoad || f.Instrs[i].Op == mir.GStore
	}
	return true
}

// resize returns the action of a remedy that changes a width. Its Bits are 0 if there is no such width.
func (d *decider) resize(id mir.InstrID, remedy *table.Remedy) legalize.Action {
	s := shapeOf(d.f, id)
	now, wider, narrower := s.types[remedy.Var].Bits(), remedy.Bits, remedy.Bits
	if remedy.Kind == table.Narrow && d.props.Of(s.op)&(mir.MayLoad|mir.MayStore) != 0 { // even a narrow access may be odd
		return legalize.Action{Kind: legalize.Narrow, Var: remedy.Var, Bits: cmp.Or(remedy.Bits, d.survey.widest())}
	}
	if remedy.Bits == 0 {
		wider, narrower = d.survey.nearest(s, remedy.Var)
	}
	switch {
	case remedy.Kind != table.Narrow && wider > now:
		return legalize.Action{Kind: legalize.Widen, Var: remedy.Var, Bits: wider}
	case remedy.Kind != table.Widen && narrower < now:
		return legalize.Action{Kind: legalize.Narrow, Var: remedy.Var, Bits: narrower}
	}
	return legalize.Action{}
}
