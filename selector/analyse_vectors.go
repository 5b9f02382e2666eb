package selector

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/shuffle"
	"github.com/tblgen/tblgen/internal/typed"
	"github.com/tblgen/tblgen/selector/internal/solver"
)

// This file is what check and explain know of vectors. The solver can prove nothing of a candidate with a condition on
// lists or masks, and find no example for it, so such a one is not compared with others.

func transparent(list []*candidate) []*candidate {
	return slices.DeleteFunc(slices.Clone(list), func(v *candidate) bool { return v.opaque })
}

// opaqueBeats yields each pair of equals in which the first beats the second, and one is opaque.
func opaqueBeats(list []*candidate) iter.Seq2[*candidate, *candidate] {
	return func(yield func(u, v *candidate) bool) {
		for _, u := range list {
			for i := 0; len(u.rule.Beats) > 0 && i < len(list); i++ {
				v := list[i]
				if (u.opaque || v.opaque) && precedence(u, v) == 0 && beats(u.rule, v.rule) && !beats(v.rule, u.rule) && !yield(u, v) {
					return
				}
			}
		}
	}
}

// vectorFact returns the variable for a fact about the lanes of an operand, or about its block.
func (t *translator) vectorFact(o *operand, fact table.Fact) *solver.Var {
	v := o.aspect(aspect(fact))
	switch {
	case v.Axiom != nil:
	case fact == table.FactLocal:
		v.Domain = truths
	case fact == table.FactVector:
		v.Domain = solver.Between(table.NotConstant, table.SplatConstant)
		v.Axiom = func(usual bool) *solver.Formula {
			vector := solver.In(o.typeOf().shape, scalars.Complement())
			if usual {
				vector = solver.All(vector, solver.Is(o.maker(), int64(mir.GBuildVector)))
			}
			return solver.Any(solver.Is(v, table.NotConstant), vector)
		}
	case fact == table.FactLaneBits:
		typ := o.typeOf()
		v.Domain, v.Prefer = scalars, []int64{32, 8, 16, 64}
		v.Axiom = func(bool) *solver.Formula {
			return byWidth(typ, func(bits int64) *solver.Formula {
				return solver.Given(typ.lanes, func(lanes int64) *solver.Formula { return solver.Is(v, bits/lanes) })
			})
		}
	}
	return v
}

// scalarsOnly returns, for a target that has a legalizer, that the root has no vector: those can be done lane by lane.
func (s *holeSearch) scalarsOnly() (list []*solver.Formula) {
	if len(s.t.Legalizations) == 0 {
		return nil
	} else if strings.Contains(s.root.sig.Name, "VEC") || s.rules[0].family == mir.GSignBits || strings.HasPrefix(s.root.sig.Name, "G_MASKED") {
		return []*solver.Formula{solver.Any()}
	}
	for i := range max(len(s.root.sig.Results)+len(s.root.sig.Params), len(s.root.operands)) {
		if o := s.root.operand(i); s.root.param(i).Kind == mir.KindReg || o.typ != nil {
			list = append(list, solver.In(o.typeOf().shape, scalars))
		}
	}
	return list
}

var vectorKinds = [...]string{table.NotConstant: "a vector of variables", table.SomeConstant: "a constant vector", table.SplatConstant: "a constant splat"}

// whyOpaque is why for a condition on lists or masks.
func (r *replay) whyOpaque(v *candidate, s *step, frame uint8) string {
	reason := "a condition does not hold"
	for _, cond := range v.from.conds {
		if cond.Opaque() && !r.holds(cond.Closure(), frame) {
			reason = "it needs " + cond.String()
			break
		}
	}
	if leaves := s.expr.Leaves(); len(leaves) > 0 {
		reason += ", but " + r.facts(leaves)
	}
	return reason
}

// vectorFact says what a constant vector or a mask is.
func (r *replay) vectorFact(l typed.Leaf, n int64) string {
	name := r.operandName(l.Ref)
	var list int64
	switch l.Fact {
	case table.FactMask:
		name, list = "the mask", r.match.Indices(n)
	case table.FactRegister:
		list = r.match.LanesOf(n, r.match.Fact(table.FactLaneBits, l.Ref))
	case table.FactSplat:
		if r.match.Fact(table.FactVector, l.Ref) == table.SplatConstant {
			return fmt.Sprint("each lane of ", name, " is ", n)
		}
	}
	lanes := shuffle.ListAt(r.match, list)
	if lanes.Len == 0 && l.Fact == table.FactMask {
		return "the mask is too long"
	} else if lanes.Len == 0 {
		return name + " is " + vectorKinds[r.match.Fact(table.FactVector, l.Ref)]
	}
	words := make([]string, lanes.Len)
	for i := range words {
		if words[i] = fmt.Sprint(lanes.At[i]); lanes.Undefined>>i&1 != 0 {
			words[i] = "undef"
		}
	}
	return name + " is [" + strings.Join(words, ", ") + "]"
}
