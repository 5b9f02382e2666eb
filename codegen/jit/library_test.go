//go:build linux && amd64

package jit_test

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/codegen/jit"
)

// operation compiles one instruction on %a, %b and %c, as many of them as there are types, for a CPU that has few of its own.
func operation[F any](t *testing.T, result, instruction string, types ...string) F {
	t.Helper()
	for i := range types {
		types[i] += " %" + "abc"[i:i+1]
	}
	ir := fmt.Sprintf("define %[1]s @f(%[2]s) {\n%%r = %[3]s\nret %[1]s %%r\n}", result, strings.Join(types, ", "), instruction)
	return function[F](t, load(t, jit.Options{CPU: "x86-64"}, ir), "f")
}

// wide has runs of ones and of zeros, which is where carries and rounding go wrong.
func wide(r *rand.Rand) jit.Int128 {
	n := new(big.Int)
	if r.IntN(3) == 0 {
		n = toBig(jit.Int128{Low: r.Uint64(), High: r.Uint64()}, false)
		n.Rsh(n, r.UintN(128))
	}
	for range r.IntN(4) {
		n.Add(n, new(big.Int).Lsh(big.NewInt(r.Int64N(2)*2-1), r.UintN(128)))
	}
	return fromBig(n)
}

func toBig(x jit.Int128, signed bool) *big.Int {
	n := new(big.Int).SetUint64(x.High)
	if signed {
		n.SetInt64(int64(x.High))
	}
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(x.Low))
}

func fromBig(n *big.Int) jit.Int128 {
	word := func(n *big.Int) uint64 { return new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64() }
	return jit.Int128{Low: word(n), High: word(new(big.Int).Rsh(n, 64))}
}

func TestWideDivision(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for op, oracle := range map[string]func(z, x, y *big.Int) *big.Int{"sdiv": (*big.Int).Quo, "udiv": (*big.Int).Quo, "srem": (*big.Int).Rem, "urem": (*big.Int).Rem} {
		f := operation[func(x, y jit.Int128) (jit.Int128, error)](t, "i128", op+" i128 %a, %b", "i128", "i128")
		for range 20000 {
			x, y := wide(r), wide(r)
			a, b := toBig(x, op[0] == 's'), toBig(y, op[0] == 's')
			if b.Sign() == 0 || x == (jit.Int128{High: 1 << 63}) && b.Cmp(big.NewInt(-1)) == 0 {
				continue
			}
			if got, err := f(x, y); got != fromBig(oracle(new(big.Int), a, b)) || err != nil {
				t.Fatalf("%s %v, %v = %v, %v", op, a, b, got, err)
			}
		}
	}
}

func wideConversions[F float32 | float64](t *testing.T, typ string, precision uint) {
	t.Helper()
	r := rand.New(rand.NewPCG(2, 0))
	for _, sign := range []string{"s", "u"} {
		to := operation[func(jit.Int128) (F, error)](t, typ, sign+"itofp i128 %a to "+typ, "i128")
		from := operation[func(F) (jit.Int128, error)](t, "i128", "fpto"+sign+"i "+typ+" %a to i128", typ)
		for range 10000 {
			x := wide(r)
			want, _ := new(big.Float).SetPrec(precision).SetInt(toBig(x, sign == "s")).Float64()
			if got, err := to(x); got != F(want) || err != nil {
				t.Fatalf("%sitofp of %v = %v, %v; want %v", sign, x, got, err, want)
			}
			want = float64(F(want * 0.75))
			whole, _ := big.NewFloat(want).Int(nil)
			if got, err := from(F(want)); got != fromBig(whole) || err != nil {
				t.Fatalf("fpto%si of %v = %v, %v", sign, want, got, err)
			}
		}
	}
}

func TestWideConversions(t *testing.T) {
	wideConversions[float32](t, "float", 24)
	wideConversions[float64](t, "double", 53)
}

func TestFusedMultiplyAdd(t *testing.T) {
	f := operation[func(x, y, z float32) (float32, error)](t, "float", "call float @llvm.fma.f32(float %a, float %b, float %c)", "float", "float", "float")
	r := rand.New(rand.NewPCG(3, 0))
	for range 20000 { // the product often lies halfway between two floats, and the addend far below it
		x, y, z := float32(r.IntN(1<<13)|1), float32(r.IntN(1<<13)|1), float32(math.Ldexp(r.Float64()-0.5, r.IntN(120)-90))
		exact := new(big.Float).SetPrec(300).SetFloat64(float64(x) * float64(y))
		want, _ := exact.Add(exact, big.NewFloat(float64(z))).Float32()
		if got, err := f(x, y, z); got != want || err != nil {
			t.Fatalf("fma(%v, %v, %v) = %v, %v; want %v", x, y, z, got, err, want)
		}
	}
}

