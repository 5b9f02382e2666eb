//go:build linux && amd64

package jit_test

import (
	"runtime"
	"syscall"
	"testing"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/combines"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/targets/x86/backend"
)

// smallFilter builds the 50 or so instructions of "a*float(b) > 100 && (c%7 == 3 || d+e < 9) && (f == nil || *f != 5)".
func smallFilter() *mir.Function {
	b, pointer := mir.NewBuilder(x86.Target.Machine(), "filter"), mir.Pointer(0, 64)
	record := b.Arguments(mir.Prototype{Arguments: []mir.Passed{{Type: pointer}}, Results: []mir.Passed{{Type: mir.S64}}})[0]
	number := func(n int64) mir.Reg { return b.Constant(mir.S64, n) }
	field := func(t mir.Type, i int64) mir.Reg { return b.Load(t, b.Binary(mir.GPtrAdd, record, number(8*i))) }
	second, third, last, done := b.NewBlock(), b.NewBlock(), b.NewBlock(), b.NewBlock()
	result := b.NewVariable(mir.S1)
	test := func(x mir.Reg, then, otherwise mir.BlockID) {
		b.Set(result, x)
		b.Branch(x, then, otherwise)
	}
	product := b.Binary(mir.GFmul, field(mir.S64, 0), b.Value(mir.GSitofp, mir.S64, field(mir.S64, 1).Use()))
	test(b.Compare(mir.FloatOGT, product, b.Float(mir.S64, 100)), second, done)
	b.SetBlock(second)
	sum := b.Binary(mir.GAdd, b.Value(mir.GSext, mir.S64, field(mir.S32, 3).Use()), field(mir.S64, 4))
	rest := b.Binary(mir.GSrem, field(mir.S64, 2), number(7))
	test(b.Binary(mir.GOr, b.Compare(mir.IntEQ, rest, number(3)), b.Compare(mir.IntSLT, sum, number(9))), third, done)
	b.SetBlock(third)
	p := field(pointer, 5)
	test(b.Compare(mir.IntEQ, p, b.Constant(pointer, 0)), done, last)
	b.SetBlock(last)
	b.Set(result, b.Compare(mir.IntNE, b.Load(mir.S64, p), number(5)))
	b.Jump(done)
	b.SetBlock(done)
	b.Return(b.Value(mir.GZext, mir.S64, b.Get(result).Use()))
	return must(b.Finish())
}

func TestCollectionKeepsTheCompilerWarm(t *testing.T) {
	c := must(jit.NewCompiler(x86.Target, must(backend.New(x86.Target.Machine())), jit.Options{Combines: combines.Target, Unchecked: true}))
	var allocated [2]uint64
	for i := range allocated {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.GC() // a sync.Pool outlasts one
		runtime.ReadMemStats(&before)
		program := must(c.Compile(nil, smallFilter()))
		runtime.ReadMemStats(&after)
		if allocated[i] = after.TotalAlloc - before.TotalAlloc; program.Close() != nil {
			t.Fatal("cannot close")
		}
	}
	if allocated[1] > allocated[0]/4 {
		t.Errorf("the first compile allocated %d bytes, and the second %d", allocated[0], allocated[1])
	}
}

func cpuNanoseconds(b *testing.B) int64 {
	var use syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &use); err != nil {
		b.Fatal(err)
	}
	return use.Utime.Nano() + use.Stime.Nano()
}

// BenchmarkSmallFunction gives CPU time too, which other work on the machine changes less than it does the clock.
func BenchmarkSmallFunction(b *testing.B) {
	newCompiler := func() *jit.Compiler {
		return must(jit.NewCompiler(x86.Target, must(backend.New(x86.Target.Machine())), jit.Options{Combines: combines.Target, Unchecked: true}))
	}
	compile := func(c *jit.Compiler) {
		if err := must(c.Compile(nil, smallFilter())).Close(); err != nil {
			b.Fatal(err)
		}
	}
	measure := func(name string, step func()) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			runtime.GC()
			start := cpuNanoseconds(b)
			for b.Loop() {
				step()
			}
			b.ReportMetric(float64(cpuNanoseconds(b)-start)/float64(b.N), "cpu-ns/op")
		})
	}
	warm := newCompiler()
	compile(warm)
	measure("build", func() { smallFilter() })
	measure("warm", func() { compile(warm) })
	measure("cold", func() { compile(newCompiler()) })
}
