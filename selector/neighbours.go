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

// neighbours yields each candidate of a list with the earlier ones that may overlap with it.
func (sp *space) neighbours(list []*candidate) iter.Seq2[*candidate, []*candidate] {
	outlines, rests := sp.outlines(list)
	return func(yield func(*candidate, []*candidate) bool) {
		asked, meets := make([]int, len(rests)), make([]bool, len(rests)) // for the rest numbered asked-1
		for i, own := range outlines {
			var earlier []*candidate
			for j := 0; j < i && sp.solver.Work > 0; j++ {
				other := &outlines[j]
				if other.telling == own.telling && (other.hull.Low > own.hull.High || own.hull.Low > other.hull.High) {
					continue
				}
				if n := other.rest; asked[n] != own.rest+1 {
					asked[n], meets[n] = own.rest+1, rests[own.rest].Meets(rests[n]) && !sp.onlyOnConstants(rests[own.rest], rests[n])
					sp.solver.Work -= 3
				}
				if !meets[other.rest] {
					continue
				}
				if sp.solver.Work -= 12; list[i].meaning.Box().Meets(list[j].meaning.Box()) {
					earlier = append(earlier, list[j])
				}
			}
			if !yield(list[i], earlier) {
				return
			}
		}
	}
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
