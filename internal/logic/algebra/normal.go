package algebra

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// Normal returns a truth in which equations that say the same of the same polynomials are one term, and those that cancel are true.
// So are two truths that are the same carry.
func Normal(b *term.Builder, truth *term.Term) *term.Term {
	with := map[*term.Term]*term.Term{}
	for _, t := range term.Walk(truth) {
		switch {
		case t.Op == bv.Eq:
			if d, e := Difference(b, t.Args[0], t.Args[1]), Difference(b, t.Args[1], t.Args[0]); d != nil && e != nil {
				with[t] = b.Eq(slices.MinFunc([]*term.Term{d, e}, byID), b.Like(d, 0))
			}
		case t.Op == bv.Xor && t.Width == 1:
			if d := Difference(b, t.Args[0], t.Args[1]); d != nil && d.Op == term.Const {
				with[t] = d
			}
		}
	}
	return b.Substitute(truth, with)
}

func byID(x, y *term.Term) int { return cmp.Compare(x.ID, y.ID) }

// logic is operation for truths, whose products are their conjunctions.
func (r *ring) logic(t *term.Term) polynomial {
	x, y := r.wrapped(t.Args[0]), r.wrapped(t.Args[1])
	if t.Op == bv.Xor {
		return x.plus(y, one)
	}
	both := r.product(x, y)
	if t.Op == bv.And || both == nil {
		return both
	}
	return x.plus(y, one).minus(both, 0)
}
