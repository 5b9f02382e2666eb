package vector_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

var allFloats = flag.Bool("floats", false, "run every float case at every level, with more shapes")

// floatShape is a vector of floats, or a scalar if it has one lane.
type floatShape struct{ lanes, bits int }

func (s floatShape) of(lane string) string {
	if s.lanes == 1 {
		return lane
	}
	return fmt.Sprintf("<%d x %s>", s.lanes, lane)
}

func (s floatShape) lane() string {
	return map[int]string{16: "half", 32: "float", 64: "double"}[s.bits]
}
func (s floatShape) String() string { return s.of(s.lane()) }
func (s floatShape) ints() string   { return s.of(fmt.Sprint("i", s.bits)) }
func (s floatShape) size() int      { return s.lanes * s.bits }

func (s floatShape) suffix(kind string) string {
	if s.lanes == 1 {
		return fmt.Sprint(kind, s.bits)
	}
	return fmt.Sprint("v", s.lanes, kind, s.bits)
}

func (s floatShape) constant(x string) string {
	if s.lanes == 1 {
		return x
	}
	return "splat (" + s.lane() + " " + x + ")"
}

// with returns a case of some inputs of the shape. In its body T is their type, B that of a compare, and @llvm.name.F a
// function of as many such operands as it is given.
func (s floatShape) with(inputs int, direct bool, lines ...string) vectortest.Case {
	t := s.String()
	body := strings.NewReplacer("T", t, "B", s.of("i1"), ".F", "."+s.suffix("f"), "ZERO", "zeroinitializer").Replace(strings.Join(lines, "\n  "))
	return vectortest.Case{Inputs: slices.Repeat([]string{t}, inputs), Body: body, Result: t, Direct: direct}
}

// floatSuite runs cases at some levels, for scalars and for the widths whose rules no lower level has run.
func floatSuite(t *testing.T, files, levels string, cases func(vectortest.Level, floatShape) []vectortest.Case) {
	vectortest.Suite{Files: strings.Fields(files), Cases: func(l vectortest.Level) (all []vectortest.Case) {
		if !*allFloats && !slices.Contains(strings.Fields(levels), l.Name) {
			return nil
		}
		for _, bits := range []int{32, 64} {
			for _, lanes := range []int{1, 2, 3, 4, 8, 16, 32} {
				s := floatShape{lanes, bits}
				if *allFloats || lanes == 1 && !l.Has("avx512f") || s.isWhole(l) {
					all = append(all, cases(l, s)...)
				}
			}
		}
		return all
	}}.Run(t)
}

// isWhole reports whether the shape fills a register.
func (s floatShape) isWhole(l vectortest.Level) bool {
	return slices.Contains([]int{128, 256, 512}, s.size()) && s.size() <= l.Widest()
}

// isNew leaves out the narrower vectors under AVX-512, whose runs are slow.
func (s floatShape) isNew(l vectortest.Level) bool {
	return *allFloats || !l.Has("avx512f") || s.size() == 512
}

func floatArithmeticCases(l vectortest.Level, s floatShape) (cases []vectortest.Case) {
	if !s.isNew(l) {
		return nil
	}
	for _, op := range []string{"fadd", "fsub", "fmul", "fdiv"} {
		cases = append(cases, s.with(2, s.isWhole(l), "%r = "+op+" T %a, %b"))
	}
	for _, op := range []string{"floor", "ceil", "trunc", "rint", "nearbyint", "roundeven"} {
		cases = append(cases, s.with(1, s.isWhole(l) && l.Has("sse4.1"), "%r = call T @llvm."+op+".F(T %a)"))
	}
	signs := []vectortest.Case{
		s.with(1, s.isWhole(l), "%x = fneg T %a"),
		s.with(1, s.isWhole(l), "%x = call T @llvm.fabs.F(T %a)"),
		s.with(2, false, "%x = call T @llvm.copysign.F(T %a, T %b)"),
	}
	for _, c := range signs { // as integers, since the sign of a NaN counts here
		c.Body, c.Result = c.Body+"\n  %r = bitcast "+s.String()+" %x to "+s.ints(), s.ints()
		cases = append(cases, c)
	}
	return append(cases,
		s.with(1, s.isWhole(l), "%r = call T @llvm.sqrt.F(T %a)"),
		s.with(1, false, "%r = call T @llvm.round.F(T %a)"),
		s.with(2, false, "%x = fmul T %a, %b", "%r = fadd T %x, %a"), // which must not be fused
		s.with(3, false, "%r = call T @llvm.fmuladd.F(T %a, T %b, T %c)"))
}

func TestFloatArithmetic(t *testing.T) {
	floatSuite(t, "vector/float/arithmetic.toml", "x86-64 sse4.1 sandybridge avx512f", floatArithmeticCases)
}

