package bv

import "math"

// Floats of 32 and 64 bits are worked on as Go's doubles. A sum, product, quotient or root of floats that was first rounded to
// a double comes out as if it had been rounded once, since a double has more than twice the digits.

// IsHostFloat reports whether Go has a float of some width.
func IsHostFloat(width int) bool { return width == 32 || width == 64 }

// Float returns the number that 32 or 64 bits stand for.
func (v Bits) Float() float64 {
	if v.width == 32 {
		return float64(math.Float32frombits(uint32(v.low.lo)))
	}
	return math.Float64frombits(v.low.lo)
}

// Float returns a number as a float of 32 or 64 bits.
func Float(width int, v float64) Bits {
	var raw uint64
	switch nan := math.IsNaN(v); {
	case nan && width == 32:
		raw = 0x7fc << 20
	case nan:
		raw = 0x7ff8 << 48
	case width == 32:
		raw = uint64(math.Float32bits(float32(v)))
	default:
		raw = math.Float64bits(v)
	}
	return Bits{width: width, low: word{lo: raw}}
}

var hostRoundings = [...]func(float64) float64{
	NearestEven: math.RoundToEven, Down: math.Floor, Up: math.Ceil, TowardsZero: math.Trunc, NearestAway: math.Round,
}

func computeFloat(op Op, width, low int, args *[3]Bits) Bits {
	switch from := args[0]; {
	case op == FFromInt:
		return from.ToFloat(width, true)
	case op == FToInt && IsHostFloat(from.width) && width <= wordBits:
		return integerOfFloat(from.Float(), width)
	case op == FToInt, !IsHostFloat(from.width), !IsHostFloat(width):
		return softFloat(op, width, low, args)
	}
	x, y, z := args[0].Float(), args[1].Float(), args[2].Float()
	switch {
	case op == FAdd:
		x += y
	case op == FMul:
		x *= y
	case op == FDiv:
		x /= y
	case op == FMA && width == 32:
		x = float64(FMA32(float32(x), float32(y), float32(z)))
	case op == FMA:
		x = math.FMA(x, y, z)
	case op == FSqrt:
		x = math.Sqrt(x)
	case op == FRound:
		x = hostRoundings[low](x)
	}
	return Float(width, x)
}

// FMA32 returns x * y + z, rounded once.
func FMA32(x, y, z float32) float32 {
	// The product of two floats is exact. An inexact sum is made odd, so that it cannot pass for a tie.
	product, addend := float64(float64(x)*float64(y)), float64(z)
	sum := product + addend
	part := sum - product
	lost := product - (sum - part) + (addend - part)
	if lost != 0 && !math.IsNaN(lost) && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}

// ToFloat returns the float of some width that is nearest to an integer.
func (v Bits) ToFloat(width int, signed bool) Bits {
	if v.wide != nil || !IsHostFloat(width) {
		if !signed {
			v = v.Extract(0, v.width+1)
		}
		return softFloat(FFromInt, width, 0, &[3]Bits{v})
	}
	size, negative := v.low, signed && v.signed().negative()
	if negative {
		size = v.signed().abs()
	}
	// Two more bits than the format has are enough, if the last says whether anything was dropped.
	n := max(0, size.length()-MustFormat(width).Precision-2)
	digits := size.shr(n).or(truth(!size.trunc(n).zero())).negatedIf(negative)
	return Float(width, math.Ldexp(float64(int64(digits.lo)), n))
}

func integerOfFloat(x float64, width int) Bits {
	x = math.Trunc(x)
	if limit := math.Ldexp(1, width-1); math.IsNaN(x) || x < -limit || x >= limit {
		return Int(width, 0)
	}
	// Go leaves a conversion that is out of range to the machine, so only the digits are converted.
	fraction, exponent := math.Frexp(math.Abs(x))
	return word{hi: uint64(fraction*(1<<53)) << 11}.shr(wordBits - exponent).negatedIf(x < 0).bits(width)
}
