package legalize

import (
	"math/bits"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// shiftPieces shifts a number by a count that has the type of its pieces.
func (p *Pass) shiftPieces(op mir.Opcode, a []mir.Reg, count mir.Reg) []mir.Reg {
	n, size := len(a), p.bits(a[0])
	// From here on a is in the order in which bits move towards a[0], and fill comes after it.
	toward, from, fill := mir.GLshr, mir.GShl, p.like(a[0], 0)
	switch op {
	case mir.GShl:
		toward, from = from, toward
		slices.Reverse(a)
	case mir.GAshr:
		fill = p.sign(a[n-1])
	}
	skip := func(a []mir.Reg, k int) []mir.Reg {
		return append(slices.Clone(a[k:]), slices.Repeat([]mir.Reg{fill}, k)...)
	}
	if c, ok := p.constant(count); ok {
		by := int(min(uint64(zeroExtend(c, size)), uint64(n*size-1))) // any more is poison
		if part := by % size; part != 0 {
			for i := by / size; i < n-1; i++ {
				a[i] = p.binary(mir.GOr, p.shift(toward, a[i], part), p.shift(from, a[i+1], size-part))
			}
			a[n-1] = p.shift(op, a[n-1], part)
		}
		a = skip(a, by/size)
	} else {
		part := p.c.Binary(mir.GAnd, count, p.like(count, int64(size-1)))
		rest := p.c.Binary(mir.GXor, part, p.like(count, int64(size-1)))
		for i := range n - 1 {
			switch t := p.typeOf(count); {
			case op == mir.GShl && p.rules.Legal(mir.GFshl, t):
				a[i] = p.c.Value(mir.GFshl, t, a[i].Use(), a[i+1].Use(), count.Use())
			case op != mir.GShl && p.rules.Legal(mir.GFshr, t):
				a[i] = p.c.Value(mir.GFshr, t, a[i+1].Use(), a[i].Use(), count.Use())
			default: // in two steps, since a shift by the whole width is poison
				a[i] = p.c.Binary(mir.GOr, p.c.Binary(toward, a[i], part), p.c.Binary(from, p.shift(from, a[i+1], 1), rest))
			}
		}
		a[n-1] = p.c.Binary(op, a[n-1], part)
		for k := 1; k < n; k *= 2 {
			far := p.c.Compare(mir.IntNE, p.c.Binary(mir.GAnd, count, p.like(count, int64(k*size))), p.like(count, 0))
			a = p.choose(far, skip(a, k), a)
		}
	}
	if op == mir.GShl {
		slices.Reverse(a)
	}
	return a
}

// funnel replaces a rotation or a funnel shift by shifts of the same type, which can be widened or narrowed.
func (p *Pass) funnel(id mir.InstrID) string {
	op, last := p.f.Instrs[id].Op, int(p.f.Instrs[id].NumOps)-1
	w, count := p.width(id, 0), p.reg(id, last)
	// The count moves the bits of kept one way, and those of other come in.
	kept, other, toward, from := p.reg(id, 1), p.reg(id, last-1), mir.GShl, mir.GLshr
	if op == mir.GRotr || op == mir.GFshr {
		kept, other, toward, from = other, kept, from, toward
	}
	if w == 1 {
		return p.replace(id, kept)
	}
	room := p.room(bits.Len(uint(w)))
	if pow2.Is(w) || p.bits(count) < room.Bits() {
		count = p.resize(mir.GZext, count, room)
	}
	if c, ok := p.constant(count); ok && (c >= 0 || p.bits(count) <= 64) {
		by := int(uint64(zeroExtend(c, p.bits(count))) % uint64(w))
		if by == 0 {
			return p.replace(id, kept)
		}
		return p.replace(id, p.c.Binary(mir.GOr, p.shift(toward, kept, by), p.shift(from, other, w-by)))
	}
	most := p.c.Constant(room, int64(w-1))
	var rest mir.Reg
	if pow2.Is(w) {
		count = p.c.Binary(mir.GAnd, count, most)
		rest = p.c.Binary(mir.GXor, count, most)
	} else {
		count = p.resize(mir.GZext, p.c.Binary(mir.GUrem, count, p.like(count, int64(w))), room)
		rest = p.c.Binary(mir.GSub, most, count)
	}
	return p.replace(id, p.c.Binary(mir.GOr, p.c.Binary(toward, kept, count), p.c.Binary(from, p.shift(from, other, 1), rest)))
}
