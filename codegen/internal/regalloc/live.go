package regalloc

import (
	"math/bits"

	"github.com/tblgen/tblgen/internal/reuse"
)

// liveness holds the live ranges.
type liveness struct {
	ranges []span // those of a value or a web lie together, in order
	far    []farUse
	work   []int32
	seen   []uint64 // a set of blocks
	steam  int      // how many more blocks the searches may visit
}

// farUse is the last use of a value in a block other than its own.
type farUse struct{ block, at, previous int32 }

func (a *Allocator) noteUse(id valueID, b, at int32) {
	v := &a.values[id]
	switch last := &a.far[v.far]; {
	case v.block == b:
		v.to, v.mark = max(v.to, at), -1
	case v.far != 0 && last.block == b:
		last.at = max(last.at, at)
	default:
		a.far = append(a.far, farUse{b, at, v.far})
		v.far, v.mark = int32(len(a.far)-1), -1
	}
}

// findRanges finds where each value is live, by going back from its uses to its definition.
func (a *Allocator) findRanges() {
	a.ranges, a.seen = a.ranges[:0], reuse.Zeroed(a.seen, len(a.blocks)/64+1)
	a.steam = 1<<20 + 32*len(a.steps)
	for id := undefined + 1; int(id) < len(a.values); id++ {
		v := &a.values[id]
		v.ranges.from = int32(len(a.ranges))
		if v.far == 0 {
			a.ranges = append(a.ranges, v.span)
		} else {
			a.search(id)
			v.span = a.ranges[v.ranges.from]
		}
		if v.mark == 0 {
			v.to = v.from // the scan frees its register at once
		}
		v.ranges.to, v.rest, v.mark = int32(len(a.ranges)), v.ranges.from+1, 0
	}
}

func (a *Allocator) search(id valueID) {
	v := &a.values[id]
	last, work := v.block, a.work[:0]
	reach := func(i, until int32) {
		if b := &a.blocks[i]; b.mark == id {
			b.until = max(b.until, until)
		} else {
			b.mark, b.until, work, last = id, until, append(work, i), max(last, i)
		}
	}
	for u := v.far; u != 0; u = a.far[u].previous {
		reach(a.far[u].block, a.far[u].at)
	}
	limit := max(a.steam, 64)
	for n := 0; n < len(work); n++ {
		if work[n] < v.block {
			a.fail(v.def, "its result is used where it is not defined")
			limit = -1
		}
		into := a.edgesInto(&a.blocks[work[n]])
		if limit -= len(into); limit < 0 {
			// Many values that are live in many blocks would take quadratic time. Too long a range does no harm.
			a.ranges, a.work, a.steam = append(a.ranges, span{v.from, int32(len(a.steps) - 1)}), work, 0
			return
		}
		for _, in := range into {
			if from := a.edges[in].from; from == v.block {
				v.to = a.blocks[from].to
			} else {
				reach(from, a.blocks[from].to)
			}
		}
	}
	for _, i := range work {
		a.seen[i>>6] |= 1 << (i & 63)
	}
	open := v.span
	for w := v.block >> 6; w <= last>>6; w++ {
		for set := a.seen[w]; set != 0; set &= set - 1 {
			b := &a.blocks[int(w)<<6+bits.TrailingZeros64(set)]
			if b.from != open.to {
				a.ranges, open.from = append(a.ranges, open), b.from
			}
			open.to = b.until
		}
		a.seen[w] = 0
	}
	a.ranges, a.work, a.steam = append(a.ranges, open), work, min(a.steam, limit)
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
	from, to := list.from, list.to
	for from < to {
		if middle := (from + to) >> 1; a.ranges[middle].to <= at {
			from = middle + 1
		} else {
			to = middle
		}
	}
	return a.ranges[from:list.to]
}

func (a *Allocator) covers(list span, at int32) bool {
	rest := a.rangesAfter(list, at)
	return len(rest) > 0 && rest[0].from <= at
}
