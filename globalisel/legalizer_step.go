package globalisel

import (
	"iter"

	"github.com/tblgen/tblgen/globalisel/internal/legalize"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/tooling/trace"
)

// stepper is for "tblgen verify", which checks one record at a time through it.
type stepper struct{ *Legalizer }

func (s stepper) enter(f *mir.Function) (d *decider, ok bool) {
	if d = &s.decider; d.begin(f) != nil || len(d.table.Remedies) == 0 {
		return nil, false
	}
	if d.chosen = d.chosen[:0]; d.survey.use(f.Features) {
		s.pass.Forget()
	}
	return d, true
}

func (s stepper) Matching(f *mir.Function, id mir.InstrID) (records []uint32, tried int) {
	d, ok := s.enter(f)
	if !ok {
		return nil, 0
	}
	for _, section := range []uint32{d.table.Always, d.table.Otherwise} {
		tried = len(records)
		for accept := d.start(id, section); accept != 0; accept = d.run(d.code[accept+1], 0) {
			records = append(records, d.code[accept+2])
		}
	}
	if d.acceptLegal(id) == 0 {
		tried = len(records)
	}
	return records, tried
}

func (s stepper) Apply(f *mir.Function, id mir.InstrID, record uint32) trace.Outcome {
	d, ok := s.enter(f)
	if !ok {
		return trace.Stuck
	}
	var action legalize.Action
	switch remedy := &d.table.Remedies[record]; remedy.Kind {
	case table.Refusal, table.Lower:
		return trace.Stuck
	case table.Expansion:
		if d.Expand(f, id) {
			return trace.Rewritten
		}
		return trace.Passed
	case table.Library:
		action = legalize.Action{Kind: legalize.Library, Name: remedy.Text}
	default:
		if action = d.resize(id, remedy); action.Bits == 0 {
			return trace.Passed
		}
	}
	if s.pass.Step(f, d, id, action) {
		return trace.Rewritten
	}
	return trace.Stuck
}

func (s stepper) Fired() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for i, n := range s.decider.fired {
			if n > 0 && !yield(s.decider.table.Remedies[i].Source, n) {
				return
			}
		}
	}
}
