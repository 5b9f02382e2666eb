package sccp

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var (
	seeds    = flag.Uint64("seeds", 1000, "how many random functions to try")
	programs = flag.Int("csmith", 2, "how many csmith seeds to try")
	update   = flag.Bool("update", false, "rewrite the expectations in testdata")
)

func TestTanglesMatchTheReference(t *testing.T) {
	var p Pass
	var n findings
	for seed := range *seeds {
		f, err := tangle(seed)
		if err == nil {
			err = n.compare(&p, f)
		}
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	n.require(t)
}

// edit changes each function of a .mir file that LLVM has not given up on.
func edit(t *testing.T, text string, change func(*mir.Function) error) string {
	t.Helper()
	file, err := mirtext.Parse("in.mir", text)
	if err != nil {
		t.Fatal(err)
	}
	var e mirtext.Editor
	var f mir.Function
	out := []byte(file.Head())
	for i := range file.Len() {
		header, err := e.Open(file, i)
		if header.Failed {
			out = append(out, file.Text(i)...)
			continue
		}
		if err == nil {
			err = e.Read(noTarget, &f)
		}
		if err == nil {
			err = change(&f)
		}
		if err != nil {
			t.Fatal(err)
		}
		out = e.Append(out, &f)
	}
	return string(out)
}

func verifyWithLLVM(t *testing.T, text string) {
	t.Helper()
	llvmtest.Llc(t, "-run-pass=none", "-verify-machineinstrs", llvmtest.Write(t, "out.mir", text), "-o", os.DevNull)
}

func TestCsmithMatchesTheReference(t *testing.T) {
	llvmtest.NeedCsmith(t)
	llvmtest.Need(t, "llc-22")
	var p Pass
	var n findings
	for seed := 1; seed <= *programs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			ir := llvmtest.Host.ClangCsmith(t, llvmtest.Csmith(t, seed), false)
			llvmtest.Llc(t, "-stop-after=irtranslator", ir, "-o", ir+".mir")
			verifyWithLLVM(t, edit(t, llvmtest.Read(t, ir+".mir"), func(f *mir.Function) error { return n.compare(&p, f) }))
		})
	}
	n.require(t)
}

// TestFiles holds each testdata/x.mir, after the pass, to x.want. LLVM must accept that too.
func TestFiles(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.mir")
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			run := func(f *mir.Function) error {
				new(Pass).Run(f, identities)
				return new(mir.Verifier).Verify(f)
			}
			out := edit(t, llvmtest.Read(t, path), run)
			if again := edit(t, out, run); again != out {
				t.Errorf("a second run gives\n%s", again)
			}
			var got string
			for line := range strings.Lines(out[strings.Index(out, "name:"):]) {
				if strings.HasPrefix(line, "name:") || strings.HasPrefix(line, "  ") && !strings.HasPrefix(line, "  - {") {
					got += line
				}
			}
			want := strings.TrimSuffix(path, ".mir") + ".want"
			if *update {
				if err := os.WriteFile(want, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if got != llvmtest.Read(t, want) {
				t.Errorf("got\n%s", got)
			}
			llvmtest.Need(t, "llc-22")
			verifyWithLLVM(t, out)
		})
	}
}

func TestInconsistentEdgesAreLeftAlone(t *testing.T) {
	for _, body := range []string{
		"successors: %bb.1\n    G_BR %bb.2\n  bb.1:\n    RET 0\n  bb.2:\n    RET 0",
		"%0:_(s1) = G_CONSTANT i1 true\n    G_BRCOND %0, %bb.2\n  bb.1:\n  bb.2:\n    %1:_(s1) = G_PHI %0, %bb.1\n    RET 0",
	} {
		text := "---\nname: f\nbody: |\n  bb.0:\n    " + body + "\n...\n"
		got := edit(t, text, func(f *mir.Function) error { new(Pass).Run(f, nil); return nil })
		if got != edit(t, text, func(*mir.Function) error { return nil }) {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestWrap(t *testing.T) {
	const ones = ^uint64(0)
	for width, want := range map[int][2]uint64{1: {0, 0}, 8: {0xfe, 0}, 64: {ones - 1, 0}, 65: {ones - 1, 1}, 128: {ones - 1, ones}} {
		if v := wrap(-2, width); [2]uint64{v.lo, v.hi} != want {
			t.Errorf("-2 at %d bits is %v", width, v.number())
		}
	}
}
