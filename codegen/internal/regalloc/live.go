package regalloc

import (
	"math"
	"math/bits"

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

// group has a set for some blocks, and then one for all the others.
type group struct {
	sets, firstBlock int32
	blocks           uint32
	uses             int32 // where they end in liveness.sorted
}

type flowing struct{ in, out, made, sent uint64 }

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

// sortUses puts the far uses in the order of their groups, and has each name a bit in the place of its value.
func (a *Allocator) sortUses() {
	for i := range a.far {
		u := &a.far[i]
		u.value = a.values[u.value].rank
		a.groups[u.value>>6].uses++
	}
	total := int32(0)
	for i := range a.groups {
		a.groups[i].uses, total = total, total+a.groups[i].uses
	}
	a.sorted = reuse.Sized(a.sorted, len(a.far))
	for _, u := range a.far {
		g := &a.groups[u.value>>6]
		a.sorted[g.uses] = farUse{u.value & 63, u.block, u.at}
		g.uses++
	}
}

// follow finds the ranges of a group's values, by going back from their uses to their definitions.
func (a *Allocator) follow(g *group, members []valueID, uses []farUse) {
	first, last := a.values[members[0]].block, a.values[members[len(members)-1]].block
	for k, id := range members {
		a.bounds[k] = append(a.bounds[k][:0], a.values[id].start)
	}
	for _, u := range uses {
		if last = max(last, u.block); u.block < first {
			a.failUndefined(members, 1<<u.value)
			return
		}
	}
	limit, done := max(a.steam, 256), false
	if int(last-first) > limit {
		last = first
	} else {
		a.seed(members, uses)
		last, done = a.propagate(members, first, last, limit)
	}
	if g.sets = int32(len(a.sets)); done {
		g.firstBlock, g.blocks = first, uint32(last+1-first)
		a.findBounds(first, last, uses)
	} else { // Many values that are live in many blocks would take quadratic time. Too long a range does no harm.
		a.sets = append(a.sets, math.MaxUint64)
		for k := range members {
			a.bounds[k] = append(a.bounds[k], int32(len(a.steps)-1))
		}
	}
	clear(a.flows[first : last+1])
	for k, id := range members {
		v, bounds := &a.values[id], a.bounds[k]
		v.ranges.from, v.to, a.steam = int32(len(a.ranges)), bounds[1], a.steam-len(bounds)
		for ; len(bounds) >= 2; bounds = bounds[2:] {
			a.ranges = append(a.ranges, span{bounds[0], bounds[1]})
		}
		v.ranges.to, v.rest = int32(len(a.ranges)), v.ranges.from+1
	}
}

func (a *Allocator) seed(members []valueID, uses []farUse) {
	for k, id := range members {
		a.flows[a.values[id].block].made |= 1 << (k & 63)
	}
	for _, u := range uses {
		f, bit := &a.flows[u.block], uint64(1)<<(u.value&63)
		if f.in |= bit; u.at == a.blocks[u.block].to {
			f.out |= bit
		}
	}
}

func (a *Allocator) failUndefined(members []valueID, set uint64) {
	a.fail(a.values[members[bits.TrailingZeros64(set)]].def, "its result is used where it is not defined")
}

// propagate passes what is live into each block on to those that lead to it, in at most so many steps. It returns the
// last block that it has reached.
func (a *Allocator) propagate(members []valueID, first, last int32, limit int) (reached int32, done bool) {
	flows := a.flows
	for b := last; b > first; {
		f, next := &flows[b], b-1
		if fresh := f.in &^ f.sent; fresh != 0 {
			into := a.edgesInto(&a.blocks[b])
			f.sent, limit = f.in, limit-len(into)
			for _, in := range into {
				from := a.edges[in].from
				if from < first {
					a.failUndefined(members, fresh)
					return last, false
				}
				if int(from-b) > limit {
					a.steam = 0
					return last, false
				}
				p := &flows[from]
				if p.out, p.in = p.out|fresh, p.in|fresh&^p.made; from > b {
					if last = max(last, from); p.in != p.sent {
						next = max(next, from)
					}
				}
			}
		}
		if b, limit = next, limit-1; limit < 0 {
			a.steam = 0
			return last, false
		}
	}
	if a.steam = min(a.steam, limit) - int(last-first); flows[first].in != 0 {
		a.failUndefined(members, flows[first].in)
	}
	return last, a.err == nil
}

// findBounds notes where the values of a group come to life and die, and keeps the group's sets.
func (a *Allocator) findBounds(first, last int32, uses []farUse) {
	toggle := func(set uint64, at int32) {
		for ; set != 0; set &= set - 1 {
			bounds := &a.bounds[bits.TrailingZeros64(set)&63]
			*bounds = append(*bounds, at)
		}
	}
	live := uint64(0)
	for b := first; b <= last; b++ {
		f := &a.flows[b]
		toggle(f.in^live, a.blocks[b].from)
		for ; len(uses) > 0 && uses[0].block == b; uses = uses[1:] {
			if k := uses[0].value & 63; f.out>>k&1 == 0 { // a later use takes the place of an earlier
				a.bounds[k] = append(a.bounds[k][:(len(a.bounds[k])-1)|1], uses[0].at)
			}
		}
		live, a.sets = f.out, append(a.sets, f.in)
	}
	toggle(live, a.blocks[last].to)
	a.sets = append(a.sets, 0)
}

// entersLive returns 1 if a value is live into a block from those before it, and otherwise 0.
func (a *Allocator) entersLive(v *value, b int32) mask {
	g := &a.groups[v.rank>>6]
	set := a.sets[uint32(g.sets)+min(uint32(b-g.firstBlock), g.blocks)]
	return mask(set>>(v.rank&63)) & mask(uint32(v.block-b)>>31)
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
