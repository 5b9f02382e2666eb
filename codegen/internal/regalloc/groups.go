package regalloc

import (
	"math"
	"math/bits"

	"github.com/tblgen/tblgen/internal/reuse"
)

// group is up to 64 values whose liveness is found together. It has a set for each of some blocks, and then one for all the others.
type group struct {
	sets, firstBlock int32
	blocks           uint32
	uses             int32 // where they end in liveness.sorted
}

// flowing has the values of a group that are live into a block and out of it, that it makes, and that it has passed back.
type flowing struct{ in, out, made, sent uint64 }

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
