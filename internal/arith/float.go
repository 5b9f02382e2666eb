package arith

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
)

// Floats round to the nearest, keep subnormal numbers, and raise no exception that anything sees.

// GivesFloat reports whether the first result of a pure opcode is a floating-point number.
func GivesFloat(op mir.Opcode) bool {
	switch op {
	case mir.GFconstant, mir.GIntrinsicFptruncRound, mir.GFpext, mir.GFptrunc, mir.GSitofp, mir.GUitofp:
		return true
	}
	return op >= mir.GFadd && op <= mir.GFldexp
}

// rounding says how an opcode rounds to an integer, if it is one of those that name a way.
func rounding(op mir.Opcode) (bv.Rounding, bool) {
	switch op {
	case mir.GFceil:
		return bv.Up, true
	case mir.GFfloor:
		return bv.Down, true
	case mir.GIntrinsicTrunc:
		return bv.TowardsZero, true
	case mir.GIntrinsicRound, mir.GLround, mir.GLlround:
		return bv.NearestAway, true
	case mir.GFrint, mir.GFnearbyint, mir.GIntrinsicRoundeven, mir.GIntrinsicLrint, mir.GIntrinsicLlrint:
		return bv.NearestEven, true
	}
	return 0, false
}

func (o *Ops[T]) withSign(x, sign T) T { return o.Concat(sign, o.Extract(x, 0, o.Width(x)-1)) }
func (o *Ops[T]) negate(x T) T         { return o.withSign(x, o.Not(o.sign(x))) }

func (o *Ops[T]) signals(x T) T {
	return o.and(o.IsNaN(x), o.Not(o.Extract(x, bv.MustFormat(o.Width(x)).Precision-2, 1)))
}

// forbidden makes the result poison where the flags promise that a float does not occur.
func (e *Scalar[T]) forbidden(x T) {
	if e.has(nnan) {
		e.poisonIf(e.IsNaN(x))
	}
	if e.has(ninf) {
		e.poisonIf(e.IsInf(x))
	}
}

func (e *Scalar[T]) needFloat(width int) bool {
	if !e.HasFloat(width) {
		e.NoFloat = width
	}
	return e.NoFloat == 0
}

// float computes the opcodes that take or give a float.
func (e *Scalar[T]) float() bool {
	op, floats := e.Op, e.NumArgs
	switch {
	case op == mir.GSitofp, op == mir.GUitofp:
		floats = 0
	case op == mir.GFldexp, op == mir.GFpowi, op == mir.GIsFpclass, op == mir.GIntrinsicFptruncRound:
		floats = 1
	case op != mir.GFcmp && !GivesFloat(op) && (op < mir.GFptosi || op > mir.GIntrinsicLlrint):
		return false
	}
	for i := range floats {
		if !e.needFloat(e.Width(e.Args[i].Bits)) {
			return false
		}
		e.forbidden(e.Args[i].Bits)
	}
	if !GivesFloat(op) {
		return e.integerResult()
	}
	if !e.needFloat(e.Widths[0]) || !e.floatResult() {
		return false
	}
	v := e.Out[0].Bits
	if e.forbidden(v); e.has(nsz) {
		e.Out[0].Bits = e.withSign(v, e.Ite(e.IsZero(v), e.open(e.sign(v)), e.sign(v)))
	}
	return true
}

// giveFloat gives a result of arithmetic.
func (e *Scalar[T]) giveFloat(v T) bool {
	l := &e.Out[e.NumOut]
	l.Bits, l.AnyNaN = v, e.IsNaN(v)
	e.NumOut++
	return true
}

