package bv

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

// word is a number of 128 bits. A narrower signed number is sign-extended before it is worked on.
type word struct{ lo, hi uint64 }

const wordBits = 128

// wordOf returns a number that is not negative, and fits.
func wordOf(n *big.Int) word {
	var b [16]byte
	n.FillBytes(b[:])
	return word{binary.BigEndian.Uint64(b[8:]), binary.BigEndian.Uint64(b[:8])}
}

func (x word) big() *big.Int {
	if x.hi == 0 {
		return new(big.Int).SetUint64(x.lo)
	}
	var b [16]byte
	return new(big.Int).SetBytes(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b[:0], x.hi), x.lo))
}

func truth(b bool) word {
	if b {
		return word{lo: 1}
	}
	return word{}
}

func (x word) or(y word) word { return word{x.lo | y.lo, x.hi | y.hi} }
func (x word) not() word      { return word{^x.lo, ^x.hi} }
func (x word) zero() bool     { return x.lo|x.hi == 0 }
func (x word) negative() bool { return int64(x.hi) < 0 }
func (x word) abs() word      { return x.negatedIf(x.negative()) }

func (x word) negatedIf(b bool) word {
	if b {
		return word{}.sub(x)
	}
	return x
}

func (x word) trunc(n int) word {
	if n <= 64 {
		return word{lo: x.lo & (1<<uint(n) - 1)}
	}
	return word{x.lo, x.hi & (1<<uint(n-64) - 1)}
}

func (x word) sext(n int) word {
	if n <= 64 {
		lo := int64(x.lo) << uint(64-n) >> uint(64-n)
		return word{uint64(lo), uint64(lo >> 63)}
	}
	return word{x.lo, uint64(int64(x.hi) << uint(wordBits-n) >> uint(wordBits-n))}
}

// below compares unsigned numbers, and less signed ones.
func (x word) below(y word) bool { return x.hi < y.hi || x.hi == y.hi && x.lo < y.lo }
func (x word) less(y word) bool  { return x.below(y) != (x.negative() != y.negative()) }

// count returns x as the count of a shift, which from 128 on shifts everything out.
func (x word) count() int {
	if x.hi != 0 {
		return wordBits
	}
	return int(min(x.lo, wordBits))
}

func (x word) add(y word) word {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	return word{lo, x.hi + y.hi + carry}
}

func (x word) sub(y word) word {
	lo, borrow := bits.Sub64(x.lo, y.lo, 0)
	return word{lo, x.hi - y.hi - borrow}
}

func (x word) mul(y word) word {
	hi, lo := bits.Mul64(x.lo, y.lo)
	return word{lo, hi + x.lo*y.hi + x.hi*y.lo}
}

// divide divides unsigned numbers. The divisor is not 0.
func (x word) divide(y word) (q, r word) {
	if y.hi == 0 {
		if x.hi != 0 {
			q.hi, r.lo = x.hi/y.lo, x.hi%y.lo
		}
		q.lo, r.lo = bits.Div64(r.lo, x.lo, y.lo)
		return q, r
	}
	// The top 64 bits of the divisor give a quotient that is at most one too large; one less than that is mended below.
	shift, half := y.length()-64, x.shr(1)
	q.lo, _ = bits.Div64(half.hi, half.lo, y.shr(shift).lo)
	q.lo = max(q.lo>>(shift-1), 1) - 1
	if r = x.sub(q.mul(y)); !r.below(y) {
		q.lo, r = q.lo+1, r.sub(y)
	}
	return q, r
}

func (x word) shl(n int) word {
	if n >= 64 {
		return word{0, x.lo << uint(n-64)}
	}
	return word{x.lo << uint(n), x.hi<<uint(n) | x.lo>>uint(64-n)}
}

func (x word) shr(n int) word {
	if n >= 64 {
		return word{x.hi >> uint(n-64), 0}
	}
	return word{x.lo>>uint(n) | x.hi<<uint(64-n), x.hi >> uint(n)}
}

func (x word) sar(n int) word {
	if x.negative() {
		return x.not().shr(n).not()
	}
	return x.shr(n)
}

// length returns the number of bits up to the highest one that is set.
func (x word) length() int {
	if x.hi != 0 {
		return 64 + bits.Len64(x.hi)
	}
	return bits.Len64(x.lo)
}
