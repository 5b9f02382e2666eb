package term

import (
	"fmt"
	"math/big"
)

// Bits is the value of a term. It never changes.
type Bits struct {
	width int
	low   uint64   // up to 64 bits
	wide  *big.Int // or more; it is not negative
}

func mask(width int) uint64 { return ^uint64(0) >> (64 - width) }

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// IntBits returns v, wrapped or extended by its sign.
func IntBits(width int, v int64) Bits {
	if width > 64 {
		return BigBits(width, big.NewInt(v))
	}
	return Bits{width: width, low: uint64(v) & mask(width)}
}

// BigBits returns v, wrapped.
func BigBits(width int, v *big.Int) Bits {
	m := power(width)
	if m.And(v, m.Sub(m, big.NewInt(1))); width > 64 {
		return Bits{width: width, wide: m}
	}
	return Bits{width: width, low: m.Uint64()}
}

func boolBits(v bool) Bits {
	if v {
		return Bits{width: 1, low: 1}
	}
	return Bits{width: 1}
}

// Width returns the number of bits.
func (v Bits) Width() int { return v.width }

// Equal reports whether two values of one width are the same.
func (v Bits) Equal(w Bits) bool {
	return v.low == w.low && (v.wide == nil || v.wide.Cmp(w.wide) == 0)
}

// Bit reports whether bit n is set.
func (v Bits) Bit(n int) bool {
	if v.wide != nil {
		return v.wide.Bit(n) != 0
	}
	return v.low>>n&1 != 0
}

// Uint64 returns the low 64 bits.
func (v Bits) Uint64() uint64 {
	if v.wide != nil {
		return BigBits(64, v.wide).low
	}
	return v.low
}

// Int64 returns v as a signed number, if 64 bits hold that.
func (v Bits) Int64() (int64, bool) {
	if v.wide != nil {
		n := v.Signed()
		return n.Int64(), n.IsInt64()
	}
	return v.small(), true
}

func (v Bits) small() int64 { return int64(v.low) << (64 - v.width) >> (64 - v.width) }

// Unsigned returns v as a new number that is not negative.
func (v Bits) Unsigned() *big.Int {
	if v.wide != nil {
		return new(big.Int).Set(v.wide)
	}
	return new(big.Int).SetUint64(v.low)
}

// Signed returns v as a new number in two's complement.
func (v Bits) Signed() *big.Int {
	n := v.Unsigned()
	if v.Bit(v.width - 1) {
		n.Sub(n, power(v.width))
	}
	return n
}

func (v Bits) String() string { return fmt.Sprintf("0x%0*x", (v.width+3)/4, v.Unsigned()) }
