package regalloc

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// spilling adds instructions, and keeps track of slots.
type spilling struct {
	inBlock mir.BlockID // where instructions are added
	before  mir.InstrID // likewise; 0 for the end

	stores   []store
	accesses []access
	slots    []slot
	pools    [numWidths][]int32 // indexes of slots
}

// store is one that is made as a value leaves its register.
type store struct {
	id    mir.InstrID
	value valueID
}

// access is an operand that must name the slot of a web, once that is known.
type access struct {
	operand uint32
	web     valueID
}

type slot struct {
	operand mir.Operand
	until   int32 // the end of the last web that has it
	width   width
}

// unlink takes an instruction out of its block. Its Prev and Next stay as they were.
func (a *Allocator) unlink(id mir.InstrID) {
	f := a.f
	in := &f.Instrs[id]
	b := &f.Blocks[in.Block]
	if in.Block = 0; in.Prev == 0 {
		b.First = in.Next
	} else {
		f.Instrs[in.Prev].Next = in.Next
	}
	if in.Next == 0 {
		b.Last = in.Prev
	} else {
		f.Instrs[in.Next].Prev = in.Prev
	}
}

func (a *Allocator) emit(op mir.Opcode, defs int, x, y mir.Operand) mir.InstrID {
	c := cursor.Cursor{F: a.f, Block: a.inBlock, Before: a.before, Pos: a.f.Instrs[a.before].Pos}
	return c.Physical(op, defs, x, y)
}

func (a *Allocator) result(r unit, w width) mir.Operand {
	a.written |= only(r)
	return a.parts[r][w].Operand(mir.Def)
}

func (a *Allocator) move(to, from unit, w width) {
	a.emit(mir.Copy, 1, a.result(to, w), a.parts[from][w].Operand(0))
}

// slotOf returns what stands for the slot of a web at the given operand.
func (a *Allocator) slotOf(web valueID, operand uint32) mir.Operand {
	a.webs[web].slot, a.accesses = -1, append(a.accesses, access{operand, web})
	return mir.Operand{Kind: mir.KindFrame, Index: uint32(web)}
}

func (a *Allocator) spill(web valueID, r unit) mir.InstrID {
	return a.emit(mir.Spill, 0, a.slotOf(web, uint32(len(a.f.Operands))), a.parts[r][a.webs[web].width].Operand(0))
}

// bring puts a value, which is in the given register or none, into another.
func (a *Allocator) bring(id valueID, from, to unit, w width) {
	switch v := &a.values[id]; {
	case from != none:
		a.move(to, from, w)
	case v.remade:
		a.remake(v, to)
	default:
		a.emit(mir.Reload, 1, a.result(to, w), a.slotOf(v.web, uint32(len(a.f.Operands))+1))
	}
}

func (a *Allocator) remake(v *value, r unit) {
	f := a.f
	in, ops := f.Instrs[v.def], f.Ops(v.def)
	in.First = uint32(len(f.Operands))
	f.Operands = append(append(f.Operands, a.classes[v.class].names[r].Operand(mir.Def)), ops[1:]...)
	f.Insert(&in, a.inBlock, a.before)
	a.written |= only(r)
}

// placeStores stores a value once, as it is made, where that is no dearer than all its stores at evictions.
func (a *Allocator) placeStores() {
	f := a.f
	for id := undefined + 1; int(id) < len(a.values); id++ {
		v := &a.values[id]
		if v.stores == 0 || v.first == none || v.stores < a.blocks[v.block].cost {
			continue
		}
		v.atStart, a.inBlock = true, a.blocks[v.block].id
		if a.before = f.Instrs[v.def].Next; v.def == 0 {
			a.before = f.Blocks[a.inBlock].First
		}
		a.spill(v.web, v.first)
	}
	for _, s := range a.stores {
		if a.values[s.value].atStart {
			a.unlink(s.id)
		}
	}
}

// assignSlots lets webs of one width share a slot where one ends before the other starts.
func (a *Allocator) assignSlots() {
	a.slots = a.slots[:0]
	var turn [numWidths]int
	for i := range a.pools {
		a.pools[i] = a.pools[i][:0]
	}
	shares := a.f.Traits&mir.CallsReturnsTwice == 0
	for id := range a.webs { // in the order of their starts
		w := &a.webs[id]
		if w.slot == 0 {
			continue
		}
		pool := a.pools[w.width]
		for n := min(len(pool), 32); shares && n > 0 && w.slot < 0; n-- { // a bound keeps the work linear
			turn[w.width] = (turn[w.width] + 1) % len(pool)
			if s := pool[turn[w.width]]; a.slots[s].until <= a.ranges[w.ranges.from].from {
				w.slot = s + 1
			}
		}
		if w.slot < 0 {
			w.slot = a.newSlot(w.width) + 1
			a.pools[w.width] = append(pool, w.slot-1)
		}
		a.slots[w.slot-1].until = a.ranges[w.ranges.to-1].to
	}
	for _, x := range a.accesses {
		a.f.Operands[x.operand] = a.slots[a.webs[x.web].slot-1].operand
	}
}

func (a *Allocator) newSlot(w width) int32 {
	object := mir.StackObject{Size: 4 << w, Align: min(4<<w, 16), Kind: mir.SpillSlot}
	a.slots = append(a.slots, slot{operand: a.f.AddStackObject(object), width: w})
	return int32(len(a.slots) - 1)
}
