package booleans

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/pow2"
)

// bits returns a value as an integer of the type word gives, with zeros above its lanes.
func (p *Pass) bits(r mir.Reg) mir.Reg {
	if known := p.find(r, asBits); known != 0 {
		return known
	}
	x, n := p.home(r), p.lanesIn(r)
	if !p.isBooleans(x) {
		return p.remember(r, asBits, p.signBits(x))
	}
	size := p.castLanes(n)
	if size == 0 || p.values[r].byLane || p.bridge(n) == 0 {
		return p.remember(r, asBits, p.signBits(p.at(r, max(8, p.bridge(n)))))
	}
	parts := p.pieces(x, size)
	if size > n { // the padding is undefined, and must not spoil the rest
		parts[0] = p.c.Unary(mir.GFreeze, p.typeOf(parts[0]), parts[0])
	}
	for i, part := range parts {
		parts[i] = p.cast(mir.Scalar(size), part)
	}
	return p.remember(r, asBits, p.join(parts, size, n))
}

// join lays integers that each have size bits end to end, and clears what lies above so many lanes.
func (p *Pass) join(parts []mir.Reg, size, lanes int) mir.Reg {
	c, t := &p.c, word(lanes)
	var all mir.Reg
	for i, x := range parts {
		if left := lanes - i*size; left < size {
			x = c.Resize(mir.GZext, word(size), x)
			x = c.Binary(mir.GAnd, x, c.Constant(word(size), 1<<left-1))
		}
		if x = c.Resize(mir.GZext, t, x); i == 0 {
			all = x
		} else {
			all = c.Binary(mir.GOr, all, c.Binary(mir.GShl, x, c.Constant(t, int64(i*size))))
		}
	}
	return all
}

// signLanes returns how many lanes of a width should have their signs gathered at a time, or 0 if no rule does that.
func (p *Pass) signLanes(lanes, width int) int {
	return fit(lanes, func(n int) bool { return n <= 64 && p.selects(mir.GSignBits, word(n), vector(n, width)) })
}

// signBits returns the bits of lane-wide booleans.
func (p *Pass) signBits(x mir.Reg) mir.Reg {
	n, width := p.lanesIn(x), p.typeOf(x).Elem().Bits()
	size := p.signLanes(n, width)
	switch {
	case size != 0:
		x = p.signsOf(x)
	case width != 8:
		return p.signBits(p.resize(x, 8))
	default:
		size = min(64, n)
	}
	parts := p.pieces(x, size)
	for i, part := range parts {
		parts[i] = p.c.Unary(mir.GSignBits, word(size), part)
	}
	return p.join(parts, size, n)
}

// signsOf returns a vector whose lanes have the signs of those of x: if x says which are negative, then that.
func (p *Pass) signsOf(x mir.Reg) mir.Reg {
	op, ops := p.definition(x)
	if op != mir.GIcmp || ops[1].Imm != int64(mir.IntSLT) {
		return x
	}
	def, lanes := p.definition(ops[3].Reg())
	if def != mir.GBuildVector || slices.ContainsFunc(lanes[1:], func(o mir.Operand) bool {
		v, ok := cursor.ConstantOf(p.f, o.Reg())
		return !ok || v != 0
	}) {
		return x
	}
	return ops[2].Reg()
}

// bit returns one lane of a value. It is a compare, which a branch or a select can take in without holding a register.
func (p *Pass) bit(r mir.Reg, lane int) mir.Reg {
	c, x := &p.c, p.bits(r)
	if above := lane &^ 31; above > 0 {
		x = c.Binary(mir.GLshr, x, c.Constant(p.typeOf(x), int64(above)))
	}
	x = c.Binary(mir.GAnd, c.Resize(mir.GZext, mir.S32, x), c.Constant(mir.S32, 1<<(lane&31)))
	return c.Compare(mir.IntNE, x, c.Constant(mir.S32, 0))
}

// compareAll compares the lanes of a value, all at once, with -1 or 0. The predicate is eq or ne.
func (p *Pass) compareAll(predicate mir.Predicate, r mir.Reg, with int64) mir.Reg {
	c, x, n := &p.c, p.home(r), p.lanesIn(r)
	switch {
	case p.isBooleans(x) && p.castLanes(n) == n && !p.values[r].byLane:
		x = p.cast(mir.Scalar(n), x)
	case p.isBooleans(x) || p.find(r, asBits) != 0 || !pow2.Is(n) || !slices.Contains(widths[:], p.typeOf(x).Elem().Bits()):
		x = p.bits(r)
	default: // which lane is which does not matter
		width := p.typeOf(x).Elem().Bits()
		if p.signLanes(n, width) == 0 {
			n, width = n*width/8, 8
		}
		x = p.cast(vector(n, width), x)
		for size := p.signLanes(n, width); size != 0 && n > size; n /= 2 {
			halves := p.split(x, n/2)
			x = c.Binary([...]mir.Opcode{mir.GOr, mir.GAnd}[-with], halves[0], halves[1])
		}
		x = p.signBits(x)
	}
	if with != 0 && n < 64 {
		with = 1<<n - 1
	} else if with != 0 {
		x = c.Resize(mir.GZext, mir.Scalar(n), x)
	}
	return c.Compare(predicate, x, c.Constant(p.typeOf(x), with))
}

// maskOf returns the low bits of an integer as a mask.
func (p *Pass) maskOf(x mir.Reg, lanes int) mir.Reg {
	size := p.castLanes(lanes)
	if size == 0 {
		return p.convert(p.spread(x, lanes, max(8, p.bridge(lanes))), 1)
	}
	parts := p.split(p.c.Resize(mir.GAnyext, mir.Scalar(max(size, lanes)), x), size)
	for i, part := range parts {
		parts[i] = p.cast(vector(size, 1), part)
	}
	return p.relength(p.concat(parts), lanes)
}

// spread returns the low bits of an integer as booleans of some width. Each lane gets the part of the integer that has its
// bit, and tests that.
func (p *Pass) spread(x mir.Reg, lanes, width int) mir.Reg {
	n := pow2.Ceil(lanes)
	if width == 1 {
		return p.maskOf(x, lanes)
	} else if n > 64 {
		parts := p.split(p.c.Resize(mir.GAnyext, mir.Scalar(n), x), 64)
		for i, part := range parts {
			parts[i] = p.spread(part, 64, width)
		}
		return p.relength(p.concat(parts), lanes)
	}
	t, size := vector(n, width), max(n, width)
	x = p.c.Resize(mir.GAnyext, mir.Scalar(size), x)
	x = p.cast(t, p.gather(mir.GBuildVector, vector(t.Bits()/size, size), slices.Repeat([]mir.Reg{x}, t.Bits()/size)))
	from, own := make([]int32, n), make([]int64, n)
	for i := range n {
		from[i], own[i] = int32(i-i%(size/width)+i/width), 1<<(i%width) // from the nearest copy
	}
	if size > width {
		x = p.c.Value(mir.GShuffleVector, t, x.Use(), x.Use(), p.f.NewMask(from...))
	}
	bit := p.numbers(own, width)
	return p.relength(p.c.Value(mir.GIcmp, t, mir.IntEQ.Operand(), p.c.Binary(mir.GAnd, x, bit).Use(), bit.Use()), lanes)
}

// lowBits returns lane-wide booleans that are bit 0 of each lane of x.
func (p *Pass) lowBits(x mir.Reg) mir.Reg {
	n, width := p.lanesIn(x), p.typeOf(x).Elem().Bits()
	return p.c.Binary(mir.GSub, p.splat(n, width, 0), p.c.Binary(mir.GAnd, x, p.splat(n, width, 1)))
}
