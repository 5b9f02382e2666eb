package smt

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var effort = flag.Int("effort", 1, "try this many times as many terms")

func withZ3(t *testing.T) *Prover {
	t.Helper()
	llvmtest.Need(t, "z3")
	s, err := New(t.Context(), "z3")
	if err != nil {
		t.Fatal(err)
	}
	p := s.NewProver()
	t.Cleanup(p.Close)
	return p
}

// grow makes a random term. What it makes depends only on the state of r, and not on what the leaves are.
func grow(b *term.Builder, r *rand.Rand, leaf func(n, width int) *term.Term, width, depth int) *term.Term {
	sub := func(width int) *term.Term { return grow(b, r, leaf, width, depth-1-r.IntN(2)) }
	if depth <= 0 {
		if r.IntN(3) == 0 {
			return b.Constant(Draw(r, width))
		}
		return b.Extract(leaf(r.IntN(2), 160), r.IntN(2)*r.IntN(3)*8, width)
	}
	other := []int{1, 2, 3, 8, 8, 16, 64, 72}[r.IntN(8)]
	switch kind := r.IntN(14); {
	case kind == 0:
		return b.Not(sub(width))
	case kind == 1:
		return b.Ite(sub(1), sub(width), sub(width))
	case kind <= 3 && width > 1:
		low := 1 + r.IntN(width-1)
		return b.Concat(sub(width-low), sub(low))
	case kind == 4 && other > width:
		return b.Extract(sub(other), r.IntN(other-width+1), width)
	case kind == 5:
		return b.SExt(sub(other), width)
	case kind == 6:
		return b.ZExt(sub(other), width)
	case kind <= 9 && width == 1:
		return b.Binary(bv.Eq+bv.Op(r.IntN(3)), sub(other), sub(other))
	case kind == 10:
		x := sub(width)
		return b.Binary(bv.And+bv.Op(r.IntN(5)), x, [...]*term.Term{x, b.Not(x)}[r.IntN(2)])
	}
	return b.Binary(bv.And+bv.Op(r.IntN(int(bv.AShr-bv.And)+1)), sub(width), sub(width))
}

// With constants for leaves nothing is simplified but by evaluation, so that is an oracle for the rest.
func TestSimplifyingKeepsTheValue(t *testing.T) {
	values := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(20000 * *effort) {
		var b term.Builder
		vars, width := []*term.Term{b.Var("x", 160), b.Var("y", 160)}, []int{1, 1, 4, 8, 16, 64, 72}[seed%7]
		open := grow(&b, rand.New(rand.NewPCG(seed, 0)), func(n, _ int) *term.Term { return vars[n] }, width, 4)
		for range 3 {
			model := Model{vars[0]: Draw(values, 160), vars[1]: Draw(values, 160)}
			closed := grow(&b, rand.New(rand.NewPCG(seed, 0)), func(n, _ int) *term.Term { return b.Constant(model[vars[n]]) }, width, 4)
			if got := model.Eval(open); closed.Op != term.Const || !got.Equal(closed.Value) {
				t.Fatalf("seed %d: %s is %s for %v, but should be %s", seed, open, got, model, closed)
			}
		}
	}
}

func TestNeutralFloatsKeepTheValue(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for _, width := range []int{16, 32, 64, 128} {
		var b term.Builder
		x := b.Var("x", width)
		for op, neutral := range map[bv.Op]*term.Term{bv.FAdd: b.FNeg(b.Like(x, 0)), bv.FMul: b.FFromInt(b.Int(8, 1), width, true)} {
			for range 500 {
				v, short := Draw(r, width), b.Binary(op, x, neutral)
				if got, want := (Model{x: v}).Eval(short), b.Binary(op, b.Constant(v), neutral); short.Op == op || !got.Equal(want.Value) {
					t.Fatalf("%s of %s and %s is %s, not %s", op, v, neutral, got, want)
				}
			}
		}
	}
}

func TestEvaluationAgreesWithZ3(t *testing.T) {
	p, r := withZ3(t), rand.New(rand.NewPCG(5, 6))
	check := func(b *term.Builder, op *term.Term) {
		t.Helper()
		for range 6 * *effort {
			model, fixed := Model{}, b.Bool(true)
			for _, v := range term.Vars(op) {
				for model[v] = Draw(r, v.Width); v.Width == 80 && !model.Eval(b.IsFloat(v)).Bit(0); {
					model[v] = Draw(r, v.Width)
				}
				fixed = b.And(fixed, b.Eq(v, b.Constant(model[v])))
			}
			q := write(b.And(fixed, b.Ne(op, b.Constant(model.Eval(op)))), nil, sameNaN)
			q.text = q.text + "(check-sat-using (then simplify propagate-values solve-eqs simplify smt))\n"
			if answer, err := p.process.ask(t.Context(), "(push)"+q.text+"(pop)"); answer != "unsat" {
				t.Fatalf("%s is %s for %v, but z3 says %s, %v", op, model.Eval(op), fmt.Sprint(model), answer, err)
			}
		}
	}
	for _, width := range []int{1, 8, 72} {
		var b term.Builder
		x, y := b.Var("x", width), b.Var("y", width)
		for op := bv.And; op <= bv.Slt; op++ {
			check(&b, b.Binary(op, x, y))
		}
		check(&b, b.SExt(x, width+5))
	}
	for _, width := range []int{16, 32, 64, 80, 128} {
		var b term.Builder
		x, y, z := b.Var("x", width), b.Var("y", width), b.Var("z", width)
		for _, op := range []*term.Term{
			b.Binary(bv.FAdd, x, y), b.Binary(bv.FMul, x, y), b.Binary(bv.FDiv, x, y), b.FMA(x, y, z), b.FSqrt(x), b.FConvert(x, 32), b.FConvert(x, 80),
			b.FToInt(x, 32), b.FToInt(x, 65), b.FFromInt(b.Var("n", 64), width, true), b.FFromInt(b.Var("n", 32), width, false), b.FFromInt(b.Var("n", 1), width, true),
		} {
			check(&b, op)
		}
		for mode := range bv.NearestAway + 1 {
			check(&b, b.FRound(x, mode))
		}
	}
}
