package selector

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/wildcard"
	"github.com/tblgen/tblgen/selector/internal/solver"
)

// orderRules sorts the candidates of the rules. They go by complexity, then by cost, and then by rank. Among equals, one
// goes before those that it beats, and those that take all that it does and more. The number and narrowness of checks,
// and then names, settle what is left, so the order of files never does.
func (c *compiler) orderRules() {
	slices.SortFunc(c.candidates, roughOrder)
	eachKin(c.families(), func(_ int, k kin) {
		k.solver.Work = k.share(maxOrderingWork)
		k.findAhead()
	})
	putAhead(c.candidates)
}

// orderAlternatives is orderRules for the alternatives of a fragment.
func (c *compiler) orderAlternatives(f *fragment) {
	if slices.SortStableFunc(f.variants, roughOrder); len(f.variants) > 1 {
		k := kin{c.spaceOf(nil, f), f.variants}
		k.borrow(k.findAhead)
		putAhead(f.variants)
	}
}

func roughOrder(a, b *candidate) int {
	if order := cmp.Or(precedence(a, b), cmp.Compare(b.strict, a.strict), cmp.Compare(a.breadth, b.breadth)); order != 0 {
		return order
	} else if order = cmp.Or(strings.Compare(a.rule.Name, b.rule.Name), cmp.Compare(table.Int(a.commuted), table.Int(b.commuted))); order != 0 {
		return order
	}
	return compareSteps(a.steps, b.steps)
}

// precedence compares what orders two candidates whatever they take. Those for which it gives 0 are equals.
func precedence(a, b *candidate) int {
	return cmp.Or(cmp.Compare(b.complexity(), a.complexity()), cmp.Compare(a.cost, b.cost), cmp.Compare(a.rule.Rank, b.rule.Rank))
}

// complexity is on the scale of TableGen's, so that an AddedComplexity keeps its meaning.
func (v *candidate) complexity() int { return 3*v.cover + v.rule.AddedComplexity }

// standing says what gives a candidate its place in the order.
func (v *candidate) standing() string {
	text := "covering " + strconv.Itoa(v.cover)
	if v.rule.AddedComplexity != 0 {
		text += " with added complexity " + strconv.Itoa(v.rule.AddedComplexity)
	}
	if text += " at cost " + strconv.Itoa(v.cost); v.rule.Rank != 0 {
		text += " and rank " + strconv.Itoa(v.rule.Rank)
	}
	return text
}

// findAhead notes, for each member, the equals that must go before it.
func (k kin) findAhead() {
	for list := k.members; len(list) > 0; {
		n := 1
		for n < len(list) && precedence(list[0], list[n]) == 0 {
			n++
		}
		if slices.ContainsFunc(list[:n], func(v *candidate) bool { return v.rule != list[0].rule }) {
			k.compareEquals(list[:n])
		}
		list = list[n:]
	}
	k.missed = k.missed || k.solver.Work <= 0
}

func (sp *space) compareEquals(list []*candidate) {
	for u, v := range opaqueBeats(list) {
		v.ahead = append(v.ahead, u)
	}
	for v, earlier := range sp.neighbours(transparent(list), func(*candidate) bool { return true }) {
		for _, u := range earlier {
			switch {
			case u.rule == v.rule || sp.solver.Work <= 0:
			case sp.precedes(v, u):
				u.ahead = append(u.ahead, v)
			case beats(u.rule, v.rule) || len(u.ahead) > 0 && sp.precedes(u, v):
				v.ahead = append(v.ahead, u)
			}
		}
	}
}

// putAhead moves before each candidate those that must go there.
func putAhead(list []*candidate) {
	sorted := make([]*candidate, 0, len(list))
	var place func(v *candidate)
	place = func(v *candidate) {
		if !v.placed {
			v.placed = true
			for _, u := range v.ahead {
				place(u)
			}
			sorted, v.ahead = append(sorted, v), nil
		}
	}
	for _, v := range list {
		place(v)
	}
	copy(list, sorted)
}

func beats(a, b *model.Rule) bool {
	return slices.ContainsFunc(a.Beats, func(name diag.Text) bool { return wildcard.Match(name.Value, b.Name) })
}

// precedes reports whether there is a reason for a to go before its equal b.
func (sp *space) precedes(a, b *candidate) bool {
	if x, y := beats(a.rule, b.rule), beats(b.rule, a.rule); x || y {
		return !y
	}
	return sp.within(a, b) && !sp.within(b, a)
}

// within reports whether b is proved to take all that a does.
func (sp *space) within(a, b *candidate) bool {
	return !sp.looksDeeper(b, a) && sp.solver.Solve(solver.Options{Grant: flagsRole}, sp.meaningOf(a), sp.banksOf(a), sp.meaningOf(b).Not()) == solver.No
}

// banksOf says where the root's operands are when a candidate matches. Its checks ask only one operand of
// each type, since bank mapping has seen to the others.
func (sp *space) banksOf(v *candidate) *solver.Formula {
	if v.banks != nil {
		return v.banks
	}
	var parts []*solver.Formula
	for _, o := range v.from.values {
		if o.width != nil && !o.literal && o.bank != 0 && o.reg>>8 == 0 {
			parts = append(parts, solver.Is(sp.root.operand(int(o.reg)).aspect(bankAspect), int64(o.bank)))
		}
	}
	v.banks = solver.All(parts...)
	return v.banks
}

// checkBeats makes sure that each name under "beats" is that of a rule.
func (c *compiler) checkBeats() {
	var all []string
	for _, r := range c.rules {
		all = append(all, r.Name)
	}
	for _, f := range c.fragments {
		for _, alt := range f.alternatives {
			for _, name := range alt.Beats {
				if !wildcard.Match(name.Value, f.name) {
					c.errs.Add(diag.Errorf(name.Pos, "an alternative can beat only the others of its fragment; write beats = %q", f.name).In(alt.Instance))
				}
			}
		}
	}
	known, sound := map[string]bool{}, c.errs.Err() == nil
	for _, r := range c.rules {
		for _, name := range r.Beats {
			if !known[name.Value] {
				known[name.Value] = slices.ContainsFunc(all, func(own string) bool { return wildcard.Match(name.Value, own) })
			}
			// What an extending target leaves out, or a fault has lost, is no fault of this rule.
			if !known[name.Value] && !r.Inherited && sound {
				c.errs.Add(diag.Unknown(name.Pos, "rule", name.Value, slices.Values(all)).In(r.Instance))
			}
		}
	}
}