func floatFusedCases(l vectortest.Level, s floatShape) (cases []vectortest.Case) {
	if !s.isNew(l) {
		return nil
	}
	direct := l.Has("fma") && (s.isWhole(l) || s.lanes == 1)
	for _, x := range []string{"%a", "%na"} {
		for _, z := range []string{"%c", "%nc"} {
			var start string
			for _, name := range []string{x, z} {
				if name[1] == 'n' {
					start += name + " = fneg T %" + name[2:] + "\n  "
				}
			}
			call := func(result, y string) string {
				return fmt.Sprintf("%s%s = call T @llvm.fma.F(T %s, T %s, T %s)", start, result, x, y, z)
			}
			cases = append(cases,
				s.with(3, direct, call("%r", "%b")),
				s.with(3, direct, call("%f", "%b"), "%r = fsub T %f, %c"),
				s.with(3, direct, call("%r", "%a")))
		}
	}
	return append(cases, s.with(3, false, "%r = call T @llvm.fmuladd.F(T %a, T %b, T %c)"))
}

func TestFloatFused(t *testing.T) {
	floatSuite(t, "vector/float/fused.toml", "x86-64-v3 avx512f", floatFusedCases)
}

func floatExtremeCases(l vectortest.Level, s floatShape) (cases []vectortest.Case) {
	for _, p := range []string{"olt", "ogt", "uge", "ule", "ole", "ult"} {
		for _, arms := range []string{"T %a, T %b", "T %b, T %a"} {
			cases = append(cases, s.with(2, false, "%p = fcmp "+p+" T %a, %b", "%r = select B %p, "+arms))
		}
	}
	if !s.isNew(l) {
		return cases
	}
	const eitherZero, ordered = "%r = fadd T %x, ZERO", "%p = fcmp ord T %a, %b\n  %x = select B %p, T %m, T ZERO"
	for _, k := range []string{"min", "max"} {
		cases = append(cases,
			s.with(2, false, "%x = call T @llvm."+k+"num.F(T %a, T %b)", eitherZero),
			s.with(1, false, "%r = call T @llvm."+k+"num.F(T %a, T "+s.constant("1.5")+")"),
			s.with(2, false, "%m = call nnan T @llvm."+k+"num.F(T %a, T %b)", ordered, eitherZero),
			s.with(2, false, "%r = call T @llvm."+k+"imum.F(T %a, T %b)"),
			s.with(2, false, "%m = call nnan nsz T @llvm."+k+"imum.F(T %a, T %b)", ordered, eitherZero),
			s.with(2, false, "%r = call T @llvm."+k+"imumnum.F(T %a, T %b)"))
	}
	return cases
}

func TestFloatExtremes(t *testing.T) {
	floatSuite(t, "vector/float/extremes.toml", "x86-64 sandybridge x86-64-v4", floatExtremeCases)
}

func floatCompareCases(_ vectortest.Level, s floatShape) (cases []vectortest.Case) {
	for p := range strings.FieldsSeq("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true") {
		compare := "%p = fcmp " + p + " T %a, %b"
		if s.lanes == 1 {
			cases = append(cases, s.with(4, false, compare, "%r = select B %p, T %c, T %d"))
			continue
		}
		c := s.with(2, false, compare, "%r = sext B %p to "+s.ints())
		c.Result = s.ints()
		cases = append(cases, c)
	}
	for _, p := range []string{"ule", "uge"} { // among arithmetic, which keeps scalars out of the general registers
		for _, arms := range []string{"T %x, T %y", "T %y, T %x", "T %x, T %c", "T %x, T ZERO", "T ZERO, T %y", "T %x, T " + s.constant("-0.0")} {
			cases = append(cases, s.with(3, false, "%x = fmul T %a, %c", "%y = fmul T %b, %c", "%p = fcmp "+p+" T %x, %y", "%s = select B %p, "+arms, "%r = fmul T %s, %c"))
		}
	}
	return cases
}

func TestFloatCompares(t *testing.T) {
	floatSuite(t, "vector/float/compare.toml vector/float/scalar-select.toml", "x86-64 sandybridge", floatCompareCases)
}

// floatToInteger returns a conversion whose lanes are 0 where they would be poison. It reads its input again for that, so
// that the first load can fold.
func floatToInteger(l vectortest.Level, s floatShape, op string, bits int) vectortest.Case {
	to := floatShape{s.lanes, bits}
	low, high := -float64(uint64(1)<<(bits-1)), float64(uint64(1)<<(bits-1))
	convert := "%x = " + op + " T %a to " + to.ints()
	switch op {
	case "fptoui":
		if low = 0; bits < 64 || !l.Emulated() { // Bochs takes 2^63 and above to be out of range
			high *= 2
		}
	case "lrint":
		convert, high = "%x = call "+to.ints()+" @llvm.lrint."+to.suffix("i")+".F(T %a)", high/2
	}
	c := s.with(1, false, convert, "%again = load volatile T, ptr %pa, align 1",
		"%low = fcmp oge T %again, "+s.constant(fmt.Sprintf("%.1f", low)), "%high = fcmp olt T %again, "+s.constant(fmt.Sprintf("%.1f", high)),
		"%p = and B %low, %high", "%r = select B %p, "+to.ints()+" %x, "+to.ints()+" ZERO")
	c.Result = to.ints()
	return c
}

