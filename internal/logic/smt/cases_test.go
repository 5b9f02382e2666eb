package smt

import (
	"math/rand/v2"
	"testing"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/algebra"
	"github.com/tblgen/tblgen/internal/logic/term"
)

func TestFactsOfDivisionAlwaysHold(t *testing.T) {
	for _, signed := range []bool{false, true} {
		var b term.Builder
		x, y, z := b.Var("x", 4), b.Var("y", 4), b.Var("z", 4)
		var all []*term.Term
		for _, v := range []division{
			{x, y, signed}, {x, z, !signed}, {b.Mul(x, z), y, signed}, {b.Mul(x, y), y, signed}, {b.SExt(x, 6), b.ZExt(z, 6), true},
		} {
			q, _ := v.results(&b)
			all = append(all, b.Sign(q))
		}
		facts := divisionFacts(&b, b.Join(all...))
		tester := newTester(b.Not(facts), nil, facts)
		if tester.search(t.Context(), 1<<12, func() bool { return true }) || !tester.exhausted || facts.Op == term.Const {
			t.Errorf("they fail for %v", tester.model())
		}
	}
}

func TestDivisionByAPowerKeepsTheValue(t *testing.T) {
	var b term.Builder
	for width := 1; width <= 5; width++ {
		x := b.Var("x", width)
		for op := bv.UDiv; op <= bv.SRem; op++ {
			for n := range int64(1) << (2 * width) {
				value, y := b.Int(width, n), b.Int(width, n>>width)
				if got, want := (Model{x: value.Value}).Eval(b.Binary(op, x, y)), b.Binary(op, value, y); !got.Equal(want.Value) {
					t.Fatalf("%s of %s and %s is %s, not %s", op, value, y, want, got)
				}
			}
		}
	}
}

func TestNormalKeepsTheValue(t *testing.T) {
	values := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(2000 * *effort) {
		var b term.Builder
		vars := []*term.Term{b.Var("x", 160), b.Var("y", 160)}
		truth := grow(&b, rand.New(rand.NewPCG(seed, 0)), func(n, _ int) *term.Term { return vars[n] }, 1, 4)
		same := b.Eq(truth, algebra.Normal(&b, truth))
		for range 4 {
			if model := (Model{vars[0]: Draw(values, 160), vars[1]: Draw(values, 160)}); !model.Eval(same).Bit(0) {
				t.Fatalf("seed %d: %s changes for %v", seed, truth, model)
			}
		}
	}
}

// Each claim is beyond the solver alone, and its twin fails in just one of the cases.
func TestCasesAreAllTried(t *testing.T) {
	p := withZ3(t)
	var b term.Builder
	x, y, n := b.Var("x", 64), b.Var("y", 64), b.Var("n", 64)
	shl := func(v *term.Term) *term.Term { return b.Binary(bv.Shl, v, n) }
	power := b.And(b.Ne(n, b.Like(n, 0)), b.Eq(b.And(n, b.Add(n, b.Like(n, -1))), b.Like(n, 0)))
	low := b.ZExt(b.ZExt(n, 6), 64)
	for name, c := range map[string]struct {
		given, claim *term.Term
		one          int64
	}{
		"a count":  {b.Ult(n, b.Like(n, 64)), b.Eq(b.Mul(shl(x), y), shl(b.Mul(x, y))), 63},
		"a power":  {power, b.Eq(b.Binary(bv.URem, x, n), b.And(x, b.Add(n, b.Like(n, -1)))), 1 << 40},
		"low bits": {b.Bool(true), b.Eq(b.Mul(b.Binary(bv.Shl, x, low), y), b.Mul(x, b.Binary(bv.Shl, y, low))), 0x12345},
	} {
		d := &decision{Prover: p, Goal: &Goal{Builder: &b}, ctx: t.Context()}
		fails, at := b.And(c.given, b.Not(c.claim)), b.Eq(n, b.Like(n, c.one))
		for truth, want := range map[*term.Term]bool{
			fails: true, b.And(c.given, b.Or(b.Not(c.claim), at)): false, b.And(b.Or(c.given, b.Eq(n, b.Like(n, 777))), b.Or(b.Not(c.claim), b.Eq(n, b.Like(n, 777)))): false,
		} {
			narrow, err := d.narrowed(truth)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := d.never(t.Context(), narrow, 0); got != want || err != nil {
				t.Errorf("%s: that it never holds was %t (%v) of %s", name, got, err, truth)
			}
		}
	}
}
