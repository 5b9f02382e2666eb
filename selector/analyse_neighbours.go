package selector

import (
	"iter"
	"math"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/selector/internal/solver"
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
	for _, v := range list {
		sp.meaningOf(v)
	}
	type start struct {
		id  int
		low int64
	}
	seen, starts := map[start]bool{}, make([]int, sp.vars) // by variable, how many different values its sets start at
	for _, v := range list {
		for _, b := range v.meaning.Box() {
			if len(b.Set) > 0 && b.Var.Role != opcodeRole && !seen[start{b.Var.ID, b.Set[0].Low}] {
				seen[start{b.Var.ID, b.Set[0].Low}] = true
				starts[b.Var.ID]++
			}
		}
	}
	var rest solver.Box
	index := map[string]int{}
	for _, v := range list {
		o, box := outline{hull: solver.Range{Low: math.MinInt64, High: math.MaxInt64}}, v.meaning.Box()
		most := 0
		for _, b := range box {
			if len(b.Set) > 0 && starts[b.Var.ID] > most {
				most = starts[b.Var.ID]
				o.telling, o.hull = b.Var, solver.Range{Low: b.Set[0].Low, High: b.Set[len(b.Set)-1].High}
			}
		}
		rest = slices.DeleteFunc(append(rest[:0], box...), func(b solver.Bound) bool { return b.Var == o.telling })
		key := rest.Key()
		if _, seen := index[key]; !seen {
			index[key], rests = len(rests), append(rests, slices.Clone(rest))
		}
		o.rest = index[key]
		outlines = append(outlines, o)
	}
	return outlines, rests
}

// constants returns the operands that a box asks to be constants.
func (sp *space) constants(box solver.Box) (list []*operand) {
	for _, b := range box {
		if op, only := b.Set.Only(); only && op == int64(mir.GConstant) && b.Var.Role == opcodeRole {
			list = append(list, sp.operands[b.Var])
		}
	}
	return list
}

// onlyOnConstants reports whether two candidates that ask for some constants share only operations on constants alone, as a rule for
// (add $x, imm) and its mirror do, though the first takes more.
func onlyOnConstants(own, other []*operand) bool {
	return slices.ContainsFunc(other, func(o *operand) bool {
		all := o.of.foldable()
		return slices.Contains(all, o) && !slices.Contains(own, o) &&
			!slices.ContainsFunc(all, func(o *operand) bool { return !slices.Contains(own, o) && !slices.Contains(other, o) })
	})
}

// kindred is the candidates whose outlines differ only in their hulls.
type kindred struct {
	outline
	hulls   solver.Ranges
	members []int // those met so far, whose hulls are switched on
}

// kindreds returns the kindred of each outline.
func kindreds(outlines []outline) []*kindred {
	of, index := make([]*kindred, len(outlines)), map[outline]*kindred{}
	for i, own := range outlines {
		kind := outline{telling: own.telling, rest: own.rest}
		if of[i] = index[kind]; of[i] == nil {
			of[i] = &kindred{outline: kind}
			index[kind] = of[i]
		}
		of[i].hulls.Add(i, own.hull)
	}
	for _, k := range index {
		k.hulls.Sort()
	}
	return of
}

// neighbours yields each candidate of a list with the earlier ones that may overlap with it, or with none if it is not wanted.
func (sp *space) neighbours(list []*candidate, wanted func(*candidate) bool) iter.Seq2[*candidate, []*candidate] {
	outlines, rests := sp.outlines(list)
	constants := make([][]*operand, len(rests))
	for i, box := range rests {
		constants[i] = sp.constants(box)
	}
	return func(yield func(*candidate, []*candidate) bool) {
		var kinds []*kindred
		var near []int
		kindOf, boxes := kindreds(outlines), solver.NewIndex(rests)
		for i, own := range outlines {
			if near = near[:0]; sp.solver.Work > 0 && wanted(list[i]) {
				apart := boxes.Apart(own.rest, &sp.solver.Work)
				for _, k := range kinds {
					if !apart.Has(k.rest) && !onlyOnConstants(constants[own.rest], constants[k.rest]) {
						near = k.appendNear(near, own)
					}
				}
				sp.solver.Work -= len(kinds)
			}
			slices.Sort(near)
			sp.solver.Work -= 12 * len(near)
			near = slices.DeleteFunc(near, func(j int) bool { return !list[i].meaning.Box().Meets(list[j].meaning.Box()) })
			earlier := make([]*candidate, len(near))
			for n, j := range near {
				earlier[n] = list[j]
			}
			if !yield(list[i], earlier) {
				return
			}
			k := kindOf[i]
			if k.members = append(k.members, i); len(k.members) == 1 {
				kinds = append(kinds, k)
			}
			k.hulls.SwitchOn(i, own.hull)
		}
	}
}

// appendNear appends the members whose hulls do not rule out an overlap.
func (k *kindred) appendNear(near []int, own outline) []int {
	if k.telling != own.telling {
		return append(near, k.members...)
	}
	return k.hulls.AppendMeeting(near, own.hull)
}

// looksDeeper reports whether u needs an operand to come from some instruction where v takes any value. Then
// u is of no help in taking all that v does.
func (sp *space) looksDeeper(u, v *candidate) bool {
	if v.calls {
		return false
	}
	own := sp.meaningOf(v).Box()
	return slices.ContainsFunc(sp.meaningOf(u).Box(), func(b solver.Bound) bool {
		if b.Var.Role != opcodeRole {
			return false
		}
		_, asked := own.Of(b.Var)
		return !asked
	})
}
