package origin

import (
	"slices"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/sat"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// word is the wires of a number, with the lowest first.
type word []sat.Lit

// widestProduct is the most bits that a product or a quotient may need, for it to be followed.
const widestProduct = 34

func (w word) sign() sat.Lit { return w[len(w)-1] }

// needed returns how many bits w has without the copies of its sign. Most numbers in a rule have 64 bits, and need few.
func (w word) needed() int {
	n := len(w)
	for n > 1 && w[n-2] == w.sign() {
		n--
	}
	return n
}

// resized returns the low bits of w, or w with its sign above it.
func (w word) resized(n int) word {
	if n <= len(w) {
		return w[:n:n]
	}
	return slices.Concat(w, slices.Repeat(word{w.sign()}, n-len(w)))
}

func (w word) not() word {
	turned := make(word, len(w))
	for i, l := range w {
		turned[i] = l.Not()
	}
	return turned
}

// compute returns the wires of a term from those of its arguments.
func (p *prover) compute(t *term.Term) word {
	w := p.computed[t]
	if w == nil {
		w = p.operation(t)
		for len(w) < t.Width {
			w = append(w, p.Input())
		}
		p.computed[t] = w
	}
	return w
}

// operation returns nil for a term that can be anything.
func (p *prover) operation(t *term.Term) word {
	switch {
	case t.Op == term.Const:
		w := make(word, t.Width)
		for i := range w {
			if t.Value.Bit(i) {
				w[i] = sat.True
			}
		}
		return w
	case t.Op == term.Apply && t.Name == p.table.Name:
		r := p.read(cell{address(p.bits(t.Args[0])), t.Width})
		r.related = append(r.related, p.table.Related[t]...)
		return r.bits
	case t.Op == term.Var || t.Op == term.Apply || t.Op.IsFloat():
		return nil
	}
	x, y := p.bits(t.Args[0]), p.bits(t.Args[len(t.Args)-1])
	n := max(x.needed(), y.needed())
	switch t.Op {
	case bv.Not:
		return x.not()
	case bv.And:
		return zip(x, y, p.And)
	case bv.Or:
		return zip(x, y, p.Or)
	case bv.Xor:
		return zip(x, y, p.Xor)
	case bv.Ite:
		return p.pick(x[0], p.bits(t.Args[1]), y)
	case bv.Concat:
		return slices.Concat(y, x)
	case bv.Extract:
		return x[t.Low:].resized(t.Width)
	case bv.SExt:
		return x.resized(t.Width)
	case bv.Eq:
		return word{p.same(x[:n], y[:n])}
	case bv.Ult: // copies of the sign keep the unsigned order too
		return word{p.below(x[:n], y[:n])}
	case bv.Slt:
		return word{p.Xor(p.below(x[:n], y[:n]), p.Xor(x.sign(), y.sign()))}
	case bv.Add:
		return p.add(x[:min(n+1, t.Width)], y, sat.False).resized(t.Width)
	case bv.Sub:
		return p.add(x[:min(n+1, t.Width)], y.not(), sat.True).resized(t.Width)
	case bv.Mul:
		return p.multiply(x, y)
	case bv.Shl, bv.LShr, bv.AShr:
		return p.shift(t.Op, x, y)
	case bv.UDiv, bv.URem, bv.SDiv, bv.SRem:
		return p.divide(t.Op, x, y)
	}
	return nil
}

func zip(x, y word, f func(x, y sat.Lit) sat.Lit) word {
	w := make(word, len(x))
	for i := range w {
		w[i] = f(x[i], y[i])
	}
	return w
}

func (p *prover) pick(c sat.Lit, x, y word) word {
	return zip(x, y, func(x, y sat.Lit) sat.Lit { return p.Ite(c, x, y) })
}

func (p *prover) same(x, y word) sat.Lit {
	for i := range x {
		if x[i] == y[i].Not() {
			return sat.False
		}
	}
	all := sat.True
	for i := range x {
		all = p.And(all, p.Xor(x[i], y[i]).Not())
	}
	return all
}

func (p *prover) below(x, y word) sat.Lit {
	less := sat.False
	for i := range x {
		less = p.carry(x[i].Not(), y[i], less)
	}
	return less
}

// carry returns whether two of three wires are true.
func (p *prover) carry(x, y, in sat.Lit) sat.Lit { return p.Ite(p.Xor(x, y), in, min(x, y)) }

// add returns as many bits as x has.
func (p *prover) add(x, y word, carry sat.Lit) word {
	return zip(x, y, func(x, y sat.Lit) sat.Lit {
		sum := p.Xor(p.Xor(x, y), carry)
		carry = p.carry(x, y, carry)
		return sum
	})
}

// negated returns -x where a wire is true, and otherwise x.
func (p *prover) negated(c sat.Lit, x word) word {
	some := sat.False // below this bit
	return zip(x, x, func(bit, _ sat.Lit) sat.Lit {
		turned := p.Xor(bit, p.And(c, some))
		some = p.Or(some, bit)
		return turned
	})
}

func (p *prover) multiply(x, y word) word {
	n := min(x.needed()+y.needed(), len(x))
	if n > widestProduct && slices.Max(y) > sat.True {
		return nil
	}
	sum := make(word, n)
	for i, bit := range y[:n] {
		if bit != sat.False {
			copy(sum[i:], p.add(sum[i:], p.pick(bit, x[:n-i], make(word, n)), sat.False))
		}
	}
	return sum.resized(len(x))
}

func (p *prover) shift(op bv.Op, x, count word) word {
	n, fill := len(x), make(word, len(x))
	if op == bv.AShr {
		fill = word{x.sign()}.resized(n)
	}
	beyond := sat.False
	for i, bit := range count {
		switch {
		case i > 30 || 1<<i >= n:
			beyond = p.Or(beyond, bit)
		case op == bv.Shl:
			x = p.pick(bit, slices.Concat(fill[:1<<i], x)[:n], x)
		default:
			x = p.pick(bit, slices.Concat(x[1<<i:], fill)[:n], x)
		}
	}
	return p.pick(beyond, fill, x)
}

// divide gives what SMT-LIB does, also for a divisor of 0.
func (p *prover) divide(op bv.Op, x, y word) word {
	width, xNegative, yNegative := len(x), sat.False, sat.False
	if op == bv.SDiv || op == bv.SRem {
		n := min(max(x.needed(), y.needed())+1, width)
		xNegative, yNegative = x.sign(), y.sign()
		x, y = p.negated(xNegative, x[:n]), p.negated(yNegative, y[:n])
	}
	var quotient, rest word
	n, zeros := len(x), make(word, len(x))
	if k := slices.Index(y, sat.True); k >= 0 && slices.Max(slices.Concat(y[:k], y[k+1:], zeros)) == sat.False {
		quotient, rest = slices.Concat(x[k:], zeros[:k]), slices.Concat(x[:k], zeros[k:])
	} else if n > widestProduct {
		return nil
	} else {
		quotient, rest, y = make(word, n), zeros, slices.Concat(y, zeros[:1])
		for i := n - 1; i >= 0; i-- {
			rest = slices.Concat(x[i:i+1], rest)
			quotient[i] = p.below(rest, y).Not()
			rest = p.pick(quotient[i], p.add(rest, y.not(), sat.True), rest)[:n]
		}
	}
	if op == bv.URem || op == bv.SRem {
		return p.negated(xNegative, rest).resized(width)
	}
	return p.negated(p.Xor(xNegative, yNegative), quotient).resized(width)
}
