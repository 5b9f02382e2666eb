package jit

import (
	"context"
	"math"
	"math/bits"

	"github.com/tblgen/tblgen/internal/native"
)

// addWide adds libgcc's division and conversions of 128-bit integers.
func addWide(all map[string]Import) {
	for name, f := range map[string]func(x, y Int128) Int128{
		"__udivti3": func(x, y Int128) Int128 { q, _ := x.divide(y); return q },
		"__umodti3": func(x, y Int128) Int128 { _, r := x.divide(y); return r },
		"__divti3": func(x, y Int128) Int128 {
			q, _ := x.abs().divide(y.abs())
			return q.negateIf(x.negative() != y.negative())
		},
		"__modti3": func(x, y Int128) Int128 { _, r := x.abs().divide(y.abs()); return r.negateIf(x.negative()) },
	} {
		i := binary(f)
		divide := i.call
		i.call = func(ctx context.Context, c *native.Stack) error {
			if *slot[Int128](c, 1) == (Int128{}) {
				return ErrDivisionByZero
			}
			return divide(ctx, c)
		}
		all[name] = i
	}
	addConversions[float32](all, "sf")
	addConversions[float64](all, "df")
}

func addConversions[F float32 | float64](all map[string]Import, mode string) {
	all["__floatunti"+mode] = unary(toFloat[F])
	all["__floatti"+mode] = unary(func(x Int128) F {
		if x.negative() {
			return -toFloat[F](x.abs())
		}
		return toFloat[F](x)
	})
	all["__fix"+mode+"ti"] = unary(func(x F) Int128 {
		high, low := math.Modf(math.Trunc(math.Abs(float64(x))) / (1 << 64))
		return Int128{uint64(low * (1 << 64)), uint64(high)}.negateIf(x < 0)
	})
	all["__fixuns"+mode+"ti"] = all["__fix"+mode+"ti"]
}

// toFloat keeps the top 63 bits, and in the lowest of those whether any was set below, so that it rounds only once.
func toFloat[F float32 | float64](x Int128) F {
	shift := max(0, x.length()-63)
	top := x.shiftRight(shift).Low
	if shift > 0 && x.trailingZeros() < shift {
		top |= 1
	}
	return F(int64(top)) * F(math.Ldexp(1, shift))
}

func (x Int128) negative() bool { return int64(x.High) < 0 }

func (x Int128) abs() Int128 { return x.negateIf(x.negative()) }

func (x Int128) negateIf(negate bool) Int128 {
	if negate {
		x, _ = Int128{}.minus(x)
	}
	return x
}

func (x Int128) minus(y Int128) (difference Int128, borrowed bool) {
	low, borrow := bits.Sub64(x.Low, y.Low, 0)
	high, borrow := bits.Sub64(x.High, y.High, borrow)
	return Int128{low, high}, borrow != 0
}

func (x Int128) length() int {
	if x.High != 0 {
		return 64 + bits.Len64(x.High)
	}
	return bits.Len64(x.Low)
}

func (x Int128) trailingZeros() int {
	if x.Low == 0 {
		return 64 + bits.TrailingZeros64(x.High)
	}
	return bits.TrailingZeros64(x.Low)
}

func (x Int128) shiftRight(n int) Int128 {
	if n >= 64 {
		return Int128{Low: x.High >> (n - 64)}
	}
	return Int128{x.Low>>n | x.High<<(64-n), x.High >> n}
}

// divide takes both as unsigned.
func (x Int128) divide(y Int128) (quotient, remainder Int128) {
	if y.High == 0 {
		low, rest := bits.Div64(x.High%y.Low, x.Low, y.Low)
		return Int128{low, x.High / y.Low}, Int128{Low: rest}
	}
	// The top 64 bits of the divisor give a quotient that is at most one too large; one less than that is mended below.
	shift := y.length() - 64
	half := x.shiftRight(1)
	q, _ := bits.Div64(half.High, half.Low, y.shiftRight(shift).Low)
	q = max(q>>(shift-1), 1) - 1
	high, low := bits.Mul64(q, y.Low)
	remainder, _ = x.minus(Int128{low, high + q*y.High})
	if less, borrowed := remainder.minus(y); !borrowed {
		q, remainder = q+1, less
	}
	return Int128{Low: q}, remainder
}
