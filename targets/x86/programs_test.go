package x86_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/llvmtest"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/targets/x86"
)

var (
	csmithPrograms = flag.Int("csmith", 6, "how many csmith seeds to try")
	csmithFirst    = flag.Int("csmith.first", 1, "the first csmith seed")
)

// build takes LLVM IR through llc's legalizer, our selector and the rest of llc, and returns the object.
func build(t *testing.T, ir string, mode globalisel.Mode) (string, pipeline.Stats) {
	t.Helper()
	text := llvmtest.Read(t, llvmtest.Legalize(t, ir))
	selected, stats := selectText(t, text, pipeline.Options{Mode: mode})
	if failed := len(regexp.MustCompile(`(?m)^failedISel: +true`).FindAllString(text, -1)); stats.Skipped != failed {
		t.Errorf("skipped %d functions, but LLVM gave up on %d", stats.Skipped, failed)
	}
	verifySelected(t, text, mode)
	return llvmtest.Finish(t, selected), stats
}

// verifySelected runs our own verifier after each stage.
func verifySelected(t *testing.T, text string, mode globalisel.Mode) {
	t.Helper()
	file, err := mirtext.Parse("in.mir", text)
	if err != nil {
		t.Fatal(err)
	}
	var editor mirtext.Editor
	var f mir.Function
	var v mir.Verifier
	s := globalisel.NewSelector(x86.Target)
	s.Mode = mode
	for i := range file.Len() {
		if header, _ := editor.Open(file, i); header.Failed {
			continue
		}
		read := func(f *mir.Function) error { return editor.Read(x86.Target.Machine(), f) }
		for _, stage := range []func(*mir.Function) error{read, s.MapBanks, v.Verify, s.Select, v.Verify} {
			if err := stage(&f); err != nil {
				t.Fatal(file.Locate(err))
			}
		}
	}
}

func TestCases(t *testing.T) {
	llvmtest.Need(t, "llc-22", "gcc")
	for _, path := range llvmtest.Shared(t, "cases/*.ll") {
		for _, mode := range []globalisel.Mode{globalisel.Greedy, globalisel.Fast} {
			t.Run(fmt.Sprint(filepath.Base(path), mode), func(t *testing.T) {
				t.Parallel()
				object, _ := build(t, path, mode)
				llvmtest.Run(t, llvmtest.Link(t, object))
			})
		}
	}
}

// TestCsmith holds random programs to the checksum that gcc's build prints. Odd seeds are optimised, and
// even ones are not, since optimising folds most of a program away. Seeds also vary the CPU and the mode.
func TestCsmith(t *testing.T) {
	const include = "-I/usr/include/csmith"
	llvmtest.Need(t, "csmith", "clang-22", "opt-22", "llc-22", "gcc")
	llvmtest.NeedFile(t, "/usr/include/csmith/csmith.h")
	var ran, functions, skipped atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d programs ran, with %d functions, of which LLVM gave up on %d", ran.Load(), functions.Load(), skipped.Load())
		if ran.Load() == 0 {
			t.Error("no program ran")
		}
	})
	for seed := *csmithFirst; seed < *csmithFirst+*csmithPrograms; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source := llvmtest.Write(t, "p.c", llvmtest.Run(t, "csmith", "--seed", fmt.Sprint(seed)))
			want, err := llvmtest.Try(t, time.Second, llvmtest.Link(t, include, source))
			if err != nil {
				t.Log("left out, because gcc's build does not end within a second")
				return
			}
			flags := []string{include, "-O2"}
			if seed%2 == 0 {
				flags = []string{include, "-O0", "-Xclang", "-disable-O0-optnone"}
			}
			if seed%3 == 0 && llvmtest.HasCPU("avx2") && llvmtest.HasCPU("bmi2") {
				flags = append(flags, "-march=x86-64-v3")
			}
			ir := llvmtest.Clang(t, source, flags...)
			if seed%2 == 0 {
				llvmtest.Run(t, "opt-22", "-S", "-passes=mem2reg", ir, "-o", ir)
			}
			object, stats := build(t, ir, globalisel.Mode(seed%5/4))
			if got, err := llvmtest.Try(t, time.Minute, llvmtest.Link(t, object)); err != nil || got != want {
				t.Errorf("got %q (%v), but gcc's build prints %q", got, err, want)
			}
			ran.Add(1)
			functions.Add(int64(stats.Functions))
			skipped.Add(int64(stats.Skipped))
		})
	}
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
				selected, stats := selectText(t, text, pipeline.Options{Features: features})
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
	fast, _ := selectText(t, text, pipeline.Options{Mode: globalisel.Fast, OnlyMap: true})
	greedy, _ := selectText(t, text, pipeline.Options{Mode: globalisel.Greedy, OnlyMap: true})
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
