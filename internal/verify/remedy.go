package verify

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/verify/instance"
	"github.com/tblgen/tblgen/internal/verify/legalize"
)

// isRemedy reports whether a rule is a legalize record whose work the legalizer's own code does.
func isRemedy(rule *compiled.Rule) bool {
	return rule.Kind == compiled.Legalization && rule.Remedy.Kind != table.Lower
}

// remedy decides such a record on each specimen that it takes.
func (p *proof) remedy(t *Target, rule *compiled.Rule) {
	var opcodes []mir.Opcode
	for _, c := range rule.Candidates {
		for _, op := range c.Steps[0].Keys {
			opcodes = append(opcodes, mir.Opcode(op))
		}
	}
	slices.Sort(opcodes)
	for _, c := range t.remedies.Cases(p.ctx, uint32(slices.Index(t.Program.Legalizations, rule)), slices.Compact(opcodes)) {
		var r legalize.Result
		if r, p.err = c.Decide(p.ctx, p.prover); p.err != nil {
			return
		}
		if p.Instances++; r.Verdict != smt.Wrong {
			p.note(r.Answer)
			continue
		}
		if p.Counterexample = remedyCounterexample(c, r); p.Counterexample == nil {
			p.worsen(Unchecked, "a claim fails, but not when both sides are evaluated")
			continue
		}
		p.worsen(Wrong, p.Counterexample.fault())
		return
	}
	if p.Instances == 0 {
		p.worsen(Unchecked, "it applies to none of the specimens")
		p.TimedOut = p.ctx.Err() != nil
	}
}

func remedyCounterexample(c *legalize.Case, r legalize.Result) *Counterexample {
	if r.Refinement == nil {
		return &Counterexample{Instance: c.String(), What: r.Reason}
	}
	gives, takes := floatRoles(c.Name())
	floats := map[*term.Term]bool{}
	var inputs []instance.Input
	for _, in := range r.Inputs {
		inputs, floats[in.Value.Lanes[0].Bits] = append(inputs, instance.Input{Name: in.Name, Value: in.Value}), takes
	}
	if want := r.Refinement.About[r.Claim].Want; want.Lanes != nil {
		floats[want.Lanes[0].Bits] = gives
	}
	return counterexample(c.String(), floats, r.Refinement, inputs, r.Answer)
}
