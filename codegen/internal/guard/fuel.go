package guard

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// With the blocks in any order, a call can run each once, and again only after a jump back over it. So a function pays for all
// of its blocks as it starts, and the target of such a jump for all that the jump can have passed.
//
// Fuel lies in memory, and waiting for it would slow a short loop. That counts its turns in a register instead, and pays
// for a whole stint of them at once. Whatever is around it pays for the first.

const (
	shortFunction = 64   // one that has no more instructions than this, and calls none, pays only in its loops
	shortLoop     = 128  // the most instructions of a loop that counts its turns
	stint         = 8192 // the most that run between two of its payments
)

// price finds what each block must pay, and returns what the function must.
func (p *Pass) price() (total int64) {
	f, order := p.f, p.graph.Order
	for _, b := range order {
		at := &p.blocks[b]
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			at.size++
			at.calls = at.calls || isCall(f, id)
		}
		p.calls = p.calls || at.calls
	}
	for _, b := range order {
		at := &p.blocks[b]
		if at.start, at.turns = total, p.turns(b); at.turns > 0 {
			total += stint
		}
		total += at.size
		for _, to := range f.Successors(b) {
			if p.graph.Place(to) > p.graph.Place(b) {
				continue
			}
			if p.blocks[to].price = total - p.blocks[to].start; p.graph.Loop[b] != to {
				p.blocks[to].turns = 0 // the jump would start the count afresh
			}
		}
	}
	return total
}

func isCall(f *mir.Function, id mir.InstrID) bool {
	op := f.Instrs[id].Op
	if f.Machine.Props().Of(op)&mir.IsGeneric != 0 {
		return op == mir.GCall
	}
	for _, o := range f.Ops(id) {
		if o.Kind == mir.KindClobbers {
			return true
		}
	}
	return false
}

// turns returns a power of two, the turns in a stint, if a block is the header of a loop that can count them. Otherwise it is 0.
func (p *Pass) turns(header mir.BlockID) int64 {
	g, size := &p.graph, int64(0)
	if g.Loop[header] != header || !g.Reducible(header) || header == p.f.Entry {
		return 0
	}
	for _, b := range g.Blocks(header) {
		if size += p.blocks[b].size; size > shortLoop || p.blocks[b].calls || g.Loop[b] != header {
			return 0
		}
	}
	return stint >> bits.Len64(uint64(size-1))
}

// count adds the counter of a loop, which wraps round to zero once in a stint. It returns the test of that.
func (p *Pass) count(header mir.BlockID) mir.Reg {
	f, c := p.f, cursor.AfterPhis(p.f, header)
	next := f.NewReg(mir.S32, 0, 0)
	var incoming []mir.Operand
	for _, from := range p.blocks[header].predecessors {
		value := next
		if p.graph.Loop[from] != header {
			outside := cursor.BeforeTerminators(f, from)
			value = outside.Constant(mir.S32, 0)
		}
		incoming = append(incoming, value.Use(), from.Operand())
	}
	counter := c.Value(mir.GPhi, mir.S32, incoming...)
	c.Instr(mir.GAdd, 1, next.Def(), counter.Use(), c.Constant(mir.S32, 1<<32/p.blocks[header].turns).Use())
	return compare(&c, mir.IntEQ, next, 0)
}

// listPredecessors lists those of each loop that counts, once each. Its phi needs even those that are never reached.
func (p *Pass) listPredecessors() {
	for b := p.f.Entry; b != 0; b = p.f.Blocks[b].Next {
		for _, to := range p.f.Successors(b) {
			if at := &p.blocks[to]; at.turns > 0 && (len(at.predecessors) == 0 || at.predecessors[len(at.predecessors)-1] != b) {
				at.predecessors = append(at.predecessors, b)
			}
		}
	}
}

// pay takes some fuel before an instruction, and goes to Go for more if that was the last.
func (p *Pass) pay(before mir.InstrID, price int64) {
	c := cursor.Before(p.f, before)
	at := c.Offset(Context(&c, p.sp), fuelAt)
	left := c.Binary(mir.GSub, c.Load(mir.S64, at, 8), c.Constant(mir.S64, price))
	c.Store(left, at, 8)
	back := p.detour(before, compare(&c, mir.IntSLT, left, 0))
	c = cursor.Before(p.f, back)
	p.leave(&c, OutOfFuel)
}

// detour adds a cold block that runs before an instruction if a condition holds, and returns the jump back from it.
func (p *Pass) detour(before mir.InstrID, condition mir.Reg) mir.InstrID {
	c := p.coldBlock()
	rest := p.branch(before, condition, c.Block)
	p.f.SetSuccessors(c.Block, rest)
	return c.Instr(mir.GBr, 0, rest.Operand())
}
