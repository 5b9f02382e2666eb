package semantics

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// sum adds or subtracts y and a carry, and says whether that overflows as unsigned and as signed.
func (e *scalar) sum(x, y, carry *term.Term, subtract bool) (v, unsigned, signed *term.Term) {
	at := func(op term.Op, width int) *term.Term {
		return e.Binary(op, e.Binary(op, e.ZExt(x, width), e.ZExt(y, width)), e.ZExt(carry, width))
	}
	op := term.Add
	if subtract {
		op, v = term.Sub, at(term.Sub, x.Width)
		unsigned, signed = e.Ult(x, y), e.Sign(e.And(e.Xor(x, y), e.Xor(v, x)))
	} else {
		v = at(op, x.Width)
		unsigned, signed = e.Ult(v, x), e.Sign(e.And(e.Xor(v, x), e.Xor(v, y)))
	}
	if !carry.Is(0) {
		unsigned = e.Sign(at(op, x.Width+1))
	}
	return v, unsigned, signed
}

// high returns the upper half of a product, and whether the lower fails to hold it all.
func (e *scalar) high(x, y *term.Term, signed bool) (upper, overflow *term.Term) {
	w := x.Width
	upper = e.Extract(e.Mul(e.extend(x, 2*w, signed), e.extend(y, 2*w, signed)), w, w)
	return upper, e.Ne(upper, e.SExt(e.And(e.Bool(signed), e.Sign(e.Mul(x, y))), w))
}

func (e *scalar) less(x, y *term.Term, signed bool) *term.Term {
	if signed {
		return e.Slt(x, y)
	}
	return e.Ult(x, y)
}

var plainOperations = map[mir.Opcode]term.Op{mir.GAnd: term.And, mir.GXor: term.Xor, mir.GPtrmask: term.And}

func (e *scalar) arithmetic() bool {
	if len(e.args) < 2 || e.args[0] == nil || e.args[1] == nil {
		return false
	}
	op, x, y := e.op, e.args[0], e.args[1]
	w := x.Width
	switch op {
	case mir.GAnd, mir.GXor, mir.GPtrmask:
		return e.give(e.Binary(plainOperations[op], x, e.ZExt(y, w)))
	case mir.GOr:
		e.promises(disjoint, func() *term.Term { return e.Ne(e.And(x, y), e.Int(w, 0)) })
		return e.give(e.Or(x, y))
	case mir.GAdd, mir.GSub:
		v, unsigned, signed := e.sum(x, y, e.no, op == mir.GSub)
		e.promises(nuw, func() *term.Term { return unsigned })
		e.promises(nsw, func() *term.Term { return signed })
		return e.give(v)
	case mir.GPtrAdd:
		v, carry, _ := e.sum(x, e.SExt(y, w), e.no, false)
		e.promises(nuw, func() *term.Term { return carry })
		e.promises(nusw, func() *term.Term { return e.Xor(carry, e.Sign(e.SExt(y, w))) })
		return e.give(v)
	case mir.GUaddo, mir.GUsubo, mir.GUadde, mir.GUsube:
		v, overflow, _ := e.sum(x, y, e.carry(), op == mir.GUsubo || op == mir.GUsube)
		return e.give(v) && e.giveTruth(overflow)
	case mir.GSaddo, mir.GSsubo, mir.GSadde, mir.GSsube:
		v, _, overflow := e.sum(x, y, e.carry(), op == mir.GSsubo || op == mir.GSsube)
		return e.give(v) && e.giveTruth(overflow)
	case mir.GUaddsat, mir.GUsubsat:
		v, overflow, _ := e.sum(x, y, e.no, op == mir.GUsubsat)
		return e.give(e.Ite(overflow, e.SExt(e.Bool(op == mir.GUaddsat), w), v))
	case mir.GSaddsat, mir.GSsubsat:
		v, _, overflow := e.sum(x, y, e.no, op == mir.GSsubsat)
		return e.give(e.Ite(overflow, e.limit(e.Sign(x), w), v))
	case mir.GMul:
		e.promises(nuw, func() *term.Term { _, overflow := e.high(x, y, false); return overflow })
		e.promises(nsw, func() *term.Term { _, overflow := e.high(x, y, true); return overflow })
		return e.give(e.Mul(x, y))
	case mir.GUmulo, mir.GSmulo:
		_, overflow := e.high(x, y, op == mir.GSmulo)
		return e.give(e.Mul(x, y)) && e.giveTruth(overflow)
	case mir.GUmulh, mir.GSmulh:
		upper, _ := e.high(x, y, op == mir.GSmulh)
		return e.give(upper)
	case mir.GUdiv, mir.GUrem, mir.GUdivrem:
		return e.division(x, y, false)
	case mir.GSdiv, mir.GSrem, mir.GSdivrem:
		return e.division(x, y, true)
	case mir.GSmin, mir.GUmin, mir.GSmax, mir.GUmax:
		if x.ID > y.ID { // so that it is the same term either way round
			x, y = y, x
		}
		if less := e.less(x, y, op == mir.GSmin || op == mir.GSmax); op == mir.GSmin || op == mir.GUmin {
			return e.give(e.Ite(less, x, y))
		} else {
			return e.give(e.Ite(less, y, x))
		}
	case mir.GAbds, mir.GAbdu:
		return e.give(e.Ite(e.less(x, y, op == mir.GAbds), e.Sub(y, x), e.Sub(x, y)))
	case mir.GUavgfloor, mir.GUavgceil, mir.GSavgfloor, mir.GSavgceil:
		signed, up := op == mir.GSavgfloor || op == mir.GSavgceil, e.Bool(op == mir.GUavgceil || op == mir.GSavgceil)
		return e.give(e.Extract(e.Add(e.Add(e.extend(x, w+1, signed), e.extend(y, w+1, signed)), e.ZExt(up, w+1)), 1, w))
	case mir.GScmp, mir.GUcmp:
		return e.give(e.Sub(e.ZExt(e.less(y, x, op == mir.GScmp), e.width), e.ZExt(e.less(x, y, op == mir.GScmp), e.width)))
	}
	return false
}

