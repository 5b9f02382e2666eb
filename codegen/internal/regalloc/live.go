package regalloc

import (
	"github.com/tblgen/tblgen/internal/reuse"
)

// liveness holds the live ranges. The values that leave their blocks are followed in groups of 64, a bit to each.
type liveness struct {
	ranges []span // those of a value or a web lie together, in order
	groups []group
	sets   []uint64 // for each group and block, the values that are live into it
	steam  int      // how much more work may be spent on refining

	far, sorted []farUse // in the order of the scan, but those by phis last; and by group
	ranked      []valueID
	flows       []flowing   // by block; zeros between groups
	bounds      [64][]int32 // by bit, the positions at which a value comes to life and dies, in turn
}

// farUse is a use of a value in a block other than its own. That of a phi lies at the end of the block it comes from.
type farUse struct {
	value     valueID
	block, at int32
}

func (a *Allocator) noteUse(id valueID, b, at int32) *value {
	v := &a.values[id]
	if v.block == b {
		v.to = max(v.to, at)
	} else {
		v.far, a.far = true, append(a.far, farUse{id, b, at})
	}
	return v
}

// findRanges finds where each value is live.
func (a *Allocator) findRanges() {
	a.ranges, a.ranked = reuse.Sized(a.ranges, len(a.values)), reuse.Sized(a.ranked, 64+len(a.values))
	a.values[undefined].far = false
	n := int32(64) // group 0 has the rest
	for id := range a.values {
		v := &a.values[id]
		a.ranges[id], v.ranges, v.rest = span{v.from, max(v.to, v.from+1)}, span{int32(id), int32(id) + 1}, int32(id)+1
		if v.far && !v.floats() {
			v.rank, a.ranked[n] = n, valueID(id)
			n++
		}
	}
	a.groups, a.sets = reuse.Zeroed(a.groups, int(n+63)/64), append(a.sets[:0], 0)
	if len(a.groups) == 1 {
		return
	}
	a.sortUses()
	a.flows, a.steam = reuse.Zeroed(a.flows, len(a.blocks)), 1<<20+32*len(a.steps)
	for i := 1; i < len(a.groups) && a.err == nil; i++ {
		a.follow(&a.groups[i], a.ranked[64*i:min(64*i+64, int(n))], a.sorted[a.groups[i-1].uses:a.groups[i].uses])
	}
}

// advance moves on to the last part of a value's range that starts at or before a position. The scan only goes forward.
func (a *Allocator) advance(v *value, at int32) {
	for v.rest < v.ranges.to && a.ranges[v.rest].from <= at {
		v.span = a.ranges[v.rest]
		v.rest++
	}
}

// lives reports whether a value is live after the position that the scan has reached.
func (a *Allocator) lives(v *value, at int32) bool {
	if v.to <= at {
		a.advance(v, at)
	}
	return v.from <= at && at < v.to
}

// rangesAfter returns those of some ranges that end after a position.
func (a *Allocator) rangesAfter(list span, at int32) []span {
	ranges := a.ranges[list.from:list.to]
	return ranges[firstAfter(ranges, at):]
}

// firstAfter returns the index of the first range that ends after a position, or how many there are.
func firstAfter(ranges []span, at int32) int {
	from, to := 0, len(ranges)
	for from < to && ranges[from].to <= at {
		if middle := (from + to) >> 1; ranges[middle].to <= at {
			from = middle + 1
		} else {
			from, to = from+1, middle
		}
	}
	return from
}

func (a *Allocator) covers(list span, at int32) bool {
	rest := a.rangesAfter(list, at)
	return len(rest) > 0 && rest[0].from <= at
}
