package x86_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

func TestCases(t *testing.T) { target.RunCases(t) }

func TestCsmith(t *testing.T) {
	var extended []string
	if llvmtest.HasCPU("avx2") && llvmtest.HasCPU("bmi2") {
		extended = []string{"-march=x86-64-v3"}
	}
	target.RunCsmith(t, extended...)
}

var vectorType = regexp.MustCompile(`\(<\d+ x`)

// scalarFunctions returns a file of LLVM's tests without its functions on vectors, and how many are left.
func scalarFunctions(t *testing.T, path string) (string, int) {
	t.Helper()
	file, err := mirtext.Parse(path, llvmtest.Read(t, path))
	if err != nil {
		t.Fatal(err)
	}
	text, n := file.Head(), 0
	for i := range file.Len() {
		if !vectorType.MatchString(file.Text(i)) {
			text, n = text+file.Text(i), n+1
		}
	}
	return text, n
}

func TestLLVMSelectionTests(t *testing.T) {
	llvmtest.Need(t, "llc-22")
	for _, path := range llvmtest.Shared(t, "llvm-tests/mir/*select-*.mir") {
		text, n := scalarFunctions(t, path)
		if n == 0 || strings.Contains(path, "regbank") {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			for _, features := range []string{"+sse2", "+avx512f,+avx512vl,+bmi"} {
				selected, stats := target.Select(t, text, pipeline.Options{Features: features})
				if stats.Skipped != 0 || regexp.MustCompile(`(?m)^ +(%.* = )?G_`).MatchString(selected) {
					t.Fatalf("generic instructions are left:\n%s", selected)
				}
				in := llvmtest.Write(t, "selected.mir", selected)
				llvmtest.Llc(t, "-mattr="+features, "-run-pass=machineverifier", in, "-o", in+".out")
			}
		})
	}
}

// TestLLVMBankTests compares the bank of every value, repair copies included, with LLVM's fast mode. In
// greedy mode we must need no more copies than LLVM's does.
func TestLLVMBankTests(t *testing.T) {
	path := llvmtest.Shared(t, "llvm-tests/mir/regbankselect-X86_64.mir")[0]
	text, _ := scalarFunctions(t, path)
	definitions := func(text, prefix string) (list []string) {
		for _, m := range regexp.MustCompile(`(?m)^ +`+prefix+`\S+?:(gpr|vecr|psr)(\(\S+\)) = (\w+)`).FindAllStringSubmatch(text, -1) {
			list = append(list, m[3]+" "+m[1]+m[2])
		}
		return list
	}
	fast, _ := target.Select(t, text, pipeline.Options{Mode: globalisel.Fast, OnlyMap: true})
	greedy, _ := target.Select(t, text, pipeline.Options{Mode: globalisel.Greedy, OnlyMap: true})
	inputs, fasts, greedies := strings.Split(text, "\nname:")[1:], strings.Split(fast, "\nname:")[1:], strings.Split(greedy, "\nname:")[1:]
	for i, input := range inputs {
		name := strings.Fields(input)[0]
		if got, want := definitions(fasts[i], ""), definitions(input, `; FAST(?:-NEXT)?: +`); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s, fast:\n got %q\nwant %q", name, got, want)
		}
		got, want := definitions(greedies[i], ""), definitions(input, `; GREEDY(?:-NEXT)?: +`)
		if len(got) >= len(want) && !slices.Equal(got, want) {
			t.Errorf("%s, greedy:\n got %q\nwant %q, or fewer copies", name, got, want)
		} else if len(got) < len(want) {
			t.Logf("%s: greedy needs %d fewer copies than LLVM's", name, len(want)-len(got))
		}
	}
}
