package arith

import "math/bits"

// word is a number of 128 bits. A narrower signed number is sign-extended before it is worked on.
type word struct{ lo, hi uint64 }

var one, allOnes = word{lo: 1}, word{^uint64(0), ^uint64(0)}

func number(n int64) word { return word{uint64(n), uint64(n >> 63)} }

func truth(b bool) word {
	if b {
		return one
	}
	return word{}
}

func pick(b bool, x, y word) word {
	if b {
		return x
	}
	return y
}

// ones returns the largest unsigned number of n bits.
func ones(n int) word { return allOnes.shr(maxBits - n) }

// limit returns the least or the greatest signed number of n bits.
func limit(least bool, n int) word { return pick(least, ones(n-1).not(), ones(n-1)) }

func (x word) and(y word) word  { return word{x.lo & y.lo, x.hi & y.hi} }
func (x word) or(y word) word   { return word{x.lo | y.lo, x.hi | y.hi} }
func (x word) xor(y word) word  { return word{x.lo ^ y.lo, x.hi ^ y.hi} }
func (x word) not() word        { return word{^x.lo, ^x.hi} }
func (x word) neg() word        { return word{}.sub(x) }
func (x word) abs() word        { return pick(x.negative(), x.neg(), x) }
func (x word) zero() bool       { return x.lo|x.hi == 0 }
func (x word) negative() bool   { return int64(x.hi) < 0 }
func (x word) bit(n int) bool   { return x.shr(n).lo&1 != 0 }
func (x word) trunc(n int) word { return x.and(ones(n)) }
func (x word) sext(n int) word  { return x.shl(maxBits - n).sar(maxBits - n) }

// below compares unsigned numbers, and less signed ones.
func (x word) below(y word) bool { return x.hi < y.hi || x.hi == y.hi && x.lo < y.lo }
func (x word) less(y word) bool  { return x.below(y) != (x.negative() != y.negative()) }

// atMost returns the unsigned x, or n if that is less.
func (x word) atMost(n int) int {
	if x.hi != 0 {
		return n
	}
	return int(min(x.lo, uint64(n)))
}

func (x word) add(y word) word {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	return word{lo, x.hi + y.hi + carry}
}

func (x word) sub(y word) word {
	lo, borrow := bits.Sub64(x.lo, y.lo, 0)
	return word{lo, x.hi - y.hi - borrow}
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

// product is a number of 256 bits.
type product struct{ lo, hi word }

func multiply(x, y word, signed bool) product {
	part := func(a, b uint64) word {
		hi, lo := bits.Mul64(a, b)
		return word{lo, hi}
	}
	p := product{part(x.lo, y.lo), part(x.hi, y.hi)}
	for _, cross := range [...]word{part(x.lo, y.hi), part(x.hi, y.lo)} {
		sum := p.lo.add(cross.shl(64))
		p = product{sum, p.hi.add(cross.shr(64)).add(truth(sum.below(p.lo)))}
	}
	if signed {
		p.hi = p.hi.sub(pick(x.negative(), y, word{})).sub(pick(y.negative(), x, word{}))
	}
	return p
}

// field returns p without its low n bits, and whether that needs more than w bits.
func (p product) field(n, w int, signed bool) (v word, overflow bool) {
	v = p.lo.shr(n).or(p.hi.shl(maxBits - n))
	if signed {
		return v, v.sext(w) != v || p.hi.sar(n) != v.sar(maxBits)
	}
	return v, v.trunc(w) != v || !p.hi.shr(n).zero()
}

// divide divides x, with scale zeros appended, by y. Both are unsigned, and y is not 0.
func divide(x, y word, scale int) (q, r word, overflow bool) {
	if x.hi|y.hi == 0 && scale == 0 {
		return word{lo: x.lo / y.lo}, word{lo: x.lo % y.lo}, false
	}
	for i := x.length() - 1; i >= -scale; i-- {
		carry := r.negative()
		overflow = overflow || q.negative()
		q, r = q.shl(1), r.shl(1).or(truth(i >= 0 && x.bit(i)))
		if carry || !r.below(y) {
			q, r = q.or(one), r.sub(y)
		}
	}
	return q, r, overflow
}