func (e *Scalar[T]) floatResult() bool {
	op, w, x, y, z := e.Op, e.Widths[0], e.Args[0].Bits, e.Args[1].Bits, e.Args[2].Bits
	if mode, ok := rounding(op); ok {
		return e.giveFloat(e.FRound(x, mode))
	}
	switch op {
	case mir.GFneg:
		e.give(e.negate(x))
		e.Out[0].AnyNaN = e.Args[0].AnyNaN
		return true
	case mir.GFabs:
		return e.give(e.withSign(x, e.no))
	case mir.GFcopysign:
		return e.give(e.withSign(x, e.sign(y)))
	case mir.GSitofp:
		return e.give(e.FFromInt(x, w, true))
	case mir.GUitofp:
		if e.has(nneg) {
			e.poisonIf(e.sign(x))
		}
		return e.give(e.FFromInt(x, w, false))
	case mir.GFadd:
		return e.giveFloat(e.Binary(bv.FAdd, x, y))
	case mir.GFsub:
		return e.giveFloat(e.Binary(bv.FAdd, x, e.negate(y)))
	case mir.GFmul:
		return e.giveFloat(e.Binary(bv.FMul, x, y))
	case mir.GFdiv:
		return e.giveFloat(e.Binary(bv.FDiv, x, y))
	case mir.GFma:
		return e.giveFloat(e.FMA(x, y, z))
	case mir.GFmad:
		v := e.Binary(bv.FAdd, e.Binary(bv.FMul, x, y), z)
		if e.has(contract) { // it may round only once
			v = e.Ite(e.open(e.yes), v, e.FMA(x, y, z))
		}
		return e.giveFloat(v)
	case mir.GFsqrt:
		return e.giveFloat(e.FSqrt(x))
	case mir.GFcanonicalize, mir.GFpext, mir.GFptrunc:
		return e.giveFloat(e.FConvert(x, w))
	case mir.GIntrinsicFptruncRound:
		return e.narrow(x, y, w)
	case mir.GFminimum, mir.GFmaximum, mir.GFminnum, mir.GFmaxnum, mir.GFminnumIeee, mir.GFmaxnumIeee, mir.GFminimumnum, mir.GFmaximumnum:
		return e.giveFloat(e.extreme(x, y))
	case mir.GFmodf:
		whole := e.FRound(x, bv.TowardsZero)
		fraction := e.Ite(e.IsInf(x), e.Int(w, 0), e.Binary(bv.FAdd, x, e.negate(whole)))
		return e.giveFloat(e.withSign(fraction, e.sign(x))) && e.giveFloat(whole)
	case mir.GFsincos:
		sin, _, hasSin := e.Library(mir.GFsin, x, y)
		cos, _, hasCos := e.Library(mir.GFcos, x, y)
		return hasSin && hasCos && e.giveFloat(sin) && e.giveFloat(cos)
	case mir.GFldexp, mir.GFpowi:
		y = e.SExt(y, max(64, e.Width(y)))
	}
	v, exponent, ok := e.Library(op, x, y)
	return ok && e.giveFloat(v) && (op != mir.GFfrexp || e.give(e.SExt(exponent, e.Widths[1])))
}

// narrow rounds a float to a smaller width in one of LLVM's modes. It takes the nearest, or if that lies on the wrong side, its
// neighbour, whose bits differ by one.
func (e *Scalar[T]) narrow(x, how T, width int) bool {
	const towardsZero, nearestEven, up, down = 0, 1, 2, 3
	mode, ok := e.Known(how)
	if !ok || mode < towardsZero || mode > down || width == 80 {
		return false
	}
	v := e.FConvert(x, width)
	if mode == nearestEven {
		return e.giveFloat(v)
	}
	size, found := e.withSign(x, e.no), e.withSign(e.FConvert(v, e.Width(x)), e.no)
	away := e.Ite(e.sign(x), e.bit(mode == down), e.bit(mode == up))
	return e.giveFloat(e.Ite(away, e.add(v, e.ZExt(e.FLt(found, size), width)), e.sub(v, e.ZExt(e.FLt(size, found), width))))
}

