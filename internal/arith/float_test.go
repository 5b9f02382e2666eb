package arith

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

func drawFloat(r *rand.Rand, w int) uint64 {
	few := math.Ldexp(float64(r.IntN(1<<13)-1<<12), r.IntN(60)-30) // products of these are often ties
	special := []float64{0, 0.5, 1, 1.5, 2.5, math.Inf(1), math.NaN(), 1e-310, 1e-40, 1e-300, 0x1p31, 0x1p63, 0x1p64, 0x1p127, 0.49999999999999994}
	v := []float64{few, r.NormFloat64() * math.Ldexp(1, r.IntN(140)-10), special[r.IntN(len(special))], Value{Lo: r.Uint64()}.Bits(w).Float()}[r.IntN(4)]
	return bv.Float(w, v).Uint64() ^ uint64(r.IntN(2))<<(w-1)
}

// The C library and the processor are the oracle. Each expression is on x, y and z of type T, and F names a function for T.
var floatCases = []struct {
	op    mir.Opcode
	args  int
	c     string
	other mir.Operand
}{
	{op: mir.GFadd, args: 2, c: "x + y"}, {op: mir.GFsub, args: 2, c: "x - y"}, {op: mir.GFmul, args: 2, c: "x * y"}, {op: mir.GFdiv, args: 2, c: "x / y"},
	{op: mir.GFrem, args: 2, c: "F(fmod)(x, y)"}, {op: mir.GFma, args: 3, c: "F(fma)(x, y, z)"}, {op: mir.GFmad, args: 3, c: "x * y + z"},
	{op: mir.GFneg, args: 1, c: "-x"}, {op: mir.GFabs, args: 1, c: "F(fabs)(x)"}, {op: mir.GFcopysign, args: 2, c: "F(copysign)(x, y)"},
	{op: mir.GFsqrt, args: 1, c: "F(sqrt)(x)"}, {op: mir.GFceil, args: 1, c: "F(ceil)(x)"}, {op: mir.GFfloor, args: 1, c: "F(floor)(x)"},
	{op: mir.GFrint, args: 1, c: "F(rint)(x)"}, {op: mir.GFnearbyint, args: 1, c: "F(nearbyint)(x)"}, {op: mir.GIntrinsicTrunc, args: 1, c: "F(trunc)(x)"},
	{op: mir.GIntrinsicRound, args: 1, c: "F(round)(x)"}, {op: mir.GIntrinsicRoundeven, args: 1, c: "F(roundeven)(x)"},
	{op: mir.GFminimum, args: 2, c: "F(fminimum)(x, y)"}, {op: mir.GFmaximum, args: 2, c: "F(fmaximum)(x, y)"},
	{op: mir.GFminimumnum, args: 2, c: "F(fminimum_num)(x, y)"}, {op: mir.GFmaximumnum, args: 2, c: "F(fmaximum_num)(x, y)"},
	{op: mir.GFminnum, args: 2, c: "F(fminimum_num)(x, y)"}, {op: mir.GFmaxnum, args: 2, c: "F(fmaximum_num)(x, y)"},
	{op: mir.GFldexp, args: 2, c: "F(ldexp)(x, (int)b)"}, {op: mir.GFfrexp, args: 1, c: "F(frexp)(x, &(int){0})"}, {op: mir.GFmodf, args: 1, c: "F(modf)(x, &z)"},
	{op: mir.GFcmp, args: 2, c: "x <= y", other: mir.FloatOLE.Operand()}, {op: mir.GFcmp, args: 2, c: "!(x <= y)", other: mir.FloatUGT.Operand()},
	{op: mir.GIsFpclass, args: 1, c: "isnan(x) || (signbit(x) ? isinf(x) || fpclassify(x) == FP_SUBNORMAL : isnormal(x) || x == 0)", other: mir.Imm(0x157)},
}

