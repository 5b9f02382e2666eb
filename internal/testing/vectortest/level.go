package vectortest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/bochs"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/targets/x86"
)

// Level is a set of x86's features.
type Level struct {
	Name, CPU string
	Features  string // added to the CPU's
}

// Levels has the four levels of x86-64, and those between them that show whether an instruction asks for all it needs.
var Levels = []Level{
	{"x86-64", "x86-64", ""}, {"ssse3", "core2", ""}, {"sse4.1", "core2", "+sse4.1"}, {"x86-64-v2", "x86-64-v2", ""}, {"sandybridge", "sandybridge", ""},
	{"x86-64-v3", "x86-64-v3", ""}, {"avx512f", "x86-64-v3", "+avx512f"}, {"avx512vl", "x86-64-v3", "+avx512vl"}, {"avx512bw", "x86-64-v3", "+avx512bw"},
	{"x86-64-v4", "x86-64-v4", ""},
}

// Named returns one of Levels.
func Named(name string) Level {
	return Levels[slices.IndexFunc(Levels, func(l Level) bool { return l.Name == name })]
}

// Has reports whether the level has all of some features.
func (l Level) Has(features ...string) bool {
	m := x86.Target.Machine()
	set, err := m.CPU(l.CPU)
	if err != nil || m.Apply(&set, l.Features) != nil {
		panic("vectortest: there is no such level as " + l.Name)
	}
	return !slices.ContainsFunc(features, func(name string) bool {
		i := slices.IndexFunc(m.Features, func(f mir.Feature) bool { return f.Name == name })
		return i < 0 || !set.Has(uint16(i))
	})
}

// Widest returns the bits of the level's widest registers.
func (l Level) Widest() int {
	switch {
	case l.Has("avx512f"):
		return 512
	case l.Has("avx"):
		return 256
	}
	return 128
}

// Attributes returns those of a function of LLVM IR for the level.
func (l Level) Attributes() string {
	return `nounwind "target-cpu"="` + l.CPU + `" "target-features"="` + l.Features + `" "min-legal-vector-width"="512"`
}

// Assemble returns the object for some assembly text. GNU as refuses any instruction that the level lacks.
func (l Level) Assemble(tb testing.TB, text string) string {
	tb.Helper()
	architecture := "-march=generic64"
	for name := range strings.FieldsSeq("sse3 ssse3 sse4.1 sse4.2 popcnt avx avx2 fma f16c bmi bmi2 lzcnt movbe avx512f avx512vl avx512bw avx512dq avx512cd") {
		if l.Has(name) {
			architecture += "+" + name
		}
	}
	path := llvmtest.Write(tb, "ours.s", text)
	llvmtest.Run(tb, "as", architecture, path, "-o", path+".o")
	return path + ".o"
}

// Emulated reports whether this machine lacks the level, so that its programs run under Bochs.
func (l Level) Emulated() bool {
	return slices.ContainsFunc([]string{"ssse3", "sse4.2", "avx", "avx2", "avx512f", "avx512bw"}, func(name string) bool {
		return l.Has(name) && !llvmtest.HasCPU(strings.ReplaceAll(name, ".", "_"))
	})
}

// Output links a program and returns what it prints. It must exit with status 0, and under Bochs can only print and allocate.
func (l Level) Output(tb testing.TB, gccArgs ...string) string {
	tb.Helper()
	if !l.Emulated() {
		return compiletest.X86.Output(tb, gccArgs...)
	}
	tb.Logf("this CPU lacks %s, so the run on it was left out, and Bochs ran the code instead", l.Name)
	out, err := bochs.Run(tb, 5*time.Minute, llvmtest.Link(tb, append(gccArgs, "-static")...))
	if err != nil {
		tb.Fatalf("%v, after printing\n%.3000s", err, out)
	}
	return out
}
