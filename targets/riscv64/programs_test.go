package riscv64_test

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

const withBitManipulation = "-march=rv64imafd_zba_zbb"

// One case steps through its accesses with the trap flag of x86.
func TestCases(t *testing.T) { target.RunCases(t, "volatile_load_once.ll") }

func TestCsmith(t *testing.T) { target.RunCsmith(t, withBitManipulation) }

// TestProgram builds testdata/program.c in each way that changes what selection is given. Debug information
// is DWARF 4, since binutils 2.40 crashes on the relocations that LLVM uses for 5.
func TestProgram(t *testing.T) {
	target.Need(t)
	llvmtest.Need(t, "clang-22")
	source, err := filepath.Abs("testdata/program.c")
	if err != nil {
		t.Fatal(err)
	}
	want, err := target.Try(t, time.Minute, target.Link(t, source, "-latomic"))
	if err != nil {
		t.Fatal(err)
	}
	for name, way := range map[string]struct {
		clang, llc []string
		mode       globalisel.Mode
		mapped     bool
	}{
		"greedy":        {mode: globalisel.Greedy},
		"fast":          {mode: globalisel.Fast},
		"mapped":        {mapped: true},
		"debug":         {clang: []string{"-gdwarf-4"}},
		"unoptimised":   {clang: []string{"-gdwarf-4", "-O0"}},
		"zba-zbb":       {clang: []string{withBitManipulation}},
		"shared-object": {clang: []string{"-fPIC"}},
		"medlow":        {clang: []string{"-fno-PIE"}, llc: []string{"-relocation-model=static"}},
		"large":         {clang: []string{"-fno-PIE", "-mcmodel=large"}, llc: []string{"-relocation-model=static"}},
		"medany":        {clang: []string{"-fno-PIE", "-mcmodel=medany"}, llc: []string{"-relocation-model=static"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := target
			x.LlcFlags = slices.Concat(x.LlcFlags, way.llc)
			path := x.Legalize(t, x.Clang(t, source, append([]string{"-O2"}, way.clang...)...))
			if way.mapped {
				path = llvmtest.Write(t, "mapped.mir", x.Llc(t, "-run-pass=regbankselect", path, "-o", "-"))
			}
			object, stats := x.Build(t, path, way.mode)
			if got, err := x.Try(t, time.Minute, x.Link(t, object)); err != nil || got != want {
				t.Errorf("got %q (%v), but gcc's build prints %q", got, err, want)
			}
			t.Logf("LLVM gave up on %d of %d functions", stats.Skipped, stats.Functions)
		})
	}
}
