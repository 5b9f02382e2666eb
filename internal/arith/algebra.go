package arith

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
)

// Algebra is the primitive operations in which opcodes are defined, on bit vectors of type T. Those that package bv has mean
// what they do there. Bit vectors that are equal by == are the same for all inputs.
type Algebra[T comparable] interface {
	Width(x T) int
	// Int returns a constant, which is v wrapped or extended by its sign, and Known reads one.
	Int(width int, v int64) T
	Known(x T) (v int64, ok bool)

	Not(x T) T
	Binary(op bv.Op, x, y T) T
	Ite(c, x, y T) T
	Concat(high, low T) T
	Extract(x T, low, width int) T
	// ZExt and SExt also cut x down to a smaller width.
	ZExt(x T, width int) T
	SExt(x T, width int) T
	// Divide may give anything for a divisor of 0.
	Divide(x, y T, signed bool) (quotient, remainder T)
	// Reverse turns the order of the units round, which have 1 or 8 bits.
	Reverse(x T, unit int) T
	// The counts are as wide as x.
	PopCount(x T) T
	LeadingZeros(x T) T
	TrailingZeros(x T) T

	// HasFloat reports whether the rest can work on floats of a width.
	HasFloat(width int) bool
	IsNaN(x T) T
	IsInf(x T) T
	IsZero(x T) T
	FEq(x, y T) T
	FLt(x, y T) T
	FMA(x, y, z T) T
	FSqrt(x T) T
	FRound(x T, r bv.Rounding) T
	FConvert(x T, width int) T
	FFromInt(x T, width int, signed bool) T
	FToInt(x T, width int) T
	// Library applies an opcode that stands for a function of the C library, if it has that. A function of one argument
	// ignores y, and only that of G_FFREXP has a second result.
	Library(op mir.Opcode, x, y T) (first, second T, ok bool)
}

// Ops is an Algebra, and the operations that are made of its own.
type Ops[T comparable] struct {
	Algebra[T]
	no, yes T
}

// NewOps returns the operations of an algebra.
func NewOps[T comparable](a Algebra[T]) *Ops[T] { return &Ops[T]{a, a.Int(1, 0), a.Int(1, 1)} }

func (o *Ops[T]) and(x, y T) T        { return o.Binary(bv.And, x, y) }
func (o *Ops[T]) or(x, y T) T         { return o.Binary(bv.Or, x, y) }
func (o *Ops[T]) xor(x, y T) T        { return o.Binary(bv.Xor, x, y) }
func (o *Ops[T]) add(x, y T) T        { return o.Binary(bv.Add, x, y) }
func (o *Ops[T]) sub(x, y T) T        { return o.Binary(bv.Sub, x, y) }
func (o *Ops[T]) mul(x, y T) T        { return o.Binary(bv.Mul, x, y) }
func (o *Ops[T]) eq(x, y T) T         { return o.Binary(bv.Eq, x, y) }
func (o *Ops[T]) ne(x, y T) T         { return o.Not(o.eq(x, y)) }
func (o *Ops[T]) like(x T, v int64) T { return o.Int(o.Width(x), v) }
func (o *Ops[T]) is(x T, v int64) T   { return o.eq(x, o.like(x, v)) }
func (o *Ops[T]) sign(x T) T          { return o.Extract(x, o.Width(x)-1, 1) }

func (o *Ops[T]) bit(set bool) T { return pick(set, o.yes, o.no) }

func pick[T any](first bool, x, y T) T {
	if first {
		return x
	}
	return y
}

func (o *Ops[T]) less(x, y T, signed bool) T { return o.Binary(pick(signed, bv.Slt, bv.Ult), x, y) }

func (o *Ops[T]) shiftDown(x, n T, signed bool) T {
	return o.Binary(pick(signed, bv.AShr, bv.LShr), x, n)
}

func (o *Ops[T]) extend(x T, width int, signed bool) T {
	if signed {
		return o.SExt(x, width)
	}
	return o.ZExt(x, width)
}

// fits returns whether so many bits hold x.
func (o *Ops[T]) fits(x T, width int, signed bool) T {
	return o.eq(o.extend(o.ZExt(x, width), o.Width(x), signed), x)
}

// limit returns the least signed number of a width where a truth holds, and otherwise the greatest.
func (o *Ops[T]) limit(least T, width int) T {
	if width == 1 {
		return least
	}
	return o.Concat(least, o.SExt(o.Not(least), width-1))
}

// Below returns whether x, unsigned, is less than a number that its width may not hold.
func (o *Ops[T]) Below(x T, n int) T {
	width := o.Width(x)
	if width < 63 && int64(n) >= 1<<width {
		return o.yes
	}
	return o.less(x, o.Int(width, int64(n)), false)
}

// Truth reads a condition. A lane of a vector must be all ones or all zeros. A scalar of up to a byte counts by its bit 0, and
// a wider one must be 0 or 1.
func (o *Ops[T]) Truth(l Lane[T], inVector bool) Lane[T] {
	t := Lane[T]{o.Extract(l.Bits, 0, 1), l.Poison, o.no}
	if width := o.Width(l.Bits); inVector || width > 8 {
		t.Poison = o.or(t.Poison, o.ne(o.extend(t.Bits, width, inVector), l.Bits))
	}
	return t
}

// Compare returns whether two integers, or two floats, meet a predicate.
func (o *Ops[T]) Compare(p mir.Predicate, x, y T) T {
	switch p {
	case mir.IntEQ:
		return o.eq(x, y)
	case mir.IntNE:
		return o.ne(x, y)
	case mir.IntULT, mir.IntSLT:
		return o.less(x, y, p == mir.IntSLT)
	case mir.IntULE, mir.IntSLE:
		return o.Not(o.less(y, x, p == mir.IntSLE))
	case mir.IntUGT, mir.IntSGT:
		return o.less(y, x, p == mir.IntSGT)
	case mir.IntUGE, mir.IntSGE:
		return o.Not(o.less(x, y, p == mir.IntSGE))
	case mir.FloatORD:
		return o.Not(o.or(o.IsNaN(x), o.IsNaN(y)))
	}
	if p&mir.FloatUNO != 0 {
		return o.Not(o.Compare(p^mir.FloatTrue, x, y))
	}
	holds := o.no
	if p&mir.FloatOEQ != 0 {
		holds = o.FEq(x, y)
	}
	if p&mir.FloatOGT != 0 {
		holds = o.or(holds, o.FLt(y, x))
	}
	if p&mir.FloatOLT != 0 {
		holds = o.or(holds, o.FLt(x, y))
	}
	return holds
}
