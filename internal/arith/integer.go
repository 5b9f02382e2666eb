package arith

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
)

// arithmetic computes the opcodes that take two integers of one kind.
func (e *Scalar[T]) arithmetic() bool {
	if e.NumArgs < 2 {
		return false
	}
	op, x, y, w := e.Op, e.Args[0].Bits, e.Args[1].Bits, e.Widths[0]
	switch op {
	case mir.GIcmp:
		if e.has(samesign) {
			e.poisonIf(e.xor(e.sign(x), e.sign(y)))
		}
		return e.Pred >= mir.IntEQ && e.Pred <= mir.IntSLE && e.giveTruth(e.Compare(e.Pred, x, y))
	case mir.GAnd:
		return e.give(e.and(x, y))
	case mir.GPtrmask:
		return e.give(e.and(x, e.ZExt(y, w)))
	case mir.GXor:
		return e.give(e.xor(x, y))
	case mir.GOr:
		if e.has(disjoint) {
			e.poisonIf(e.Not(e.is(e.and(x, y), 0)))
		}
		return e.give(e.or(x, y))
	case mir.GAdd, mir.GSub:
		if !e.has(nuw | nsw) {
			return e.give(e.Binary(pick(op == mir.GSub, bv.Sub, bv.Add), x, y))
		}
		s := e.sum(op == mir.GSub, x, y, e.no)
		if e.has(nuw) {
			e.poisonIf(e.overflows(&s, false))
		}
		if e.has(nsw) {
			e.poisonIf(e.overflows(&s, true))
		}
		return e.give(s.value)
	case mir.GPtrAdd:
		s := e.sum(false, x, e.SExt(y, w), e.no)
		if e.has(nuw) {
			e.poisonIf(e.overflows(&s, false))
		}
		if e.has(nusw) {
			e.poisonIf(e.xor(e.overflows(&s, false), e.sign(s.y)))
		}
		return e.give(s.value)
	case mir.GUaddo, mir.GUsubo, mir.GUadde, mir.GUsube:
		s := e.sum(op == mir.GUsubo || op == mir.GUsube, x, y, e.carry())
		return e.give(s.value) && e.giveTruth(e.overflows(&s, false))
	case mir.GSaddo, mir.GSsubo, mir.GSadde, mir.GSsube:
		s := e.sum(op == mir.GSsubo || op == mir.GSsube, x, y, e.carry())
		return e.give(s.value) && e.giveTruth(e.overflows(&s, true))
	case mir.GUaddsat, mir.GUsubsat:
		s := e.sum(op == mir.GUsubsat, x, y, e.no)
		return e.give(e.Ite(e.overflows(&s, false), e.SExt(e.bit(op == mir.GUaddsat), w), s.value))
	case mir.GSaddsat, mir.GSsubsat:
		s := e.sum(op == mir.GSsubsat, x, y, e.no)
		return e.give(e.Ite(e.overflows(&s, true), e.limit(e.sign(x), w), s.value))
	case mir.GMul:
		if e.has(nuw) {
			e.poisonIf(e.productOverflows(x, y, false))
		}
		if e.has(nsw) {
			e.poisonIf(e.productOverflows(x, y, true))
		}
		return e.give(e.mul(x, y))
	case mir.GUmulo, mir.GSmulo:
		overflow := e.productOverflows(x, y, op == mir.GSmulo)
		return e.give(e.mul(x, y)) && e.giveTruth(overflow)
	case mir.GUmulh, mir.GSmulh:
		return e.give(e.Extract(e.product(x, y, op == mir.GSmulh), w, w))
	case mir.GUdiv, mir.GUrem, mir.GUdivrem:
		return e.division(x, y, false)
	case mir.GSdiv, mir.GSrem, mir.GSdivrem:
		return e.division(x, y, true)
	case mir.GUmulfix, mir.GUmulfixsat, mir.GUdivfix, mir.GUdivfixsat:
		return e.fixedPoint(x, y, false)
	case mir.GSmulfix, mir.GSmulfixsat, mir.GSdivfix, mir.GSdivfixsat:
		return e.fixedPoint(x, y, true)
	case mir.GSmin, mir.GUmin:
		return e.give(e.Ite(e.less(x, y, op == mir.GSmin), x, y))
	case mir.GSmax, mir.GUmax:
		return e.give(e.Ite(e.less(x, y, op == mir.GSmax), y, x))
	case mir.GAbds, mir.GAbdu:
		return e.give(e.Ite(e.less(x, y, op == mir.GAbds), e.sub(y, x), e.sub(x, y)))
	case mir.GUavgfloor, mir.GUavgceil, mir.GSavgfloor, mir.GSavgceil:
		signed, up := op == mir.GSavgfloor || op == mir.GSavgceil, e.bit(op == mir.GUavgceil || op == mir.GSavgceil)
		return e.give(e.Extract(e.add(e.add(e.extend(x, w+1, signed), e.extend(y, w+1, signed)), e.ZExt(up, w+1)), 1, w))
	case mir.GScmp, mir.GUcmp:
		return e.give(e.sub(e.ZExt(e.less(y, x, op == mir.GScmp), w), e.ZExt(e.less(x, y, op == mir.GScmp), w)))
	}
	return false
}

