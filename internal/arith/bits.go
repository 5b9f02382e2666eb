package arith

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/pow2"
)

// convert computes the opcodes that change the width of an integer, or say how much of it is needed.
func (e *Scalar[T]) convert() bool {
	x, w := e.Args[0].Bits, e.Widths[0]
	switch e.Op {
	case mir.GAnyext:
		if from := e.Width(x); w > from {
			x = e.Concat(e.open(e.Int(w-from, 0)), x)
		}
		return e.give(x)
	case mir.GInttoptr, mir.GPtrtoint:
		return e.give(x)
	case mir.GZext:
		if e.has(nneg) {
			e.poisonIf(e.sign(x))
		}
		return e.give(x)
	case mir.GSext:
		return e.give(e.SExt(x, w))
	case mir.GTrunc:
		if e.has(nuw) {
			e.poisonIf(e.Not(e.fits(x, w, false)))
		}
		if e.has(nsw) {
			e.poisonIf(e.Not(e.fits(x, w, true)))
		}
		return e.give(x)
	case mir.GTruncSsatS:
		return e.give(e.Ite(e.fits(x, w, true), e.ZExt(x, w), e.limit(e.sign(x), w)))
	case mir.GTruncSsatU:
		return e.give(e.Ite(e.fits(x, w, false), e.ZExt(x, w), e.SExt(e.Not(e.sign(x)), w)))
	case mir.GTruncUsatU:
		return e.give(e.Ite(e.fits(x, w, false), e.ZExt(x, w), e.Int(w, -1)))
	case mir.GSextInreg, mir.GAssertSext, mir.GAssertZext:
		n := e.Args[1].Bits
		e.poisonIf(e.or(e.is(n, 0), e.Not(e.Below(n, w+1))))
		v := e.field(x, e.Int(w, 0), e.ZExt(n, w), e.Op != mir.GAssertZext)
		if e.Op == mir.GSextInreg {
			return e.give(v)
		}
		e.poisonIf(e.ne(v, x))
		return e.give(x)
	case mir.GAssertAlign:
		e.poisonIf(e.Not(e.is(e.and(x, e.add(e.ZExt(e.Args[1].Bits, w), e.Int(w, -1))), 0)))
		return e.give(x)
	}
	return false
}

// field returns so many bits of x from bit low on, extended.
func (o *Ops[T]) field(x, low, n T, signed bool) T {
	spare := o.sub(o.like(x, int64(o.Width(x))), n)
	return o.shiftDown(o.Binary(bv.Shl, x, o.sub(spare, low)), spare, signed)
}

// bitwise computes shifts, bit fields, and the other opcodes that move or count bits.
func (e *Scalar[T]) bitwise() bool {
	op, x, y, w := e.Op, e.Args[0].Bits, e.Args[1].Bits, e.Widths[0]
	switch op {
	case mir.GShl, mir.GUshlsat, mir.GSshlsat:
		n := e.count(y, w)
		v := e.Binary(bv.Shl, x, n)
		switch op {
		case mir.GUshlsat:
			return e.give(e.Ite(e.ne(e.shiftDown(v, n, false), x), e.Int(w, -1), v))
		case mir.GSshlsat:
			return e.give(e.Ite(e.ne(e.shiftDown(v, n, true), x), e.limit(e.sign(x), w), v))
		}
		if e.has(nuw) {
			e.poisonIf(e.ne(e.shiftDown(v, n, false), x))
		}
		if e.has(nsw) {
			e.poisonIf(e.ne(e.shiftDown(v, n, true), x))
		}
		return e.give(v)
	case mir.GLshr, mir.GAshr:
		n := e.count(y, w)
		v := e.shiftDown(x, n, op == mir.GAshr)
		if e.has(exact) {
			e.poisonIf(e.ne(e.Binary(bv.Shl, v, n), x))
		}
		return e.give(v)
	case mir.GRotl, mir.GRotr, mir.GFshl, mir.GFshr:
		last := e.NumArgs - 1
		both, n := e.Concat(x, e.Args[last-1].Bits), e.ZExt(e.modulo(e.Args[last].Bits, w), 2*w)
		if op == mir.GRotr || op == mir.GFshr {
			return e.give(e.Binary(bv.LShr, both, n))
		}
		return e.give(e.Extract(e.Binary(bv.Shl, both, n), w, w))
	case mir.GUbfx, mir.GSbfx:
		low, n := y, e.Args[2].Bits
		wider := e.Width(n) + 1
		e.poisonIf(e.or(e.is(n, 0), e.Not(e.Below(e.add(e.ZExt(low, wider), e.ZExt(n, wider)), w+1))))
		return e.give(e.field(x, e.ZExt(low, w), e.ZExt(n, w), op == mir.GSbfx))
	case mir.GAbs:
		return e.give(e.Ite(e.sign(x), e.sub(e.like(x, 0), x), x))
	case mir.GBswap:
		return w%8 == 0 && e.give(e.Reverse(x, 8))
	case mir.GBitreverse:
		return e.give(e.Reverse(x, 1))
	case mir.GCtlz, mir.GCtlzZeroUndef, mir.GCttz, mir.GCttzZeroUndef:
		if op == mir.GCtlzZeroUndef || op == mir.GCttzZeroUndef {
			e.poisonIf(e.is(x, 0))
		}
		if op == mir.GCtlz || op == mir.GCtlzZeroUndef {
			return e.give(e.LeadingZeros(x))
		}
		return e.give(e.TrailingZeros(x))
	case mir.GCtpop:
		return e.give(e.PopCount(x))
	}
	return false
}

// count returns a shift's count at the width of its value. From that width on the result is poison, so only low bits matter.
func (e *Scalar[T]) count(n T, width int) T {
	e.poisonIf(e.Not(e.Below(n, width)))
	return e.ZExt(e.ZExt(n, max(1, bits.Len(uint(width-1)))), width)
}

func (o *Ops[T]) modulo(n T, width int) T {
	switch {
	case width == 1:
		return o.no
	case pow2.Is(width):
		return o.ZExt(n, bits.TrailingZeros(uint(width)))
	}
	n = o.ZExt(n, max(o.Width(n), 24))
	return o.Binary(bv.URem, n, o.like(n, int64(width)))
}
