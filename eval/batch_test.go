package eval

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestBatchBesideGo(t *testing.T) {
	orders := someOrders(2*chunk + 1)
	bothWays(t, func(t *testing.T, way Option) {
		for _, c := range typical {
			p := compiled[order, bool](t, c.source, way)
			for _, size := range []int{0, 1, chunk, len(orders)} {
				got, want := make([]bool, len(orders)), make([]bool, len(orders))
				c.inGo(orders[:size], want)
				if n, err := p.RunBatch(orders[:size], got); n != size || err != nil || !slices.Equal(got, want) {
					t.Errorf("%s is wrong over %d records: %d, %v", c.source, size, n, err)
				}
			}
		}
	})
}

func TestBatchStopsAtAFault(t *testing.T) {
	bothWays(t, func(t *testing.T, way Option) {
		stops(t, compiled[order, int](t, "Scores[2]", way), func(o *order) int { return o.Scores[2] })
		stops(t, compiled[order, any](t, "Scores[2]", way), func(o *order) any { return o.Scores[2] })
		stops(t, compiled[order, string](t, `Scores[2] >= 0 ? Country : ""`, way), func(o *order) string { return o.Country })
	})
}

func stops[R comparable](t *testing.T, p *Program[order, R], inGo func(*order) R) {
	for _, bad := range []int{0, 5, stringChunk, chunk - 1, chunk, chunk + 9} {
		orders := someOrders(chunk + 10)
		orders[bad].Scores = orders[bad].Scores[:1]
		got, want := make([]R, len(orders)), make([]R, len(orders))
		for i := range bad {
			want[i] = inGo(&orders[i])
		}
		n, err := p.RunBatch(orders, got)
		if n != bad || !errors.Is(err, ErrIndex) || !strings.HasPrefix(err.Error(), fmt.Sprintf("record %d: ", bad)) || !slices.Equal(got, want) {
			t.Errorf("with record %d at fault, it stops at %d: %v", bad, n, err)
		}
	}
	if n, err := p.RunBatch(someOrders(2), make([]R, 1)); n != 0 || err == nil {
		t.Errorf("with too little room it gives %d, %v", n, err)
	}
}

func TestBatchOfEmptyRecords(t *testing.T) {
	results := make([]int, 3)
	if _, err := compiled[struct{}, int](t, "6 * 7").RunBatch(make([]struct{}, 3), results); err != nil || !slices.Equal(results, []int{42, 42, 42}) {
		t.Error(results, err)
	}
}

// TestListsOfStrings has members that share a length, a start or an end, and lists too long to be compared at once.
func TestListsOfStrings(t *testing.T) {
	words := []string{"DE", "D", "FR", "DEU", "DEV", "abcdefgh", "abcdefghi", "abcdefghj", "Xbcdefghi", "", "abcdefghijklmnop", "abcdefghijklmnopq", "GB"}
	orders := make([]order, len(words))
	for i, word := range words {
		orders[i] = order{Customer: &customer{Name: word}}
	}
	for start := range words {
		for end := start + 1; end <= len(words); end++ {
			source := `Customer.Name in ["` + strings.Join(words[start:end], `", "`) + `"]`
			got := make([]bool, len(words)+1)
			n, err := compiled[order, bool](t, source).RunBatch(append(orders, order{}), got)
			if n != len(words) || !errors.Is(err, ErrNilPointer) {
				t.Fatalf("%s stops at %d: %v", source, n, err)
			}
			for i, word := range words {
				if got[i] != (start <= i && i < end) {
					t.Errorf("%s is %t for %q", source, got[i], word)
				}
			}
		}
	}
}
