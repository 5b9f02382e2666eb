package vector_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

// laneCases reaches the lanes of one type, which need not be one that a register holds. %b is a lane, and %c an index.
func laneCases(lanes int, lane string) (cases []vectortest.Case) {
	expand := strings.NewReplacer("VECTOR", fmt.Sprintf("<%d x %s>", lanes, lane), "LANES", fmt.Sprint(lanes), "LANE", lane, "LAST", fmt.Sprint(lanes-1), ";", "\n ").Replace
	for _, c := range [][2]string{
		{"VECTOR", "%x = insertelement VECTOR %a, LANE %b, i64 LAST; %r = insertelement VECTOR %x, LANE %b, i64 0"},
		{"VECTOR", "%i = urem i32 %c, LANES; %r = insertelement VECTOR %a, LANE %b, i32 %i"},
		{"VECTOR", "%r = insertelement VECTOR zeroinitializer, LANE %b, i64 0"},
		{"VECTOR", "%x = insertelement VECTOR poison, LANE %b, i64 0; %r = shufflevector VECTOR %x, VECTOR poison, <LANES x i32> zeroinitializer"},
		{"LANE", "%r = extractelement VECTOR %a, i64 LAST"},
		{"LANE", "%i = urem i32 %c, LANES; %r = extractelement VECTOR %a, i32 %i"},
		// Two vectors wait in the frame, side by side.
		{"VECTOR", "%x = insertelement VECTOR %a, LANE %b, i64 1; %k = call i1 @isOdd(i32 %c); %r = select i1 %k, VECTOR %a, VECTOR %x"},
	} {
		cases = append(cases, vectortest.Case{
			Inputs: []string{expand("VECTOR"), lane, "i32"}, Result: expand(c[0]), Body: expand(c[1]),
			Declares: "define internal i1 @isOdd(i32 %n) noinline #0 { %odd = trunc i32 %n to i1  ret i1 %odd }",
		})
	}
	return cases
}

func TestElementsOfShortAndWideVectors(t *testing.T) {
	vectortest.Suite{Cases: func(l vectortest.Level) (cases []vectortest.Case) {
		for lane, counts := range map[string][]int{"i8": {2, 4, 64}, "i16": {4, 16}, "float": {2, 4, 8}, "i32": {16}, "double": {4}, "ptr": {8}} {
			for _, lanes := range counts {
				if strings.HasPrefix(l.Name, "x86-64") && l.Name != "x86-64-v2" {
					cases = append(cases, laneCases(lanes, lane)...)
				}
			}
		}
		return cases
	}}.Run(t)
}

func TestUnalignedLoadIntrinsics(t *testing.T) {
	load := func(name, vector string) vectortest.Case {
		call := vector + " @llvm.x86." + name
		return vectortest.Case{Inputs: []string{vector}, Result: vector, Direct: true, Body: "%r = call " + call + "(ptr %pa)", Declares: "declare " + call + "(ptr)"}
	}
	narrow, wide := load("sse3.ldu.dq", "<16 x i8>"), load("avx.ldu.dq.256", "<32 x i8>")
	vectortest.Suite{Cases: func(l vectortest.Level) []vectortest.Case {
		return map[string][]vectortest.Case{"ssse3": {narrow}, "sandybridge": {narrow, wide}}[l.Name]
	}}.Run(t)
}

func TestConstantsOfOneUseAreFolded(t *testing.T) {
	text, err := vectortest.Target(t).Text(`
define <4 x i32> @once(<4 x i32> %a) {
  %r = sub <4 x i32> %a, <i32 1, i32 2, i32 3, i32 4>
  ret <4 x i32> %r
}
define <4 x i32> @twice(<4 x i32> %a) {
  %k = freeze <4 x i32> <i32 5, i32 6, i32 7, i32 9>
  %x = mul <4 x i32> %a, %k
  %r = add <4 x i32> %x, %k
  ret <4 x i32> %r
}
define <4 x i32> @zeros() { ret <4 x i32> zeroinitializer }
define <4 x i32> @ones() { ret <4 x i32> splat (i32 -1) }
define float @zero() { ret float 0.0 }`, compile.Options{Form: compile.Assembly, CPU: "x86-64-v3"})
	if err != nil {
		t.Fatal(err)
	}
	for part, want := range map[string]int{"(%rip)": 2, "\tvmovaps .L": 1, "\tvxorps": 2, "\tvpcmpeqd": 1} {
		if got := strings.Count(text, part); got != want {
			t.Errorf("%q is there %d times, not %d:\n%s", part, got, want, text)
		}
	}
}

func TestLLVMTestsOfElements(t *testing.T) {
	const features = "+avx512f,+avx512vl"
	x := vectortest.Target(t)
	for _, kind := range []string{"extract", "insert", "merge", "unmerge", "memop"} {
		for _, path := range llvmtest.Shared(t, "llvm-tests/mir/select-"+kind+"-v*.mir") {
			file, err := mirtext.Parse(path, llvmtest.Read(t, path))
			if err != nil {
				t.Fatal(err)
			}
			var stats pipeline.Stats
			pieces, err := pipeline.Run(x.Package, file, pipeline.Options{Features: features}, &stats)
			if err != nil || stats.Skipped > 0 {
				t.Fatalf("%d functions of %s were skipped; %v", stats.Skipped, path, err)
			}
			in := llvmtest.Write(t, filepath.Base(path), strings.Join(pieces, ""))
			x.Llc(t, "-mattr="+features, "-run-pass=machineverifier", in, "-o", in+".out")
		}
	}
}
