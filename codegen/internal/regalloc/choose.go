package regalloc

import (
	"math"
	"math/bits"
)

// saveCost is what it costs to save and restore a preserved register. It is less than two instructions, since those
// are short and nothing waits for them.
const saveCost = 0.25

// take returns a free register of a set for a value, and frees one if it must.
func (a *Allocator) take(id valueID, allowed mask) unit {
	if allowed == 0 {
		a.fail(a.before, "it needs more registers than there are")
		return 0
	}
	v := &a.values[id]
	if r := a.home(&a.webs[v.web]); only(r)&allowed != 0 {
		if a.busy&only(r) != 0 {
			a.vacate(r)
		}
		return r
	}
	free := allowed &^ a.busy
	if cheap := free & a.spare(); cheap != 0 {
		free = cheap
	} else if allowed&a.busy != 0 && a.cost < saveCost {
		free = 0
	}
	if free != 0 {
		r, _ := a.roomiest(v, free)
		return r
	}
	r := a.victim(allowed & a.busy)
	a.vacate(r)
	return r
}

// spare returns the registers that can be written at no further cost.
func (a *Allocator) spare() mask { return a.usable &^ (a.preserved &^ (a.opened | a.written)) }

// room returns for how many positions from the present one, up to 64, nothing else wants a register.
func (a *Allocator) room(r, hint unit) int32 {
	word, shift := a.at>>6, a.at&63
	this, next := &a.board[word*a.units+int32(r)], &a.board[(word+1)*a.units+int32(r)]
	low, high := this.claims|this.fixed, next.claims|next.fixed
	if r != hint {
		low, high = low|this.wishes, high|next.wishes
	}
	if only(r)&a.preserved == 0 {
		low, high = low|a.calls[word], high|a.calls[word+1]
	}
	return int32(bits.TrailingZeros64(low>>shift | high<<(64-shift)))
}

// roomiest returns the register of a set in which a value can stay longest, and for how long.
func (a *Allocator) roomiest(v *value, free mask) (best unit, most int32) {
	a.advance(v, a.at)
	w, need := &a.webs[v.web], min(max(v.to-a.at, 0), 64)
	most = -1
	for _, set := range [...]mask{free & only(w.hint), free & only(w.last), free &^ a.preserved, free & a.preserved} {
		for ; set != 0; set &= set - 1 {
			if n := a.room(set.first(), w.hint); n > most {
				if best, most = set.first(), n; n >= need {
					return best, n
				}
			}
		}
	}
	return best, most
}

// victim returns the register of a set whose value is missed least.
func (a *Allocator) victim(set mask) unit {
	b := &a.blocks[a.current]
	best, least, loopEnd := set.first(), float32(math.MaxFloat32), int32(len(a.steps))
	if b.loop >= 0 {
		loopEnd = a.blocks[a.blocks[b.loop].after-1].to
	}
	for ; set != 0; set &= set - 1 {
		r := set.first()
		v := &a.values[a.holders[r&63]]
		w := &a.webs[v.web]
		cost, distance := float32(1), a.nextVisit(w, a.at)/2-a.at
		if v.remade {
			cost = remakeCost
		} else if a.dirty&only(r) != 0 && v.stores < a.blocks[v.block].cost {
			cost += min(1, a.blocks[v.block].cost/b.cost)
		}
		if left := b.to - a.at; distance >= left && a.home(w) != none {
			distance = left + min(distance-left, 16)
		} else if distance >= loopEnd-a.at {
			distance = left + 256
		} else if distance >= left {
			distance = left + min(distance-left, 64) + 16
		}
		if cost /= float32(distance + 1); cost < least {
			best, least = r, cost
		}
	}
	return best
}

// vacate frees a register before the present instruction. Its value moves to another if it can stay there until it
// is used, and otherwise goes to memory.
func (a *Allocator) vacate(r unit) {
	id, dirty := a.holders[r&63], a.dirty&only(r) != 0
	v := &a.values[id]
	w, to := &a.webs[v.web], none
	if free := a.classes[v.class].file & a.spare() &^ (a.busy | a.locked | a.named); free != 0 && !v.remade {
		if to = a.home(w); only(to)&free == 0 {
			var room int32
			if to, room = a.roomiest(v, free); room < min(v.to-a.at, 64) && room < a.nextVisit(w, a.at+1)/2-a.at {
				to = none
			}
		}
	}
	if a.free(r); to != none {
		a.move(to, r, v.width)
		a.hold(id, to, dirty)
		w.last = to
	} else if cost := a.cost; dirty && !a.storeBeforeLoop(id, a.current, a.current+1, cost) {
		v.stores += cost
		a.stores = append(a.stores, store{a.spill(v.web, r), id})
	}
}

// storeBeforeLoop has a value stored on the way into a loop around a block, if that is cheaper than the given cost.
// The edges into the blocks from the given one on are settled.
func (a *Allocator) storeBeforeLoop(id valueID, b, settled int32, cost float32) bool {
	var best *block
	for n, loop := 0, a.blocks[b].loop; n < 8 && loop > a.values[id].block; n, loop = n+1, a.blocks[loop].outer {
		if header := &a.blocks[loop]; header.natural && loop < settled && header.entryCost < cost {
			best, cost = header, header.entryCost
		}
	}
	if best == nil {
		return false
	}
	r := holding(a.holdersOf(&best.entry), best.entry.busy, id)
	best.entry.dirty &^= only(r)
	return r != none
}

// wanted estimates the chance that a web is read, from a position in a block on, before a call would drive it from
// the given register.
func (a *Allocator) wanted(w *web, b, at int32, r unit) float32 {
	unknown := float32(0.1)
	if a.home(w) != none {
		unknown = 0.8
	}
	type path struct {
		block, at int32
		odds      float32
	}
	var queue [12]path
	queue[0] = path{b, at, 1}
	sum := float32(0)
	for i, n := 0, 1; i < n; i++ {
		p := queue[i]
		blk := &a.blocks[p.block]
		stop := blk.to
		if only(r)&a.preserved == 0 && a.toll[blk.to] > a.toll[p.at] {
			for stop = max(blk.firstCall, p.at); stop < min(blk.to, p.at+64) && a.steps[stop].call == 0; {
				stop++
			}
		}
		if visit := a.nextVisit(w, p.at); visit/2 <= min(stop, blk.to-1) {
			if visit&1 == 0 {
				sum += p.odds
			}
			continue
		}
		for j := blk.out.from; stop == blk.to && j < blk.out.to; j++ {
			e := &a.edges[j]
			next, odds := &a.blocks[e.to], float32(p.odds*e.odds)
			switch {
			case j-blk.out.from == 4: // a table of many
				sum += float32(p.odds * unknown * (1 - 4/float32(blk.out.to-blk.out.from)))
				j = blk.out.to
			case !a.covers(w.ranges, next.from):
			case e.to <= p.block: // what has a home is expected there at the top of a loop
				if a.home(w) != none {
					sum += odds
				}
			case n == len(queue) || odds < 0.05:
				sum += float32(odds * unknown)
			default:
				queue[n] = path{e.to, next.from, odds}
				n++
			}
		}
	}
	return sum
}