func floatConversionCases(l vectortest.Level, s floatShape) (cases []vectortest.Case) {
	cast := func(op, from, to string, direct bool) {
		cases = append(cases, vectortest.Case{Inputs: []string{from}, Body: "%r = " + op + " " + from + " %a to " + to, Result: to, Direct: direct})
	}
	whole, all := s.isWhole(l), l.Has("avx512dq", "avx512vl")
	for _, bits := range []int{8, 16, 32, 64} {
		if bits > s.bits && s.lanes > 1 || bits < 32 && (s.lanes == 1 || l.Has("avx512f") && !*allFloats) {
			continue
		}
		// The shape is the wider side, which is the float and then the integer.
		for _, pair := range slices.Compact([][2]int{{s.bits, bits}, {max(bits, 32), s.bits}}) {
			f, i := floatShape{s.lanes, pair[0]}, floatShape{s.lanes, pair[1]}
			if bits < 32 && pair[1] != bits {
				continue
			}
			native := whole && i.bits >= 32 && all
			cast("sitofp", i.ints(), f.String(), native || whole && i.bits == 32)
			cast("uitofp", i.ints(), f.String(), native)
			cases = append(cases, floatToInteger(l, f, "fptosi", i.bits), floatToInteger(l, f, "fptoui", i.bits))
			if i.bits >= 32 {
				cases = append(cases, floatToInteger(l, f, "lrint", i.bits))
			}
		}
	}
	if half := (floatShape{s.lanes, s.bits / 2}); s.bits == 64 || l.Has("f16c") {
		cast("fpext", half.String(), s.String(), whole)
		cast("fptrunc", s.String(), half.String(), whole)
	}
	cases = append(cases, s.with(2, false, "%r = call T @llvm.copysign.F(T %a, T %b)")) // the other rule among the sequences
	from := floatShape{s.lanes, 32}.ints()
	return append(cases, vectortest.Case{
		Inputs: []string{from}, Result: s.String(),
		Body: "%x = udiv " + from + " %a, " + strings.Replace(floatShape{s.lanes, 32}.constant("2"), "float", "i32", 1) + "\n  %r = uitofp nneg " + from + " %x to " + s.String(),
	})
}

// TestLongIntegersAreRoundedOnce converts numbers at and beside the middle of two floats, which a double between would move.
func TestLongIntegersAreRoundedOnce(t *testing.T) {
	floatSuite(t, "", "x86-64 sandybridge x86-64-v3 avx512f", func(_ vectortest.Level, s floatShape) (cases []vectortest.Case) {
		if s.bits != 64 || s.lanes == 1 {
			return nil
		}
		floats := floatShape{s.lanes, 32}.String()
		for _, k := range [][2]string{{"uitofp", "lshr"}, {"sitofp", "ashr"}} {
			body := strings.NewReplacer("T", s.ints(), ";", "\n ").Replace(fmt.Sprintf(
				"%%digits = and T %%a, splat (i64 %d); %%by = and T %%b, splat (i64 15); %%middle = %s T %%digits, %%by; "+
					"%%some = and T %%c, splat (i64 3); %%off = sub T %%some, splat (i64 1); %%x = add T %%middle, %%off; %%r = %s T %%x to %s",
				int64(-1)<<38, k[1], k[0], floats))
			cases = append(cases, vectortest.Case{Inputs: slices.Repeat([]string{s.ints()}, 3), Body: body, Result: floats})
		}
		return cases
	})
}

func TestFloatConversions(t *testing.T) {
	floatSuite(t, "vector/float/convert.toml vector/float/sequences.toml", "x86-64 sandybridge x86-64-v3 avx512f x86-64-v4", floatConversionCases)
}

// TestFloatLengths holds the sequences for single operations to the length of llc's.
func TestFloatLengths(t *testing.T) {
	for _, name := range []string{"x86-64", "x86-64-v3", "x86-64-v4"} {
		l := vectortest.Named(name)
		var cases []vectortest.Case
		for _, s := range []floatShape{{1, 32}, {l.Widest() / 32, 32}, {l.Widest() / 64, 64}} {
			for _, c := range slices.Concat(floatArithmeticCases(l, s), floatExtremeCases(l, s), floatCompareCases(l, s), floatConversionCases(l, s)) {
				if convert, _, guarded := strings.Cut(c.Body, "\n  %again"); guarded {
					c.Body = strings.Replace(convert, "%x", "%r", 1)
				}
				cases = append(cases, c)
			}
		}
		ours, llc := vectortest.Count(t, l, cases)
		var sum, theirs int
		for i, c := range cases {
			if sum, theirs = sum+ours[i], theirs+llc[i]; ours[i] > llc[i]+2 {
				t.Logf("%s: %d against %d: %s", name, ours[i], llc[i], strings.ReplaceAll(c.Body, "\n", ";"))
			}
		}
		if t.Logf("%s: %d instructions in %d cases; llc has %d", name, sum, len(cases), theirs); sum*100 > theirs*115 {
			t.Errorf("%s: that is over 1.15 times as many", name)
		}
	}
}