// sum is x with y and a carry added to it, or taken from it.
type sum[T any] struct {
	op                 bv.Op
	x, y, carry, value T
}

func (o *Ops[T]) sum(subtract bool, x, y, carry T) sum[T] {
	op := pick(subtract, bv.Sub, bv.Add)
	v := o.Binary(op, x, y)
	if carry != o.no {
		v = o.Binary(op, v, o.ZExt(carry, o.Width(x)))
	}
	return sum[T]{op, x, y, carry, v}
}

func (o *Ops[T]) overflows(s *sum[T], signed bool) T {
	switch x, y, v := s.x, s.y, s.value; {
	case signed && s.op == bv.Sub:
		return o.sign(o.and(o.xor(x, y), o.xor(v, x)))
	case signed:
		return o.sign(o.and(o.xor(v, x), o.xor(v, y)))
	case s.carry != o.no:
		wider := o.Width(x) + 1
		return o.sign(o.sum(s.op == bv.Sub, o.ZExt(x, wider), o.ZExt(y, wider), s.carry).value)
	case s.op == bv.Sub:
		return o.less(x, y, false)
	default:
		return o.less(v, x, false)
	}
}

func (e *Scalar[T]) carry() T {
	if e.NumArgs < 3 {
		return e.no
	}
	c := e.Truth(e.Args[2], e.Vector)
	e.poisonIf(c.Poison)
	return c.Bits
}

// product is twice as wide as its factors.
func (o *Ops[T]) product(x, y T, signed bool) T {
	w := o.Width(x)
	return o.mul(o.extend(x, 2*w, signed), o.extend(y, 2*w, signed))
}

func (o *Ops[T]) productOverflows(x, y T, signed bool) T {
	w := o.Width(x)
	upper := o.Extract(o.product(x, y, signed), w, w)
	return o.ne(upper, o.SExt(o.and(o.bit(signed), o.sign(o.mul(x, y))), w))
}

// needDivisor forbids a divisor of 0. Poison stands for any value, and so for those that trap.
func (e *Scalar[T]) needDivisor() { e.forbid(e.or(e.Args[1].Poison, e.is(e.Args[1].Bits, 0))) }

func (e *Scalar[T]) division(x, y T, signed bool) bool {
	if e.needDivisor(); signed {
		if minusOne := e.is(y, -1); minusOne != e.no {
			e.forbid(e.and(minusOne, e.or(e.Args[0].Poison, e.eq(x, e.limit(e.yes, e.Width(x))))))
		}
	}
	q, r := e.Divide(x, y, signed)
	switch e.Op {
	case mir.GUdiv, mir.GSdiv:
		if e.has(exact) {
			e.poisonIf(e.Not(e.is(r, 0)))
		}
		return e.give(q)
	case mir.GUrem, mir.GSrem:
		return e.give(r)
	}
	return e.give(q) && e.give(r)
}

// fixedPoint rounds down, where LLVM allows either way.
func (e *Scalar[T]) fixedPoint(x, y T, signed bool) bool {
	w := e.Widths[0]
	scale, ok := e.Known(e.Args[2].Bits)
	if !ok || uint64(scale) > uint64(w) {
		return false
	}
	var v T
	negative := e.and(e.bit(signed), e.xor(e.sign(x), e.sign(y)))
	switch e.Op {
	case mir.GUmulfix, mir.GUmulfixsat, mir.GSmulfix, mir.GSmulfixsat:
		v = e.shiftDown(e.product(x, y, signed), e.Int(2*w, scale), signed)
	default:
		e.needDivisor()
		q, r := e.Divide(e.Binary(bv.Shl, e.extend(x, 2*w, signed), e.Int(2*w, scale)), e.extend(y, 2*w, signed), signed)
		v = e.sub(q, e.ZExt(e.and(negative, e.Not(e.is(r, 0))), 2*w))
	}
	fits := e.fits(v, w, signed)
	switch e.Op {
	case mir.GUmulfix, mir.GSmulfix, mir.GUdivfix, mir.GSdivfix:
		e.forbid(e.Not(e.or(fits, e.poison)))
	}
	return e.give(e.Ite(fits, e.ZExt(v, w), pick(signed, e.limit(negative, w), e.Int(w, -1))))
}
