package regalloc

import (
	"slices"

	"github.com/tblgen/tblgen/codegen/internal/flow"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// resolving makes the end of each block agree with the start of the next.
type resolving struct {
	moves []move
	keys  []uint64 // the edges into a block that have moves, each after a hash of those
}

// place is a unit, or inSlot plus a web or, once they are assigned, a slot. It is remaking for a value that is nowhere.
type place = int32

const (
	remaking place = -1
	inSlot   place = maxUnits
)

type move struct {
	to, from place
	value    valueID
	width    width
	saves    bool // it stores a value in its own slot
}

func (a *Allocator) resolve() {
	a.moves = a.moves[:0]
	for i := len(a.blocks) - 1; i > 0; i-- { // a loop's header comes last, since stores may be moved there
		if b := &a.blocks[i]; b.in.to-b.in.from > 1 {
			for _, in := range a.edgesInto(b) {
				a.listMoves(&a.edges[in])
			}
		}
	}
	a.placeStores()
	a.assignSlots()
	if len(a.moves) == 0 {
		return
	}
	a.startShuffling()
	for i := range a.blocks {
		if b := &a.blocks[i]; b.in.to-b.in.from > 1 {
			a.placeMoves(b)
		}
	}
}

func (a *Allocator) placeOf(v *value, r unit) place {
	switch {
	case r != none:
		return place(r)
	case v.remade:
		return remaking
	}
	return a.slotPlace(v)
}

func (a *Allocator) slotPlace(v *value) place {
	a.webs[v.web].slot = -1
	return inSlot + v.web
}

func (a *Allocator) listMoves(e *edge) {
	to := &a.blocks[e.to]
	exit, entry := &a.blocks[e.from].exit, &to.entry
	before, after, dirty := a.holdersOf(exit), a.holdersOf(entry), exit.dirty
	e.moves.from = int32(len(a.moves))
	if to.natural && e.to <= e.from && e.from < to.after {
		dirty = 0 // what was in its slot on the way into a loop is still there on the way round
	}
	wanted := entry.busy &^ to.phiRegs
	same := agree(before, after, wanted&exit.busy)
	left := exit.busy &^ same // those whose values have no register after the edge, as far as is known
	for set := wanted &^ (same &^ (dirty &^ entry.dirty)); set != 0; set &= set - 1 {
		r := set.first()
		id, from := after[r&63], r
		if v := &a.values[id]; only(r)&same == 0 {
			from = holding(before, left, id)
			left, a.moves = left&^only(from), append(a.moves, move{place(r), a.placeOf(v, from), id, v.width, false})
		}
		if only(r)&entry.dirty == 0 && only(from)&dirty != 0 {
			a.save(e, id, from)
		}
	}
	for set := a.liveInto(before, left&dirty, e.to); set != 0; set &= set - 1 {
		a.save(e, before[set.first()&63], set.first())
	}
	for k, arg := range a.argsOf(e) {
		phi, v := &a.values[to.phis.from+int32(k)], &a.values[arg]
		if arg == undefined {
			if phi.first == none {
				a.slotPlace(phi)
			}
			continue
		}
		switch r := a.placeIn(exit, arg); {
		case phi.first != none:
			if r != phi.first {
				a.moves = append(a.moves, move{place(phi.first), a.placeOf(v, r), arg, min(v.width, phi.width), false})
			}
		case v.web != phi.web:
			a.moves = append(a.moves, move{a.slotPlace(phi), a.placeOf(v, r), arg, v.width, false})
		case only(r)&exit.dirty != 0:
			a.save(e, arg, r)
		}
	}
	e.moves.to = int32(len(a.moves))
}

// save has the value of a register in its slot by the end of an edge.
func (a *Allocator) save(e *edge, id valueID, r unit) {
	if v := &a.values[id]; !a.storeBeforeLoop(id, e.from, e.to, e.cost) {
		v.stores += e.cost
		a.moves = append(a.moves, move{a.slotPlace(v), place(r), id, v.width, true})
	}
}

// settle names slots in the moves of an edge, drops those that are not needed after all, and returns a hash of the rest.
func (a *Allocator) settle(e *edge) (hash uint32) {
	kept := a.moves[e.moves.from:e.moves.from]
	for _, m := range a.moves[e.moves.from:e.moves.to] {
		if m.to >= inSlot {
			m.to = inSlot + a.webs[m.to-inSlot].slot - 1
		}
		if m.from >= inSlot {
			m.from = inSlot + a.webs[m.from-inSlot].slot - 1
		}
		if m.to != m.from && (!m.saves || !a.values[m.value].atStart) {
			if kept, hash = append(kept, m), hash*31+uint32(m.to)*1021+uint32(m.from); m.from == remaking {
				in := a.f.Ops(a.values[m.value].def)
				hash += uint32(in[min(1, len(in)-1)].Imm) * 8191
			}
		}
	}
	e.moves.to = e.moves.from + int32(len(kept))
	return hash
}

func (a *Allocator) movesOf(e *edge) []move { return a.moves[e.moves.from:e.moves.to] }

func (a *Allocator) sameMoves(x, y *edge) bool {
	return slices.EqualFunc(a.movesOf(x), a.movesOf(y), func(m, n move) bool {
		if m.to != n.to || m.from != n.from || m.width != n.width {
			return false
		}
		p, q := a.values[m.value].def, a.values[n.value].def
		return m.from != remaking || a.f.Instrs[p].Op == a.f.Instrs[q].Op && slices.Equal(a.f.Ops(p)[1:], a.f.Ops(q)[1:])
	})
}

// placeMoves adds the moves of the edges into a block. Edges that need a block of their own, and have the same moves,
// share it.
func (a *Allocator) placeMoves(to *block) {
	f := a.f
	a.keys = a.keys[:0]
	for _, in := range a.edgesInto(to) {
		e := &a.edges[in]
		if e.moves.from == e.moves.to {
			continue
		}
		hash := a.settle(e)
		if e.moves.from == e.moves.to {
			continue
		}
		from := &a.blocks[e.from]
		if first, reads := a.branchOf(from); from.out.to-from.out.from == 1 && !reads {
			a.inBlock, a.before = from.id, first
			a.shuffle(a.movesOf(e), to.entry.busy)
		} else {
			a.keys = append(a.keys, uint64(hash)<<32|uint64(in))
		}
	}
	if len(a.keys) > 1 {
		slices.Sort(a.keys)
	}
	var shared *edge
	var middle mir.BlockID
	for i, key := range a.keys {
		e := &a.edges[uint32(key)]
		from := a.blocks[e.from].id
		if shared != nil && a.sameMoves(shared, e) && (f.Blocks[from].Next != to.id || !flow.FallsThrough(f, from)) {
			flow.Retarget(f, from, to.id, middle)
			continue
		}
		if (i+1 == len(a.keys) || a.keys[i+1]>>32 != key>>32) && a.hoist(e) {
			continue
		}
		if !a.splits(from, to.id) {
			a.fail(f.Blocks[from].Last, "it leads to a block that other ways lead to")
			return
		}
		shared, middle = e, flow.SplitEdge(f, from, to.id, a.o.Jump)
		a.inBlock, a.before = middle, f.Blocks[middle].Last
		a.shuffle(a.movesOf(e), to.entry.busy)
	}
}

// splits reports whether an edge is one that a block can be put on.
func (a *Allocator) splits(from, to mir.BlockID) bool {
	f := a.f
	for id := f.Blocks[from].Last; id != 0 && a.props.Of(f.Instrs[id].Op)&mir.Terminator != 0; id = f.Instrs[id].Prev {
		if o := flow.Target(f, id); o != nil && o.Index == uint32(to) {
			return true
		}
	}
	return f.Blocks[from].Next == to && flow.FallsThrough(f, from)
}

// branchOf returns the first terminator of a block, or 0, and whether any reads a register.
func (a *Allocator) branchOf(b *block) (first mir.InstrID, reads bool) {
	s := &a.steps[b.to-1]
	if s.kind != terminators {
		return 0, false
	}
	before := &a.steps[b.to-2]
	return s.id, len(a.refsAt(b.to-1)) > 0 || before.flags || before.pinned|s.writes != 0 || s.call != 0
}
