package solver

import (
	"cmp"
	"math"
	"slices"
)

// Ranges finds, of some ranges that are switched on one by one, those that meet another, in time that grows with how many do.
// It is a binary tree laid out in a list: the middle of each stretch is over the rest of that stretch.
type Ranges []indexedRange

type indexedRange struct {
	Range
	id      int
	on      bool
	highest int64 // of those that are on, at and under it
}

// Add adds a range that is off. Each has its own id.
func (t *Ranges) Add(id int, r Range) {
	*t = append(*t, indexedRange{Range: r, id: id, highest: math.MinInt64})
}

// Sort ends the adding.
func (t Ranges) Sort() { slices.SortFunc(t, indexedRange.compare) }

func (a indexedRange) compare(b indexedRange) int {
	return cmp.Or(cmp.Compare(a.Low, b.Low), cmp.Compare(a.id, b.id))
}

// SwitchOn switches on a range that was added.
func (t Ranges) SwitchOn(id int, r Range) {
	for {
		middle := &t[len(t)/2]
		middle.highest = max(middle.highest, r.High)
		switch order := middle.compare(indexedRange{Range: r, id: id}); {
		case order == 0:
			middle.on = true
			return
		case order > 0:
			t = t[:len(t)/2]
		default:
			t = t[len(t)/2+1:]
		}
	}
}

// AppendMeeting appends the ids of the ranges that are on and meet r.
func (t Ranges) AppendMeeting(ids []int, r Range) []int {
	for len(t) > 0 && t[len(t)/2].highest >= r.Low {
		middle := &t[len(t)/2]
		if ids = t[:len(t)/2].AppendMeeting(ids, r); middle.Low > r.High {
			break
		} else if middle.on && middle.High >= r.Low {
			ids = append(ids, middle.id)
		}
		t = t[len(t)/2+1:]
	}
	return ids
}
