package arith

import (
	"math"
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
)

// numbers is the Algebra of constants. It has the floats that Go has, and of the C library only the functions that are exact.
// What counts or reverses bits takes at most 128.
type numbers struct{}

var concrete = NewOps[bv.Bits](numbers{})

func (numbers) Width(x bv.Bits) int                       { return x.Width() }
func (numbers) Int(width int, v int64) bv.Bits            { return bv.Int(width, v) }
func (numbers) Known(x bv.Bits) (int64, bool)             { return x.Int64() }
func (numbers) Not(x bv.Bits) bv.Bits                     { return x.Not() }
func (numbers) Binary(op bv.Op, x, y bv.Bits) bv.Bits     { return bv.Binary(op, x, y) }
func (numbers) Ite(c, x, y bv.Bits) bv.Bits               { return pick(c.Bit(0), x, y) }
func (numbers) Concat(high, low bv.Bits) bv.Bits          { return high.Concat(low) }
func (numbers) Extract(x bv.Bits, low, width int) bv.Bits { return x.Extract(low, width) }
func (numbers) SExt(x bv.Bits, width int) bv.Bits         { return x.SExt(width) }

func (numbers) ZExt(x bv.Bits, width int) bv.Bits {
	if x.Width() == width {
		return x
	}
	return x.Extract(0, width)
}

func (numbers) Divide(x, y bv.Bits, signed bool) (quotient, remainder bv.Bits) {
	q := bv.Binary(pick(signed, bv.SDiv, bv.UDiv), x, y)
	return q, bv.Binary(bv.Sub, x, bv.Binary(bv.Mul, q, y))
}

func (numbers) Reverse(x bv.Bits, unit int) bv.Bits {
	lo, hi := x.Words()
	reverse := pick(unit == 8, bits.ReverseBytes64, bits.Reverse64)
	return bv.FromWords(maxBits, reverse(hi), reverse(lo)).Extract(maxBits-x.Width(), x.Width())
}

func (numbers) PopCount(x bv.Bits) bv.Bits {
	lo, hi := x.Words()
	return bv.Int(x.Width(), int64(bits.OnesCount64(lo)+bits.OnesCount64(hi)))
}

func (numbers) LeadingZeros(x bv.Bits) bv.Bits {
	lo, hi := x.Words()
	return bv.Int(x.Width(), int64(x.Width()-pick(hi != 0, 64+bits.Len64(hi), bits.Len64(lo))))
}

func (numbers) TrailingZeros(x bv.Bits) bv.Bits {
	lo, hi := x.Words()
	return bv.Int(x.Width(), int64(min(x.Width(), pick(lo != 0, bits.TrailingZeros64(lo), 64+bits.TrailingZeros64(hi)))))
}

func (numbers) HasFloat(width int) bool  { return bv.IsHostFloat(width) }
func (numbers) IsNaN(x bv.Bits) bv.Bits  { return bv.Bool(math.IsNaN(x.Float())) }
func (numbers) IsInf(x bv.Bits) bv.Bits  { return bv.Bool(math.IsInf(x.Float(), 0)) }
func (numbers) IsZero(x bv.Bits) bv.Bits { return bv.Bool(x.Float() == 0) }
func (numbers) FEq(x, y bv.Bits) bv.Bits { return bv.Bool(x.Float() == y.Float()) }
func (numbers) FLt(x, y bv.Bits) bv.Bits { return bv.Bool(x.Float() < y.Float()) }

func (numbers) FMA(x, y, z bv.Bits) bv.Bits {
	return bv.Compute(bv.FMA, x.Width(), 0, &[3]bv.Bits{x, y, z})
}

func (numbers) FSqrt(x bv.Bits) bv.Bits { return bv.Compute(bv.FSqrt, x.Width(), 0, &[3]bv.Bits{x}) }

func (numbers) FRound(x bv.Bits, r bv.Rounding) bv.Bits {
	return bv.Compute(bv.FRound, x.Width(), int(r), &[3]bv.Bits{x})
}

func (numbers) FConvert(x bv.Bits, width int) bv.Bits {
	return bv.Compute(bv.FConvert, width, 0, &[3]bv.Bits{x})
}

func (numbers) FFromInt(x bv.Bits, width int, signed bool) bv.Bits { return x.ToFloat(width, signed) }

func (numbers) FToInt(x bv.Bits, width int) bv.Bits {
	return bv.Compute(bv.FToInt, width, 0, &[3]bv.Bits{x})
}

func (numbers) Library(op mir.Opcode, x, y bv.Bits) (first, second bv.Bits, ok bool) {
	v, exponent := x.Float(), 0
	switch op {
	case mir.GFrem:
		v = math.Mod(v, y.Float())
	case mir.GFldexp:
		const enough = 4096 // to turn any number into zero or infinity
		n, fits := y.Int64()
		if !fits {
			n = pick[int64](y.Bit(y.Width()-1), -enough, enough)
		}
		v = math.Ldexp(v, int(max(-enough, min(n, enough))))
	case mir.GFfrexp:
		v, exponent = math.Frexp(v)
	default:
		return first, second, false
	}
	return bv.Float(x.Width(), v), bv.Int(32, int64(exponent)), true
}
