// Package divide turns a division or a remainder by a constant into multiplications and shifts, on scalars and on vectors
// (Granlund and Montgomery, 1994). Its multipliers are those that combines name.
package divide

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/cursor"
)

// Division is an instruction with a constant divisor.
type Division struct {
	Op      mir.Opcode // G_UDIV, G_SDIV, G_UREM or G_SREM
	Exact   bool       // it leaves no remainder
	X       mir.Reg    // the dividend, which may have been extended as Op reads it
	Width   int        // of a lane before that
	Divisor int64      // in every lane; it is not 0
}

// Emit adds instructions that give the result in the type of X. constant adds a number in every lane of a type.
func (d Division) Emit(c *cursor.Cursor, constant func(mir.Type, int64) mir.Reg) mir.Reg {
	t := c.F.Regs[d.X].Type
	s := sequence{Cursor: c, constant: constant, t: t, lane: t.Elem().Bits(), width: d.Width}
	if 2*s.width > s.lane {
		s.width = s.lane
	}
	signed, remainder := d.Op == mir.GSdiv || d.Op == mir.GSrem, d.Op == mir.GUrem || d.Op == mir.GSrem
	x, size := d.X, uint64(d.Divisor)&(1<<d.Width-1)
	if signed {
		size = uint64(max(d.Divisor, -d.Divisor))
	}
	var q mir.Reg
	switch zeros := bits.TrailingZeros64(size); {
	case size>>zeros == 1 && d.Op == mir.GUrem:
		return s.with(mir.GAnd, x, int64(size-1))
	case d.Exact && !remainder:
		q = s.exact(x, size, signed)
	case size>>zeros == 1 && signed:
		q = s.signedByPower(x, zeros)
	case size>>zeros == 1:
		q = s.shift(mir.GLshr, x, zeros)
	case signed:
		q = s.signed(x, int64(size))
	default:
		q = s.unsigned(x, size)
	}
	if remainder {
		return c.Binary(mir.GSub, x, s.with(mir.GMul, q, int64(size)))
	} else if signed && d.Divisor < 0 {
		return c.Binary(mir.GSub, constant(t, 0), q)
	}
	return q
}

// sequence adds the instructions of a quotient.
type sequence struct {
	*cursor.Cursor
	constant func(mir.Type, int64) mir.Reg
	t        mir.Type
	lane     int // its bits
	width    int // the same, or at most half of that: a plain multiplication then gives the whole product
}

func (s *sequence) with(op mir.Opcode, x mir.Reg, v int64) mir.Reg {
	return s.Binary(op, x, s.constant(s.t, v))
}

func (s *sequence) shift(op mir.Opcode, x mir.Reg, count int) mir.Reg {
	if count == 0 {
		return x
	}
	return s.with(op, x, int64(count))
}

// exact multiplies by the inverse of the odd part of d.
func (s *sequence) exact(x mir.Reg, d uint64, signed bool) mir.Reg {
	shift, zeros := mir.GLshr, bits.TrailingZeros64(d)
	if signed {
		shift = mir.GAshr
	}
	if x = s.shift(shift, x, zeros); d>>zeros == 1 {
		return x
	}
	return s.with(mir.GMul, x, table.Inverse(int64(d>>zeros)))
}

// signedByPower rounds towards zero by first adding one less than the divisor to a negative x.
func (s *sequence) signedByPower(x mir.Reg, zeros int) mir.Reg {
	if zeros == 0 {
		return x
	}
	bias := s.shift(mir.GLshr, s.shift(mir.GAshr, x, s.lane-1), s.lane-zeros)
	return s.shift(mir.GAshr, s.Binary(mir.GAdd, x, bias), zeros)
}

func (s *sequence) signed(x mir.Reg, d int64) mir.Reg {
	m, shift := table.SdivMultiplier(d, int64(s.width)), int(table.SdivShift(d, int64(s.width)))
	var q mir.Reg
	if s.width < s.lane {
		q, shift = s.with(mir.GMul, x, m&(1<<s.width-1)), shift+s.width
	} else if q = s.with(mir.GSmulh, x, m); m < 0 { // which leaves the high half short by x
		q = s.Binary(mir.GAdd, q, x)
	}
	return s.Binary(mir.GAdd, s.shift(mir.GAshr, q, shift), s.shift(mir.GLshr, x, s.lane-1))
}

func (s *sequence) unsigned(x mir.Reg, d uint64) mir.Reg {
	width, lane := s.width, s.lane
	if d>>(width-1) != 0 {
		return s.atLeast(x, int64(d))
	}
	m, shift := table.UdivMultiplier(int64(d), int64(width))&(1<<width-1), int(table.UdivShift(int64(d), int64(width)))
	switch long := shift >= bits.Len64(d); { // the multiplier has a 1 above its width
	case width < lane && long:
		return s.with(mir.GUmulh, x, (m|1<<width)<<(lane-width-shift))
	case width < lane:
		return s.shift(mir.GLshr, s.with(mir.GMul, x, m), width+shift)
	case long: // that 1 adds x, and the sum is halved as it is made
		high := s.with(mir.GUmulh, x, m)
		return s.shift(mir.GLshr, s.Binary(mir.GAdd, s.shift(mir.GLshr, s.Binary(mir.GSub, x, high), 1), high), shift-1)
	}
	return s.shift(mir.GLshr, s.with(mir.GUmulh, x, m), shift)
}

// atLeast divides by a number whose top bit is set, and which so goes into x once at most.
func (s *sequence) atLeast(x mir.Reg, d int64) mir.Reg {
	if s.t.IsVector() { // it does if x has its top bit too, and taking d off does not borrow
		return s.shift(mir.GLshr, s.Binary(mir.GAnd, x, s.with(mir.GXor, s.with(mir.GSub, x, d), -1)), s.width-1)
	}
	return s.Unary(mir.GZext, s.t, s.Compare(mir.IntUGE, x, s.constant(s.t, d)))
}