func (e *scalar) carry() *term.Term {
	if len(e.lanes) < 3 {
		return e.no
	}
	c := e.truth(e.lanes[2], e.in.Operands[2].Type.IsVector())
	e.poisonIf(c.Poison)
	return c.Bits
}

func (e *scalar) division(x, y *term.Term, signed bool) bool {
	// Poison stands for any value, and so for those that trap.
	e.Forbid(e.Or(e.lanes[1].Poison, e.Eq(y, e.Like(y, 0))))
	if signed {
		e.Forbid(e.And(e.Eq(y, e.Like(y, -1)), e.Or(e.lanes[0].Poison, e.Eq(x, e.limit(e.Bool(true), x.Width)))))
	}
	q, r := e.divide(x, y, signed)
	switch e.op {
	case mir.GUdiv, mir.GSdiv:
		e.promises(exact, func() *term.Term { return e.Ne(r, e.Like(r, 0)) })
		return e.give(q)
	case mir.GUrem, mir.GSrem:
		return e.give(r)
	}
	return e.give(q, r)
}

// divide works at the least width from which both were extended. A machine that divides wider numbers then gives the same terms
// as the narrow division, which no solver could otherwise tell. The divisor is not 0.
func (w *World) divide(x, y *term.Term, signed bool) (q, r *term.Term) {
	n := x.Width
	for n > 1 && w.extend(w.ZExt(x, n-1), x.Width, signed) == x && w.extend(w.ZExt(y, n-1), x.Width, signed) == y {
		n--
	}
	a, b := w.ZExt(x, n), w.ZExt(y, n)
	if !signed {
		return w.ZExt(w.Binary(term.UDiv, a, b), x.Width), w.ZExt(w.Binary(term.URem, a, b), x.Width)
	}
	q, r = w.Binary(term.SDiv, a, b), w.SExt(w.Binary(term.SRem, a, b), x.Width)
	if n < x.Width { // only the least number over -1 needs one more bit
		q = w.Concat(w.SExt(w.And(w.Sign(q), w.Xor(w.Sign(a), w.Sign(b))), x.Width-n), q)
	}
	return q, r
}

