package semantics

import (
	"math/big"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// Floats round to the nearest, keep subnormal numbers, and raise no exception that anything sees.

func needFloat(width int) term.Format {
	f, ok := term.FormatOf(width)
	if !ok {
		Refuse("no float has %d bits", width)
	}
	return f
}

var roundings = map[mir.Opcode]term.Rounding{
	mir.GFceil: term.Up, mir.GFfloor: term.Down, mir.GIntrinsicTrunc: term.TowardsZero, mir.GIntrinsicRound: term.NearestAway,
	mir.GFrint: term.NearestEven, mir.GFnearbyint: term.NearestEven, mir.GIntrinsicRoundeven: term.NearestEven,
	mir.GLround: term.NearestAway, mir.GLlround: term.NearestAway, mir.GIntrinsicLrint: term.NearestEven, mir.GIntrinsicLlrint: term.NearestEven,
}

// forbidden makes the result poison where the flags promise that a float does not occur.
func (e *scalar) forbidden(x *term.Term) {
	needFloat(x.Width)
	e.promises(nnan, func() *term.Term { return e.IsNaN(x) })
	e.promises(ninf, func() *term.Term { return e.IsInf(x) })
}

func (e *scalar) float() bool {
	floats := e.args
	switch op := e.op; {
	case op == mir.GSitofp, op == mir.GUitofp:
		floats = nil
	case op == mir.GFcmp:
		floats = floats[1:]
	case op == mir.GFldexp, op == mir.GFpowi, op == mir.GIsFpclass, op == mir.GIntrinsicFptruncRound:
		floats = floats[:1]
	case !arith.GivesFloat(op) && (op < mir.GFptosi || op > mir.GIntrinsicLlrint):
		return false
	}
	for _, x := range floats {
		e.forbidden(x)
	}
	if !arith.GivesFloat(e.op) {
		return e.integerResult()
	}
	if needFloat(e.width); !e.floatResult() {
		return false
	}
	result := &e.out[0]
	if e.forbidden(result.Bits); e.in.Flags&nsz != 0 {
		result.Bits = e.WithSign(result.Bits, e.Ite(e.IsZero(result.Bits), e.Choose(1), e.Sign(result.Bits)))
	}
	return true
}

// giveFloat gives the results of arithmetic.
func (e *scalar) giveFloat(results ...*term.Term) bool {
	for _, t := range results {
		e.out = append(e.out, Lane{t, e.no, e.IsNaN(t)})
	}
	return true
}

func (e *scalar) floatResult() bool {
	op, w, x := e.op, e.width, e.args[0]
	y := e.args[min(1, len(e.args)-1)]
	if mode, ok := roundings[op]; ok {
		return e.giveFloat(e.FRound(x, mode))
	}
	switch op {
	case mir.GFneg:
		e.out = append(e.out, Lane{e.FNeg(x), e.no, e.lanes[0].AnyNaN})
		return true
	case mir.GFabs:
		return e.give(e.WithSign(x, e.no))
	case mir.GFcopysign:
		return e.give(e.WithSign(x, e.Sign(y)))
	case mir.GSitofp:
		return e.give(e.FFromInt(x, w, true))
	case mir.GUitofp:
		e.promises(nneg, func() *term.Term { return e.Sign(x) })
		return e.give(e.FFromInt(x, w, false))
	case mir.GFadd:
		return e.giveFloat(e.Binary(term.FAdd, x, y))
	case mir.GFsub:
		return e.giveFloat(e.Binary(term.FAdd, x, e.FNeg(y)))
	case mir.GFmul:
		return e.giveFloat(e.Binary(term.FMul, x, y))
	case mir.GFdiv:
		return e.giveFloat(e.Binary(term.FDiv, x, y))
	case mir.GFma:
		return e.giveFloat(e.FMA(x, y, e.args[2]))
	case mir.GFmad:
		v := e.Binary(term.FAdd, e.Binary(term.FMul, x, y), e.args[2])
		if e.in.Flags&contract != 0 { // it may round only once
			v = e.Ite(e.Choose(1), v, e.FMA(x, y, e.args[2]))
		}
		return e.giveFloat(v)
	case mir.GFsqrt:
		return e.giveFloat(e.FSqrt(x))
	case mir.GFcanonicalize, mir.GFpext, mir.GFptrunc:
		return e.giveFloat(e.FConvert(x, w))
	case mir.GFminimum, mir.GFmaximum, mir.GFminnum, mir.GFmaxnum, mir.GFminnumIeee, mir.GFmaxnumIeee, mir.GFminimumnum, mir.GFmaximumnum:
		return e.giveFloat(e.extreme(x, y))
	case mir.GFmodf:
		whole := e.FRound(x, term.TowardsZero)
		return e.giveFloat(e.WithSign(e.Ite(e.IsInf(x), e.Int(w, 0), e.Binary(term.FAdd, x, e.FNeg(whole))), e.Sign(x)), whole)
	case mir.GFsincos:
		return e.giveFloat(e.named(mir.GFsin, w, x), e.named(mir.GFcos, w, x))
	case mir.GFfrexp:
		return e.giveFloat(e.named(op, w, x)) && e.give(e.SExt(e.Builder.Apply("exponent", 32, x), e.in.Results[1].Elem().Bits()))
	case mir.GFldexp, mir.GFpowi:
		return e.giveFloat(e.named(op, w, x, e.SExt(y, max(64, y.Width))))
	case mir.GIntrinsicFptruncRound:
		return e.giveFloat(e.narrow(x, w, e.Number(y)))
	}
	return e.giveFloat(e.named(op, w, e.args...))
}

// narrow rounds a float to a smaller width in one of LLVM's modes. It takes the nearest, or if that lies on the wrong side, its
// neighbour, whose bits differ by one.
func (w *World) narrow(x *term.Term, width int, mode int64) *term.Term {
	const towardsZero, nearestEven, up, down = 0, 1, 2, 3
	if mode < towardsZero || mode > down || width == 80 {
		Refuse("the rounding to %d bits in mode %d is not known", width, mode)
	}
	v := w.FConvert(x, width)
	size, found := w.WithSign(x, w.no), w.WithSign(w.FConvert(v, x.Width), w.no)
	away := w.Ite(w.Sign(x), w.Bool(mode == down), w.Bool(mode == up))
	moved := w.Ite(away, w.Add(v, w.ZExt(w.FLt(found, size), width)), w.Sub(v, w.ZExt(w.FLt(size, found), width)))
	return w.Ite(w.Bool(mode == nearestEven), v, moved)
}

// named returns a function of the C library, which no two libraries round alike. It has none for halves, which take
// that of floats, unless the result is to be exact.
func (e *scalar) named(op mir.Opcode, width int, args ...*term.Term) *term.Term {
	if width == 16 && op != mir.GFrem && op != mir.GFldexp && op != mir.GFfrexp {
		wide := slices.Clone(args)
		for i, x := range args {
			if x.Width == 16 {
				wide[i] = e.FConvert(x, 32)
			}
		}
		return e.FConvert(e.named(op, 32, wide...), 16)
	}
	return e.Builder.Apply(e.Machine.OpName(op), width, args[0], args[1:]...)
}

func (w *World) signals(x *term.Term) *term.Term {
	return w.And(w.IsNaN(x), w.Not(w.Sign(w.Fraction(x))))
}

// extreme leaves open, for G_FMINNUM and G_FMAXNUM, which of two zeros it takes and whether it passes over a signalling NaN.
func (e *scalar) extreme(x, y *term.Term) *term.Term {
	op := e.op
	takesX, sign := e.FLt(y, x), e.And(e.Sign(x), e.Sign(y))
	if op == mir.GFminimum || op == mir.GFminnum || op == mir.GFminnumIeee || op == mir.GFminimumnum {
		takesX, sign = e.FLt(x, y), e.Or(e.Sign(x), e.Sign(y))
	}
	spreads := func(*term.Term) *term.Term { return e.no }
	switch op {
	case mir.GFminimum, mir.GFmaximum:
		spreads = e.IsNaN
	case mir.GFminnumIeee, mir.GFmaxnumIeee:
		spreads = e.signals
	case mir.GFminnum, mir.GFmaxnum:
		open := e.Choose(1)
		sign, spreads = e.Ite(open, e.Sign(x), e.Sign(y)), func(v *term.Term) *term.Term { return e.And(open, e.signals(v)) }
	}
	v := e.Ite(e.And(e.IsZero(x), e.IsZero(y)), e.WithSign(x, sign), e.Ite(e.Or(takesX, e.IsNaN(y)), x, y))
	return e.Ite(spreads(x), x, e.Ite(spreads(y), y, v))
}

func (e *scalar) integerResult() bool {
	x, op, w := e.args[0], e.op, e.width
	switch op {
	case mir.GFcmp:
		return e.giveTruth(e.Compare(e.in.Operands[0].Pred, e.args[1], e.args[2]))
	case mir.GIsFpclass:
		classes := e.class(x)
		return e.giveTruth(e.Ne(e.And(classes, e.ZExt(e.args[1], classes.Width)), e.Like(classes, 0)))
	}
	if mode, ok := roundings[op]; ok {
		x = e.FRound(x, mode)
	}
	signed := op != mir.GFptoui && op != mir.GFptouiSat
	v, fits := e.ToInteger(x, w, signed)
	if op != mir.GFptosiSat && op != mir.GFptouiSat {
		e.poisonIf(e.Not(fits))
		return e.give(v)
	}
	beyond := e.SExt(e.Not(e.Sign(x)), w)
	if signed {
		beyond = e.limit(e.Sign(x), w)
	}
	return e.give(e.Ite(fits, v, e.Ite(e.IsNaN(x), e.Int(w, 0), beyond)))
}

// ToInteger returns a float as an integer, rounded towards zero, and whether a width holds that. Every width up to 64 takes its
// bits from the same term.
func (w *World) ToInteger(x *term.Term, width int, signed bool) (v, fits *term.Term) {
	if x.Op == term.FRound && term.Rounding(x.Low) == term.TowardsZero {
		x = x.Args[0]
	}
	float := func(n *big.Int) *term.Term { return w.FFromInt(w.Big(width+2, n), x.Width, true) }
	low, high := new(big.Int), new(big.Int).Lsh(big.NewInt(1), uint(width))
	if signed {
		low.Neg(high.Rsh(high, 1))
	}
	// One below the least may round to the least itself.
	above := w.Or(w.FEq(x, float(low)), w.FLt(float(new(big.Int).Sub(low, big.NewInt(1))), x))
	return w.ZExt(w.FToInt(x, max(64, width)+1), width), w.All(above, w.FLt(x, float(high)), w.Not(w.IsInf(x)))
}

// class returns the bit that stands for x in the mask of a G_IS_FPCLASS.
func (w *World) class(x *term.Term) *term.Term {
	tiny := w.Eq(w.Exponent(x), w.Like(w.Exponent(x), 0))
	sizes := []*term.Term{w.IsZero(x), w.And(tiny, w.Not(w.IsZero(x))), w.Not(w.Any(tiny, w.IsInf(x), w.IsNaN(x))), w.IsInf(x)}
	bits := make([]*term.Term, 10)
	bits[0], bits[1] = w.signals(x), w.And(w.IsNaN(x), w.Not(w.signals(x)))
	for rank, is := range sizes {
		bits[5-rank], bits[6+rank] = w.And(is, w.Sign(x)), w.And(is, w.Not(w.Sign(x)))
	}
	return w.Join(bits...)
}
