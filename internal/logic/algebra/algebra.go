// Package algebra compares terms as polynomials over the integers. That settles what a solver cannot, such as that a wide product
// is the sum of those of its halves.
//
// Every step is an identity, so what it returns is equal to what it is given, for all values.
package algebra

import (
	"math/big"
	"slices"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// ring turns terms into polynomials.
type ring struct {
	*term.Builder
	// cuts are the places at which a term that is no polynomial is taken apart. Each part is an atom, so that halves add up to their whole.
	cuts  map[*term.Term][]int
	recut bool

	atoms     []atom
	bits      map[*term.Term]polynomial
	quotients map[quotient]polynomial
	known     map[*term.Term]polynomial // by wrapped
	exactly   map[*term.Term]polynomial // by exact
	bounds    map[*term.Term]*big.Int
}

func newRing(b *term.Builder, cuts map[*term.Term][]int) *ring {
	return &ring{
		Builder: b, cuts: cuts, bits: map[*term.Term]polynomial{}, quotients: map[quotient]polynomial{},
		known: map[*term.Term]polynomial{}, exactly: map[*term.Term]polynomial{}, bounds: map[*term.Term]*big.Int{},
	}
}

type quotient struct {
	above string
	shift int
}

// Expand returns a truth in which each equation that has a product says instead that the difference of its sides, multiplied out,
// is 0. Where all of that cancels, the equation is true, as is one that bitwise logic alone makes so.
func Expand(b *term.Builder, truth *term.Term) *term.Term {
	with, multiplies := map[*term.Term]*term.Term{}, map[*term.Term]bool{}
	for _, t := range term.Walk(truth) {
		multiplies[t] = t.Op == bv.Mul || slices.ContainsFunc(t.Args, func(a *term.Term) bool { return multiplies[a] })
		if t.Op == bv.Eq && sameLogic(t.Args[0], t.Args[1]) {
			with[t] = b.Bool(true)
		} else if t.Op == bv.Eq && multiplies[t] {
			if d := Difference(b, t.Args[0], t.Args[1]); d != nil {
				with[t] = b.Eq(d, b.Like(d, 0))
			}
		}
	}
	return b.Substitute(truth, with)
}

// Difference returns x - y as a sum of products, or nil if it is none.
func Difference(b *term.Builder, x, y *term.Term) *term.Term {
	const passes = 3 // each finds the cuts for the next
	r := &ring{cuts: map[*term.Term][]int{}, recut: true}
	var d polynomial
	for pass := 0; r.recut && pass < passes; pass++ {
		r = newRing(b, r.cuts)
		if _, d = r.wrapped(x).minus(r.wrapped(y), 0).split(x.Width); len(r.atoms) > maxAtoms {
			return nil
		}
	}
	var summands []*term.Term // in the order of their making, as are the factors, so that one polynomial gives one term
	for _, m := range d.monomials() {
		var factors []*term.Term
		for _, a := range m {
			if r.atoms[a].bits == nil {
				return nil
			}
			factors = append(factors, b.ZExt(r.atoms[a].bits, x.Width))
		}
		product := b.Like(x, 1)
		for _, factor := range slices.SortedFunc(slices.Values(factors), byID) {
			product = b.Mul(product, factor)
		}
		summands = append(summands, b.Mul(product, b.Big(x.Width, d[m])))
	}
	sum := b.Like(x, 0)
	for _, summand := range slices.SortedFunc(slices.Values(summands), byID) {
		sum = b.Add(sum, summand)
	}
	return sum
}

// exact returns the value of a term as an unsigned number.
func (r *ring) exact(t *term.Term) polynomial {
	p, ok := r.exactly[t]
	if ok {
		return p
	}
	switch fits := r.unwrapped(t).BitLen() <= t.Width; {
	case len(r.atoms) > maxAtoms:
	case t.Op == bv.Ult:
		p = r.operation(t)
	case t.Op == bv.Concat:
		p = r.exact(t.Args[1]).plus(r.exact(t.Args[0]), power(t.Args[1].Width))
	case t.Op == bv.Add && fits:
		p = r.exact(t.Args[0]).plus(r.exact(t.Args[1]), one)
	case t.Op == bv.Mul && fits:
		p = r.product(r.exact(t.Args[0]), r.exact(t.Args[1]))
	case t.Op == bv.Extract && fits && r.isArithmetic(t.Args[0]):
		p = r.floor(r.exact(t.Args[0]), t.Low)
	case t.Op == bv.And && t.Args[1].Op == term.Const:
		p = r.masked(t.Args[0], t.Args[1])
	}
	if p == nil || len(p) > maxMonomials {
		p = r.wrapped(t)
		p = p.minus(r.floor(p, t.Width), t.Width)
	}
	r.exactly[t] = p
	return p
}

// unwrapped returns a bound on what the operation at the top of a term gives, before that is cut to its width. It sees what a bound
// on the polynomial cannot: that a remainder is small.
func (r *ring) unwrapped(t *term.Term) *big.Int {
	if known := r.bounds[t]; known != nil {
		return known
	}
	arg := func(i int) *big.Int {
		if bound := r.unwrapped(t.Args[i]); bound.BitLen() <= t.Args[i].Width {
			return bound
		}
		return new(big.Int).Sub(power(t.Args[i].Width), one)
	}
	bound := new(big.Int)
	switch t.Op {
	case term.Const:
		bound = t.Value.Unsigned()
	case bv.Add:
		bound.Add(arg(0), arg(1))
	case bv.Mul:
		bound.Mul(arg(0), arg(1))
	case bv.And:
		bound = arg(1)
	case bv.Concat:
		bound.Add(bound.Lsh(arg(0), uint(t.Args[1].Width)), arg(1))
	case bv.Extract:
		bound.Rsh(arg(0), uint(t.Low))
	default:
		bound.Sub(power(t.Width), one)
	}
	r.bounds[t] = bound
	return bound
}

// wrapped returns a number that has the bits of a term as its lowest.
func (r *ring) wrapped(t *term.Term) polynomial {
	p, ok := r.known[t]
	if !ok {
		if len(r.atoms) <= maxAtoms {
			p = r.operation(t)
		}
		if p == nil || len(p) > maxMonomials {
			p = r.parts(t, 0, t.Width)
		}
		r.known[t] = p
	}
	return p
}

// operation is wrapped for a term that is arithmetic. For any other it returns nil.
func (r *ring) operation(t *term.Term) polynomial {
	arg := func(i int) polynomial { return r.wrapped(t.Args[i]) }
	if t.Width == 1 && t.Op >= bv.And && t.Op <= bv.Xor {
		return r.logic(t)
	}
	switch t.Op {
	case term.Const:
		return number(t.Value.Unsigned())
	case bv.Add:
		return arg(0).plus(arg(1), one)
	case bv.Sub:
		return arg(0).minus(arg(1), 0)
	case bv.Not:
		return number(power(t.Width)).minus(number(one), 0).minus(arg(0), 0)
	case bv.Mul:
		return r.product(arg(0), arg(1))
	case bv.Concat:
		return r.exact(t.Args[1]).plus(arg(0), power(t.Args[1].Width))
	case bv.SExt:
		return r.exact(t.Args[0]).minus(r.exact(r.Sign(t.Args[0])), t.Args[0].Width)
	case bv.Extract:
		if r.isArithmetic(t.Args[0]) {
			return r.floor(arg(0), t.Low)
		}
		return r.parts(t.Args[0], t.Low, t.Width)
	case bv.Ult: // it is the borrow
		return polynomial{}.minus(r.floor(r.exact(t.Args[0]).minus(r.exact(t.Args[1]), 0), t.Args[0].Width), 0)
	case bv.Ite:
		if t.Width > 1 && t.Args[1].Op != term.Const && t.Args[2].Op != term.Const { // as an atom it keeps its bounds
			return nil
		}
		if p := r.product(r.exact(t.Args[0]), arg(1).minus(arg(2), 0)); p != nil {
			return p.plus(arg(2), one)
		}
	case bv.And:
		return r.masked(t.Args[0], t.Args[1])
	case bv.Or:
		if i := slices.IndexFunc(t.Args, func(a *term.Term) bool { return r.unwrapped(a).Sign() == 0 }); i >= 0 {
			return arg(1 - i)
		}
	}
	return nil
}

func (r *ring) isArithmetic(t *term.Term) bool {
	return t.Op == bv.Add || t.Op == bv.Sub || t.Op == bv.Mul
}

func (r *ring) product(p, q polynomial) polynomial {
	if len(p)*len(q) > maxMonomials {
		return nil
	}
	return r.times(p, q)
}

// masked returns x & y, if one is a truth in every bit or a constant with few runs of ones; or nil.
func (r *ring) masked(x, y *term.Term) polynomial {
	const maxRuns = 4
	spreads := func(t *term.Term) bool { return t.Op == bv.SExt && t.Args[0].Width == 1 }
	switch {
	case spreads(x):
		return r.product(r.exact(x.Args[0]), r.wrapped(y))
	case spreads(y):
		return r.product(r.exact(y.Args[0]), r.wrapped(x))
	case y.Op != term.Const:
		return nil
	}
	sum, runs := polynomial{}, 0
	for low := 0; low < y.Width; low++ {
		n := 0
		for low+n < y.Width && y.Value.Bit(low+n) {
			n++
		}
		if n > 0 {
			if runs++; runs > maxRuns {
				return nil
			}
			sum, low = sum.plus(r.exact(r.Extract(x, low, n)), power(low)), low+n
		}
	}
	return sum
}

// parts returns so many bits of a term, from bit low on, as a sum of atoms.
func (r *ring) parts(t *term.Term, low, width int) polynomial {
	for _, at := range [...]int{low, low + width} {
		if i, found := slices.BinarySearch(r.cuts[t], at); !found {
			r.cuts[t], r.recut = slices.Insert(r.cuts[t], i, at), true
		}
	}
	sum, cuts := polynomial{}, r.cuts[t]
	for i := slices.Index(cuts, low); cuts[i] < low+width; i++ {
		part := r.Extract(t, cuts[i], cuts[i+1]-cuts[i])
		if r.bits[part] == nil {
			r.bits[part] = r.newAtom(atom{most: new(big.Int).Sub(power(part.Width), one), bits: part})
		}
		sum = sum.plus(r.bits[part], power(cuts[i]-low))
	}
	return sum
}
