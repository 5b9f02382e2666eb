package smt

import (
	"slices"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// whereItFails simplifies a claim, and what is given, by what must be so for the claim to fail: that no lane which it excuses is
// poison, for one. The new claim can fail under the new conditions just if the old can under the old, though for other values.
func whereItFails(b *term.Builder, given, claim *term.Term) (newGiven, newClaim *term.Term) {
	falsify := func(with map[*term.Term]*term.Term, t *term.Term) {
		if t.Op == bv.Not {
			with[t.Args[0]] = b.Bool(true)
		} else {
			with[t] = b.Bool(false)
		}
	}
	with := map[*term.Term]*term.Term{}
	for _, t := range alternatives(claim) {
		if t.Op == term.Var || t.Op == bv.Not && t.Args[0].Op == term.Var {
			falsify(with, t)
		}
	}
	if len(with) > 0 {
		given, claim = b.Substitute(given, with), b.Substitute(claim, with)
	}
	all := alternatives(claim)
	if len(all) == 1 {
		return given, claim
	}
	last, with := slices.MaxFunc(all, func(x, y *term.Term) int { return x.ID - y.ID }), map[*term.Term]*term.Term{}
	all = slices.DeleteFunc(all, func(t *term.Term) bool { return t == last })
	for _, t := range all {
		falsify(with, t)
	}
	if short := b.Substitute(last, with); short != last {
		claim = b.Or(b.Any(all...), short)
	}
	return given, claim
}

// alternatives returns the truths of which a claim says that one holds.
func alternatives(claim *term.Term) (list []*term.Term) {
	seen := map[*term.Term]bool{}
	var split func(*term.Term)
	split = func(t *term.Term) {
		if seen[t] {
			return
		}
		if seen[t] = true; t.Op == bv.Or {
			split(t.Args[0])
			split(t.Args[1])
		} else {
			list = append(list, t)
		}
	}
	split(claim)
	return list
}
