package llvmtest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Toolchain says how to build and run position-independent Linux programs for one architecture.
type Toolchain struct {
	Triple     string
	ClangFlags []string
	LlcFlags   []string
	Gcc        string
	GccFlags   []string
	Emulator   string // what runs its programs, unless they run directly
	Version    int    // of LLVM, unless it is 22
}

// Tool returns the name of one of LLVM's programs.
func (c Toolchain) Tool(name string) string { return fmt.Sprint(name, "-", cmp.Or(c.Version, 22)) }

// Host is the toolchain of the machine that runs the tests. LLVM's x86 GlobalISel has no jump tables.
var Host = Toolchain{Triple: "x86_64-linux-gnu", ClangFlags: []string{"-fno-jump-tables"}, Gcc: "gcc"}

// RISCV64 is the toolchain for RV64IMAFD, whose programs run under QEMU.
var RISCV64 = Toolchain{
	Triple: "riscv64-linux-gnu", ClangFlags: []string{"-march=rv64imafd"}, LlcFlags: []string{"-mattr=+m,+a,+f,+d"},
	Gcc: "riscv64-linux-gnu-gcc", GccFlags: []string{"-static"}, Emulator: "qemu-riscv64",
}

// The tools of Host.
var (
	Llc      = Host.Llc
	Clang    = Host.Clang
	Legalize = Host.Legalize
	Finish   = Host.Finish
	Link     = Host.Link
)

// Need skips a test unless selected code can be finished, linked and run.
func (c Toolchain) Need(tb testing.TB) {
	tb.Helper()
	Need(tb, c.Tool("llc"), c.Gcc)
	if c.Emulator != "" {
		Need(tb, c.Emulator)
	}
}

// PlainLlc runs llc with its usual selector.
func (c Toolchain) PlainLlc(tb testing.TB, args ...string) string {
	tb.Helper()
	return Run(tb, c.Tool("llc"), slices.Concat([]string{"-O2", "-mtriple=" + c.Triple, "-relocation-model=pic"}, c.LlcFlags, args)...)
}

// Llc runs llc with GlobalISel.
func (c Toolchain) Llc(tb testing.TB, args ...string) string {
	tb.Helper()
	return c.PlainLlc(tb, append([]string{"-global-isel", "-global-isel-abort=2"}, args...)...)
}

// Clang compiles C to scalar LLVM IR, and returns its path.
func (c Toolchain) Clang(tb testing.TB, source string, flags ...string) string {
	tb.Helper()
	ir := Run(tb, c.Tool("clang"), slices.Concat([]string{"--target=" + c.Triple, "-w", "-fno-strict-aliasing", "-Xclang", "-disable-lifetime-markers", "-fPIE"},
		c.ClangFlags, flags, []string{"-fno-vectorize", "-fno-slp-vectorize", "-S", "-emit-llvm", source, "-o", "-"})...)
	return Write(tb, "in.ll", strings.ReplaceAll(ir, "fastcc ", ""))
}

// Legalize turns LLVM IR into legalized generic MIR, and returns its path.
func (c Toolchain) Legalize(tb testing.TB, ir string, flags ...string) string {
	tb.Helper()
	ir, err := filepath.Abs(ir)
	if err != nil {
		tb.Fatal(err)
	}
	path := filepath.Join(tb.TempDir(), "in.mir")
	c.Llc(tb, append(flags, "-stop-after=legalizer", ir, "-o", path)...)
	return path
}

// Finish verifies selected MIR and turns it into an object file, whose path it returns.
func (c Toolchain) Finish(tb testing.TB, selected string, flags ...string) string {
	tb.Helper()
	return c.finish(tb, selected, append(flags, "-filetype=obj"))
}

// Assembly verifies selected MIR and returns its assembly.
func (c Toolchain) Assembly(tb testing.TB, selected string) string {
	tb.Helper()
	return Read(tb, c.finish(tb, selected, nil))
}

func (c Toolchain) finish(tb testing.TB, selected string, flags []string) string {
	tb.Helper()
	if c.Version == 19 { // it cannot read this flag in the functions that it gave up on, though it wrote it
		selected = strings.ReplaceAll(selected, "nusw G_", "G_")
	}
	path := Write(tb, "selected.mir", selected)
	c.Llc(tb, append(flags, "-start-after=instruction-select", "-no-stack-coloring", "-verify-machineinstrs", path, "-o", path+".o")...)
	return path + ".o"
}

// Link builds a program with gcc, and returns its path.
func (c Toolchain) Link(tb testing.TB, args ...string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "program")
	Run(tb, c.Gcc, slices.Concat(c.GccFlags, args, []string{"-w", "-o", path, "-lm", "-pthread"})...)
	return path
}

// Try runs a program that Link made, as the function Try does.
func (c Toolchain) Try(tb testing.TB, limit time.Duration, program string) (string, error) {
	tb.Helper()
	if c.Emulator != "" {
		return Try(tb, limit, c.Emulator, program)
	}
	return Try(tb, limit, program)
}
