package verify

import (
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// loose are the fast-math flags that allow another value, and do not say which. What they do allow is right for real numbers.
var loose = mir.FlagNamed("reassoc") | mir.FlagNamed("arcp") | mir.FlagNamed("contract") | mir.FlagNamed("afn")

const onlyExact = "its inexact flags allow another value, so it was only tested where no operation rounds"

// testExactly tests a goal on floats for which no operation rounds. The conditions hold for start, which is where values that are
// hard to guess come from.
func testExactly(g *smt.Goal, start smt.Model) smt.Answer {
	const tries, enough = 4000, 200
	b, r := g.Builder, rand.New(rand.NewPCG(1, 1))
	usable := g.Given
	for _, t := range term.Walk(g.Claims...) {
		usable = b.And(usable, isExact(b, t))
	}
	program, met := term.Compile(append(slices.Clone(g.Claims), usable)...), 0
	for try := 0; try < tries && met < enough; try++ {
		model := smt.Model{}
		for _, v := range program.Vars {
			value, known := start[v]
			if _, isFloat := bv.FormatOf(v.Width); isFloat && (!known || r.IntN(4) > 0) {
				value = roundFloat(b, r, v.Width)
			} else if !known || slices.Contains(g.Rare, v) {
				value = bv.Int(v.Width, 0)
			}
			model[v] = value
			program.Set(v, value)
		}
		if program.Run(); !program.Value(usable).Bit(0) {
			continue
		}
		met++
		if i := slices.IndexFunc(g.Claims, func(claim *term.Term) bool { return !program.Value(claim).Bit(0) }); i >= 0 {
			return smt.Answer{Verdict: smt.Wrong, Claim: i, Model: model}
		}
	}
	if met == 0 {
		return smt.Answer{Verdict: smt.Unchecked, Reason: "its inexact flags allow another value, and no values were found for which no operation rounds"}
	}
	return smt.Answer{Verdict: smt.Tested, Reason: onlyExact}
}

// roundFloat returns a float of few digits, which is often a power of two or a square.
func roundFloat(b *term.Builder, r *rand.Rand, width int) bv.Bits {
	numerators := [...]int64{1, 1, 1, 2, 4, 8, 3, 5, 9, -1, -2, -3}
	float := func(n int64) *term.Term { return b.FFromInt(b.Int(8, n), width, true) }
	return b.Binary(bv.FDiv, float(numerators[r.IntN(len(numerators))]), float(1<<r.IntN(3))).Value
}

// isExact returns whether an operation gives a number other than zero, whose sign real numbers leave open, and gives the same
// with the greatest precision. For operands of few digits, it then does not round.
func isExact(b *term.Builder, t *term.Term) *term.Term {
	const widest = 128
	if !t.Op.IsFloat() || t.Op == bv.FRound || t.Op == bv.FToInt {
		return b.Bool(true)
	}
	to := func(x *term.Term, width int) *term.Term {
		if x.Width == width {
			return x
		}
		return b.FConvert(x, width)
	}
	arg := func(i int) *term.Term { return to(t.Args[i], widest) }
	var precise *term.Term
	switch t.Op {
	case bv.FMA:
		precise = b.FMA(arg(0), arg(1), arg(2))
	case bv.FSqrt:
		precise = b.FSqrt(arg(0))
	case bv.FConvert:
		precise = arg(0)
	case bv.FFromInt:
		precise = b.FFromInt(t.Args[0], widest, true)
	default:
		precise = b.Binary(t.Op, arg(0), arg(1))
	}
	if t.Width == widest { // nothing is more precise, so it must have digits to spare
		precise = to(to(precise, 64), widest)
	}
	return b.All(b.Eq(to(t, widest), precise), b.Not(b.Any(b.IsNaN(t), b.IsInf(t), b.IsZero(t))))
}
