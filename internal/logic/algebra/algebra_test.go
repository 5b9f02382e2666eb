package algebra

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

func TestProductsOfHalvesCancel(t *testing.T) {
	var b term.Builder
	x, y := b.Var("x", 64), b.Var("y", 64)
	shift := func(op bv.Op, v *term.Term, n int64) *term.Term { return b.Binary(op, v, b.Like(v, n)) }
	low := func(v *term.Term) *term.Term { return b.And(v, b.Like(v, 1<<32-1)) }
	high := func(v *term.Term) *term.Term { return shift(bv.LShr, v, 32) }
	upper := func(extend func(*term.Term, int) *term.Term) *term.Term {
		return b.Extract(b.Mul(extend(x, 128), extend(y, 128)), 64, 64)
	}
	lows, first, second, highs := b.Mul(low(x), low(y)), b.Mul(high(x), low(y)), b.Mul(low(x), high(y)), b.Mul(high(x), high(y))
	middle := b.Add(first, high(lows))
	for name, c := range map[string]struct {
		want, got *term.Term
		equal     bool
	}{
		"mul":            {b.Mul(x, y), b.Add(lows, shift(bv.Shl, b.Add(first, second), 32)), true},
		"a part missing": {b.Mul(x, y), b.Add(lows, shift(bv.Shl, first, 32)), false},
		"umulh":          {upper(b.ZExt), b.Add(b.Add(highs, high(middle)), high(b.Add(second, low(middle)))), true},
		"a carry lost":   {upper(b.ZExt), b.Add(highs, high(b.Add(second, middle))), false},
		"smulh":          {upper(b.SExt), b.Sub(upper(b.ZExt), b.Add(b.And(shift(bv.AShr, x, 63), y), b.And(shift(bv.AShr, y, 63), x))), true},
	} {
		if got := Expand(&b, b.Eq(c.want, c.got)); got.Is(1) != c.equal {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

// A polynomial must have the value of its term, whatever its roundings became.
func TestPolynomialsKeepTheValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		var b term.Builder
		x := randomTerm(&b, random, []*term.Term{b.Var("x", 8), b.Var("y", 8)}, 1+random.IntN(8), 5)
		r := newRing(&b, map[*term.Term][]int{})
		p, roots := r.exact(x), []*term.Term{x}
		difference := Difference(&b, x, b.Like(x, 0))
		if difference == nil {
			difference = x
		}
		for part := range r.bits {
			roots = append(roots, part)
		}
		program := term.Compile(append(roots, difference)...)
		for range 20 {
			for _, v := range program.Vars {
				program.Set(v, bv.Int(8, [...]int64{0, -1, random.Int64(), random.Int64()}[random.IntN(4)]))
			}
			program.Run()
			want := program.Value(x)
			if got := r.eval(t, p, program); got.Cmp(want.Unsigned()) != 0 || !program.Value(difference).Equal(want) {
				t.Fatalf("%s is %s, but its polynomial is %s, and as a sum it is %s", x, want, got, program.Value(difference))
			}
		}
	}
}

func (r *ring) eval(t *testing.T, p polynomial, program *term.Program) *big.Int {
	var values []*big.Int
	sum := func(p polynomial) *big.Int {
		sum := new(big.Int)
		for m, c := range p {
			product := new(big.Int).Set(c)
			for _, a := range m {
				product.Mul(product, values[a])
			}
			sum.Add(sum, product)
		}
		return sum
	}
	for _, a := range r.atoms {
		v := new(big.Int).Rsh(sum(a.above), uint(a.shift))
		if a.bits != nil {
			v = program.Value(a.bits).Unsigned()
		}
		if values = append(values, v); v.Sign() < 0 || v.Cmp(a.most) > 0 {
			t.Fatalf("an atom is %s, and not from 0 to %s", v, a.most)
		}
	}
	return sum(p)
}

func randomTerm(b *term.Builder, r *rand.Rand, vars []*term.Term, width, depth int) *term.Term {
	sub := func(width int) *term.Term { return randomTerm(b, r, vars, width, depth-1) }
	if depth == 0 {
		if r.IntN(4) == 0 {
			return b.Int(width, r.Int64())
		}
		return b.ZExt(vars[r.IntN(len(vars))], width)
	}
	switch n := 1 + r.IntN(width); r.IntN(10) {
	case 0, 1:
		return b.Extract(sub(width+n), r.IntN(n+1), width)
	case 2:
		return b.SExt(sub(n), width)
	case 3:
		return b.ZExt(b.Concat(sub(n), sub(1+r.IntN(4))), width)
	case 4:
		return b.Ite(b.Ult(sub(n), sub(n)), sub(width), b.Not(sub(width)))
	case 5:
		return b.And(sub(width), [...]*term.Term{b.Int(width, r.Int64()), b.SExt(sub(1), width)}[r.IntN(2)])
	}
	return b.Binary([...]bv.Op{bv.Add, bv.Add, bv.Sub, bv.Mul, bv.Or}[r.IntN(5)], sub(width), sub(width))
}

func TestLogicIsComparedByItsTable(t *testing.T) {
	var b term.Builder
	x, y, z := b.Var("x", 512), b.Var("y", 512), b.Var("z", 512)
	blend := b.Or(b.And(x, y), b.And(b.Not(x), z))
	if !sameLogic(blend, b.Xor(z, b.And(x, b.Xor(y, z)))) || sameLogic(blend, b.Xor(y, b.And(x, b.Xor(y, z)))) {
		t.Error("a blend is taken for another, or not for itself")
	}
	many := x
	for range len(columns) - 1 {
		many = b.And(many, b.Var("more", 512))
	}
	if sameLogic(many, b.And(many, y)) {
		t.Error("a seventh input is taken for the first")
	}
}
