package term

import (
	"fmt"

	"github.com/tblgen/tblgen/internal/arith/bv"
)

// Concat returns two terms side by side.
func (b *Builder) Concat(high, low *Term) *Term {
	if low.Op == bv.Concat { // they nest to the left, so that the same pieces make the same term
		return b.Concat(b.Concat(high, low.Args[0]), low.Args[1])
	}
	if high.Op == bv.SExt && high.Args[0] == b.Sign(low) {
		return b.SExt(low, high.Width+low.Width)
	}
	if high.Op == bv.Concat {
		if joined := b.adjoin(high.Args[1], low); joined != nil {
			return b.Concat(high.Args[0], joined)
		}
	} else if joined := b.adjoin(high, low); joined != nil {
		return joined
	}
	return b.node(bv.Concat, high.Width+low.Width, 0, high, low)
}

// adjoin returns two constants, or two neighbouring parts of one term, as one; or nil.
func (b *Builder) adjoin(high, low *Term) *Term {
	switch {
	case high.Op == Const && low.Op == Const:
		return b.node(bv.Concat, high.Width+low.Width, 0, high, low)
	case high.Op == bv.Extract && high.Low >= low.Width && b.Extract(high.Args[0], high.Low-low.Width, low.Width) == low:
		return b.Extract(high.Args[0], high.Low-low.Width, high.Width+low.Width)
	}
	return nil
}

// Join returns one or more terms side by side, the first lowest.
func (b *Builder) Join(parts ...*Term) *Term {
	whole := parts[len(parts)-1]
	for i := len(parts) - 2; i >= 0; i-- {
		whole = b.Concat(whole, parts[i])
	}
	return whole
}

// Extract returns so many bits of x, from bit low on.
func (b *Builder) Extract(x *Term, low, width int) *Term {
	switch {
	case low < 0 || width < 1 || low+width > x.Width:
		panic(fmt.Sprintf("term: %d bits from bit %d of %d", width, low, x.Width))
	case width == x.Width:
		return x
	}
	if x.Op == Var || x.Op == Const {
		return b.node(bv.Extract, width, low, x)
	}
	k := keyOf(bv.Extract, width, uint64(low), x)
	t := b.made.get(&k) // without this, a term that shares its parts could take exponential time
	if t == nil {
		if t = b.extract(x, low, width); t.Op != bv.Extract || t.Args[0] != x {
			b.made.add(&k, t)
		}
	}
	return t
}

// extract moves towards the leaves, so that lanes part from each other.
func (b *Builder) extract(x *Term, low, width int) *Term {
	part := func(i int) *Term { return b.Extract(x.Args[i], low, width) }
	switch x.Op {
	case bv.Extract:
		return b.Extract(x.Args[0], x.Low+low, width)
	case bv.Concat:
		switch n := x.Args[1].Width; {
		case low >= n:
			return b.Extract(x.Args[0], low-n, width)
		case low+width <= n:
			return part(1)
		default:
			return b.Concat(b.Extract(x.Args[0], 0, low+width-n), b.Extract(x.Args[1], low, n-low))
		}
	case bv.SExt:
		n := x.Args[0].Width
		from := min(low, n-1)
		return b.SExt(b.Extract(x.Args[0], from, min(width, n-from)), width)
	case bv.Not:
		return b.Not(part(0))
	case bv.Ite:
		return b.Ite(x.Args[0], part(1), part(2))
	case bv.And, bv.Or, bv.Xor:
		return b.Binary(x.Op, part(0), part(1))
	case bv.Add, bv.Sub, bv.Mul:
		if low == 0 {
			return b.Binary(x.Op, part(0), part(1))
		}
	}
	return b.node(bv.Extract, width, low, x)
}

// Bit returns one bit of x.
func (b *Builder) Bit(x *Term, n int) *Term { return b.Extract(x, n, 1) }

// ZExt returns x at a width, with zeros above it or with only its low bits.
func (b *Builder) ZExt(x *Term, width int) *Term {
	if width <= x.Width {
		return b.Extract(x, 0, width)
	}
	return b.Concat(b.Int(width-x.Width, 0), x)
}

// SExt returns x at a width, with its sign above it or with only its low bits.
func (b *Builder) SExt(x *Term, width int) *Term {
	switch {
	case width <= x.Width:
		return b.Extract(x, 0, width)
	case x.Op == bv.SExt:
		return b.SExt(x.Args[0], width)
	case x.Op == bv.Concat && x.Args[0].Is(0):
		return b.ZExt(x, width)
	}
	return b.node(bv.SExt, width, 0, x)
}

// PopCount returns how many bits of x are set, at its width.
func (b *Builder) PopCount(x *Term) *Term {
	var count func(low, n int) *Term // a tree of narrow sums, which solvers like best
	count = func(low, n int) *Term {
		if n == 1 {
			return b.Bit(x, low)
		}
		left, right := count(low, n/2), count(low+n/2, n-n/2)
		return b.Add(b.ZExt(left, right.Width+1), b.ZExt(right, right.Width+1))
	}
	return b.ZExt(count(0, x.Width), x.Width)
}

// LeadingZeros returns how many zeros stand above the highest set bit of x, at its width.
func (b *Builder) LeadingZeros(x *Term) *Term {
	return b.firstSet(x, func(i int) int { return x.Width - 1 - i })
}

// TrailingZeros returns how many zeros stand below the lowest set bit of x, at its width.
func (b *Builder) TrailingZeros(x *Term) *Term { return b.firstSet(x, func(i int) int { return i }) }

func (b *Builder) firstSet(x *Term, bit func(int) int) *Term {
	width := 1
	for x.Width>>width != 0 {
		width++
	}
	n := b.Int(width, int64(x.Width))
	for i := x.Width - 1; i >= 0; i-- {
		n = b.Ite(b.Bit(x, bit(i)), b.Int(width, int64(i)), n)
	}
	return b.ZExt(n, x.Width)
}
