package expand

import "github.com/tblgen/tblgen/globalisel/mir"

// classBits gives the bit of G_IS_FPCLASS's mask for each class of positive and then of negative floats, in the order
// of their encodings: zero, subnormal, normal, infinite, signalling NaN, quiet NaN.
var classBits = [12]uint8{6, 7, 8, 9, 0, 1, 5, 4, 3, 2, 0, 1}

// The fraction of the upper half of a quad float, to which wide floats are reduced.
const wideFraction = 48

// floatClass tests the encoding of a float for each run of neighbouring classes that is asked for.
func (e *expansion) floatClass() bool {
	x, mask := e.reg(1), e.F.Ops(e.id)[2].Imm
	fraction := wideFraction
	switch e.typeOf(x).Bits() {
	case 16:
		fraction = 10
	case 32:
		fraction = 23
	case 64:
		fraction = 52
	case 80:
		x = e.reduceExtended(x)
	case 128:
		low, high := e.F.NewReg(mir.S64, 0, 0), e.F.NewReg(mir.S64, 0, 0)
		e.Instr(mir.GUnmergeValues, 2, low.Def(), high.Def(), x.Use())
		x = e.sticky(high, low)
	default:
		return false
	}
	sign := int64(1) << (e.typeOf(x).Bits() - 1)
	infinity := sign - 1<<fraction
	starts := [13]int64{0, 1, 1 << fraction, infinity, infinity + 1, infinity + 1<<(fraction-1), 12: sign + sign}
	wanted := func(i int) bool { return mask>>classBits[i]&1 != 0 }
	classes := 6
	for i := range 6 {
		if starts[6+i] = sign + starts[i]; wanted(i) != wanted(6+i) {
			classes = 12
		}
	}
	if classes == 6 {
		x = e.with(mir.GAnd, x, sign-1)
	}
	var result mir.Reg
	for i := 0; i < classes; i++ {
		first := i
		for i < classes && wanted(i) {
			i++
		}
		if i == first {
			continue
		}
		if within := e.within(x, starts[first], starts[i], i == classes); result == 0 {
			result = within
		} else {
			result = e.Binary(mir.GOr, result, within)
		}
	}
	if result == 0 {
		result = e.Constant(mir.S1, 0)
	}
	e.define(0, result)
	return true
}

// within tests whether x is at least start and below end, which is known if that is the last.
func (e *expansion) within(x mir.Reg, start, end int64, last bool) mir.Reg {
	switch {
	case last:
		return e.test(mir.IntUGE, x, start)
	case end-start == 1:
		return e.test(mir.IntEQ, x, start)
	case start == 0:
		return e.test(mir.IntULT, x, end)
	}
	return e.test(mir.IntULT, e.with(mir.GAdd, x, -start), end-start)
}

// sticky sets the lowest bit of high if low has any, which leaves a float in its class.
func (e *expansion) sticky(high, low mir.Reg) mir.Reg {
	return e.Binary(mir.GOr, high, e.Unary(mir.GZext, mir.S64, e.test(mir.IntNE, low, 0)))
}

// reduceExtended returns the upper half of a quad float of the same class as an 80-bit one. That format shows the bit
// before the point; an encoding in which it contradicts the exponent counts as a signalling NaN.
func (e *expansion) reduceExtended(x mir.Reg) mir.Reg {
	const exponents = 0x7fff
	p := e.Value(mir.GFrameIndex, mir.Pointer(0, e.word.Bits()), e.F.NewStackObject(16, 16))
	e.Store(x, p, 16)
	significand, top := e.Load(mir.S64, p, 16), e.Unary(mir.GZext, mir.S64, e.Load(mir.S16, e.Offset(p, 8), 8))
	fraction := e.shift(mir.GLshr, e.shift(mir.GShl, significand, 1), 64-wideFraction)
	quad := e.sticky(e.Binary(mir.GOr, e.shift(mir.GShl, top, wideFraction), fraction), e.shift(mir.GShl, significand, 1+wideFraction))
	valid := e.Binary(mir.GXor, e.test(mir.IntSLT, significand, 0), e.test(mir.IntEQ, e.with(mir.GAnd, top, exponents), 0))
	return e.Select(valid, quad, e.Constant(mir.S64, exponents<<wideFraction+1))
}
