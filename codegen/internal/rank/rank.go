// Package rank orders things by weights that are only estimates. It looks at 7 bits of their fractions, so noise from
// rounding seldom decides, and two passes over bytes sort them with no branch to mispredict.
package rank

import (
	"math"

	"github.com/tblgen/tblgen/internal/reuse"
)

// List holds indexes with their weights. The zero List is empty, and reuses its arrays.
type List struct{ entries, spare []Entry }

// Entry is one index.
type Entry struct {
	Index int32
	key   uint16 // less for a greater weight
}

// Reset empties the list.
func (l *List) Reset() { l.entries = l.entries[:0] }

// Add adds an index, whose weight is finite and not negative.
func (l *List) Add(index int32, weight float32) {
	l.entries = append(l.entries, Entry{index, ^uint16((math.Float32bits(weight) + 1<<15) >> 16)})
}

// Sorted returns the heaviest first, and equal ones in the order in which they were added.
func (l *List) Sorted() []Entry {
	const few = 24
	all := l.entries
	if len(all) <= few {
		for i, e := range all {
			for ; i > 0 && all[i-1].key > e.key; i-- {
				all[i] = all[i-1]
			}
			all[i] = e
		}
		return all
	}
	var low, high [256]uint32
	for _, e := range all {
		low[uint8(e.key)]++
		high[e.key>>8]++
	}
	var lower, higher uint32
	for i := range low {
		low[i], lower, high[i], higher = lower, lower+low[i], higher, higher+high[i]
	}
	spare := reuse.Sized(l.spare, len(all))
	for _, e := range all {
		spare[low[uint8(e.key)]] = e
		low[uint8(e.key)]++
	}
	for _, e := range spare {
		all[high[e.key>>8]] = e
		high[e.key>>8]++
	}
	l.spare = spare
	return all
}
