package bv

// The operations on integers. Each works on a word where that holds its arguments and its result, and otherwise on big numbers.

// Not returns v with every bit turned.
func (v Bits) Not() Bits {
	if v.wide != nil {
		n := v.Unsigned()
		return Big(v.width, n.Not(n))
	}
	return v.low.not().bits(v.width)
}

// Concat returns v with other bits below it.
func (v Bits) Concat(low Bits) Bits {
	width := v.width + low.width
	if width > wordBits {
		n := v.Unsigned()
		return Bits{width: width, wide: n.Or(n.Lsh(n, uint(low.width)), low.Unsigned())}
	}
	return Bits{width: width, low: v.low.shl(low.width).or(low.low)}
}

// Extract returns so many bits of v, from bit low on. Above v they are zeros.
func (v Bits) Extract(low, width int) Bits {
	if v.wide != nil || width > wordBits {
		n := v.Unsigned()
		return Big(width, n.Rsh(n, uint(low)))
	}
	return v.low.shr(low).bits(width)
}

// SExt returns v at a width, with its sign above it or with only its low bits.
func (v Bits) SExt(width int) Bits {
	if v.wide != nil || width > wordBits {
		return Big(width, v.Signed())
	}
	return v.signed().bits(width)
}

// Binary returns an operation of two arguments of one width.
func Binary(op Op, x, y Bits) Bits {
	if op.IsFloat() {
		return computeFloat(op, x.width, 0, &[3]Bits{x, y})
	} else if x.wide != nil {
		return wideBinary(op, x, y)
	}
	v, w := x.low, y.low
	switch op {
	case And:
		v = word{v.lo & w.lo, v.hi & w.hi}
	case Or:
		v = v.or(w)
	case Xor:
		v = word{v.lo ^ w.lo, v.hi ^ w.hi}
	case Add:
		v = v.add(w)
	case Sub:
		v = v.sub(w)
	case Mul:
		v = v.mul(w)
	case UDiv, URem:
		v = divide(v, w, op == URem)
	case SDiv, SRem:
		v, w = x.signed(), y.signed()
		v = divide(v.abs(), w.abs(), op == SRem).negatedIf(v.negative() != (op == SDiv && w.negative()))
	case Shl:
		v = v.shl(w.count())
	case LShr:
		v = v.shr(w.count())
	case AShr:
		v = x.signed().sar(w.count())
	case Eq:
		return Bool(v == w)
	case Ult:
		return Bool(v.below(w))
	case Slt:
		return Bool(x.signed().less(y.signed()))
	}
	return v.bits(x.width)
}

func divide(x, y word, remainder bool) word {
	q, r := word{}.not(), x
	if !y.zero() {
		q, r = x.divide(y)
	}
	if remainder {
		return r
	}
	return q
}

func wideBinary(op Op, x, y Bits) Bits {
	a, b := x.Unsigned(), y.Unsigned()
	if op == SDiv || op == SRem || op == Slt {
		a, b = x.Signed(), y.Signed()
	}
	count := uint(x.width)
	if b.IsUint64() {
		count = uint(min(b.Uint64(), uint64(x.width)))
	}
	switch op {
	case And:
		a.And(a, b)
	case Or:
		a.Or(a, b)
	case Xor:
		a.Xor(a, b)
	case Add:
		a.Add(a, b)
	case Sub:
		a.Sub(a, b)
	case Mul:
		a.Mul(a, b)
	case UDiv, SDiv:
		if b.Sign() == 0 {
			return Int(x.width, -int64(a.Sign()|1))
		}
		a.Quo(a, b)
	case URem, SRem:
		if b.Sign() != 0 {
			a.Rem(a, b)
		}
	case Shl:
		a.Lsh(a, count)
	case LShr:
		a.Rsh(a, count)
	case AShr:
		a.Rsh(x.Signed(), count)
	case Eq:
		return Bool(a.Cmp(b) == 0)
	case Ult, Slt:
		return Bool(a.Cmp(b) < 0)
	}
	return Big(x.width, a)
}
