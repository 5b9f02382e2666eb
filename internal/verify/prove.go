package verify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/meaning/does"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/verify/emit"
	"github.com/tblgen/tblgen/internal/verify/instance"
	"github.com/tblgen/tblgen/internal/verify/legalize"
	"github.com/tblgen/tblgen/selector"
)

// Target is a program whose rules can be proved. It is safe for concurrent use.
type Target struct {
	Program *compiled.Program

	actions  *emit.Target
	remedies *legalize.Checker
}

// NewTarget returns the Target of a program.
func NewTarget(p *selector.Program) *Target {
	c := tooling.Of(p).Compiled()
	return &Target{Program: c, remedies: legalize.NewChecker(c.Table), actions: emit.NewTarget(c, does.New(tooling.Of(p).Meanings()))}
}

// StandsAlone reports whether the alternatives of a fragment are proved by themselves. Those of any other are a part of each rule
// that calls it.
func (t *Target) StandsAlone(f *compiled.Fragment) bool { return t.actions.Abstract(f) }

// Prove decides every instance of a rule, for as long as ctx allows. The error wraps smt.ErrSolver, or is that ctx was cancelled.
func (t *Target) Prove(ctx context.Context, prover *smt.Prover, rule *compiled.Rule) (result Result, err error) {
	defer func() {
		if r := recover(); r != nil {
			result, err = Result{Verdict: Unchecked, Reason: fmt.Sprint("the prover has a fault: ", r)}, nil
		}
	}()
	switch {
	case rule.Unproved != "":
		return Result{Verdict: Unchecked, Reason: rule.Unproved}, nil
	case rule.Kind == compiled.Alternative && !t.StandsAlone(rule.Fragment):
		return Result{Verdict: Unchecked, Reason: "what it yields has no meaning of its own, so it is proved with each rule that calls it"}, nil
	}
	p := &proof{ctx: ctx, prover: prover, actions: t.actions}
	defer func(patience time.Duration) { prover.Patience = patience }(prover.Patience)
	if isRemedy(rule) {
		if p.remedy(t, rule); errors.Is(ctx.Err(), context.Canceled) {
			return Result{}, ctx.Err()
		}
		return p.Result, p.err
	}
	options := t.actions.Options()
	options.Prover = prover
	coverage, err := instance.Each(ctx, &options, rule, p.visit)
	if errors.Is(ctx.Err(), context.Canceled) {
		return Result{}, ctx.Err()
	} else if err = errors.Join(p.err, err); err != nil {
		return Result{}, err
	}
	p.cover(coverage)
	return p.Result, nil
}

// proof is the state of proving one rule.
type proof struct {
	Result
	ctx     context.Context
	prover  *smt.Prover
	actions *emit.Target
	err     error
}

// visit decides an instance, and reports whether to go on.
func (p *proof) visit(in *instance.Instance) bool {
	if p.Instances > 0 && p.ctx.Err() != nil {
		p.worsen(Tested, "time ran out before its last instance")
		p.TimedOut = true
		return false
	}
	claims := p.actions.Refine(in)
	if reason := in.LeftOut(); reason != "" && in.Candidate.Rule.Kind == compiled.Combine { // it can end only as tested
		p.worsen(Tested, reason)
		p.prover.Patience = min(p.prover.Patience, smt.Hurry)
	}
	var answer smt.Answer
	if answer, p.err = p.decide(claims.Finish(), in); p.err != nil {
		return false
	}
	p.Instances++
	if answer.Verdict != smt.Wrong {
		p.note(answer)
		return true
	}
	if name := p.actions.Undeclared(in); name != "" {
		p.worsen(Unchecked, name+" has no [[intrinsic]], so nothing says what it does")
		return false
	}
	if p.Counterexample = counterexample(in.String(), floatsOf(in), claims.Refinement, claims.Inputs, answer); p.Counterexample == nil {
		p.worsen(Unchecked, "a claim fails, but not when both sides are evaluated")
		return true
	}
	p.worsen(Wrong, p.Counterexample.fault())
	return false
}

// note takes an answer that is not Wrong. Once the solver has run out of time the rule cannot end as proved, so from then on it
// gets only as long as it needs to find a plain fault.
func (p *proof) note(answer smt.Answer) {
	p.worsen(Verdict(answer.Verdict), answer.Reason)
	if answer.Reason == smt.TooLong {
		p.TimedOut, p.prover.Patience = true, min(p.prover.Patience, smt.Hurry)
	}
}

func (p *proof) decide(g *smt.Goal, in *instance.Instance) (smt.Answer, error) {
	if in.Candidate.Rule.Inexact&loose == 0 || len(g.Claims) == 0 || in.HasAnyMask() {
		return in.Decide(g)
	}
	start, _, err := p.prover.Satisfy(p.ctx, g.Given)
	return testExactly(g, start), err
}

// cover lowers the verdict to what the instances stand for.
func (p *proof) cover(c instance.Coverage) {
	switch {
	case c.Refused != "":
		p.worsen(Unchecked, c.Refused)
	case c.Unsatisfiable:
		p.worsen(Unchecked, "nothing satisfies its conditions, so it never applies")
		p.Vacuous = true
	case p.Instances == 0 && c.Incomplete != "":
		p.worsen(Unchecked, c.Incomplete)
	case p.Instances == 0:
		p.worsen(Unchecked, "nothing was found that satisfies its conditions")
	case c.Incomplete != "":
		p.worsen(Tested, c.Incomplete)
	}
	p.TimedOut = (p.TimedOut || p.ctx.Err() != nil) && p.Verdict != Proved && p.Verdict != Wrong
}
