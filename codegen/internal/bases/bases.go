// Package bases moves out of a loop the parts of its addresses that do not change. Where a loop reads p[i-n+1], it
// makes p-n once, before the loop, and leaves a base, an index and a displacement, which one addressing mode can hold.
//
// It looks only at loops of one block with no call. Those are the busiest, have registers to spare, and need no analysis:
// what they do not define is defined before them.
package bases

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/reuse"
)

const (
	maxBases    = 6 // new ones for each loop, since each takes a register
	maxShift    = 3
	maxConstant = 1 << 20
	maxTerms    = 4 // that one address loses
)

var disjoint = mir.FlagNamed("disjoint")

// Pass makes bases. The zero Pass is ready to use, and reuses its arrays.
type Pass struct {
	f         *mir.Function
	loop      mir.BlockID
	indexes   []index // by register; empty until a loop is found
	addresses []mir.InstrID
	bases     []base
}

type index struct {
	absorbed uint32 // its uses that are addresses, or sums that vanish
	vanishes bool   // it is a sum or a shift that has no other uses
}

// term is what a sum adds to its changing operand.
type term struct {
	value    mir.Reg // or 0 for a constant
	negated  bool
	constant int64
}

// base is another base plus a shifted term.
type base struct {
	from, result mir.Reg
	term         term
	shift        int64
}

// Run rewrites the loops of a generic function. It leaves the sums that are no longer used for the legalizer to remove.
func (p *Pass) Run(f *mir.Function) {
	p.f, p.indexes = f, p.indexes[:0]
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		phi := f.Blocks[b].First
		if !isLoop(f, b) || f.Instrs[phi].Op != mir.GPhi || f.Instrs[phi].NumOps != 5 {
			continue
		}
		before := mir.BlockID(f.Ops(phi)[2].Index)
		if before == b {
			before = mir.BlockID(f.Ops(phi)[4].Index)
		}
		if p.loop, p.bases = b, p.bases[:0]; isLoop(f, before) || !p.survey() {
			continue
		}
		for _, id := range slices.Backward(p.addresses) {
			p.rewrite(id, before)
		}
	}
}

func isLoop(f *mir.Function, b mir.BlockID) bool { return slices.Contains(f.Successors(b), b) }

func (p *Pass) changes(r mir.Reg) bool { return p.f.Instrs[p.f.Regs[r].Def].Block == p.loop }

// survey lists the addresses of the loop, last first, and finds the sums that only they need. It reports false at a call.
func (p *Pass) survey() bool {
	f := p.f
	if p.addresses = p.addresses[:0]; len(p.indexes) == 0 {
		p.indexes = reuse.Zeroed(p.indexes, len(f.Regs))
	}
	for id := f.Blocks[p.loop].Last; id != 0; id = f.Instrs[id].Prev {
		var part mir.Reg
		switch ops := f.Ops(id); f.Instrs[id].Op {
		case mir.GCall:
			return false
		case mir.GPtrAdd:
			if t := f.Regs[ops[1].Index].Type; !t.IsVector() && t.Bits() == f.Regs[ops[2].Index].Type.Bits() && !p.changes(ops[1].Reg()) {
				part, p.addresses = ops[2].Reg(), append(p.addresses, id)
			}
		case mir.GAdd, mir.GSub, mir.GOr, mir.GShl:
			if r := ops[0].Reg(); p.indexes[r].absorbed > 0 && p.indexes[r].absorbed == f.Regs[r].Uses {
				if part, _ = p.shifted(r); part == 0 {
					part, _ = p.sum(r)
				}
				p.indexes[r].vanishes = part != 0
			}
		}
		if part != 0 && p.changes(part) {
			p.indexes[part].absorbed++
		}
	}
	return true
}

// shifted returns what a register is a small shift of, and by how much, or 0.
func (p *Pass) shifted(r mir.Reg) (mir.Reg, int64) {
	if id := p.f.Regs[r].Def; p.f.Instrs[id].Op == mir.GShl {
		if n, ok := cursor.ConstantOf(p.f, p.f.Ops(id)[2].Reg()); ok && n > 0 && n <= maxShift {
			return p.f.Ops(id)[1].Reg(), n
		}
	}
	return 0, 0
}

// sum returns a register as one that changes plus a term that does not, or 0.
func (p *Pass) sum(r mir.Reg) (mir.Reg, term) {
	id := p.f.Regs[r].Def
	op, ops := p.f.Instrs[id].Op, p.f.Ops(id)
	if op != mir.GAdd && op != mir.GSub && (op != mir.GOr || p.f.Instrs[id].Flags&disjoint == 0) {
		return 0, term{}
	}
	x, y := ops[1].Reg(), ops[2].Reg()
	if op != mir.GSub && !p.changes(x) {
		x, y = y, x
	}
	switch c, constant := cursor.ConstantOf(p.f, y); {
	case !p.changes(x):
	case constant && -maxConstant < c && c < maxConstant:
		return x, term{constant: c, negated: op == mir.GSub}
	case !p.changes(y):
		return x, term{value: y, negated: op == mir.GSub}
	}
	return 0, term{}
}

func (p *Pass) vanishes(r mir.Reg) bool { return p.changes(r) && p.indexes[r].vanishes }

// rewrite takes the terms that do not change out of an address's index.
func (p *Pass) rewrite(id mir.InstrID, before mir.BlockID) {
	f := p.f
	pointer, whole := f.Ops(id)[1].Reg(), f.Ops(id)[2].Reg()
	x, shift := p.shifted(whole)
	if x == 0 || !p.vanishes(whole) {
		x, shift = whole, 0
	}
	first, displacement := x, int64(0)
	for n := 0; n < maxTerms && p.vanishes(x); n++ {
		rest, t := p.sum(x)
		if rest == 0 || t.value != 0 && !p.rebase(&pointer, t, shift, before) {
			break
		}
		if x = rest; t.negated {
			t.constant = -t.constant
		}
		displacement += t.constant << shift
	}
	if x == first {
		return
	}
	c := cursor.Before(f, id)
	if x = scaled(&c, x, shift); displacement != 0 {
		pointer, x = c.Binary(mir.GPtrAdd, pointer, x), c.Constant(f.Regs[x].Type, displacement)
	}
	f.SetReg(id, 1, pointer)
	f.SetReg(id, 2, x)
	f.Instrs[id].Flags = 0 // the new base need not lie in the object
}

// rebase adds a term to a pointer before the loop, unless that has made too many.
func (p *Pass) rebase(pointer *mir.Reg, t term, shift int64, before mir.BlockID) bool {
	i := slices.IndexFunc(p.bases, func(b base) bool { return b.from == *pointer && b.term == t && b.shift == shift })
	if i < 0 && len(p.bases) == maxBases {
		return false
	}
	if i < 0 {
		c := cursor.BeforeTerminators(p.f, before)
		offset := scaled(&c, t.value, shift)
		if t.negated {
			offset = c.Binary(mir.GSub, c.Constant(p.f.Regs[offset].Type, 0), offset)
		}
		i, p.bases = len(p.bases), append(p.bases, base{*pointer, c.Binary(mir.GPtrAdd, *pointer, offset), t, shift})
	}
	*pointer = p.bases[i].result
	return true
}

func scaled(c *cursor.Cursor, x mir.Reg, shift int64) mir.Reg {
	if shift == 0 {
		return x
	}
	return c.Binary(mir.GShl, x, c.Constant(c.F.Regs[x].Type, shift))
}
