package algebra

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/logic/term"
)

// atom is an unknown integer from 0 to most: some bits of a term, or a polynomial divided by a power of two and rounded down.
type atom struct {
	most  *big.Int
	bits  *term.Term
	above polynomial
	shift int
}

// monomial is a product of atoms, each as the rune of its index, in order.
type monomial string

// polynomial gives monomials their coefficients, none of which is 0. It never changes once it is made.
type polynomial map[monomial]*big.Int

// The limits keep the time small. A term that would pass them is an atom.
const (
	maxMonomials = 400
	maxAtoms     = 4000
)

var one = big.NewInt(1)

func power(n int) *big.Int { return new(big.Int).Lsh(one, uint(n)) }

func number(n *big.Int) polynomial { return polynomial{}.plus(polynomial{"": one}, n) }

func (p polynomial) add(m monomial, c *big.Int) {
	if old := p[m]; old != nil {
		c = new(big.Int).Add(old, c)
	}
	if p[m] = c; c.Sign() == 0 {
		delete(p, m)
	}
}

// plus returns p + factor * q.
func (p polynomial) plus(q polynomial, factor *big.Int) polynomial {
	sum := make(polynomial, len(p)+len(q))
	maps.Copy(sum, p)
	for m, c := range q {
		sum.add(m, new(big.Int).Mul(c, factor))
	}
	return sum
}

// minus returns p - q * 2**shift.
func (p polynomial) minus(q polynomial, shift int) polynomial {
	return p.plus(q, new(big.Int).Neg(power(shift)))
}

// split returns high and low with p = high * 2**n + low, where each coefficient of low has n bits and no sign.
func (p polynomial) split(n int) (high, low polynomial) {
	high, low = polynomial{}, polynomial{}
	for m, c := range p {
		q := new(big.Int).Rsh(c, uint(n))
		high.add(m, q)
		low.add(m, new(big.Int).Sub(c, new(big.Int).Lsh(q, uint(n))))
	}
	return high, low
}

func (p polynomial) monomials() []monomial { return slices.Sorted(maps.Keys(p)) }

func (r *ring) times(p, q polynomial) polynomial {
	product := polynomial{}
	for m, c := range p {
		for n, d := range q {
			factors := []rune(m + n)
			slices.Sort(factors)
			factors = slices.CompactFunc(factors, func(x, y rune) bool { return x == y && r.atoms[x].most.Cmp(one) == 0 }) // a bit is its own square
			product.add(monomial(factors), new(big.Int).Mul(c, d))
		}
	}
	return product
}

// most returns a bound on a polynomial that has no negative coefficient.
func (r *ring) most(p polynomial) *big.Int {
	sum := new(big.Int)
	for m, c := range p {
		product := new(big.Int).Set(c)
		for _, a := range m {
			product.Mul(product, r.atoms[a].most)
		}
		sum.Add(sum, product)
	}
	return sum
}

func (r *ring) newAtom(a atom) polynomial {
	r.atoms = append(r.atoms, a)
	return polynomial{monomial(rune(len(r.atoms) - 1)): one}
}

// floor returns p / 2**n, rounded down, in a form that does not depend on the steps in which that is done.
func (r *ring) floor(p polynomial, n int) polynomial {
	high, rest := p.split(n)
	if n == 0 || r.most(rest).BitLen() <= n {
		return high
	}
	var places []int
	for _, c := range rest {
		places = append(places, int(c.TrailingZeroBits()))
	}
	slices.Sort(places)
	for _, at := range slices.Backward(slices.Compact(places)) { // low bits that carry nothing do not count
		if upper, lower := rest.split(at); at > 0 && r.most(lower).BitLen() <= at {
			return high.plus(r.floor(upper, n-at), one)
		}
	}
	var key strings.Builder
	for _, m := range rest.monomials() {
		if factors := []rune(m); len(factors) == 1 && r.atoms[factors[0]].above != nil && rest[m].Cmp(one) == 0 { // two roundings are one
			inner, others := r.atoms[factors[0]], rest.minus(polynomial{m: one}, 0)
			return high.plus(r.floor(inner.above.plus(others, power(inner.shift)), inner.shift+n), one)
		}
		fmt.Fprintf(&key, "%x*%x+", rest[m], string(m))
	}
	k := quotient{key.String(), n}
	if r.quotients[k] == nil {
		most := r.most(rest)
		r.quotients[k] = r.newAtom(atom{most: most.Rsh(most, uint(n)), above: rest, shift: n})
	}
	return high.plus(r.quotients[k], one)
}
