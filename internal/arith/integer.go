package arith

import "github.com/tblgen/tblgen/globalisel/mir"

// sum adds or subtracts y and a carry in w bits, and says whether that overflows as unsigned and as signed.
func sum(x, y word, subtract, carry bool, w int) (v word, unsigned, signed bool) {
	if subtract {
		y, carry = y.not().trunc(w), !carry
	}
	v = x.add(y).add(truth(carry)).trunc(w)
	a, b, c := x.bit(w-1), y.bit(w-1), v.bit(w-1)
	return v, (a && b || (a || b) && !c) != subtract, a == b && a != c
}

// binary computes arithmetic on two integers.
func (e *instr) binary() Status {
	if len(e.args) < 2 || e.args[0].Kind != mir.KindReg || e.args[1].Kind != mir.KindReg {
		return Unsupported
	}
	op, w, x, y, sx, sy := e.op, e.w, e.arg(0), e.arg(1), e.signed(0), e.signed(1)
	var v word
	switch op {
	case mir.GAdd, mir.GSub:
		v, unsigned, signed := sum(x, y, op == mir.GSub, false, w)
		return e.give(v, e.has(nuw) && unsigned || e.has(nsw) && signed)
	case mir.GPtrAdd:
		v, carry, _ := sum(x, sy.trunc(w), false, false, w)
		return e.give(v, e.has(nuw) && carry || e.has(nusw) && carry != sy.bit(w-1))
	case mir.GUaddo, mir.GUsubo, mir.GUadde, mir.GUsube:
		v, overflow, _ := sum(x, y, op == mir.GUsubo || op == mir.GUsube, len(e.args) > 2 && e.arg(2).bit(0), w)
		return e.pair(v, truth(overflow))
	case mir.GSaddo, mir.GSsubo, mir.GSadde, mir.GSsube:
		v, _, overflow := sum(x, y, op == mir.GSsubo || op == mir.GSsube, len(e.args) > 2 && e.arg(2).bit(0), w)
		return e.pair(v, truth(overflow))
	case mir.GUaddsat, mir.GUsubsat:
		v, overflow, _ := sum(x, y, op == mir.GUsubsat, false, w)
		return e.give(pick(overflow, pick(op == mir.GUaddsat, allOnes, word{}), v), false)
	case mir.GSaddsat, mir.GSsubsat:
		v, _, overflow := sum(x, y, op == mir.GSsubsat, false, w)
		return e.give(pick(overflow, limit(sx.negative(), w), v), false)
	case mir.GMul, mir.GUmulo, mir.GSmulo:
		v, unsigned := multiply(x, y, false).field(0, w, false)
		_, signed := multiply(sx, sy, true).field(0, w, true)
		if op != mir.GMul {
			return e.pair(v, truth(op == mir.GUmulo && unsigned || op == mir.GSmulo && signed))
		}
		return e.give(v, e.has(nuw) && unsigned || e.has(nsw) && signed)
	case mir.GUmulh:
		v, _ = multiply(x, y, false).field(w, w, false)
	case mir.GSmulh:
		v, _ = multiply(sx, sy, true).field(w, w, true)
	case mir.GUdiv, mir.GUrem, mir.GUdivrem:
		return e.division(x, y, false)
	case mir.GSdiv, mir.GSrem, mir.GSdivrem:
		return e.division(sx, sy, true)
	case mir.GUmulfix, mir.GUmulfixsat, mir.GUdivfix, mir.GUdivfixsat:
		return e.fixedPoint(x, y, false)
	case mir.GSmulfix, mir.GSmulfixsat, mir.GSdivfix, mir.GSdivfixsat:
		return e.fixedPoint(sx, sy, true)
	case mir.GPtrmask:
		if e.width(1) != w {
			return Unsupported
		}
		v = x.and(y)
	case mir.GAnd:
		v = x.and(y)
	case mir.GOr:
		return e.give(x.or(y), e.has(disjoint) && !x.and(y).zero())
	case mir.GXor:
		v = x.xor(y)
	case mir.GSmin, mir.GSmax:
		v = pick(sx.less(sy) == (op == mir.GSmin), x, y)
	case mir.GUmin, mir.GUmax:
		v = pick(x.below(y) == (op == mir.GUmin), x, y)
	case mir.GAbds:
		v = pick(sx.less(sy), y.sub(x), x.sub(y))
	case mir.GAbdu:
		v = pick(x.below(y), y.sub(x), x.sub(y))
	case mir.GUavgfloor:
		v = x.and(y).add(x.xor(y).shr(1))
	case mir.GUavgceil:
		v = x.or(y).sub(x.xor(y).shr(1))
	case mir.GSavgfloor:
		v = sx.and(sy).add(sx.xor(sy).sar(1))
	case mir.GSavgceil:
		v = sx.or(sy).sub(sx.xor(sy).sar(1))
	case mir.GScmp:
		v = truth(sy.less(sx)).sub(truth(sx.less(sy)))
	case mir.GUcmp:
		v = truth(y.below(x)).sub(truth(x.below(y)))
	default:
		return Unsupported
	}
	return e.give(v, false)
}