func mathematics[F float32 | float64](t *testing.T, typ, suffix string) {
	t.Helper()
	edges := []float64{0, math.Copysign(0, -1), 0.5, -0.5, 1, 2.5, -3.5, 17.25, 1e10, math.Inf(1), math.Inf(-1), math.NaN()}
	one := func(f func(float64) float64) func(x, y float64) float64 {
		return func(x, _ float64) float64 { return f(x) }
	}
	cases := map[string]func(x, y float64) float64{
		"frem T %a, %b": math.Mod, "call T @llvm.pow.S(T %a, T %b)": math.Pow, "call T @llvm.atan2.S(T %a, T %b)": math.Atan2,
		"call T @llvm.ldexp.S.i32(T %a, i32 -3)": one(func(x float64) float64 { return x / 8 }),
		"call T @llvm.powi.S.i32(T %a, i32 2)":   one(func(x float64) float64 { return x * x }),
		"call T @llvm.fma.S(T %a, T %b, T 0.0)":  func(x, y float64) float64 { return math.FMA(x, y, 0) },
	}
	for name, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "ceil": math.Ceil, "floor": math.Floor, "trunc": math.Trunc, "round": math.Round, "rint": math.RoundToEven,
		"nearbyint": math.RoundToEven, "roundeven": math.RoundToEven, "exp": math.Exp, "exp2": math.Exp2, "log": math.Log, "log2": math.Log2,
		"log10": math.Log10, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "exp10": func(x float64) float64 { return math.Pow(10, x) },
	} {
		cases["call T @llvm."+name+".S(T %a)"] = one(f)
	}
	for part, f := range map[string]func(float64) float64{
		"{T, T} @llvm.sincos.S(T %a)\n%r = extractvalue {T, T} %p, 0":        math.Sin,
		"{T, T} @llvm.sincos.S(T %a)\n%r = extractvalue {T, T} %p, 1":        math.Cos,
		"{T, T} @llvm.modf.S(T %a)\n%r = extractvalue {T, T} %p, 1":          math.Trunc,
		"{T, i32} @llvm.frexp.S.i32(T %a)\n%r = extractvalue {T, i32} %p, 0": func(x float64) float64 { f, _ := math.Frexp(x); return f },
	} {
		cases["%p = call "+part] = one(f)
	}
	for instruction, oracle := range cases {
		if instruction[0] != '%' {
			instruction = "%r = " + instruction
		}
		ir := strings.NewReplacer("T", typ, "S", suffix).Replace("define T @f(T %a, T %b) {\n" + instruction + "\nret T %r\n}")
		f := function[func(x, y F) (F, error)](t, load(t, jit.Options{CPU: "x86-64"}, ir), "f")
		for _, x := range edges {
			for _, y := range edges {
				want := F(oracle(float64(F(x)), float64(F(y))))
				if got, err := f(F(x), F(y)); fmt.Sprint(got) != fmt.Sprint(want) || err != nil {
					t.Fatalf("%s of %v and %v = %v, %v; want %v", ir, x, y, got, err, want)
				}
			}
		}
	}
}

func TestMathematics(t *testing.T) {
	mathematics[float32](t, "float", "f32")
	mathematics[float64](t, "double", "f64")
}

func TestBlocksOfMemory(t *testing.T) {
	p := load(t, jit.Options{}, `
define void @move(ptr %to, ptr %from, i64 %n) { call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 0)  ret void }
define void @fill(ptr %to, i8 %v, i64 %n) { call void @llvm.memset.p0.i64(ptr %to, i8 %v, i64 %n, i1 0)  ret void }`)
	move, fill := function[func(to, from *byte, n int) error](t, p, "move"), function[func(*byte, byte, int) error](t, p, "fill")
	r, got, want := rand.New(rand.NewPCG(4, 0)), make([]byte, 600), make([]byte, 600)
	for range 2000 {
		to, from, n, v := r.IntN(300), r.IntN(300), r.IntN(300), byte(r.IntN(5)*60)
		copy(want[from:], bytes.Repeat([]byte{v}, n/4))
		copy(want[to:], want[from:from+n])
		if fill(&got[from], v, n/4) != nil || move(&got[to], &got[from], n) != nil || !bytes.Equal(got, want) {
			t.Fatalf("moving %d bytes from %d to %d went wrong", n, from, to)
		}
	}
	expectMessage(t, fill(&got[0], 0, -1), "no block of memory has")
}
