// Package term is the language in which rules are proved: expressions of variables and the operations of package bv.
//
// A Builder makes each term once, and simplifies as it builds. So terms that are equal pointers are equal for all inputs, which
// settles most claims without a solver; and terms of constants are constants, so building is also interpreting.
package term

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/tblgen/tblgen/internal/arith/bv"
)

// What stands at the top of a term, where that is none of package bv's operations.
const (
	Const = bv.NumOps + iota
	Var
	Apply // a function that is known only by its name, of one argument of any width
)

// Term is an expression. It never changes, and must only be used with the Builder that made it.
type Term struct {
	Op    bv.Op
	Width int
	Low   int // the first bit of an Extract, or the Rounding of an FRound
	Args  []*Term
	Name  string  // of a variable, for people; or of a function
	Value bv.Bits // of a constant
	ID    int     // it rises in the order of making, so is above those of the arguments

	args [3]*Term
}

// Builder makes terms. It belongs to one goroutine. The zero Builder is ready to use.
type Builder struct {
	made  table
	spare []Term
	names map[string]uint64 // of functions and wide constants
	count int
}

// Len returns how many terms there are, which is more than any ID.
func (b *Builder) Len() int { return b.count }

func (b *Builder) fresh(op bv.Op, width int) *Term {
	if width < 1 {
		panic(fmt.Sprintf("term: a %s of %d bits", op, width))
	}
	if len(b.spare) == 0 {
		b.spare = make([]Term, min(256, max(32, b.count/2)))
	}
	t := &b.spare[0]
	t.Op, t.Width, t.ID = op, width, b.count
	b.spare, b.count = b.spare[1:], b.count+1
	return t
}

func (b *Builder) intern(op bv.Op, width int, aux uint64, args ...*Term) (t *Term, isNew bool) {
	k := keyOf(op, width, aux, args...)
	if t = b.made.get(&k); t != nil {
		return t, false
	}
	t = b.fresh(op, width)
	t.Args = t.args[:copy(t.args[:], args)]
	b.made.add(&k, t)
	return t, true
}

func (b *Builder) number(name string) uint64 {
	n, ok := b.names[name]
	if !ok {
		if n = uint64(len(b.names)); b.names == nil {
			b.names = map[string]uint64{}
		}
		b.names[name] = n
	}
	return n
}

// node makes an operation as it is given, or its value if all the arguments are constants.
func (b *Builder) node(op bv.Op, width, low int, args ...*Term) *Term {
	if !slices.ContainsFunc(args, func(a *Term) bool { return a.Op != Const }) {
		var values [3]bv.Bits
		for i, a := range args {
			values[i] = a.Value
		}
		return b.Constant(bv.Compute(op, width, low, &values))
	}
	t, isNew := b.intern(op, width, uint64(low), args...)
	if isNew {
		t.Low = low
	}
	return t
}

// Var returns a new variable. Two with the same name are not the same.
func (b *Builder) Var(name string, width int) *Term {
	t := b.fresh(Var, width)
	t.Name = name
	return t
}

// Constant returns a constant.
func (b *Builder) Constant(v bv.Bits) *Term {
	var aux uint64
	if v.Width() > 64 {
		aux = b.number(string(v.Unsigned().Bytes()))
	} else {
		aux = v.Uint64()
	}
	t, _ := b.intern(Const, v.Width(), aux)
	t.Value = v
	return t
}

// Int returns a constant, which is v wrapped or extended by its sign.
func (b *Builder) Int(width int, v int64) *Term { return b.Constant(bv.Int(width, v)) }

// Big is Int for any number.
func (b *Builder) Big(width int, v *big.Int) *Term { return b.Constant(bv.Big(width, v)) }

// Bool returns a constant of one bit.
func (b *Builder) Bool(v bool) *Term { return b.Constant(bv.Bool(v)) }

// Apply returns a function of some arguments, of which nothing is known but that it is the same wherever it has that name and
// those widths.
func (b *Builder) Apply(name string, width int, first *Term, rest ...*Term) *Term {
	arg := b.Join(append([]*Term{first}, rest...)...)
	t, _ := b.intern(Apply, width, b.number(name), arg)
	t.Name = name
	return t
}

// Is reports whether t is the constant v, wrapped or extended by its sign.
func (t *Term) Is(v int64) bool { return t.Op == Const && t.Value.Equal(bv.Int(t.Width, v)) }

// Int64 returns a constant as a signed number, if 64 bits hold that.
func (t *Term) Int64() (int64, bool) {
	if t.Op != Const {
		return 0, false
	}
	return t.Value.Int64()
}

// Walk returns the terms that some roots are made of, each once and after its arguments.
func Walk(roots ...*Term) (list []*Term) {
	most := 0
	for _, t := range roots {
		most = max(most, t.ID)
	}
	seen := make([]uint64, most/64+1)
	var visit func(*Term)
	visit = func(t *Term) {
		if seen[t.ID/64]>>(t.ID%64)&1 != 0 {
			return
		}
		seen[t.ID/64] |= 1 << (t.ID % 64)
		for _, a := range t.Args {
			visit(a)
		}
		list = append(list, t)
	}
	for _, t := range roots {
		visit(t)
	}
	return list
}

// Vars returns the variables of some terms.
func Vars(roots ...*Term) (list []*Term) {
	for _, t := range Walk(roots...) {
		if t.Op == Var {
			list = append(list, t)
		}
	}
	return list
}

// Substitute returns t with some of its terms replaced, and simplified again. It adds what it works out to the map.
func (b *Builder) Substitute(t *Term, with map[*Term]*Term) *Term {
	if done := with[t]; done != nil {
		return done
	}
	if len(t.Args) == 0 {
		return t
	}
	var args [3]*Term
	for i, a := range t.Args {
		args[i] = b.Substitute(a, with)
	}
	if with[t] = t; args != t.args {
		with[t] = b.rebuild(t, args[0], args[1], args[2])
	}
	return with[t]
}

func (b *Builder) rebuild(t, x, y, z *Term) *Term {
	switch t.Op {
	case Apply:
		return b.Apply(t.Name, t.Width, x)
	case bv.Not:
		return b.Not(x)
	case bv.Ite:
		return b.Ite(x, y, z)
	case bv.Concat:
		return b.Concat(x, y)
	case bv.Extract:
		return b.Extract(x, t.Low, t.Width)
	case bv.SExt:
		return b.SExt(x, t.Width)
	case bv.FMA:
		return b.FMA(x, y, z)
	case bv.FSqrt, bv.FRound, bv.FConvert, bv.FFromInt, bv.FToInt:
		return b.node(t.Op, t.Width, t.Low, x)
	}
	return b.Binary(t.Op, x, y)
}

// String is for debugging, and shows only the top of a deep term.
func (t *Term) String() string { return t.text(6) }

func (t *Term) text(depth int) string {
	switch {
	case t.Op == Const:
		return t.Value.String()
	case t.Op == Var:
		return t.Name
	case depth == 0:
		return "…"
	case t.Op == bv.Extract:
		return fmt.Sprintf("%s[%d:%d]", t.Args[0].text(depth-1), t.Low, t.Low+t.Width)
	}
	s := fmt.Sprintf("(%s%s:%d", t.Op, t.Name, t.Width)
	for _, a := range t.Args {
		s += " " + a.text(depth-1)
	}
	return s + ")"
}
