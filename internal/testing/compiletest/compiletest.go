// Package compiletest builds and runs programs through package compile, for tests.
package compiletest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/targets/riscv64"
	riscv64backend "github.com/tblgen/tblgen/targets/riscv64/backend"
	"github.com/tblgen/tblgen/targets/x86"
	x86backend "github.com/tblgen/tblgen/targets/x86/backend"
)

// Target is a built-in target, with the tools around it.
type Target struct {
	llvmtest.Toolchain
	Name    string
	Package *globalisel.Target
	Backend func(*mir.Machine) (codegen.Backend, error)
}

// The built-in targets.
var (
	X86     = Target{llvmtest.Host, "x86", x86.Target, x86backend.New}
	RISCV64 = Target{llvmtest.RISCV64, "riscv64", riscv64.Target, riscv64backend.New}
	Targets = []Target{X86, RISCV64}
)

// Each runs a test for each target, in parallel.
func Each(t *testing.T, test func(*testing.T, Target)) {
	for _, x := range Targets {
		t.Run(x.Name, func(t *testing.T) {
			t.Parallel()
			x.Need(t)
			test(t, x)
		})
	}
}

// IR returns the path of the IR that clang writes for a C file.
func (x Target) IR(tb testing.TB, source string, flags ...string) string {
	tb.Helper()
	return llvmtest.Write(tb, "in.ll", llvmtest.Run(tb, "clang-22", slices.Concat([]string{"--target=" + x.Triple, "-w"}, flags, []string{"-S", "-emit-llvm", source, "-o", "-"})...))
}

// Text compiles the text of some IR, with every check.
func (x Target) Text(ir string, o compile.Options) (string, error) {
	backend, err := x.Backend(x.Package.Machine())
	if err != nil {
		return "", err
	}
	var out strings.Builder
	o.Verify = true
	err = compile.IR(&out, "in.ll", ir, x.Package, backend, o)
	return out.String(), err
}

// Compile returns the path of our object for a file of IR. Assembly goes through GNU as.
func (x Target) Compile(tb testing.TB, ir string, o compile.Options) string {
	tb.Helper()
	out, err := x.Text(llvmtest.Read(tb, ir), o)
	if err != nil {
		tb.Fatal(err)
	}
	if o.Form == compile.Object {
		return llvmtest.Write(tb, "out.o", out)
	}
	path := llvmtest.Write(tb, "out.s", out)
	llvmtest.Run(tb, x.Gcc, "-c", path, "-o", path+".o")
	return path + ".o"
}

// Reference returns the path of the object that llc makes of a file of IR.
func (x Target) Reference(tb testing.TB, ir string) string {
	tb.Helper()
	path := llvmtest.Write(tb, "reference.o", "")
	x.PlainLlc(tb, "-filetype=obj", ir, "-o", path)
	return path
}

// Output links a program and returns what it prints. It must exit with status 0.
func (x Target) Output(tb testing.TB, gccArgs ...string) string {
	tb.Helper()
	out, err := x.Try(tb, 2*time.Minute, x.Link(tb, gccArgs...))
	if err != nil {
		tb.Fatalf("%v, after printing\n%s", err, out)
	}
	return out
}
