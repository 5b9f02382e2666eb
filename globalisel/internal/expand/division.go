package expand

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/cursor"
)

// division expands a division or a remainder by a constant. It works in whole words, so that a value of half a word
// needs only a plain multiplication.
func (e *expansion) division() bool {
	signed, width := e.op == mir.GSdiv || e.op == mir.GSrem, e.typeOf(e.reg(0)).Bits()
	d, known := cursor.ConstantOf(e.F, e.reg(2))
	if !known || d == 0 || width > e.word.Bits() || e.word.Bits() > 64 || !e.multiplies() {
		return false
	}
	extend, magnitude := mir.GZext, uint64(d)&(1<<width-1)
	if signed {
		extend, magnitude = mir.GSext, uint64(max(d, -d))
	} else {
		d = int64(magnitude)
	}
	x := e.Resize(extend, e.word, e.reg(1))
	if 2*width > e.word.Bits() {
		width = e.word.Bits()
	}
	power, remainder := magnitude&(magnitude-1) == 0, e.op == mir.GUrem || e.op == mir.GSrem
	if power && e.op == mir.GUrem {
		e.define(0, e.with(mir.GAnd, x, d-1))
		return true
	}
	var q mir.Reg
	switch {
	case !remainder && e.F.Instrs[e.id].Flags&mir.FlagNamed("exact") != 0:
		q = e.exactQuotient(x, magnitude, signed)
	case power && signed:
		q = e.signedByPower(x, bits.TrailingZeros64(magnitude))
	case power:
		q = e.shift(mir.GLshr, x, bits.TrailingZeros64(magnitude))
	case signed:
		q = e.signedQuotient(x, int64(magnitude), width)
	default:
		q = e.unsignedQuotient(x, magnitude, width)
	}
	if remainder {
		q = e.Binary(mir.GSub, x, e.with(mir.GMul, q, int64(magnitude)))
	} else if signed && d < 0 {
		q = e.Binary(mir.GSub, e.Constant(e.word, 0), q)
	}
	e.define(0, q)
	return true
}

func (e *expansion) multiplies() bool {
	return e.legal(mir.GMul, e.word) && e.legal(mir.GUmulh, e.word) && e.legal(mir.GSmulh, e.word)
}

// exactQuotient multiplies by the inverse of the odd part of d.
func (e *expansion) exactQuotient(x mir.Reg, d uint64, signed bool) mir.Reg {
	shift, zeros := mir.GLshr, bits.TrailingZeros64(d)
	if signed {
		shift = mir.GAshr
	}
	if x = e.shift(shift, x, zeros); d>>zeros == 1 {
		return x
	}
	return e.with(mir.GMul, x, table.Inverse(int64(d>>zeros)))
}

// signedByPower rounds towards zero by first adding one less than the divisor to a negative x.
func (e *expansion) signedByPower(x mir.Reg, zeros int) mir.Reg {
	if zeros == 0 {
		return x
	}
	word := e.word.Bits()
	return e.shift(mir.GAshr, e.Binary(mir.GAdd, x, e.shift(mir.GLshr, e.shift(mir.GAshr, x, word-1), word-zeros)), zeros)
}

func (e *expansion) signedQuotient(x mir.Reg, d int64, width int) mir.Reg {
	word, m, shift := e.word.Bits(), table.SdivMultiplier(d, int64(width)), int(table.SdivShift(d, int64(width)))
	var q mir.Reg
	if width < word {
		q, shift = e.with(mir.GMul, x, m&(1<<width-1)), shift+width
	} else if q = e.with(mir.GSmulh, x, m); mir.SignExtend(m, word) < 0 { // which leaves the high half short by x
		q = e.Binary(mir.GAdd, q, x)
	}
	return e.Binary(mir.GAdd, e.shift(mir.GAshr, q, shift), e.shift(mir.GLshr, x, word-1))
}

func (e *expansion) unsignedQuotient(x mir.Reg, d uint64, width int) mir.Reg {
	word := e.word.Bits()
	if d>>(width-1) != 0 {
		return e.Unary(mir.GZext, e.word, e.test(mir.IntUGE, x, int64(d)))
	}
	m, shift := table.UdivMultiplier(int64(d), int64(width))&(1<<width-1), int(table.UdivShift(int64(d), int64(width)))
	switch long := shift >= bits.Len64(d); { // the multiplier has a 1 above its width
	case width < word && long:
		return e.with(mir.GUmulh, x, (m|1<<width)<<(word-width-shift))
	case width < word:
		return e.shift(mir.GLshr, e.with(mir.GMul, x, m), width+shift)
	case long: // that 1 adds x, and the sum is halved as it is made
		high := e.with(mir.GUmulh, x, m)
		return e.shift(mir.GLshr, e.Binary(mir.GAdd, e.shift(mir.GLshr, e.Binary(mir.GSub, x, high), 1), high), shift-1)
	}
	return e.shift(mir.GLshr, e.with(mir.GUmulh, x, m), shift)
}
