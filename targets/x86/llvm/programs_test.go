package llvm_test

import (
	"path/filepath"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/targettest"
)

func importedTarget(t *testing.T) targettest.Target {
	t.Helper()
	x := importX86(t)
	return targettest.Target{Package: x.Target(), Toolchain: x.Toolchain}
}

func TestCases(t *testing.T) { importedTarget(t).RunCases(t) }

func TestCsmith(t *testing.T) {
	var extended []string
	if llvmtest.HasCPU("avx512vl") {
		extended = []string{"-march=x86-64-v4"}
	}
	importedTarget(t).RunCsmith(t, extended...)
}

// TestScalarC has what csmith's programs lack: floats, carries, thread-locals and atomics.
func TestScalarC(t *testing.T) {
	x := importedTarget(t)
	x.Need(t)
	source, err := filepath.Abs("testdata/scalars.c")
	if err != nil {
		t.Fatal(err)
	}
	want := llvmtest.Run(t, x.Link(t, "-fno-strict-aliasing", source))
	for cpu, flag := range map[string]string{"x86-64": "sse2", "x86-64-v3": "avx2", "x86-64-v4": "avx512vl"} {
		for _, level := range []string{"-O0", "-O2"} {
			t.Run(cpu+level, func(t *testing.T) {
				llvmtest.NeedCPU(t, flag)
				legal := x.Legalize(t, x.Clang(t, source, level, "-march="+cpu, "-ffp-contract=off", "-Xclang", "-disable-O0-optnone"))
				for _, mode := range []globalisel.Mode{globalisel.Greedy, globalisel.Fast} {
					object, stats := x.Build(t, legal, mode)
					if got := llvmtest.Run(t, x.Link(t, object)); got != want || stats.Skipped*3 > stats.Functions*2 {
						t.Errorf("with %d of %d functions left to LLVM, it prints\n%s\nand gcc's build\n%s", stats.Skipped, stats.Functions, got, want)
					}
				}
			})
		}
	}
}
