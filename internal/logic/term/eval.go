package term

import (
	"hash/fnv"
	"math/big"
	"math/rand/v2"

	"github.com/tblgen/tblgen/internal/arith/bv"
)

// Program evaluates some terms again and again, on other values of their variables.
type Program struct {
	Vars   []*Term
	terms  []*Term
	args   [][3]int32
	values []bv.Bits
	place  map[*Term]int32
}

// Compile returns a program for some terms, with every variable 0.
func Compile(roots ...*Term) *Program {
	p := &Program{terms: Walk(roots...), place: map[*Term]int32{}}
	p.args, p.values = make([][3]int32, len(p.terms)), make([]bv.Bits, len(p.terms))
	for i, t := range p.terms {
		if p.place[t], p.values[i] = int32(i), t.Value; t.Op == Var {
			p.Vars, p.values[i] = append(p.Vars, t), bv.Int(t.Width, 0)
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
func (p *Program) Set(v *Term, to bv.Bits) {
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
			p.values[i] = bv.Compute(t.Op, t.Width, t.Low, &[3]bv.Bits{p.values[at[0]], p.values[at[1]], p.values[at[2]]})
		}
	}
}

// Value returns what the last run found for one of the program's terms.
func (p *Program) Value(t *Term) bv.Bits {
	i, ok := p.place[t]
	if !ok {
		panic("term: " + t.String() + " is not in the program")
	}
	return p.values[i]
}

func scramble(t *Term, arg bv.Bits) bv.Bits {
	h := fnv.New64a()
	h.Write(append([]byte(t.Name), arg.Unsigned().Bytes()...))
	r, n := rand.NewPCG(h.Sum64(), uint64(arg.Width())), new(big.Int)
	for range (t.Width + 63) / 64 {
		n.Or(n.Lsh(n, 64), new(big.Int).SetUint64(r.Uint64()))
	}
	return bv.Big(t.Width, n)
}
