package regalloc

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// hoist puts the moves of an edge before the branch, if the other way does not mind and is not much likelier. That
// saves a jump.
func (a *Allocator) hoist(e *edge) bool {
	from, moves := &a.blocks[e.from], a.movesOf(e)
	both, branch := a.edgesFrom(from), &a.steps[from.to-1]
	if len(both) != 2 || from.hoisted || branch.kind != terminators || branch.writes != 0 || branch.call != 0 {
		return false
	}
	other := &both[0]
	if other == e {
		other = &both[1]
	}
	if float32(len(moves))*other.cost > 2*e.cost+sizeCost {
		return false
	}
	needed := a.steps[from.to-2].pinned
	for _, r := range a.refsAt(from.to - 1) {
		needed |= only(r.reg)
	}
	var changed mask
	noisy, reads := false, false
	for _, m := range moves {
		if m.to >= inSlot {
			return false
		}
		changed |= only(unit(m.to))
		noisy, reads = noisy || m.from == remaking && a.values[m.value].noisy, reads || m.from != remaking
	}
	for holders, set := a.holdersOf(&from.exit), changed&from.exit.busy; set != 0; set &= set - 1 {
		if id := holders[set.first()&63]; a.entersLive(&a.values[id], other.to) != 0 || slices.Contains(a.argsOf(other), id) {
			return false
		}
	}
	if a.inBlock, a.before = from.id, branch.id; changed&needed != 0 {
		return false
	}
	if noisy && a.steps[from.to-2].flags && (reads || !a.passFlags(changed)) {
		return false
	}
	from.hoisted = true
	a.shuffle(moves, needed|from.exit.busy|a.blocks[e.to].entry.busy)
	return true
}

// passFlags moves the place for new instructions back over the one before it, if that sets the flags afresh and names
// none of some registers.
func (a *Allocator) passFlags(changed mask) bool {
	id, sets := a.f.Instrs[a.before].Prev, 0
	var flags mir.PhysReg
	for _, o := range a.f.Ops(id) {
		switch {
		case o.Kind == mir.KindClobbers:
			return false
		case o.Kind != mir.KindPhys || o.Index == 0 || a.physicals[o.Index].reserved:
		case a.physicals[o.Index].bit&changed != 0:
			return false
		case a.physicals[o.Index].bit == 0:
			if o.Flags&mir.Def == 0 {
				return false
			}
			flags, sets = mir.PhysReg(o.Index), sets+1
		}
	}
	for next := a.before; next != 0; next = a.f.Instrs[next].Next {
		for _, o := range a.f.Ops(next) {
			if o.Kind == mir.KindPhys && o.Index != 0 && a.physicals[o.Index].bit == 0 && !a.physicals[o.Index].reserved && o.Index != uint32(flags) {
				return false
			}
		}
	}
	a.before = id
	return sets == 1
}
