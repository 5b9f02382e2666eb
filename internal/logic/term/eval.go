package term

import (
	"hash/fnv"
	"math/big"
	"math/rand/v2"
)

// Program evaluates some terms again and again, on other values of their variables.
type Program struct {
	Vars   []*Term
	terms  []*Term
	args   [][3]int32
	values []Bits
	place  map[*Term]int32
}

// Compile returns a program for some terms, with every variable 0.
func Compile(roots ...*Term) *Program {
	p := &Program{terms: Walk(roots...), place: map[*Term]int32{}}
	p.args, p.values = make([][3]int32, len(p.terms)), make([]Bits, len(p.terms))
	for i, t := range p.terms {
		if p.place[t], p.values[i] = int32(i), t.Value; t.Op == Var {
			p.Vars, p.values[i] = append(p.Vars, t), IntBits(t.Width, 0)
		}
		for j, a := range t.Args {
			p.args[i][j] = p.place[a]
		}
	}
	return p
}

// Len returns how many terms a run computes.
func (p *Program) Len() int { return len(p.terms) }

// Set gives a variable a value of its width. It ignores one that the program does not have.
func (p *Program) Set(v *Term, to Bits) {
	if i, ok := p.place[v]; ok {
		p.values[i] = to
	}
}

// Run computes every term. A function that is known only by name gives a hash of its argument.
func (p *Program) Run() {
	for i, t := range p.terms {
		switch at := &p.args[i]; t.Op {
		case Const, Var:
		case Apply:
			p.values[i] = scramble(t, p.values[at[0]])
		default:
			p.values[i] = compute(t.Op, t.Width, t.Low, &[3]Bits{p.values[at[0]], p.values[at[1]], p.values[at[2]]})
		}
	}
}

// Value returns what the last run found for one of the program's terms.
func (p *Program) Value(t *Term) Bits {
	i, ok := p.place[t]
	if !ok {
		panic("term: " + t.String() + " is not in the program")
	}
	return p.values[i]
}

func scramble(t *Term, arg Bits) Bits {
	h := fnv.New64a()
	h.Write(append([]byte(t.Name), arg.Unsigned().Bytes()...))
	r, n := rand.NewPCG(h.Sum64(), uint64(arg.width)), new(big.Int)
	for range (t.Width + 63) / 64 {
		n.Or(n.Lsh(n, 64), new(big.Int).SetUint64(r.Uint64()))
	}
	return BigBits(t.Width, n)
}

func compute(op Op, width, low int, args *[3]Bits) Bits {
	x, y := args[0], args[1]
	switch {
	case op == Ite:
		return args[2-x.low]
	case op.IsFloat():
		return computeFloat(op, width, low, args)
	case width > 64 || x.width > 64:
		return computeWide(op, width, low, x, y)
	}
	return Bits{width: width, low: computeSmall(op, low, x, y) & mask(width)}
}

func computeSmall(op Op, low int, x, y Bits) uint64 {
	a, b := x.low, y.low
	switch op {
	case Not:
		return ^a
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case UDiv, URem, SDiv, SRem:
		return divideSmall(op, x, y)
	case Shl:
		return a << b
	case LShr:
		return a >> b
	case AShr:
		return uint64(x.small() >> b)
	case Eq:
		return boolBits(a == b).low
	case Ult:
		return boolBits(a < b).low
	case Slt:
		return boolBits(x.small() < y.small()).low
	case Concat:
		return a<<y.width | b
	case Extract:
		return a >> low
	}
	return uint64(x.small())
}

func divideSmall(op Op, x, y Bits) uint64 {
	switch {
	case y.low == 0 && (op == URem || op == SRem):
		return x.low
	case y.low == 0 && op == SDiv && x.small() < 0:
		return 1
	case y.low == 0:
		return ^uint64(0)
	case op == UDiv:
		return x.low / y.low
	case op == URem:
		return x.low % y.low
	case op == SDiv:
		return uint64(x.small() / y.small())
	}
	return uint64(x.small() % y.small())
}

func computeWide(op Op, width, low int, x, y Bits) Bits {
	a, b := x.Unsigned(), y.Unsigned()
	if op == SDiv || op == SRem || op == Slt {
		a, b = x.Signed(), y.Signed()
	}
	count := uint(width)
	if b.IsUint64() {
		count = uint(min(b.Uint64(), uint64(width)))
	}
	switch op {
	case Not:
		a.Not(a)
	case And:
		a.And(a, b)
	case Or:
		a.Or(a, b)
	case Xor:
		a.Xor(a, b)
	case Add:
		a.Add(a, b)
	case Sub:
		a.Sub(a, b)
	case Mul:
		a.Mul(a, b)
	case UDiv, SDiv:
		if b.Sign() == 0 {
			return IntBits(width, -int64(a.Sign()|1))
		}
		a.Quo(a, b)
	case URem, SRem:
		if b.Sign() != 0 {
			a.Rem(a, b)
		}
	case Shl:
		a.Lsh(a, count)
	case LShr:
		a.Rsh(a, count)
	case AShr:
		a.Rsh(x.Signed(), count)
	case Eq:
		return boolBits(a.Cmp(b) == 0)
	case Ult, Slt:
		return boolBits(a.Cmp(b) < 0)
	case Concat:
		a.Or(a.Lsh(a, uint(y.width)), b)
	case Extract:
		a.Rsh(a, uint(low))
	default:
		a = x.Signed()
	}
	return BigBits(width, a)
}
