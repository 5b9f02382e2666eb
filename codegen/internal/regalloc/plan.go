package regalloc

import (
	"sort"

	"github.com/tblgen/tblgen/internal/reuse"
)

// planning gives webs their homes, in the whole function and then again in each loop.
type planning struct {
	words  int32     // in a row, which has a bit for each position
	claims []uint64  // a row for each unit: it is a web's home there
	fixed  []uint64  // likewise: an instruction names it
	wishes []uint64  // likewise: a web would save a copy there
	calls  []uint64  // a row
	toll   []float64 // by position, what an instruction at each earlier call costs

	plan, plans int32 // the one in force, and how many there have been
	opened      mask  // the preserved registers that must be saved anyway
	planned     []valueID
	entering    []valueID // the values that are live into the loop just planned, and may have a home in it
	pieces      []piece
	stakes      [maxUnits]float32 // the weight of the webs that had each register before, and are yet to choose
	undo        []oldHome
	loops       []openLoop
}

// piece is a part of a live range, as a word of a row.
type piece struct {
	word int32
	bits uint64
}

type oldHome struct {
	web, plan int32
	home      unit
}

type openLoop struct{ after, plan, undo int32 }

// home returns the home of a web in the present plan, or none.
func (a *Allocator) home(w *web) unit {
	if w.plan != a.plan {
		return none
	}
	return w.home
}

// markSteps notes where instructions name or destroy registers.
func (a *Allocator) markSteps() {
	n := int32(len(a.steps))
	a.words = n>>6 + 2
	size := int(a.words) * len(a.wholes)
	a.claims, a.fixed, a.calls, a.toll = reuse.Zeroed(a.claims, size), reuse.Zeroed(a.fixed, size), reuse.Zeroed(a.calls, int(a.words)), a.toll[:0]
	a.wishes = reuse.Zeroed(a.wishes, size)
	sum := 0.0
	for at := range n {
		s := &a.steps[at]
		for set := s.writes | s.pinned; set != 0; set &= set - 1 {
			a.fixed[int32(set.first())*a.words+at>>6] |= 1 << (at & 63)
		}
		if a.toll = append(a.toll, sum); s.call != 0 {
			sum += float64(s.cost)
			a.calls[at>>6] |= 1 << (at & 63)
		}
	}
}

func (a *Allocator) planFunction() {
	a.plan, a.plans, a.opened, a.steam = 1, 1, a.written, 1<<16+16*len(a.steps)
	a.planned, a.loops, a.undo = a.planned[:0], a.loops[:0], a.undo[:0]
	for i := range a.events {
		e := &a.events[i]
		id := a.values[e.value].web
		w := &a.webs[id]
		if w.weight += e.weight; w.plan == 0 {
			w.plan, w.before, a.planned = 1, none, append(a.planned, id)
		}
	}
	a.giveHomes(span{0, int32(len(a.steps) - 1)})
}

// planLoop makes a plan for the loop of the present block, unless planning has taken too long.
func (a *Allocator) planLoop(header *block) bool {
	within := span{header.from, a.blocks[header.after-1].to}
	if a.steam -= int(within.to - within.from); a.steam < 0 {
		return false
	}
	outer := a.plan
	a.loops = append(a.loops, openLoop{header.after, outer, int32(len(a.undo))})
	a.plans++
	a.plan, a.planned, a.entering = a.plans, a.planned[:0], a.entering[:0]
	a.stamp++
	include := func(id valueID) *web {
		v := &a.values[id]
		w := &a.webs[v.web]
		if w.plan != a.plan {
			a.undo, a.planned = append(a.undo, oldHome{v.web, w.plan, w.home}), append(a.planned, v.web)
			if w.before = w.home; w.plan != outer {
				w.before = none
			}
			w.plan, w.home, w.weight = a.plan, none, 0
		}
		if v.start < within.from && v.mark != a.stamp && a.lives(v, within.from) {
			v.mark, a.entering = a.stamp, append(a.entering, id)
			w.weight -= header.entryCost // it must be loaded, unless it is found in a register below
		}
		return w
	}
	first := sort.Search(len(a.events), func(i int) bool { return a.events[i].visit >= 2*within.from })
	for i := first; i < len(a.events) && a.events[i].visit < 2*within.to; i++ {
		include(a.events[i].value).weight += a.events[i].weight
	}
	for _, in := range a.edgesInto(header) {
		e := &a.edges[in]
		if e.from >= a.current {
			break
		}
		for _, h := range a.statesOf(a.blocks[e.from].exit) {
			w := &a.webs[a.values[h.value].web]
			if !a.covers(w.ranges, within.from) || !h.dirty && w.plan != a.plan && (w.plan != outer || w.home == none) {
				continue
			}
			if include(h.value).weight += 2 * e.cost; h.dirty {
				w.weight += e.cost
			}
			if w.before == none {
				w.before = h.reg
			}
		}
	}
	a.pieces = appendPieces(a.pieces[:0], within)
	for set := a.usable; set != 0; set &= set - 1 {
		a.release(set.first())
	}
	a.giveHomes(within)
	return true
}

// leaveLoops goes back to the plan of the loop that the present block is in.
func (a *Allocator) leaveLoops() {
	for n := len(a.loops) - 1; n >= 0 && a.loops[n].after <= a.current; n-- {
		l := a.loops[n]
		for _, old := range a.undo[l.undo:] {
			a.webs[old.web].plan, a.webs[old.web].home = old.plan, old.home
		}
		a.plan, a.undo, a.loops = l.plan, a.undo[:l.undo], a.loops[:n]
	}
}