func (e *scalar) bitwise() bool {
	op, x := e.op, e.args[0]
	if x == nil {
		return false
	}
	w := x.Width
	switch op {
	case mir.GShl, mir.GUshlsat, mir.GSshlsat:
		n := e.count(e.args[1], w)
		v := e.Binary(term.Shl, x, n)
		unsigned := func() *term.Term { return e.Ne(e.Binary(term.LShr, v, n), x) }
		signed := func() *term.Term { return e.Ne(e.Binary(term.AShr, v, n), x) }
		switch op {
		case mir.GUshlsat:
			return e.give(e.Ite(unsigned(), e.Int(w, -1), v))
		case mir.GSshlsat:
			return e.give(e.Ite(signed(), e.limit(e.Sign(x), w), v))
		}
		e.promises(nuw, unsigned)
		e.promises(nsw, signed)
		return e.give(v)
	case mir.GLshr, mir.GAshr:
		n, down := e.count(e.args[1], w), term.LShr
		if op == mir.GAshr {
			down = term.AShr
		}
		v := e.Binary(down, x, n)
		e.promises(exact, func() *term.Term { return e.Ne(e.Binary(term.Shl, v, n), x) })
		return e.give(v)
	case mir.GRotl, mir.GRotr, mir.GFshl, mir.GFshr:
		last := len(e.args) - 1
		both, n := e.Concat(x, e.args[last-1]), e.ZExt(e.modulo(e.args[last], w), 2*w)
		if op == mir.GRotr || op == mir.GFshr {
			return e.give(e.Binary(term.LShr, both, n))
		}
		return e.give(e.Extract(e.Binary(term.Shl, both, n), w, w))
	case mir.GUbfx, mir.GSbfx:
		low, n := e.args[1], e.args[2]
		e.poisonIf(e.Or(e.Eq(n, e.Like(n, 0)), e.Not(e.below(e.Add(e.ZExt(low, n.Width+1), e.ZExt(n, n.Width+1)), w+1))))
		return e.give(e.field(x, e.ZExt(low, w), e.ZExt(n, w), op == mir.GSbfx))
	case mir.GAbs:
		return e.give(e.Ite(e.Sign(x), e.Neg(x), x))
	case mir.GBswap:
		return w%8 == 0 && e.give(e.reverse(x, 8))
	case mir.GBitreverse:
		return e.give(e.reverse(x, 1))
	case mir.GCtlz, mir.GCtlzZeroUndef, mir.GCttz, mir.GCttzZeroUndef:
		if op == mir.GCtlzZeroUndef || op == mir.GCttzZeroUndef {
			e.poisonIf(e.Eq(x, e.Like(x, 0)))
		}
		if op == mir.GCtlz || op == mir.GCtlzZeroUndef {
			return e.give(e.LeadingZeros(x))
		}
		return e.give(e.TrailingZeros(x))
	case mir.GCtpop:
		return e.give(e.PopCount(x))
	}
	return false
}

// count returns a shift's count at the width of its value. From that width on the result is poison, so only low bits matter.
func (e *scalar) count(n *term.Term, width int) *term.Term {
	e.poisonIf(e.Not(e.below(n, width)))
	bits := 1
	for (width-1)>>bits != 0 {
		bits++
	}
	return e.ZExt(e.ZExt(n, bits), width)
}

func (w *World) modulo(n *term.Term, width int) *term.Term {
	if width&(width-1) != 0 {
		n = w.ZExt(n, max(n.Width, 24))
		return w.Binary(term.URem, n, w.Like(n, int64(width)))
	}
	for bits := 1; width > 1; bits++ {
		if 1<<bits == width {
			return w.ZExt(n, bits)
		}
	}
	return w.no
}

func (w *World) reverse(x *term.Term, unit int) *term.Term {
	var parts []*term.Term
	for at := x.Width - unit; at >= 0; at -= unit {
		parts = append(parts, w.Extract(x, at, unit))
	}
	return w.Join(parts...)
}
