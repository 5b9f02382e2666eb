package regalloc

import (
	"github.com/tblgen/tblgen/codegen/internal/rank"
	"github.com/tblgen/tblgen/internal/reuse"
)

// planning gives webs their homes, in the whole function and then again in each loop.
type planning struct {
	units int32
	board []square  // for each 64 positions, one for each unit
	calls []uint64  // a bit for each position
	toll  []float64 // by position, what an instruction at each earlier call costs

	plan, plans int32 // the one in force, and how many there have been
	opened      mask  // the preserved registers that must be saved anyway
	planned     []valueID
	entering    []valueID // the values that are live into the loop just planned, and may have a home in it
	choosers    rank.List // twice a web, plus 1 for its choice of a preserved register
	pieces      []piece
	stakes      [maxUnits]float32 // the weight of the webs that had each register before, and are yet to choose
	undo        []oldHome
	loops       []openLoop
}

// square says what a register is wanted for, with a bit for each of 64 positions.
type square struct {
	claims uint64 // it is a web's home there
	fixed  uint64 // an instruction names it
	wishes uint64 // a web would save a copy there
}

// piece is the part of a live range that lies in one row of the board.
type piece struct {
	row  int32 // the index of its first square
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
	words := int(n>>6 + 2)
	a.units = int32(len(a.wholes))
	a.board, a.calls, a.toll = reuse.Zeroed(a.board, words*len(a.wholes)), reuse.Zeroed(a.calls, words), reuse.Sized(a.toll, int(n))
	sum := 0.0
	steps, toll := a.steps, a.toll[:len(a.steps)]
	for at := range steps {
		s := &steps[at]
		toll[at] = sum
		if s.writes|s.pinned|mask(s.call) == 0 {
			continue
		}
		row, bit := a.board[at>>6*len(a.wholes):], uint64(1)<<(at&63)
		for set := s.writes | s.pinned; set != 0; set &= set - 1 {
			row[set.first()].fixed |= bit
		}
		if s.call != 0 {
			sum += float64(s.cost)
			a.calls[at>>6] |= bit
		}
	}
}

func (a *Allocator) planFunction() {
	a.plan, a.plans, a.opened, a.steam = 1, 1, a.written, 1<<16+16*len(a.steps)
	a.planned, a.loops, a.undo = a.planned[:0], a.loops[:0], a.undo[:0]
	all := span{0, int32(len(a.steps) - 1)}
	for id := undefined + 1; int(id) < len(a.webs); id++ {
		w := &a.webs[id]
		if w.weight <= 0 {
			continue
		}
		if w.plan, w.before = 1, none; !w.brief {
			a.planned = append(a.planned, id)
		}
		if w.hint != none && a.crossingOf(id, w.toll) < w.hintCost && a.cut(w, all) {
			a.wish(w.hint)
		}
	}
	a.giveHomes(all)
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
	events := a.events[header.events:]
	if int(header.after) < len(a.blocks) {
		events = events[:a.blocks[header.after].events-header.events]
	}
	a.weigh(events, outer)
	for _, in := range a.edgesInto(header) {
		e := &a.edges[in]
		if e.from >= a.current {
			break
		}
		exit := &a.blocks[e.from].exit
		for holders, set := a.holdersOf(exit), exit.busy; set != 0; set &= set - 1 {
			r := set.first()
			id, dirty := holders[r&63], exit.dirty&only(r) != 0
			w := &a.webs[a.values[id].web]
			if !a.covers(w.ranges, within.from) || !dirty && w.plan != a.plan && (w.plan != outer || w.home == none) {
				continue
			}
			if a.include(id, outer).weight += 2 * e.cost; dirty {
				w.weight += e.cost
			}
			if w.before == none {
				w.before = r
			}
		}
	}
	a.pieces = appendPieces(a.pieces[:0], within, a.units)
	for _, p := range a.pieces {
		for row, r := a.board[p.row:][:a.units], 0; r < len(row); r++ {
			row[r].claims &^= p.bits
		}
	}
	for _, id := range a.planned {
		w := &a.webs[id]
		w.toll, w.length = a.tollOf(w, within)
	}
	a.giveHomes(within)
	return true
}

// weigh adds some events of the loop that is being planned to the weights of their webs.
func (a *Allocator) weigh(events []event, outer int32) {
	values, webs := a.values, a.webs
	for i := range events {
		e := &events[i]
		v := &values[e.value]
		w := &webs[v.web]
		if v.mark != a.stamp {
			if e.value == undefined {
				continue
			}
			a.include(e.value, outer)
		}
		w.weight += e.weight
	}
}

// include makes the web of a value a part of the loop's plan, given the plan around that.
func (a *Allocator) include(id valueID, outer int32) *web {
	v := &a.values[id]
	w := &a.webs[v.web]
	if w.plan != a.plan {
		a.undo, a.planned = append(a.undo, oldHome{v.web, w.plan, w.home}), append(a.planned, v.web)
		if w.before = w.home; w.plan != outer {
			w.before = none
		}
		w.plan, w.home, w.weight = a.plan, none, 0
	}
	if v.mark != a.stamp && v.block < a.current && a.entersLive(v, a.current) != 0 {
		a.entering = append(a.entering, id)
		w.weight -= a.blocks[a.current].entryCost // it must be loaded, unless it is found in a register on the way in
	}
	v.mark = a.stamp
	return w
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
