package rules

import (
	"cmp"
	"slices"
)

// dropRepeats leaves out each alternative of a pattern that generic MIR does not tell from an earlier one.
func (t *Target) dropRepeats() {
	for i, o := range t.Outcomes {
		if len(o.Rules) == 0 {
			continue
		}
		for _, earlier := range t.Outcomes[max(0, i-o.Pattern.Alternative):i] {
			o.Rules = slices.DeleteFunc(o.Rules, func(r *Rule) bool { return earlier.has(&r.draft) })
		}
		if len(o.Rules) == 0 {
			o.Lacks = []Lack{{Kind: Unsupported, Name: "in generic MIR it is the same as another alternative of its fragments"}}
		}
	}
}

func (o *Outcome) has(d *draft) bool {
	return slices.ContainsFunc(o.Rules, func(r *Rule) bool { return r.same(d) })
}

// rank numbers the rules of each opcode in the order in which LLVM tries their patterns.
func (t *Target) rank() {
	type entry struct {
		*Rule
		complexity int
	}
	var all []entry
	for _, o := range t.Outcomes {
		for _, r := range o.Rules {
			all = append(all, entry{r, o.Pattern.Complexity})
		}
	}
	slices.SortStableFunc(all, func(a, b entry) int {
		return cmp.Or(count(a.forPointer)-count(b.forPointer), b.complexity-a.complexity, a.weight-b.weight, a.size-b.size)
	})
	last := map[string]int{}
	for _, e := range all {
		last[e.family]++
		e.position = last[e.family]
	}

	// Cost comes before rank, but LLVM takes the pattern with more conditions whatever it emits, and may rely on that.
	type rivals struct {
		outline string
		added   int
	}
	cheapest := map[rivals]entry{}
	for _, e := range slices.Backward(all) {
		key := rivals{e.outline, e.added}
		if later, ok := cheapest[key]; !ok || e.cost <= later.cost {
			cheapest[key] = e
		} else if e.complexity > later.complexity && later.cost > 0 {
			e.ownCost = later.cost
		}
	}
}
