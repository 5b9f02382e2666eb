package regalloc

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// shuffling puts moves that happen at once into an order.
type shuffling struct {
	readers []int32 // by place, how many moves are yet to read it
	writers []int32 // by place, one more than the index of the move that is yet to write it
	pending []move  // a copy, since breaking a cycle changes one, and edges are still compared by theirs
	ready   []int32
	kept    mask            // the registers that have what they must have in the end
	awaited mask            // those that have readers
	widths  [maxUnits]width // by the first unit of a file, one more than that of its widest value; all 0 until needed
	parking [2][numWidths]place
}

func (a *Allocator) startShuffling() {
	n := int(inSlot) + len(a.slots) + 2*numWidths
	a.widths = [maxUnits]width{}
	a.readers, a.writers, a.parking = reuse.Zeroed(a.readers, n), reuse.Zeroed(a.writers, n), [2][numWidths]place{}
}

// shuffle adds instructions for moves, of which no two have the same target. It destroys no register of a set, but for
// their targets.
func (a *Allocator) shuffle(moves []move, keep mask) {
	a.kept, a.awaited, a.ready = keep, 0, a.ready[:0]
	a.pending = append(a.pending[:0], moves...)
	moves = a.pending
	for i, m := range moves {
		a.writers[m.to], a.kept = int32(i)+1, a.kept&^unitAt(m.to)
		if m.from != remaking {
			a.readers[m.from]++
			a.awaited |= unitAt(m.from)
		}
	}
	for i := len(moves) - 1; i >= 0; i-- {
		if a.readers[moves[i].to] == 0 {
			a.ready = append(a.ready, int32(i))
		}
	}
	for next := 0; ; {
		for len(a.ready) > 0 {
			m := moves[a.ready[len(a.ready)-1]]
			a.ready = a.ready[:len(a.ready)-1]
			a.transfer(m)
			a.writers[m.to], a.kept = 0, a.kept|unitAt(m.to)
			a.finishReading(m.from)
		}
		for next < len(moves) && a.writers[moves[next].to] == 0 {
			next++
		}
		if next == len(moves) {
			return
		}
		// Only cycles are left. One move reads its value from somewhere else.
		m := &moves[next]
		aside := *m
		if r := a.scratch(m.value); r != none {
			aside.to = place(r)
		} else {
			aside.to = a.park(0, m.width)
		}
		a.transfer(aside)
		a.readers[aside.to]++
		m.from, a.awaited = aside.to, a.awaited|unitAt(aside.to)
		a.finishReading(aside.from)
	}
}

func unitAt(p place) mask { return 1 << uint32(p) }

func (a *Allocator) finishReading(p place) {
	if p == remaking {
		return
	}
	if a.readers[p]--; a.readers[p] == 0 {
		if a.awaited &^= unitAt(p); a.writers[p] != 0 {
			a.ready = append(a.ready, a.writers[p]-1)
		}
	}
}

// scratch returns a register that could hold a value and holds nothing, or none.
func (a *Allocator) scratch(id valueID) unit {
	if free := a.classes[a.values[id].class].file & a.spare() &^ (a.kept | a.awaited); free != 0 {
		return free.first()
	}
	return none
}

// park returns one of two slots of a width that hold values only within a shuffle.
func (a *Allocator) park(n int, w width) place {
	if a.parking[n][w] == 0 {
		a.parking[n][w] = inSlot + a.newSlot(w)
	}
	return a.parking[n][w]
}

func (a *Allocator) transfer(m move) {
	v := &a.values[m.value]
	switch {
	case m.to < inSlot && m.from == remaking:
		a.remake(v, unit(m.to))
	case m.to < inSlot && m.from < inSlot:
		a.move(unit(m.to), unit(m.from), m.width)
	case m.to < inSlot:
		a.emit(mir.Reload, 1, a.result(unit(m.to), m.width), a.slots[m.from-inSlot].operand)
	case m.from != remaking && m.from < inSlot:
		s := &a.slots[m.to-inSlot]
		a.emit(mir.Spill, 0, s.operand, a.parts[m.from][s.width].Operand(0))
	default:
		r, borrowed := a.scratch(m.value), move{}
		if r == none {
			file := a.classes[v.class].file
			r = (file & a.usable).first()
			w := a.widest(file)
			borrowed = move{to: a.park(1, w), from: place(r), width: w}
			a.transfer(borrowed)
		}
		a.transfer(move{to: place(r), from: m.from, value: m.value, width: m.width})
		a.transfer(move{to: m.to, from: place(r)})
		if borrowed.to != 0 {
			a.transfer(move{to: borrowed.from, from: borrowed.to, width: borrowed.width})
		}
	}
}

// widest returns the width of the widest value in a file of registers.
func (a *Allocator) widest(file mask) width {
	if a.widths == [maxUnits]width{} {
		for id := undefined + 1; int(id) < len(a.values); id++ {
			v := &a.values[id]
			if w := &a.widths[a.classes[v.class].file.first()&63]; *w <= v.width {
				*w = v.width + 1
			}
		}
	}
	return a.widths[file.first()] - 1
}
