package vector_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

// permuteCall calls an intrinsic of x86 on some vectors, and then on a constant operand if there is one.
func permuteCall(name, constant string, inputs ...string) vectortest.Case {
	var operands []string
	for i, t := range inputs {
		operands = append(operands, fmt.Sprintf("%s %%%c", t, 'a'+i))
	}
	parameters := strings.Join(inputs, ", ")
	if constant != "" {
		operands, parameters = append(operands, "i8 "+constant), parameters+", i8 immarg"
	}
	return vectortest.Case{
		Inputs: inputs, Result: inputs[0], Direct: true,
		Body:     fmt.Sprintf("%%r = call %s @llvm.x86.%s(%s)", inputs[0], name, strings.Join(operands, ", ")),
		Declares: fmt.Sprintf("declare %s @llvm.x86.%s(%s) memory(none)", inputs[0], name, parameters),
	}
}

func permuteCalls(l vectortest.Level) []vectortest.Case {
	var cases []vectortest.Case
	for _, k := range []struct {
		name, lane, needs string
		width, bits       int
	}{
		{"ssse3.pshuf.b.128", "i8", "ssse3", 128, 8}, {"avx2.pshuf.b", "i8", "avx2", 256, 8}, {"avx512.pshuf.b.512", "i8", "avx512bw", 512, 8},
		{"avx.vpermilvar.ps", "float", "avx", 128, 32}, {"avx.vpermilvar.pd", "double", "avx", 128, 64},
		{"avx.vpermilvar.ps.256", "float", "avx", 256, 32}, {"avx.vpermilvar.pd.256", "double", "avx", 256, 64},
		{"avx512.vpermilvar.ps.512", "float", "avx512f", 512, 32}, {"avx512.vpermilvar.pd.512", "double", "avx512f", 512, 64},
		{"avx2.permd", "i32", "avx2", 256, 32}, {"avx2.permps", "float", "avx2", 256, 32},
		{"avx512.permvar.si.512", "i32", "avx512f", 512, 32}, {"avx512.permvar.sf.512", "float", "avx512f", 512, 32},
		{"avx512.permvar.di.256", "i64", "avx512vl", 256, 64}, {"avx512.permvar.df.256", "double", "avx512vl", 256, 64},
		{"avx512.permvar.di.512", "i64", "avx512f", 512, 64}, {"avx512.permvar.df.512", "double", "avx512f", 512, 64},
		{"avx512.permvar.hi.128", "i16", "avx512vl avx512bw", 128, 16}, {"avx512.permvar.hi.256", "i16", "avx512vl avx512bw", 256, 16},
		{"avx512.permvar.hi.512", "i16", "avx512bw", 512, 16},
	} {
		if n := k.width / k.bits; l.Has(strings.Fields(k.needs)...) {
			cases = append(cases, permuteCall(k.name, "", fmt.Sprintf("<%d x %s>", n, k.lane), fmt.Sprintf("<%d x i%d>", n, k.bits)))
		}
	}
	for _, k := range []struct {
		name, lane, needs string
		bits              int
	}{{"hi", "i16", "avx512bw", 16}, {"d", "i32", "avx512f", 32}, {"ps", "float", "avx512f", 32}, {"q", "i64", "avx512f", 64}, {"pd", "double", "avx512f", 64}} {
		for width := 128; width <= 512; width *= 2 {
			if data := fmt.Sprintf("<%d x %s>", width/k.bits, k.lane); l.Has(k.needs) && (width == 512 || l.Has("avx512vl")) {
				cases = append(cases, permuteCall(fmt.Sprintf("avx512.vpermi2var.%s.%d", k.name, width), "", data, fmt.Sprintf("<%d x i%d>", width/k.bits, k.bits), data))
			}
		}
	}
	if l.Has("sse4.1") {
		cases = append(cases, permuteCall("sse41.insertps", "-103", "<4 x float>", "<4 x float>"))
	}
	return cases
}

func TestPermuteIntrinsics(t *testing.T) {
	vectortest.Suite{Files: []string{"intrinsics/permute.toml"}, Cases: permuteCalls}.Run(t)
}

// directShuffle sends a case through select too. llc would cut a shuffle that is stored at once into ones of other lengths.
func directShuffle(c vectortest.Case) vectortest.Case {
	c.Body, c.Direct = strings.Replace(c.Body, "%r =", "%s =", 1)+"\n  %r = freeze "+c.Result+" %s", true
	return c
}

// TestShufflesWithNoLegalizer has llc verify and finish what select makes of a sample.
func TestShufflesWithNoLegalizer(t *testing.T) {
	vectortest.Suite{Cases: func(l vectortest.Level) []vectortest.Case {
		var cases []vectortest.Case
		shuffleTypes(l.Widest(), func(bits, n int) {
			masks := slices.Concat(randomShuffles(*shuffleSeed+1, bits, n, 1), regularShuffles(bits, n))
			for k := len(l.Name) % 11; k < len(masks); k += 11 {
				cases = append(cases, directShuffle(masks[k].testCase()))
			}
			for _, lane := range []string{"float", "double", "ptr"} {
				if c := masks[0].testCase(); bits == map[bool]int{true: 32, false: 64}[lane == "float"] {
					retype := strings.NewReplacer(masks[0].vectorType()+" %", fmt.Sprintf("<%d x %s> %%", n, lane))
					c.Result, c.Body = fmt.Sprintf("<%d x %s>", n, lane), retype.Replace(c.Body)
					c.Inputs = []string{c.Result, c.Result}
					cases = append(cases, directShuffle(c))
				}
			}
		})
		return cases
	}}.Run(t)
}

// TestShufflesOfKnownLanes shuffles inputs whose lanes are known to be equal or zero, which lets a rule take one for another.
func TestShufflesOfKnownLanes(t *testing.T) {
	vectortest.Suite{Cases: func(l vectortest.Level) []vectortest.Case {
		var cases []vectortest.Case
		r := rand.New(rand.NewPCG(*shuffleSeed, uint64(len(l.Name))))
		shuffleTypes(l.Widest(), func(bits, n int) {
			masks := randomShuffles(*shuffleSeed+2, bits, n, *shuffleCount)
			for range *shuffleCount / 2 {
				m, few := masks[r.IntN(len(masks))], 1+r.IntN(n)
				repeats := newShuffle(bits, n, func(int) int { return r.IntN(few) })
				constant := make([]string, n)
				for i := range constant {
					constant[i] = fmt.Sprintf("i%d %d", bits, r.IntN(3))
				}
				inputs := strings.NewReplacer("%a", "%x", "%b", []string{"%x", "%b", "<" + strings.Join(constant, ", ") + ">"}[min(r.IntN(4), 2)])
				c := m.testCase()
				c.Body = strings.Replace(repeats.instruction(), "%r", "%x", 1) + "\n  " + inputs.Replace(c.Body)
				cases = append(cases, directShuffle(c))
			}
		})
		return cases
	}}.Run(t)
}
