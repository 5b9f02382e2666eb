package solver

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRangesFindAllThatMeet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := []Range{{math.MinInt64, 3}, {math.MinInt64, math.MaxInt64}}
	for range 300 {
		low := random.Int64N(200)
		all = append(all, Range{low, low + random.Int64N(1+random.Int64N(30))})
	}
	var tree Ranges
	for id, r := range all {
		tree.Add(id, r)
	}
	tree.Sort()
	for id, r := range all {
		var want []int
		for earlier := range id {
			if (Set{all[earlier]}).Meets(Set{r}) {
				want = append(want, earlier)
			}
		}
		if got := slices.Sorted(slices.Values(tree.AppendMeeting(nil, r))); !slices.Equal(got, want) {
			t.Fatalf("%v meets %v, not %v", r, want, got)
		}
		tree.SwitchOn(id, r)
	}
}
