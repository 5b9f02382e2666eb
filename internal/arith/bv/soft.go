package bv

import "math/big"

// Floats of any format are worked on exactly, as big numbers, and then rounded.

// number is a float taken apart. A finite one is mantissa * 2^exponent.
type number struct {
	nan, inf, negative bool
	mantissa           *big.Int
	exponent           int
}

func (n number) zero() bool { return !n.nan && !n.inf && n.mantissa.Sign() == 0 }

// least returns the exponent of the lowest bit of the smallest numbers.
func (f Format) least() int { return 2 - 1<<(f.Exponent-1) - (f.Precision - 1) }

func decode(v Bits) number {
	f, all := MustFormat(v.width), v.Unsigned()
	field := int(Big(f.Exponent, new(big.Int).Rsh(all, uint(f.Stored()))).Uint64())
	n := number{negative: v.Bit(f.Width - 1), mantissa: Big(f.Precision-1, all).Unsigned(), exponent: f.least()}
	if field == 1<<f.Exponent-1 {
		n.nan, n.inf = n.mantissa.Sign() != 0, n.mantissa.Sign() == 0
	} else if field != 0 {
		n.mantissa.SetBit(n.mantissa, f.Precision-1, 1)
		n.exponent += field - 1
	}
	return n
}

// to returns the mantissa that n has at an exponent, rounded.
func (n number) to(exponent int, r Rounding) *big.Int {
	drop := exponent - n.exponent
	if drop <= 0 {
		return new(big.Int).Lsh(n.mantissa, uint(-drop))
	}
	kept := new(big.Int).Rsh(n.mantissa, uint(drop))
	half, rest := n.mantissa.Bit(drop-1) != 0, n.mantissa.Sign() != 0 && int(n.mantissa.TrailingZeroBits()) < drop-1
	if r == NearestEven && half && (rest || kept.Bit(0) != 0) || r == NearestAway && half ||
		(half || rest) && (r == Up && !n.negative || r == Down && n.negative) {
		kept.Add(kept, big.NewInt(1))
	}
	return kept
}

func (n number) encode(width int) Bits {
	f := MustFormat(width)
	top := 1<<f.Exponent - 1
	field, mantissa := top, power(f.Precision-1)
	if n.nan {
		mantissa.SetBit(mantissa, f.Precision-2, 1)
	} else if !n.inf {
		exponent := max(f.least(), n.exponent+n.mantissa.BitLen()-f.Precision)
		m := n.to(exponent, NearestEven)
		if m.BitLen() > f.Precision {
			m, exponent = m.Rsh(m, 1), exponent+1
		}
		if m.BitLen() < f.Precision {
			field, mantissa = 0, m
		} else if exponent-f.least()+1 < top {
			field, mantissa = exponent-f.least()+1, m
		}
	}
	if n.negative && !n.nan {
		field |= top + 1
	}
	all := new(big.Int).Lsh(big.NewInt(int64(field)), uint(f.Stored()))
	return Big(width, all.Or(all, Big(f.Stored(), mantissa).Unsigned()))
}

func (n number) signed(exponent int) *big.Int {
	m := n.to(exponent, TowardsZero)
	if n.negative {
		m.Neg(m)
	}
	return m
}

func (n number) plus(o number) number {
	switch {
	case n.nan || o.nan || n.inf && o.inf && n.negative != o.negative:
		return number{nan: true}
	case n.inf:
		return n
	case o.inf:
		return o
	}
	exponent := min(n.exponent, o.exponent)
	sum := new(big.Int).Add(n.signed(exponent), o.signed(exponent))
	return number{negative: sum.Sign() < 0 || sum.Sign() == 0 && n.negative && o.negative, mantissa: sum.Abs(sum), exponent: exponent}
}

func (n number) times(o number) number {
	if n.nan || o.nan || n.inf && o.zero() || n.zero() && o.inf {
		return number{nan: true}
	}
	return number{inf: n.inf || o.inf, negative: n.negative != o.negative, mantissa: new(big.Int).Mul(n.mantissa, o.mantissa), exponent: n.exponent + o.exponent}
}

// extra is how many bits a quotient or a root is worked out with. Its lowest is set if it is not exact, so it rounds as that would.
const extra = 256

func (n number) over(o number) number {
	q := number{negative: n.negative != o.negative, mantissa: new(big.Int)}
	switch {
	case n.nan || o.nan || n.inf && o.inf || n.zero() && o.zero():
		q.nan = true
	case n.inf || o.zero():
		q.inf = true
	case !o.inf:
		_, rest := q.mantissa.QuoRem(new(big.Int).Lsh(n.mantissa, extra), o.mantissa, new(big.Int))
		if q.exponent = n.exponent - o.exponent - extra; rest.Sign() != 0 {
			q.mantissa.SetBit(q.mantissa, 0, 1)
		}
	}
	return q
}

func (n number) root() number {
	if n.nan || n.negative && !n.zero() {
		return number{nan: true}
	} else if n.inf || n.zero() {
		return n
	}
	shift := extra + n.exponent&1
	square := new(big.Int).Lsh(n.mantissa, uint(shift))
	root := new(big.Int).Sqrt(square)
	if new(big.Int).Mul(root, root).Cmp(square) != 0 {
		root.SetBit(root, 0, 1)
	}
	return number{mantissa: root, exponent: (n.exponent - shift) / 2}
}

func softFloat(op Op, width, low int, args *[3]Bits) Bits {
	if op == FFromInt {
		v := args[0].Signed()
		return number{negative: v.Sign() < 0, mantissa: v.Abs(v)}.encode(width)
	}
	n := decode(args[0])
	switch finite := !n.nan && !n.inf; {
	case op == FAdd:
		n = n.plus(decode(args[1]))
	case op == FMul:
		n = n.times(decode(args[1]))
	case op == FDiv:
		n = n.over(decode(args[1]))
	case op == FMA:
		n = n.times(decode(args[1])).plus(decode(args[2]))
	case op == FSqrt:
		n = n.root()
	case op == FRound && finite && n.exponent < 0:
		n.mantissa, n.exponent = n.to(0, Rounding(low)), 0
	case op == FToInt:
		if finite {
			if v := n.signed(0); Big(width, v).Signed().Cmp(v) == 0 {
				return Big(width, v)
			}
		}
		return Int(width, 0)
	}
	return n.encode(width)
}
