package rank_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tblgen/tblgen/codegen/internal/rank"
)

func TestSortedIsStable(t *testing.T) {
	var list rank.List
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 200 {
		list.Reset()
		weights, want := make([]float32, n), make([]int32, n)
		for i := range int32(n) {
			weights[i], want[i] = float32(math.Ldexp(float64(random.IntN(100)), 10*random.IntN(5)-20)), i
			list.Add(i, weights[i])
		}
		slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(weights[b], weights[a]) })
		if got := list.Sorted(); !slices.EqualFunc(got, want, func(e rank.Entry, i int32) bool { return e.Index == i }) {
			t.Fatalf("%v are ordered as %v, not %v", weights, got, want)
		}
	}
}
