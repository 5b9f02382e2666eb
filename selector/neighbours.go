package selector

import (
	"iter"
	"math"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/solver"
)

// outline is enough of a candidate to tell most others from it in a few instructions. Many rules differ only
// in a constant, so what they have in common is compared once.
type outline struct {
	telling *solver.Var // of its variables, the one that tells the most candidates apart
	hull    solver.Range
	rest    int // the index of its other bounds
}

// outlines returns the outline of each candidate, and the distinct boxes that they refer to.
func (sp *space) outlines(list []*candidate) (outlines []outline, rests []solver.Box) {
	starts := map[*solver.Var]map[int64]bool{}
	for _, v := range list {
		for _, b := range sp.meaningOf(v).Box() {
			if starts[b.Var] == nil {
				starts[b.Var] = map[int64]bool{}
			}
			if len(b.Set) > 0 && b.Var.Role != opcodeRole {
				starts[b.Var][b.Set[0].Low] = true
			}
		}
	}
	index := map[string]int{}
	for _, v := range list {
		o, box := outline{hull: solver.Range{Low: math.MinInt64, High: math.MaxInt64}}, v.meaning.Box()
		for _, b := range box {
			if len(b.Set) > 0 && len(starts[b.Var]) > len(starts[o.telling]) {
				o.telling, o.hull = b.Var, solver.Range{Low: b.Set[0].Low, High: b.Set[len(b.Set)-1].High}
			}
		}
		box = slices.DeleteFunc(slices.Clone(box), func(b solver.Bound) bool { return b.Var == o.telling })
		key := box.Key()
		if _, seen := index[key]; !seen {
			index[key], rests = len(rests), append(rests, box)
		}
		o.rest = index[key]
		outlines = append(outlines, o)
	}
	return outlines, rests
}

// onlyOnConstants reports whether two boxes share only operations on constants alone, as those of a rule for
// (add $x, imm) and of its mirror do, though the first has more.
func (sp *space) onlyOnConstants(own, other solver.Box) bool {
	constant := func(box solver.Box, o *operand) bool {
		set, _ := box.Of(o.definedBy())
		op, only := set.Only()
		return only && op == int64(mir.GConstant)
	}
	return slices.ContainsFunc(other, func(b solver.Bound) bool {
		if b.Var.Role != opcodeRole {
			return false
		}
		o := sp.operands[b.Var]
		all := o.of.foldable()
		return slices.Contains(all, o) && !constant(own, o) && !slices.ContainsFunc(all, func(o *operand) bool { return !constant(own, o) && !constant(other, o) })
	})
}

// kindred is the candidates, so far, whose outlines differ only in their hulls.
type kindred struct {
	outline
	members []int
	ranged  []int           // those whose hull is more than one value
	at      map[int64][]int // the others, by that value
}

// neighbours yields each candidate of a list with the earlier ones that may overlap with it.
func (sp *space) neighbours(list []*candidate) iter.Seq2[*candidate, []*candidate] {
	outlines, rests := sp.outlines(list)
	return func(yield func(*candidate, []*candidate) bool) {
		var kinds []*kindred
		index := map[outline]*kindred{}
		for i, own := range outlines {
			var near []int
			for n := 0; n < len(kinds) && sp.solver.Work > 0; n++ {
				k := kinds[n]
				if sp.solver.Work -= 3; rests[own.rest].Meets(rests[k.rest]) && !sp.onlyOnConstants(rests[own.rest], rests[k.rest]) {
					near = k.appendNear(near, own, outlines)
				}
			}
			slices.Sort(near)
			sp.solver.Work -= 12 * len(near)
			var earlier []*candidate
			for _, j := range near {
				if list[i].meaning.Box().Meets(list[j].meaning.Box()) {
					earlier = append(earlier, list[j])
				}
			}
			if !yield(list[i], earlier) {
				return
			}
			kind := outline{telling: own.telling, rest: own.rest}
			if index[kind] == nil {
				index[kind] = &kindred{outline: kind, at: map[int64][]int{}}
				kinds = append(kinds, index[kind])
			}
			k := index[kind]
			if k.members = append(k.members, i); own.hull.Low == own.hull.High {
				k.at[own.hull.Low] = append(k.at[own.hull.Low], i)
			} else {
				k.ranged = append(k.ranged, i)
			}
		}
	}
}

// appendNear appends the members whose hulls do not rule out an overlap.
func (k *kindred) appendNear(near []int, own outline, outlines []outline) []int {
	members := k.members
	if k.telling != own.telling {
		return append(near, members...)
	} else if own.hull.Low == own.hull.High {
		near, members = append(near, k.at[own.hull.Low]...), k.ranged
	}
	for _, j := range members {
		if hull := outlines[j].hull; hull.Low <= own.hull.High && own.hull.Low <= hull.High {
			near = append(near, j)
		}
	}
	return near
}

// looksDeeper reports whether u needs an operand to come from some instruction where v takes any value. Then
// u is of no help in taking all that v does.
func (sp *space) looksDeeper(u, v *candidate) bool {
	if v.calls {
		return false
	}
	own := sp.meaningOf(v).Box()
	return slices.ContainsFunc(sp.meaningOf(u).Box(), func(b solver.Bound) bool {
		_, asked := own.Of(b.Var)
		return b.Var.Role == opcodeRole && !asked
	})
}
