package table

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// Quotient returns a / b, rounded towards zero, and faults if b is 0.
func (m *Match) Quotient(a, b int64) int64 {
	if b == 0 {
		m.Fault = true
		return 0
	}
	return a / b
}

// Unsigned returns v with zeros above a width.
func Unsigned(v, width int64) int64 {
	u, _ := low(v, width)
	return int64(u)
}

// TrailingZeros counts the zeros below the lowest set bit of v at a width. For 0 that is the width.
func TrailingZeros(v, width int64) int64 {
	if u, _ := low(v, width); u != 0 {
		return int64(bits.TrailingZeros64(u))
	}
	return width
}

// Inverse returns the number whose product with v wraps to 1, or 0 if v is even and so has none.
func Inverse(v int64) int64 {
	x := v // right in its low three bits, and each of Newton's steps doubles that
	for range 5 {
		x *= 2 - v*x
	}
	return x * (v & 1)
}

// reciprocal finds the least shift for which 2^(width+shift) / d, rounded up, is close enough to divide every
// dividend of width-spare bits by d (Granlund and Montgomery, 1994). It returns the low bits of that multiplier.
func reciprocal(d uint64, width, spare int64) (multiplier, shift int64) {
	if d < 2 || width > 64 {
		return 0, 0
	}
	q, r := uint64(0), uint64(1) // of 2^(width+shift) by d
	for shift = -width; shift < 0 || r != 0 && shift+spare < 64 && d-r > 1<<(shift+spare); shift++ {
		if q *= 2; r >= d-r {
			q, r = q+1, r-(d-r)
		} else {
			r *= 2
		}
	}
	return mir.SignExtend(int64(q)+Int(r != 0), int(width)), shift
}

func unsignedReciprocal(d, width int64) (multiplier, shift int64) {
	return reciprocal(uint64(Unsigned(d, width)), width, 0)
}

func signedReciprocal(d, width int64) (multiplier, shift int64) {
	if width > 0 && width < 64 {
		d = mir.SignExtend(d, int(width))
	}
	return reciprocal(uint64(Abs(d)), width, 1)
}

// UdivMultiplier returns the low bits of the multiplier for an unsigned division by d at a width.
func UdivMultiplier(d, width int64) int64 {
	multiplier, _ := unsignedReciprocal(d, width)
	return multiplier
}

// UdivShift returns the shift that goes with UdivMultiplier.
func UdivShift(d, width int64) int64 {
	_, shift := unsignedReciprocal(d, width)
	return shift
}

// SdivMultiplier returns the multiplier for a signed division by the magnitude of d at a width.
func SdivMultiplier(d, width int64) int64 {
	multiplier, _ := signedReciprocal(d, width)
	return multiplier
}

// SdivShift returns the shift that goes with SdivMultiplier.
func SdivShift(d, width int64) int64 {
	_, shift := signedReciprocal(d, width)
	return shift
}
