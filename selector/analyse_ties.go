package selector

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/wildcard"
	"github.com/tblgen/tblgen/selector/internal/solver"
)

// Two rules tie if both take some instruction and nothing that their authors said puts one first.

// settle notes that the "beats" of one rule puts it before another.
func (sp *space) settle(winner, loser *model.Rule) {
	for _, name := range winner.Beats {
		if sp.mayDecide(name, loser) {
			sp.decisive[name.Pos] = true
		}
	}
}

// unsettled reports whether one rule names another under a "beats" that is not yet known to decide something.
func (sp *space) unsettled(winner, loser *model.Rule) bool {
	return slices.ContainsFunc(winner.Beats, func(name diag.Text) bool { return sp.mayDecide(name, loser) })
}

func (sp *space) mayDecide(name diag.Text, loser *model.Rule) bool {
	return !sp.settled[name.Pos] && !sp.decisive[name.Pos] && wildcard.Match(name.Value, loser.Name)
}

// findTie looks for an instruction that goes to an earlier equal of v for no reason. A search that runs out of work
// makes the analysis incomplete.
func (sp *space) findTie(v *candidate, earlier []*candidate, f *fragment) {
	options := solver.Options{Usual: true, Grant: flagsRole, Real: sp.real}
	reported := false
	for i, u := range earlier {
		if u.rule == v.rule || precedence(u, v) != 0 || sp.solver.Work <= 0 {
			continue
		}
		later, other, verdict := v.rule, u.rule, "that one"
		if later.Inherited {
			later, other, verdict = other, later, "this one"
		}
		// One tie is enough, but each "beats" must still be settled.
		wanted := !reported && !later.Inherited && !beats(u.rule, v.rule)
		if !wanted && !sp.unsettled(u.rule, v.rule) && !sp.unsettled(v.rule, u.rule) {
			continue
		}
		overlap := sp.solver.Solve(options, sp.meaningOf(u), sp.meaningOf(v))
		if overlap == solver.No {
			continue
		}
		gaveUp := overlap == solver.Unknown && sp.solver.GaveUp()
		if overlap == solver.Unknown || beats(u.rule, v.rule) { // if unknown, it is not certain that a "beats" decides nothing
			sp.settle(u.rule, v.rule)
			sp.settle(v.rule, u.rule)
		}
		if !wanted || overlap == solver.Unknown && !gaveUp || sp.precedes(u, v) {
			continue
		}
		query := append(sp.noneOf(earlier[:i]), sp.meaningOf(u), sp.meaningOf(v), sp.banksOf(u), sp.banksOf(v))
		if answer := sp.solver.Solve(options, query...); answer != solver.Yes {
			sp.missed = sp.missed || answer == solver.Unknown && sp.solver.GaveUp()
			continue
		}
		w := diag.Warningf(tie, later.Pos, "%s ties with %s: they overlap at the same cost, and neither is stricter", title(later, f), cite(other, f))
		sp.warnings = append(sp.warnings, w.In(later.Instance))
		sp.example(w, "both take this")
		w.Note(fmt.Sprintf("%s is taken; to choose, give one a lower cost, or write beats = %q here", verdict, other.Name))
		reported = true
	}
}
