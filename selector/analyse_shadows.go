package selector

import (
	"fmt"
	"iter"
	"slices"

	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/selector/internal/solver"
)

// A rule is shadowed if it is proved that earlier ones take all that it would.

// fate is what becomes of the candidates of one rule.
type fate struct {
	rule     *model.Rule
	mayFire  bool
	shadowed []*candidate // those that could match, but for others
	by       []*candidate // and those others
}

// fates holds the fate of each of some rules, in the order in which they were met.
type fates struct {
	list []*fate
	of   map[*model.Rule]*fate
}

func (f *fates) at(r *model.Rule) *fate {
	if f.of[r] == nil {
		if f.of == nil {
			f.of = map[*model.Rule]*fate{}
		}
		f.of[r] = &fate{rule: r}
		f.list = append(f.list, f.of[r])
	}
	return f.of[r]
}

// concerning is neighbours for the members that the solver can see into. Of an inherited rule, only a contradiction is reported,
// and what it has to do with an earlier rule of the target's own. So it gets no neighbours unless it may overlap with such a one.
func (k kin) concerning() iter.Seq2[*candidate, []*candidate] {
	const few = 64
	list := transparent(k.members)
	if !slices.ContainsFunc(list, (*candidate).isOwn) {
		return func(yield func(*candidate, []*candidate) bool) {
			for i := 0; i < len(list) && yield(list[i], nil); {
				i++
			}
		}
	}
	var own []*candidate
	return k.neighbours(list, func(v *candidate) bool {
		if v.isOwn() {
			own = append(own, v)
		}
		return v.isOwn() || len(own) > few || slices.ContainsFunc(own, func(u *candidate) bool { return u.meaning.Box().Meets(v.meaning.Box()) })
	})
}

// findFates finds what becomes of each member, and returns those that may tie.
func (k kin) findFates(found *fates) (overlaps []overlap) {
	for u, v := range opaqueBeats(k.members) {
		k.settle(u.rule, v.rule)
	}
	var others []*candidate
	for v, earlier := range k.concerning() {
		if len(earlier) > 0 {
			overlaps = append(overlaps, overlap{v, earlier})
		}
		fate := found.at(v.rule)
		if fate.mayFire = fate.mayFire || k.ownOnly && !v.isOwn() && len(earlier) == 0; fate.mayFire {
			continue
		}
		others = slices.DeleteFunc(append(others[:0], earlier...), func(u *candidate) bool { return u.rule == v.rule || k.looksDeeper(u, v) })
		if fate.mayFire = k.escapes(v, others); !fate.mayFire && k.escapes(v, nil) {
			fate.shadowed, fate.by = append(fate.shadowed, v), append(fate.by, k.fewest(v, others)...)
		}
	}
	return overlaps
}

// escapes reports false if it is proved that others take all that v does.
func (sp *space) escapes(v *candidate, others []*candidate) bool {
	return sp.solver.Solve(solver.Options{}, append(sp.noneOf(others), sp.meaningOf(v), sp.banksOf(v))...) != solver.No
}

func (sp *space) noneOf(list []*candidate) (formulas []*solver.Formula) {
	formulas = make([]*solver.Formula, 0, len(list)+4) // callers add a few
	for _, v := range list {
		formulas = append(formulas, sp.meaningOf(v).Not())
	}
	return formulas
}

// fewest returns few of the candidates that shadow v, which still do.
func (sp *space) fewest(v *candidate, others []*candidate) []*candidate {
	if n := slices.IndexFunc(others, func(u *candidate) bool { return !sp.escapes(v, []*candidate{u}) }); n >= 0 {
		return others[n : n+1 : n+1]
	}
	for n := len(others) - 1; n >= 0; n-- {
		if fewer := slices.Delete(slices.Clone(others), n, n+1); !sp.escapes(v, fewer) {
			others = fewer
		}
	}
	return others
}

func (c *compiler) reportShadowed(fate *fate, f *fragment) {
	r := fate.rule
	var by []*candidate
	for _, u := range fate.by {
		if !slices.ContainsFunc(by, func(old *candidate) bool { return old.rule == u.rule }) {
			by = append(by, u)
		}
	}
	v, u := fate.shadowed[0], by[0]
	sp, same := c.spaceOf(v, f), false
	if len(by) == 1 && precedence(u, v) == 0 && !beats(u.rule, r) {
		sp.borrow(func() { same = sp.within(u, v) })
	}
	if same {
		later, other, verdict := r, u.rule, "that one"
		if r.Inherited {
			later, other, verdict = other, later, "this one"
		}
		if !later.Inherited {
			c.warn(tie, later.Record, "%s ties with %s: they take the same at the same cost", title(later, f), cite(other, f)).
				Note(verdict + " is taken, so the other never fires; remove one")
		}
		return
	}
	sp.settle(u.rule, r)
	if r.Inherited {
		return
	}
	var rules []*model.Rule
	for _, u := range by {
		rules = append(rules, u.rule)
	}
	w := c.warn(shadowed, r.Record, "%s can never fire: it is shadowed by %s", title(r, f), citeSome(rules, f))
	for _, u := range by[:min(len(by), mostCited)] {
		w.Note(whyFirst(u, v, f))
	}
}

func whyFirst(u, v *candidate, f *fragment) string {
	name := u.rule.Name
	if f != nil {
		name = "the one at " + u.rule.Pos.FileLine()
	}
	switch {
	case u.complexity() != v.complexity() && u.rule.AddedComplexity != v.rule.AddedComplexity:
		return fmt.Sprintf("%s goes first because its complexity, with added_complexity, is %d, and that of this %d", name, u.complexity(), v.complexity())
	case u.complexity() != v.complexity():
		return fmt.Sprintf("%s goes first because it covers %d instructions, and this %d", name, u.cover, v.cover)
	case u.cost != v.cost:
		return fmt.Sprintf("%s goes first because it costs %d, and this %d", name, u.cost, v.cost)
	case u.rule.Rank != v.rule.Rank:
		return fmt.Sprintf("%s goes first because its rank is %d, and that of this %d", name, u.rule.Rank, v.rule.Rank)
	case beats(u.rule, v.rule):
		return name + ` goes first because its "beats" says so`
	}
	return name + " goes first because it costs the same, and is stricter"
}
