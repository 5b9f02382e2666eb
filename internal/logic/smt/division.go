package smt

import (
	"slices"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// mostDivisions bounds the facts, since some are about each pair.
const mostDivisions = 6

type division struct {
	x, y   *term.Term
	signed bool
}

func (v division) results(b *term.Builder) (q, r *term.Term) {
	if v.signed {
		return b.Binary(bv.SDiv, v.x, v.y), b.Binary(bv.SRem, v.x, v.y)
	}
	return b.Binary(bv.UDiv, v.x, v.y), b.Binary(bv.URem, v.x, v.y)
}

func (v division) extend(b *term.Builder, t *term.Term, width int) *term.Term {
	if v.signed {
		return b.SExt(t, width)
	}
	return b.ZExt(t, width)
}

func negateIf(b *term.Builder, c, x *term.Term) *term.Term { return b.Ite(c, b.Neg(x), x) }

// divisionFacts returns a truth that always holds, and says enough of the divisions in a term for most proofs to do without their
// circuits.
func divisionFacts(b *term.Builder, t *term.Term) *term.Term {
	var all []division
	add := func(v division) {
		if !slices.Contains(all, v) {
			all = append(all, v)
		}
	}
	for _, t := range term.Walk(t) {
		if t.Op >= bv.UDiv && t.Op <= bv.SRem && t.Width > 1 {
			add(division{t.Args[0], t.Args[1], t.Op >= bv.SDiv})
		}
	}
	facts := b.Bool(true)
	if len(all) > mostDivisions {
		return facts
	}
	for i, v := range all {
		facts = b.All(facts, v.bounds(b), v.undoesProduct(b))
		for _, u := range all[:i] {
			facts = b.All(facts, v.beside(b, u), u.beside(b, v))
		}
	}
	return facts
}

// sizes returns the operands and the results without their signs.
func (v division) sizes(b *term.Builder) (x, y, q, r *term.Term) {
	if q, r = v.results(b); !v.signed {
		return v.x, v.y, q, r
	}
	sx, sy := b.Sign(v.x), b.Sign(v.y)
	return negateIf(b, sx, v.x), negateIf(b, sy, v.y), negateIf(b, b.Xor(sx, sy), q), negateIf(b, sx, r)
}

// bounds ties the quotient to the remainder, and gives both where the quotient is 0 or 1 or the divisor is 1.
func (v division) bounds(b *term.Builder) *term.Term {
	quotient, remainder := v.results(b)
	x, y, q, r := v.sizes(b)
	zero, one := b.Like(x, 0), b.Like(x, 1)
	return b.And(b.Eq(remainder, b.Sub(v.x, b.Mul(quotient, v.y))), b.Or(b.Eq(y, zero), b.All(
		b.Ult(r, y), b.Ule(q, x),
		b.Implies(b.Ult(x, y), b.And(b.Eq(quotient, zero), b.Eq(remainder, v.x))),
		b.Implies(b.And(b.Ule(y, x), b.Ult(b.Sub(x, y), y)), b.And(b.Eq(q, one), b.Eq(r, b.Sub(x, y)))),
		b.Implies(b.Eq(y, one), b.Eq(q, x)),
		b.Implies(b.Eq(remainder, zero), b.Eq(b.Mul(quotient, v.y), v.x)),
	)))
}

// undoesProduct divides a product that has not overflowed by what divides one of its factors.
func (v division) undoesProduct(b *term.Builder) *term.Term {
	facts, w := b.Bool(true), v.x.Width
	if v.x.Op != bv.Mul {
		return facts
	}
	q, r := v.results(b)
	zero, factors := b.Like(q, 0), v.x.Args
	upper := b.Extract(b.Mul(v.extend(b, factors[0], 2*w), v.extend(b, factors[1], 2*w)), w, w)
	fits := b.And(b.Ne(v.y, zero), b.Eq(upper, b.SExt(b.And(b.Bool(v.signed), b.Sign(v.x)), w)))
	for i, factor := range factors {
		if factor == v.y {
			return b.Implies(fits, b.And(b.Eq(q, factors[1-i]), b.Eq(r, zero)))
		}
		times, left := division{factor, v.y, v.signed}.results(b)
		facts = b.And(facts, b.Implies(b.And(fits, b.Eq(left, zero)), b.And(b.Eq(q, b.Mul(factors[1-i], times)), b.Eq(r, zero))))
	}
	for _, factor := range factors { // conditions compute in 64 bits
		if w < 64 {
			facts = b.And(facts, division{factor, v.y, v.signed}.beside(b, division{b.SExt(factor, 64), b.SExt(v.y, 64), true}))
		} else if w == 64 && !v.signed {
			facts = b.And(facts, division{factor, v.y, false}.beside(b, division{factor, v.y, true}))
		}
	}
	return facts
}

// beside says that a division that is no narrower gives results of the same sizes for operands of the same sizes.
func (v division) beside(b *term.Builder, u division) *term.Term {
	w := u.x.Width
	if v.x.Width > w {
		return b.Bool(true)
	}
	x, y, q, r := v.sizes(b)
	ux, uy, uq, ur := u.sizes(b)
	same := func(narrow, t *term.Term) *term.Term { return b.Eq(b.ZExt(narrow, w), t) }
	return b.Implies(b.All(same(x, ux), same(y, uy), b.Ne(y, b.Like(y, 0))), b.And(same(q, uq), same(r, ur)))
}
