package bv

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Words and Go's floats are short cuts. The tests here hold them to the big numbers, and those of package smt hold all to z3.

func draw(r *rand.Rand, width int) Bits {
	x, near := word{r.Uint64(), r.Uint64()}, Int(wordBits, r.Int64N(3)-1).low
	edges := []word{x, x.trunc(r.IntN(width + 1)), x.shl(r.IntN(width)), near, truth(true).shl(width - 1).add(near), {lo: r.Uint64N(uint64(width + 2))}}
	return edges[r.IntN(len(edges))].bits(width)
}

func TestWordsAgreeWithBigNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for width := 1; width <= wordBits; width++ {
		for range 50 {
			x, y := draw(r, width), draw(r, width)
			for op := And; op <= Slt; op++ {
				if got, want := Binary(op, x, y), wideBinary(op, x, y); got != want {
					t.Fatalf("%s of %s and %s at %d bits is %s, not %s", op, x, y, width, got, want)
				}
			}
			wide := x.SExt(200)
			if wide.Signed().Cmp(x.Signed()) != 0 || wide.Not().Extract(0, width) != x.Not() || wide.Concat(y).Extract(0, 2*width).String() != x.Concat(y).String() {
				t.Fatalf("%s and %s at %d bits are taken apart wrongly", x, y, width)
			}
		}
	}
}

func drawFloat(r *rand.Rand, width int) Bits {
	few := math.Ldexp(float64(r.IntN(1<<13)-1<<12), r.IntN(140)-20) // products of these are often ties
	special := []float64{0, 0.5, 1.5, 2.5, math.Inf(1), 1e-310, 1e-40, 0x1p31, 0x1p63, 0x1p127, 0.49999999999999994}
	return []Bits{draw(r, width), Float(width, few), Float(width, math.Copysign(special[r.IntN(len(special))], r.NormFloat64()))}[r.IntN(3)]
}

func TestHostFloatsAgreeWithSoftOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for i := range 4000 {
		for op := FAdd; op <= FToInt; op++ {
			width, mode := 32<<(i%2), r.IntN(len(hostRoundings))
			args := [3]Bits{drawFloat(r, width), drawFloat(r, width), drawFloat(r, width)}
			switch op {
			case FConvert:
				width = 32 << r.IntN(2)
			case FFromInt:
				args[0] = draw(r, 1+r.IntN(wordBits))
			case FToInt:
				width = []int{1, 32, 64, 65, wordBits}[r.IntN(5)]
			}
			if got, want := Compute(op, width, mode, &args), softFloat(op, width, mode, &args); got != want {
				t.Fatalf("%s %d of %v to %d bits is %s, not %s", op, mode, args, width, got, want)
			}
		}
	}
}
