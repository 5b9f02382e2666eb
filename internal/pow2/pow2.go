// Package pow2 is the arithmetic of sizes and alignments that are powers of two.
package pow2

import "math/bits"

type integer interface{ int | int64 | uint32 | uint64 }

// Is reports whether n is a power of two.
func Is[T integer](n T) bool { return n > 0 && n&(n-1) == 0 }

// Ceil returns the least power of two that is not below n.
func Ceil[T integer](n T) T { return 1 << bits.Len64(uint64(max(n, 1)-1)) }

// Floor returns the greatest power of two that is not above n, which must be positive.
func Floor[T integer](n T) T { return 1 << (bits.Len64(uint64(n)) - 1) }

// RoundUp returns the least multiple of a power of two that is not below n.
func RoundUp[T integer](n, to T) T { return (n + to - 1) &^ (to - 1) }

// AlignAt returns the alignment of what lies at an offset from an aligned address.
func AlignAt[A, O integer](align A, offset O) uint32 {
	return 1 << bits.TrailingZeros64(uint64(align)|uint64(offset))
}