func TestFloatsAgainstC(t *testing.T) {
	llvmtest.Need(t, "gcc")
	r := rand.New(rand.NewPCG(3, 0))
	source := "#define _GNU_SOURCE\n#include <math.h>\n#include <stdio.h>\n#include <string.h>\nint main(void) {\n"
	var got []Value
	var what []string
	var floats []int
	for w, prelude := range []string{32: "#define T float\n#define F(name) name##f\n", 64: "#undef T\n#undef F\n#define T double\n#define F(name) name\n"} {
		if prelude == "" {
			continue
		}
		source += prelude
		for _, c := range floatCases {
			results, args, kind, float := []int{w}, []int{w, w, w}[:c.args], "T", w
			switch c.op {
			case mir.GFcmp:
				results, args, kind, float = []int{1}, []int{0, w, w}, "int", 0
			case mir.GIsFpclass:
				results, args, kind, float = []int{1}, []int{w, 0}, "int", 0
			case mir.GFldexp:
				args[1] = 32
			case mir.GFfrexp, mir.GFmodf:
				results = []int{w, w}
			}
			f, id := build(c.op, results, args, c.other)
			var table strings.Builder
			for i := range 20 * *rounds {
				in, out := []Value{{Lo: drawFloat(r, w)}, {Lo: drawFloat(r, w)}, {Lo: drawFloat(r, w)}}, make([]Value, 2)
				if c.op == mir.GFldexp {
					in[1].Lo = uint64(uint32(r.IntN(40*w) - 20*w>>r.IntN(4)))
				} else if c.op == mir.GFma && w == 32 && i == 0 { // rounding this to a double first makes a tie
					in = []Value{{Lo: 0x3f800800}, {Lo: 0x3f800800}, {Lo: 1}}
				}
				if (c.op == mir.GFminnum || c.op == mir.GFmaxnum) && (in[0].Lo|in[1].Lo)<<(65-w) == 0 { // of two zeros it may take either
					in[0] = in[1]
				}
				fmt.Fprintf(&table, "{%#x, %#x, %#x},\n", in[0].Lo, in[1].Lo, in[2].Lo)
				if c.op == mir.GFcmp {
					in = append([]Value{{}}, in...)
				}
				if status := Eval(f, id, 0, in, out); status != OK {
					t.Fatalf("%s is %v", f.OpName(c.op), status)
				}
				got, floats, what = append(got, out[0]), append(floats, float), append(what, fmt.Sprintf("%s of s%d %#v", f.OpName(c.op), w, in))
			}
			source += fmt.Sprintf(`{ static unsigned long in[][3] = {%s};
				for (int i = 0; i < sizeof in / sizeof *in; i++) {
					T x, y, z; unsigned long b = in[i][1], out = 0;
					memcpy(&x, in[i], sizeof x); memcpy(&y, in[i] + 1, sizeof x); memcpy(&z, in[i] + 2, sizeof x);
					%s v = %s; memcpy(&out, &v, sizeof v); printf("%%lx\n", out);
				} }`+"\n", &table, kind, c.c)
		}
	}
	lines := strings.Fields(llvmtest.Run(t, llvmtest.Link(t, "-ffp-contract=off", llvmtest.Write(t, "floats.c", source+"}\n"))))
	if len(lines) != len(got) {
		t.Fatalf("%d results, not %d", len(lines), len(got))
	}
	for i, line := range lines {
		want, _ := strconv.ParseUint(line, 16, 64)
		if w := floats[i]; got[i] != (Value{Lo: want}) && (w == 0 || !(Value{Lo: want}).IsNaN(w) || !got[i].IsNaN(w)) {
			t.Fatalf("%s is %#v, not %#x", what[i], got[i], want)
		}
	}
}

func TestFloatConversionsAgainstBigNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 0))
	rounded := func(x *big.Float, w int) num {
		single, _ := x.Float32()
		double, _ := x.Float64()
		return new(big.Int).SetUint64(map[int]uint64{32: uint64(math.Float32bits(single)), 64: math.Float64bits(double)}[w])
	}
	for k := 1; k <= maxBits; k++ {
		for i := range 4 * *rounds {
			w, x := 32<<(i%2), draw(r, k)
			if tie := k - 1 - bv.MustFormat(w).Precision; tie > 0 && r.IntN(2) == 0 {
				x = add(add(shl(shr(x, tie+1), tie+1), pow(tie)), n(r.IntN(3)-1))
			}
			check(t, mir.GUitofp, 0, []int{w}, []operand{{width: k, v: x}}, rounded(new(big.Float).SetInt(x), w))
			check(t, mir.GSitofp, 0, []int{w}, []operand{{width: k, v: x}}, rounded(new(big.Float).SetInt(signed(x, k)), w))
			raw := drawFloat(r, w)
			v, args := Value{Lo: raw}.Bits(w).Float(), []operand{{width: w, v: new(big.Int).SetUint64(raw)}}
			whole := n(0)
			if !math.IsNaN(v) {
				whole, _ = big.NewFloat(max(-1e300, min(v, 1e300))).Int(nil)
				check(t, map[int]mir.Opcode{32: mir.GFpext, 64: mir.GFptrunc}[w], 0, []int{96 - w}, args, rounded(big.NewFloat(v), 96-w))
			}
			check(t, mir.GFptosi, 0, []int{k}, args, unless(math.IsNaN(v) || outside(whole, k, true), whole))
			check(t, mir.GFptoui, 0, []int{k}, args, unless(math.IsNaN(v) || outside(whole, k, false), whole))
			check(t, mir.GFptosiSat, 0, []int{k}, args, clamp(whole, k, true))
			check(t, mir.GFptouiSat, 0, []int{k}, args, clamp(whole, k, false))
			negated := add(args[0].v, pow(w-1))
			check(t, mir.GFneg, nnan, []int{w}, args, unless(math.IsNaN(v), negated))
			check(t, mir.GFneg, ninf, []int{w}, args, unless(math.IsInf(v, 0), negated))
		}
	}
}
