package origin

import (
	"slices"

	"github.com/tblgen/tblgen/internal/logic/sat"
)

// A claim about one lane needs few of the premises, and the rest would slow every step of its search. To leave one out can lose a
// proof, but not make one.

// premise says that one of some wires is true.
type premise struct {
	either []sat.Lit
	inputs []sat.Lit
	reads  []sat.Lit // those of its inputs that are bits of reads
}

type premises struct {
	all    []*premise
	known  map[sat.Lit]bool       // wires that are true
	using  map[sat.Lit][]*premise // by input; for a premise that has reads, only by the first of those
	solver *sat.Solver
	reach  reach
}

// reach is which premises a search is given.
type reach uint8

const (
	own        reach = iota // those about its reads, and those that have no other inputs than it
	neighbours              // and those that share an input with any of them
	everything
)

// assume cuts a truth into premises.
func (p *prover) assume(given sat.Lit) {
	p.known, p.using, p.solver = map[sat.Lit]bool{sat.True: true}, map[sat.Lit][]*premise{}, p.NewSolver()
	var open []sat.Lit
	var learn func(l sat.Lit)
	learn = func(l sat.Lit) {
		if p.known[l] {
			return
		}
		p.known[l] = true
		if x, y, ok := p.Conjuncts(l); ok {
			learn(x)
			learn(y)
		} else {
			open = append(open, l)
		}
	}
	learn(given)
	for before := 0; before < len(p.known); {
		before = len(p.known)
		for _, l := range open {
			if x, y, ok := p.Conjuncts(l.Not()); ok && p.known[x] {
				learn(y.Not())
			} else if ok && p.known[y] {
				learn(x.Not())
			}
		}
	}
	for _, l := range open {
		// An "or" of which one side is known says no more than that.
		if x, y, ok := p.Conjuncts(l.Not()); !ok || !p.known[x.Not()] && !p.known[y.Not()] {
			p.split(nil, l)
		}
	}
}

// split adds that a wire is true unless one of some others is. An "or" of an "and" becomes one premise for each part of that.
func (p *prover) split(unless []sat.Lit, l sat.Lit) {
	const longest = 4
	if x, y, ok := p.Conjuncts(l); ok {
		p.split(unless, x)
		p.split(unless, y)
		return
	}
	if x, y, ok := p.Conjuncts(l.Not()); ok && len(unless) < longest && p.hasReads(l) {
		if p.hasReads(x) {
			x, y = y, x
		}
		p.split(append(slices.Clip(unless), x.Not()), y.Not())
		return
	}
	premise := &premise{either: append(slices.Clip(unless), l)}
	premise.inputs, p.all = p.Inputs(premise.either...), append(p.all, premise)
	keys := premise.inputs
	for _, input := range premise.inputs {
		if p.readOf[input] != nil {
			premise.reads = append(premise.reads, input)
			keys = premise.reads[:1]
		}
	}
	for _, input := range keys {
		p.using[input] = append(p.using[input], premise)
	}
}

func (p *prover) hasReads(l sat.Lit) bool {
	return slices.ContainsFunc(p.Inputs(l), func(input sat.Lit) bool { return p.readOf[input] != nil })
}

// bearingOn returns the premises for a goal that has some inputs.
func (p *prover) bearingOn(inputs []sat.Lit, r reach) (chosen []*premise) {
	const mostInputs, mostUses = 80, 24 // beyond these, it has a part in every lane
	if r == everything {
		return p.all
	}
	has, taken := map[sat.Lit]bool{}, map[*premise]bool{}
	for _, input := range inputs {
		has[input] = true
	}
	lacks := func(input sat.Lit) bool { return !has[input] }
	take := func(wanted func(q *premise, uses int) bool) {
		for i := 0; i < len(inputs); i++ {
			using := p.using[inputs[i]]
			for _, q := range using {
				if taken[q] || !wanted(q, len(using)) {
					continue
				}
				taken[q], chosen = true, append(chosen, q)
				for _, input := range q.inputs {
					if !has[input] {
						has[input], inputs = true, append(inputs, input)
					}
				}
			}
		}
	}
	take(func(q *premise, _ int) bool { return q.reads != nil && !slices.ContainsFunc(q.reads, lacks) })
	if r == neighbours {
		take(func(q *premise, uses int) bool {
			return q.reads == nil && uses <= mostUses && len(q.inputs) <= mostInputs
		})
	}
	take(func(q *premise, _ int) bool { return !slices.ContainsFunc(q.inputs, lacks) })
	return chosen
}