func (e *instr) pair(first, second word) Status {
	e.set(0, first)
	e.set(1, second)
	return OK
}

func (e *instr) division(x, y word, signed bool) Status {
	// Poison stands for any value, and so for those that trap.
	if y.zero() || e.in[1].Poison || signed && y == allOnes && (e.in[0].Poison || x == limit(true, e.w)) {
		return Undefined
	}
	q, r, _ := divide(pick(signed, x.abs(), x), pick(signed, y.abs(), y), 0)
	if signed {
		q, r = pick(x.negative() != y.negative(), q.neg(), q), pick(x.negative(), r.neg(), r)
	}
	switch e.op {
	case mir.GUdiv, mir.GSdiv:
		return e.give(q, e.has(exact) && !r.zero())
	case mir.GUrem, mir.GSrem:
		return e.give(r, false)
	}
	return e.pair(q, r)
}

func (e *instr) fixedPoint(x, y word, signed bool) Status {
	if uint64(e.args[2].Imm) > uint64(e.w) {
		return Unsupported
	}
	scale, negative := int(e.args[2].Imm), signed && x.negative() != y.negative()
	var v word
	var overflow bool
	switch e.op {
	case mir.GUmulfix, mir.GUmulfixsat, mir.GSmulfix, mir.GSmulfixsat:
		v, overflow = multiply(x, y, signed).field(scale, e.w, signed)
	default:
		if y.zero() || e.in[1].Poison {
			return Undefined
		}
		q, r, lost := divide(pick(signed, x.abs(), x), pick(signed, y.abs(), y), scale)
		most := pick(signed, limit(negative, e.w).abs(), ones(e.w))
		down := truth(negative && !r.zero())
		v, overflow = pick(negative, q.add(down).neg(), q), lost || most.sub(down).below(q)
	}
	switch e.op {
	case mir.GUmulfix, mir.GSmulfix, mir.GUdivfix, mir.GSdivfix:
		if overflow && !e.in[0].Poison && !e.in[1].Poison {
			return Undefined
		}
	}
	return e.give(pick(overflow, pick(signed, limit(negative, e.w), allOnes), v), false)
}

func (e *instr) compare() Status {
	x, y := e.signed(1), e.signed(2) // extending the sign keeps the unsigned order too
	var holds bool
	switch mir.Predicate(e.args[0].Imm) {
	case mir.IntEQ:
		holds = x == y
	case mir.IntNE:
		holds = x != y
	case mir.IntUGT:
		holds = y.below(x)
	case mir.IntUGE:
		holds = !x.below(y)
	case mir.IntULT:
		holds = x.below(y)
	case mir.IntULE:
		holds = !y.below(x)
	case mir.IntSGT:
		holds = y.less(x)
	case mir.IntSGE:
		holds = !x.less(y)
	case mir.IntSLT:
		holds = x.less(y)
	case mir.IntSLE:
		holds = !y.less(x)
	default:
		return Unsupported
	}
	return e.give(truth(holds), e.has(samesign) && x.negative() != y.negative())
}
