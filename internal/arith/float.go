package arith

import (
	"math"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// GivesFloat reports whether the first result of a pure opcode is a floating-point number.
func GivesFloat(op mir.Opcode) bool {
	switch op {
	case mir.GFconstant, mir.GIntrinsicFptruncRound, mir.GFpext, mir.GFptrunc, mir.GSitofp, mir.GUitofp:
		return true
	}
	return op >= mir.GFadd && op <= mir.GFldexp
}

func isFloat(w int) bool { return w == 32 || w == 64 }

func toFloat(raw uint64, w int) float64 {
	if w == 32 {
		return float64(math.Float32frombits(uint32(raw)))
	}
	return math.Float64frombits(raw)
}

// fromFloat rounds v to a width. A sum, product, quotient or root of floats that was first rounded to a double
// comes out as if it had been rounded once, since a double has more than twice the digits.
func fromFloat(v float64, w int) word {
	switch {
	case math.IsNaN(v):
		return ones(w - 1).and(ones(fractionBits(w) - 1).not())
	case w == 32:
		return word{lo: uint64(math.Float32bits(float32(v)))}
	}
	return word{lo: math.Float64bits(v)}
}

func fractionBits(w int) int {
	if w == 32 {
		return 23
	}
	return 52
}

func isNaN(raw uint64, w int) bool { return math.IsNaN(toFloat(raw, w)) }

func signals(x word, w int) bool { return isNaN(x.lo, w) && !x.bit(fractionBits(w)-1) }

// forbids reports whether the flags promise that x, read as a float, does not occur.
func (e *instr) forbids(x word, w int) bool {
	return isFloat(w) && (e.has(nnan) && isNaN(x.lo, w) || e.has(ninf) && math.IsInf(toFloat(x.lo, w), 0))
}

// machinesDiffer reports whether the operands are ones for which machines give different numbers.
func (e *instr) machinesDiffer() bool {
	switch e.op {
	case mir.GFminnum, mir.GFmaxnum, mir.GFminnumIeee, mir.GFmaxnumIeee:
		x, y := e.arg(0), e.arg(1)
		return signals(x, e.w) || signals(y, e.w) || x != y && x.or(y).trunc(e.w-1).zero()
	case mir.GFcanonicalize: // it may flush a subnormal number
		return isFloat(e.w) && class(e.arg(0), e.w)&subnormal != 0
	}
	return false
}

// float computes the opcodes that take or give a float.
func (e *instr) float() Status {
	first, count := 0, len(e.args) // the operands that are floats
	switch e.op {
	case mir.GSitofp, mir.GUitofp:
		count = 0
	case mir.GFcmp:
		first, count = 1, 2
	case mir.GFldexp, mir.GIsFpclass:
		count = 1
	}
	var v [3]float64
	if count > len(v) || len(e.args) == 0 || GivesFloat(e.op) && !isFloat(e.w) {
		return Unsupported
	}
	broken := false
	for i := range count {
		w := e.width(first + i)
		if !isFloat(w) || e.args[first+i].Kind != mir.KindReg {
			return Unsupported
		}
		v[i] = toFloat(e.arg(first+i).lo, w)
		broken = broken || e.forbids(e.arg(first+i), w)
	}
	var status Status
	if GivesFloat(e.op) {
		status = e.floatResult(v[0], v[1], v[2])
		broken = broken || e.forbids(word{lo: e.out[0].Lo}, e.w)
	} else {
		status = e.integerResult(v[0], v[1])
	}
	if broken && status == OK {
		for i := range e.defs {
			e.out[i] = poison
		}
	}
	return status
}

func (e *instr) floatResult(x, y, z float64) Status {
	op, w := e.op, e.w
	var v float64
	switch op {
	case mir.GFneg:
		return e.give(e.arg(0).xor(one.shl(w-1)), false)
	case mir.GFabs:
		return e.give(e.arg(0).trunc(w-1), false)
	case mir.GFcopysign:
		return e.give(e.arg(0).trunc(w-1).or(truth(e.signed(1).negative()).shl(w-1)), false)
	case mir.GSitofp:
		v = math.Copysign(integerToFloat(e.signed(0).abs(), w), float64(int64(e.signed(0).hi)))
	case mir.GUitofp:
		return e.give(fromFloat(integerToFloat(e.arg(0), w), w), e.has(nneg) && e.signed(0).negative())
	case mir.GFadd:
		v = x + y
	case mir.GFsub:
		v = x - y
	case mir.GFmul:
		v = x * y
	case mir.GFdiv:
		v = x / y
	case mir.GFrem:
		v = math.Mod(x, y)
	case mir.GFma:
		v = fusedMultiplyAdd(x, y, z, w)
	case mir.GFmad: // going through its bits rounds the product, and keeps Go from fusing the two
		v = toFloat(fromFloat(x*y, w).lo, w) + z
	case mir.GFsqrt:
		v = math.Sqrt(x)
	case mir.GFcanonicalize, mir.GFpext, mir.GFptrunc:
		v = x
	case mir.GFceil:
		v = math.Ceil(x)
	case mir.GFfloor:
		v = math.Floor(x)
	case mir.GIntrinsicTrunc:
		v = math.Trunc(x)
	case mir.GIntrinsicRound:
		v = math.Round(x)
	case mir.GFrint, mir.GFnearbyint, mir.GIntrinsicRoundeven:
		v = math.RoundToEven(x)
	case mir.GFminimum:
		v = min(x, y)
	case mir.GFmaximum:
		v = max(x, y)
	case mir.GFminnum, mir.GFminnumIeee, mir.GFminimumnum, mir.GFmaxnum, mir.GFmaxnumIeee, mir.GFmaximumnum:
		switch {
		case (op == mir.GFminnumIeee || op == mir.GFmaxnumIeee) && (signals(e.arg(0), w) || signals(e.arg(1), w)):
			v = math.NaN()
		case math.IsNaN(x):
			v = y
		case math.IsNaN(y):
			v = x
		case op == mir.GFminnum || op == mir.GFminnumIeee || op == mir.GFminimumnum:
			v = min(x, y)
		default:
			v = max(x, y)
		}
	case mir.GFldexp:
		const enough = 4096 // to turn any number into zero or infinity
		n := e.signed(1).abs().atMost(enough)
		if e.signed(1).negative() {
			n = -n
		}
		v = math.Ldexp(x, n)
	case mir.GFfrexp:
		fraction, exponent := math.Frexp(x)
		return e.pair(fromFloat(fraction, w), number(int64(exponent)))
	case mir.GFmodf:
		if !math.IsInf(x, 0) {
			v = x - math.Trunc(x)
		}
		return e.pair(fromFloat(math.Copysign(v, x), w), fromFloat(math.Trunc(x), w))
	default:
		return Unsupported
	}
	return e.give(fromFloat(v, w), false)
}

// fusedMultiplyAdd returns a double that rounds to x*y+z at a width.
func fusedMultiplyAdd(x, y, z float64, w int) float64 {
	if w == 64 {
		return math.FMA(x, y, z)
	}
	// The product of two floats is exact. An inexact sum is made odd, so that it cannot pass for a tie.
	p := float64(x * y)
	s := p + z
	t := s - p
	lost := (p - (s - t)) + (z - t)
	if lost != 0 && !math.IsNaN(lost) && math.Float64bits(s)&1 == 0 {
		s = math.Nextafter(s, math.Copysign(math.Inf(1), lost))
	}
	return s
}

// integerToFloat returns a double that rounds to the unsigned x at a width.
func integerToFloat(x word, w int) float64 {
	// Two more bits than the format has are enough, if the last says whether anything was dropped.
	n := max(0, x.length()-fractionBits(w)-3)
	return math.Ldexp(float64(int64(x.shr(n).or(truth(!x.trunc(n).zero())).lo)), n)
}

func (e *instr) integerResult(x, y float64) Status {
	signed, saturates := true, false
	switch e.op {
	case mir.GFcmp:
		outcome := mir.FloatUNO
		switch {
		case x == y:
			outcome = mir.FloatOEQ
		case x > y:
			outcome = mir.FloatOGT
		case x < y:
			outcome = mir.FloatOLT
		}
		return e.give(truth(mir.Predicate(e.args[0].Imm)&outcome != 0), false)
	case mir.GIsFpclass:
		return e.give(truth(e.args[1].Imm&class(e.arg(0), e.width(0)) != 0), false)
	case mir.GFptosi, mir.GFptoui, mir.GFptosiSat, mir.GFptouiSat:
		x, signed = math.Trunc(x), e.op == mir.GFptosi || e.op == mir.GFptosiSat
		saturates = e.op == mir.GFptosiSat || e.op == mir.GFptouiSat
	case mir.GLround, mir.GLlround:
		x = math.Round(x)
	case mir.GIntrinsicLrint, mir.GIntrinsicLlrint:
		x = math.RoundToEven(x)
	default:
		return Unsupported
	}
	low, high := 0.0, math.Ldexp(1, e.w)
	if signed {
		low, high = -high/2, high/2
	}
	switch {
	case math.IsNaN(x):
		return e.give(word{}, !saturates)
	case x < low || x >= high:
		return e.give(pick(signed, limit(x < 0, e.w), pick(x < 0, word{}, allOnes)), !saturates)
	}
	// Go leaves a conversion that is out of range to the machine, so only the digits are converted.
	fraction, exponent := math.Frexp(math.Abs(x))
	v := word{hi: uint64(fraction*(1<<53)) << 11}.shr(maxBits - exponent)
	return e.give(pick(x < 0, v.neg(), v), false)
}

const subnormal = 1<<4 | 1<<7

// class returns the bit that stands for x in the mask of a G_IS_FPCLASS: a signalling NaN, a quiet one, and
// then the numbers in order from minus infinity.
func class(x word, w int) int64 {
	size, rank := x.trunc(w-1), 2
	switch {
	case signals(x, w):
		return 1
	case isNaN(x.lo, w):
		return 2
	case size.zero():
		rank = 0
	case size.length() <= fractionBits(w):
		rank = 1
	case math.IsInf(toFloat(x.lo, w), 0):
		rank = 3
	}
	if x.bit(w - 1) {
		return 1 << (5 - rank)
	}
	return 1 << (6 + rank)
}
