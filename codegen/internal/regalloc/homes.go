package regalloc

import (
	"math"
	"math/bits"
	"slices"
)

// crossingCost is what it costs to save a value around a call, with the moves that follow where paths join.
const crossingCost = 2.5

func (a *Allocator) crossingOf(id valueID, toll float32) float32 {
	if a.values[id].remade {
		return remakeCost * toll
	}
	return crossingCost * toll
}

// giveHomes lets the planned webs choose, by what they stand to gain. One that is live across calls chooses twice:
// any register by its weight, and a preserved one by what the calls cost it. So a value that is much used, but seldom
// sees a call, leaves the preserved registers to those that need them.
func (a *Allocator) giveHomes(within span) {
	a.choosers.Reset()
	a.stakes = [maxUnits]float32{}
	for _, id := range a.planned {
		w := &a.webs[id]
		if w.weight <= 0 {
			continue
		}
		w.crossing = a.crossingOf(id, w.toll)
		// A long web keeps more others from its register. By weight for each position, though, the short ones would
		// leave no register free for long.
		size := float32(math.Sqrt(float64(w.length + 8)))
		if w.crossing < w.weight {
			a.choosers.Add(2*id, w.weight/size)
		}
		if w.toll > 0 {
			a.choosers.Add(2*id+1, min(w.weight, float32(0.8*w.crossing)+float32(0.2*w.weight))/size)
		}
		if w.before != none {
			a.stakes[w.before] += w.weight
		}
	}
	for _, chooser := range a.choosers.Sorted() {
		w := &a.webs[chooser.Index>>1]
		if only(w.home)&a.preserved != 0 || !a.cut(w, within) {
			continue
		}
		var r unit
		if chooser.Index&1 == 0 {
			r = a.chooseAny(w)
		} else {
			r = a.choosePreserved(w)
		}
		if r == none {
			continue
		}
		if w.home != none {
			a.release(w.home)
		} else if w.before != none {
			a.stakes[w.before] -= w.weight
		}
		w.home, a.opened = r, a.opened|only(r)
		a.claim(r)
	}
}

// cut sets the pieces to those of a web, unless they are many and planning has taken too long.
func (a *Allocator) cut(w *web, within span) bool {
	pieces, ranges, units := a.pieces[:0], a.rangesAfter(w.ranges, within.from), a.units
	for _, r := range ranges {
		if r.from >= within.to {
			break
		}
		if r = (span{max(r.from, within.from), min(r.to, within.to)}); r.to-r.from > 1024 && a.steam < 0 {
			return false
		}
		pieces = appendPieces(pieces, r, units)
	}
	a.pieces, a.steam = pieces, a.steam-len(pieces)/8
	return true
}

func appendPieces(pieces []piece, r span, units int32) []piece {
	row, last, set := r.from>>6*units, (r.to-1)>>6*units, ^uint64(0)<<(r.from&63)
	for ; row < last; row, set = row+units, ^uint64(0) {
		pieces = append(pieces, piece{row, set})
	}
	return append(pieces, piece{row, set & (^uint64(0) >> (-r.to & 63))})
}

func (a *Allocator) claim(r unit) {
	column := a.board[r:]
	for _, p := range a.pieces {
		column[p.row].claims |= p.bits
	}
}

func (a *Allocator) release(r unit) {
	for _, p := range a.pieces {
		a.board[p.row+int32(r)].claims &^= p.bits
	}
}

// wish asks others to leave a register free for the pieces, if it is now.
func (a *Allocator) wish(r unit) {
	if free, _ := a.look(r); free {
		for _, p := range a.pieces {
			a.board[p.row+int32(r)].wishes |= p.bits
		}
	}
}

// look reports whether a register is free for the pieces and, if so, whether some web wishes for it there.
func (a *Allocator) look(r unit) (free, wished bool) {
	wishes := uint64(0)
	for _, p := range a.pieces {
		s := &a.board[p.row+int32(r)]
		if (s.claims|s.fixed)&p.bits != 0 {
			return false, false
		}
		wishes |= s.wishes & p.bits
	}
	return true, wishes != 0
}

// vacant returns the register of a set that suits a web best, among those that nothing else wants in its range.
func (a *Allocator) vacant(w *web, set mask) unit {
	for _, r := range [...]unit{w.before, w.hint} {
		if set&only(r) != 0 {
			if free, _ := a.look(r); free {
				return r
			}
			set &^= only(r)
		}
	}
	best, least := none, float32(math.MaxFloat32)
	for ; set != 0 && least > 0; set &= set - 1 {
		r := set.first()
		harm := a.stakes[r&63]
		if harm >= least {
			continue
		}
		free, wished := a.look(r)
		if wished {
			harm += sizeCost
		}
		if free && harm < least {
			best, least = r, harm
		}
	}
	return best
}

// choosePreserved tries first those that must be saved anyway.
func (a *Allocator) choosePreserved(w *web) unit {
	r := a.vacant(w, w.allowed&a.preserved&a.opened)
	if r == none {
		r = a.vacant(w, w.allowed&a.preserved&^a.opened)
	}
	return r
}

func (a *Allocator) chooseAny(w *web) unit {
	if w.crossing == 0 && only(w.before)&w.allowed&a.preserved != 0 && a.vacant(w, only(w.before)) != none {
		return w.before
	}
	if r := a.vacant(w, w.allowed&^a.preserved); r != none {
		return r
	}
	if r := a.choosePreserved(w); r != none {
		return r
	}
	// It can step aside where an instruction names its home, if that is seldom.
	best, least := none, w.weight-w.crossing
	for set := w.allowed &^ a.preserved; set != 0; set &= set - 1 {
		r := set.first()
		if slices.ContainsFunc(a.pieces, func(p piece) bool { return a.board[p.row+int32(r)].claims&p.bits != 0 }) {
			continue
		}
		cost := float32(0)
		for _, p := range a.pieces {
			met := a.board[p.row+int32(r)].fixed & p.bits
			for starts := met &^ (met << 1); starts != 0 && cost < least; starts &= starts - 1 {
				cost += a.steps[int(p.row/a.units)<<6+bits.TrailingZeros64(starts)].cost
			}
		}
		if cost < least {
			best, least = r, cost
		}
	}
	return best
}
