package solver_test

import (
	"math/rand/v2"
	"testing"

	"github.com/tblgen/tblgen/selector/internal/solver"
)

func TestIndexAgreesWithMeets(t *testing.T) {
	r, vars := rand.New(rand.NewPCG(1, 2)), []*solver.Var{{ID: 0}, {ID: 1}, {ID: 2}, {ID: 3}}
	boxes := make([]solver.Box, 200)
	for i := range boxes {
		for _, v := range vars {
			if r.IntN(2) == 0 {
				boxes[i] = append(boxes[i], solver.Bound{Var: v, Set: solver.Between(r.Int64N(4), r.Int64N(8)).Union(solver.Of(r.IntN(9)))})
			}
		}
	}
	index, work, apart := solver.NewIndex(boxes), 0, 0
	for i, a := range boxes {
		members := index.Apart(i, &work)
		for j, b := range boxes {
			if members.Has(j) == a.Meets(b) {
				t.Fatalf("the index says of %v and %v that apart is %t", a, b, members.Has(j))
			} else if members.Has(j) {
				apart++
			}
		}
	}
	if apart < 1000 || work >= 0 {
		t.Errorf("%d pairs are apart, for %d of work", apart, -work)
	}
}
