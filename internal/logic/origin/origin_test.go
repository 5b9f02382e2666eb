package origin

import (
	"math/rand/v2"
	"testing"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// TestFollowsEvaluation gives the variables of a random term values. It must never prove that the term has another value than
// evaluation gives, and should mostly prove that it has that one.
func TestFollowsEvaluation(t *testing.T) {
	r, proved := rand.New(rand.NewPCG(3, 4)), 0
	const rounds = 3000
	for range rounds {
		var b term.Builder
		table, model, given := &Table{Name: "byte"}, smt.Model{}, b.Bool(true)
		terms := []*term.Term{b.Var("a", 16), b.Var("b", 8), b.Var("c", 8), b.Var("d", 3), b.Var("e", 5), b.Var("f", 1)}
		for _, v := range terms {
			model[v] = smt.Draw(r, v.Width)
			given = b.And(given, b.Eq(v, b.Constant(model[v])))
		}
		table.Bytes = []*term.Term{b.Extract(terms[0], 0, 8), b.Extract(terms[0], 8, 8), terms[1]}
		for i, x := range table.Bytes { // so that whichever byte a term reads, it is compared with one of these
			terms = append(terms, b.Apply(table.Name, 8, b.Int(AddressBits, int64(i))))
			given = b.And(given, b.Eq(terms[len(terms)-1], x))
		}
		reads := terms[6:]
		terms = terms[:6:6]
		pick := func(width int) *term.Term {
			x := terms[max(r.IntN(len(terms)), r.IntN(len(terms)))]
			switch r.IntN(6) {
			case 0:
				return b.Constant(smt.Draw(r, width))
			case 1, 2:
				return b.ZExt(x, width)
			}
			return b.SExt(x, width)
		}
		for range 1 + r.IntN(6) {
			width := []int{1, 4, 8, 16, 24, 64}[r.IntN(6)]
			x, y := pick(width), pick(width)
			switch r.IntN(7) {
			case 0, 1:
				x = b.Ite(pick(1), x, y)
			case 2:
				x = b.Extract(b.Concat(x, b.Not(y)), r.IntN(width), width)
			default:
				x = b.Binary(bv.And+bv.Op(r.IntN(int(bv.Slt-bv.And+1))), x, y)
			}
			terms = append(terms, x)
		}
		x := terms[len(terms)-1]
		right := b.Eq(x, b.Constant(model.Eval(x)))
		anchor := b.Ne(b.Join(reads...), b.Constant(model.Eval(b.Join(table.Bytes...)))) // it is false
		if table.Proves(t.Context(), given, []*term.Term{b.Or(anchor, b.Not(right))}) {
			t.Fatalf("it proves that %v is not %v, for %v", x, model.Eval(x), model)
		}
		if table.Proves(t.Context(), given, []*term.Term{b.Or(anchor, right)}) {
			proved++
		}
	}
	if proved < rounds*9/10 {
		t.Errorf("it proves only %d values of %d", proved, rounds)
	}
}

func TestChoicesBecomeAddresses(t *testing.T) {
	var b term.Builder
	table, index := &Table{Name: "byte"}, b.Var("index", 7)
	for range 128 {
		table.Bytes = append(table.Bytes, b.Var("x", 8))
	}
	var pick func(first, bit int) *term.Term
	pick = func(first, bit int) *term.Term {
		if bit < 0 {
			return table.Bytes[first]
		}
		return b.Ite(b.Bit(index, bit), pick(first+1<<bit, bit-1), pick(first, bit-1))
	}
	other := b.Var("other", AddressBits)
	claim := []*term.Term{b.Eq(pick(0, 6), b.Apply(table.Name, 8, other))}
	difference := b.Sub(other, b.ZExt(index, AddressBits))
	if !table.Proves(t.Context(), b.Eq(difference, b.Like(other, 0)), claim) {
		t.Error("the bytes at one address are not shown to be equal")
	}
	if table.Proves(t.Context(), b.Ult(difference, b.Like(other, 2)), claim) {
		t.Error("a byte is shown to equal its neighbour")
	}
}
