package regalloc

import (
	"math/bits"
	"slices"
)

// state says which values are in registers, at the start or the end of a block.
type state struct {
	busy, dirty mask
	holders     int32 // in scanning.states; they go by unit, up to the last that is busy
}

// holdersOf returns the values of a state by unit. Only those of its busy registers mean anything.
func (a *Allocator) holdersOf(s *state) *[maxUnits]valueID {
	return (*[maxUnits]valueID)(a.states[s.holders:][:maxUnits])
}

// agree returns the registers of a set that hold the same value in two states.
func agree(x, y *[maxUnits]valueID, set mask) (same mask) {
	for ; set != 0; set &= set - 1 {
		r, bit := set.first()&63, set&-set
		if x[r] != y[r] {
			bit = 0
		}
		same |= bit
	}
	return same
}

// holding returns the register of a set that holds a value, or none.
func holding(holders *[maxUnits]valueID, set mask, id valueID) unit {
	for ; set != 0; set &= set - 1 {
		if holders[set.first()&63] == id {
			return set.first()
		}
	}
	return none
}

// placeIn returns the register that holds a value in a state, or none.
func (a *Allocator) placeIn(s *state, id valueID) unit {
	holders, r := a.holdersOf(s), a.values[id].first
	switch {
	case a.values[id].floats():
		return none
	case only(r)&s.busy != 0 && holders[r&63] == id:
		return r
	}
	return holding(holders, s.busy, id)
}

// liveInto returns the registers of a set whose values are live into a block.
func (a *Allocator) liveInto(holders *[maxUnits]valueID, set mask, b int32) (live mask) {
	for ; set != 0; set &= set - 1 {
		r := set.first() & 63
		live |= a.entersLive(&a.values[holders[r]], b) << r
	}
	return live
}

// snapshot notes the present state, and leaves room after it for holdersOf.
func (a *Allocator) snapshot(s *state) {
	n := len(a.states)
	if s.busy, s.dirty, s.holders = a.busy, a.dirty, int32(n); cap(a.states)-n < maxUnits {
		a.states = slices.Grow(a.states, n+maxUnits)
	}
	a.states = append(a.states, a.holders[:bits.Len64(uint64(a.busy))]...)
}

// holdAll puts into a set of free registers what another state has there.
func (a *Allocator) holdAll(holders *[maxUnits]valueID, set, dirty mask) {
	a.busy, a.dirty = a.busy|set, a.dirty|dirty&set
	for ; set != 0; set &= set - 1 {
		r := set.first() & 63
		a.holders[r], a.values[holders[r]].reg = holders[r], r
	}
}
