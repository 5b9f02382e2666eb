package smt

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tblgen/tblgen/internal/logic/algebra"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// Decide stops asking the solver once ctx has expired, and then only tests a little. Its error wraps ErrSolver.
func (p *Prover) Decide(ctx context.Context, g *Goal) (Answer, error) {
	d := &decision{Prover: p, Goal: g, ctx: ctx, hinted: g.hinted(), tried: map[string]Answer{}}
	var worst Answer
	var groups [][]int
	if !g.Builder.Substitute(g.Given, d.hinted).Is(0) { // or else there is nothing to show
		groups = d.groups()
	}
	for _, group := range groups {
		a, err := d.group(group)
		if err != nil || a.Verdict == Wrong || g.ProofOnly && a.Verdict != Proved {
			return a, err
		} else if a.Verdict > worst.Verdict {
			worst = a
		}
	}
	if !p.CanProve() && worst.Verdict == Proved {
		worst = Answer{Verdict: Tested, Reason: noSolver}
	}
	return worst, nil
}

const noSolver = "there is no solver"

// TooLong is the reason of an answer that more time might improve.
const TooLong = "the solver ran out of time"

type decision struct {
	*Prover
	*Goal
	ctx    context.Context
	hinted map[*term.Term]*term.Term
	tried  map[string]Answer // by query, so that lanes which are alike time out only once
}

func (d *decision) group(claims []int) (Answer, error) {
	b := d.Builder
	var worst Answer
	for _, i := range claims {
		a, err := d.claim(b.Substitute(d.Claims[i], d.hinted))
		if a.Claim = i; err != nil {
			return a, err
		} else if a.Verdict == Wrong && len(d.choicesIn(d.Claims[i])) > 0 {
			return d.choose(claims, a)
		} else if a.Verdict == Wrong {
			return a, nil
		} else if a.Verdict > worst.Verdict {
			worst = a
		}
	}
	return worst, nil
}

// claim decides a claim that has no choices.
func (d *decision) claim(claim *term.Term) (a Answer, err error) {
	b := d.Builder
	if claim.Is(1) {
		return a, nil
	} else if d.Tries > 0 {
		return d.test(claim, d.Tries, nil), nil
	}
	given, short := whereItFails(b, d.Given, claim)
	if short.Is(1) {
		return a, nil
	}
	fails, err := d.narrowed(b.And(relevant(b, given, short), b.Not(short)))
	if err != nil {
		return a, err
	}
	hard, first := slices.ContainsFunc(term.Walk(fails), isHard), exact
	if hard {
		first = abstract
	}
	q := write(fails, nil, first)
	if earlier, ok := d.tried[q.text]; ok && !hard || fails.Is(0) || d.knows(q) {
		return earlier, nil
	}
	loose := q
	if hard {
		q = write(fails, nil, exact)
		if earlier, ok := d.tried[q.text]; ok || d.knows(q) {
			return earlier, nil
		}
	}
	key := q.text
	if d.CanProve() && (q.failsForAll(fails) || cancels(b, fails) || algebra.Expand(b, short).Is(1)) {
		d.remember(q)
		return a, nil
	}
	if proved, err := d.byArms(given, short); proved || err != nil {
		if err == nil {
			d.remember(q)
		}
		return Answer{}, err
	}
	if hard {
		if a = d.test(claim, quickTries, nil); a.Verdict == Wrong {
			return a, nil
		} else if d.Patience <= Hurry && slices.ContainsFunc(term.Walk(fails), func(t *term.Term) bool { return isProduct(t) && t.Width >= wide }) {
			return d.giveUp(claim, TooLong, manyTries/8)
		}
		if r, _, err := d.solve(d.ctx, loose, d.Patience/4); r == unsatisfiable || err != nil {
			return Answer{}, err
		}
	}
	if proved, err := d.byCases(fails, q); proved || err != nil {
		return Answer{}, err
	}
	if hard {
		if proved, err := d.multipliedOut(given, short); proved || err != nil {
			d.tried[key] = Answer{}
			return Answer{}, err
		}
	}
	if a, err = d.settle(claim, q); a.Verdict == Tested || a.Verdict == Unchecked {
		d.tried[key] = a
	}
	return a, err
}

func (d *decision) settle(claim *term.Term, q *query) (Answer, error) {
	b := d.Builder
	r, _, err := d.solve(d.ctx, q, d.Patience)
	reason := TooLong
	if r == satisfiable && err == nil { // a counterexample needs all the conditions, and the NaNs that evaluation makes
		fails := b.And(d.Given, b.Not(claim))
		whole := write(fails, nil, sameNaN)
		var model Model
		r, model, err = d.solve(d.ctx, whole, d.Patience)
		switch {
		case r == satisfiable && model.Eval(fails).Bit(0):
			return d.wrong(claim, model), nil
		case r == satisfiable && !whole.loose && err == nil:
			err = fmt.Errorf("%w: %s gave a counterexample that is none", ErrSolver, d.solver.path)
		case r == satisfiable:
			reason = "it depends on a function that the solver does not know"
		case r == unsatisfiable && q.loose:
			r, reason = unknown, "it depends on which NaN an operation makes"
		}
	}
	if r == unsatisfiable || err != nil {
		return Answer{}, err
	}
	return d.giveUp(claim, reason, manyTries)
}

// giveUp tests a claim that is not proved.
func (d *decision) giveUp(claim *term.Term, reason string, tries int) (_ Answer, err error) {
	var start Model
	var certain bool
	late, cancel := context.WithTimeout(context.WithoutCancel(d.ctx), 2*time.Second) // a test is owed even once the time is up
	defer cancel()
	if !d.CanProve() {
		reason = noSolver
	} else if d.ProofOnly {
		return Answer{Verdict: Unchecked, Reason: reason}, nil
	} else if start, certain, err = d.Satisfy(late, d.Given); err != nil || start == nil && certain {
		return Answer{}, err
	}
	a := d.test(claim, tries, start)
	if a.Verdict == Tested {
		a.Reason = reason
	}
	return a, nil
}

// wrong makes an answer of values for which a claim fails.
func (d *decision) wrong(claim *term.Term, model Model) Answer {
	if slices.ContainsFunc(term.Walk(claim, d.Given), func(t *term.Term) bool { return t.Op == term.Apply }) {
		// Evaluation makes up such a function's values, so this shows nothing unless the claim fails whatever they are.
		if !d.fixed(d.Builder.And(d.Given, d.Builder.Not(claim)), model).Is(1) {
			return Answer{Verdict: Unchecked, Reason: "it depends on a function of which only the name is known"}
		}
	}
	t := newTester(d.Given, d.Rare, claim)
	t.load(model)
	t.shrink(func() bool { return !t.program.Value(claim).Bit(0) })
	return Answer{Verdict: Wrong, Model: t.model()}
}

func (d *decision) test(claim *term.Term, tries int, start Model) Answer {
	t := newTester(d.Given, d.Rare, claim)
	if start != nil {
		t.load(start)
	}
	switch {
	case t.search(d.ctx, tries, func() bool { return !t.program.Value(claim).Bit(0) }):
		return d.wrong(claim, t.model())
	case t.met == 0 && !t.exhausted:
		return Answer{Verdict: Unchecked, Reason: "no values were found that meet its conditions"}
	}
	return Answer{Verdict: Tested}
}