// extreme leaves open, for G_FMINNUM and G_FMAXNUM, which of two zeros it takes and whether it passes over a signalling NaN.
func (e *Scalar[T]) extreme(x, y T) T {
	var takesX, sign T
	switch e.Op {
	case mir.GFminimum, mir.GFminnum, mir.GFminnumIeee, mir.GFminimumnum:
		takesX, sign = e.FLt(x, y), e.or(e.sign(x), e.sign(y))
	default:
		takesX, sign = e.FLt(y, x), e.and(e.sign(x), e.sign(y))
	}
	spreadsX, spreadsY := e.no, e.no // whether each is a NaN that becomes the result
	switch e.Op {
	case mir.GFminimum, mir.GFmaximum:
		spreadsX, spreadsY = e.IsNaN(x), e.IsNaN(y)
	case mir.GFminnumIeee, mir.GFmaxnumIeee:
		spreadsX, spreadsY = e.signals(x), e.signals(y)
	case mir.GFminnum, mir.GFmaxnum:
		open := e.open(e.no)
		sign, spreadsX, spreadsY = e.Ite(open, e.sign(x), e.sign(y)), e.and(open, e.signals(x)), e.and(open, e.signals(y))
	}
	v := e.Ite(e.and(e.IsZero(x), e.IsZero(y)), e.withSign(x, sign), e.Ite(e.or(takesX, e.IsNaN(y)), x, y))
	return e.Ite(spreadsX, x, e.Ite(spreadsY, y, v))
}

func (e *Scalar[T]) integerResult() bool {
	op, w, x, y := e.Op, e.Widths[0], e.Args[0].Bits, e.Args[1].Bits
	switch op {
	case mir.GFcmp:
		return e.Pred <= mir.FloatTrue && e.giveTruth(e.Compare(e.Pred, x, y))
	case mir.GIsFpclass:
		return e.giveTruth(e.Not(e.is(e.and(e.class(x), e.ZExt(y, numClasses)), 0)))
	}
	if mode, ok := rounding(op); ok {
		x = e.FRound(x, mode)
	}
	signed := op != mir.GFptoui && op != mir.GFptouiSat
	v, fits := e.toInteger(x, w, signed)
	if op != mir.GFptosiSat && op != mir.GFptouiSat {
		e.poisonIf(e.Not(fits))
		return e.give(v)
	}
	beyond := e.SExt(e.Not(e.sign(x)), w)
	if signed {
		beyond = e.limit(e.sign(x), w)
	}
	return e.give(e.Ite(fits, v, e.Ite(e.IsNaN(x), e.Int(w, 0), beyond)))
}

// toInteger returns a float as an integer, rounded towards zero, and whether a width holds that. Every width up to 64 takes its
// bits from the same conversion.
func (o *Ops[T]) toInteger(x T, width int, signed bool) (v, fits T) {
	from, zero, one := o.Width(x), o.Int(width+2, 0), o.Int(width+2, 1)
	end := o.Binary(bv.Shl, one, o.like(one, int64(pick(signed, width-1, width))))
	least := pick(signed, o.sub(zero, end), zero)
	// One below the least may round to the least itself.
	above := o.or(o.FEq(x, o.FFromInt(least, from, true)), o.FLt(o.FFromInt(o.sub(least, one), from, true), x))
	v = o.ZExt(o.FToInt(x, max(64, width)+1), width)
	below, finite := o.FLt(x, o.FFromInt(end, from, true)), o.Not(o.IsInf(x))
	return v, o.and(o.and(above, below), finite)
}

// The mask of a G_IS_FPCLASS has a bit for a signalling NaN, one for a quiet one, and then the numbers in order from minus infinity.
const (
	numClasses = 10
	subnormals = 1<<4 | 1<<7
)

// class returns the bit that stands for x in that mask.
func (o *Ops[T]) class(x T) T {
	f := bv.MustFormat(o.Width(x))
	tiny := o.is(o.Extract(x, f.Stored(), f.Exponent), 0)
	sizes := [...]T{o.IsZero(x), o.and(tiny, o.Not(o.IsZero(x))), o.Not(o.or(o.or(tiny, o.IsInf(x)), o.IsNaN(x))), o.IsInf(x)}
	bits := [numClasses]T{o.signals(x), o.and(o.IsNaN(x), o.Not(o.signals(x)))}
	for rank, is := range sizes {
		bits[5-rank], bits[6+rank] = o.and(is, o.sign(x)), o.and(is, o.Not(o.sign(x)))
	}
	mask := bits[numClasses-1]
	for i := numClasses - 2; i >= 0; i-- {
		mask = o.Concat(mask, bits[i])
	}
	return mask
}
