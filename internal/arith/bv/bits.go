package bv

import (
	"fmt"
	"math/big"
)

// Bits is a bit vector. It never changes.
type Bits struct {
	width int
	low   word     // up to 128 bits
	wide  *big.Int // or more; it is not negative
}

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func (x word) bits(width int) Bits { return Bits{width: width, low: x.trunc(width)} }

// Int returns v, wrapped or extended by its sign.
func Int(width int, v int64) Bits {
	if width > wordBits {
		return Big(width, big.NewInt(v))
	}
	return word{uint64(v), uint64(v >> 63)}.bits(width)
}

// FromWords returns up to 128 bits, which are the low ones of two words.
func FromWords(width int, lo, hi uint64) Bits { return word{lo, hi}.bits(width) }

// Big returns v, wrapped.
func Big(width int, v *big.Int) Bits {
	m := power(width)
	if m.And(v, m.Sub(m, big.NewInt(1))); width > wordBits {
		return Bits{width: width, wide: m}
	}
	return Bits{width: width, low: wordOf(m)}
}

// Bool returns one bit.
func Bool(v bool) Bits { return Bits{width: 1, low: truth(v)} }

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
	return v.low.shr(n).lo&1 != 0
}

// Words returns the low 128 bits.
func (v Bits) Words() (lo, hi uint64) {
	if v.wide != nil {
		v = Big(wordBits, v.wide)
	}
	return v.low.lo, v.low.hi
}

// Uint64 returns the low 64 bits.
func (v Bits) Uint64() uint64 {
	lo, _ := v.Words()
	return lo
}

// Int64 returns v as a signed number, if 64 bits hold that.
func (v Bits) Int64() (int64, bool) {
	if v.wide != nil {
		n := v.Signed()
		return n.Int64(), n.IsInt64()
	}
	n := v.signed()
	return int64(n.lo), n == n.sext(64)
}

func (v Bits) signed() word { return v.low.sext(v.width) }

// Unsigned returns v as a new number that is not negative.
func (v Bits) Unsigned() *big.Int {
	if v.wide != nil {
		return new(big.Int).Set(v.wide)
	}
	return v.low.big()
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
