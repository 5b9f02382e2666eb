package sccp

import (
	"fmt"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// shapes build about n instructions that are hard on a solver, given a place to store to and an unknown value.
var shapes = []struct {
	name  string
	build func(b *mir.Builder, n int, memory, x mir.Reg)
}{
	{"loops", loops}, {"nest", nest}, {"relay", relay},
}

// loops is a row of counted loops, each with a value that stays a copy.
func loops(b *mir.Builder, n int, memory, x mir.Reg) {
	zero, one := b.Constant(mir.S32, 0), b.Constant(mir.S32, 1)
	for range n / 8 {
		from, body, next := b.Block(), b.NewBlock(), b.NewBlock()
		b.Jump(body)
		b.SetBlock(body)
		i1, k1 := b.NewReg(mir.S32), b.NewReg(mir.S32)
		i := b.Value(mir.GPhi, mir.S32, zero.Use(), from.Operand(), i1.Use(), body.Operand())
		k := b.Value(mir.GPhi, mir.S32, x.Use(), from.Operand(), k1.Use(), body.Operand())
		b.Instr(mir.GAdd, i1.Def(), i.Use(), one.Use())
		b.Instr(mir.GAdd, k1.Def(), k.Use(), zero.Use())
		b.Branch(b.Compare(mir.IntULT, i1, k1), body, next)
		b.SetBlock(next)
		x = k1
	}
	b.Store(x, memory)
	b.Return()
}

// nest is loops within loops. Each header's phi is a copy of the one outside it until it falls, innermost first.
func nest(b *mir.Builder, n int, memory, x mir.Reg) {
	heads, latches, ends := make([]mir.BlockID, n/6), make([]mir.BlockID, n/6), make([]mir.Reg, n/6)
	for i := range heads {
		heads[i], latches[i], ends[i] = b.NewBlock(), b.NewBlock(), b.NewReg(mir.S32)
	}
	v := x
	for i, head := range heads {
		from := b.Block()
		b.Jump(head)
		b.SetBlock(head)
		v = b.Value(mir.GPhi, mir.S32, v.Use(), from.Operand(), ends[i].Use(), latches[i].Operand())
	}
	to := b.NewBlock()
	b.Jump(latches[len(latches)-1])
	for i, latch := range latches {
		b.SetBlock(latch)
		b.Instr(mir.GAdd, ends[i].Def(), v.Use(), x.Use())
		b.Branch(b.Compare(mir.IntULT, ends[i], x), heads[i], to)
		to = latch
	}
	b.SetBlock(latches[len(latches)-1] + 1)
	b.Store(v, memory)
	b.Return()
}

// relay is one loop whose phis fall one at a time, each making another edge feasible into one long phi.
func relay(b *mir.Builder, n int, memory, x mir.Reg) {
	zero, entry, head, join := b.Constant(mir.S32, 0), b.Block(), b.NewBlock(), b.NewBlock()
	b.Jump(head)
	b.SetBlock(head)
	phis, last := make([]mir.Reg, n/4), x
	for i := range phis {
		phis[i] = b.Value(mir.GPhi, mir.S32, zero.Use(), entry.Operand(), last.Use(), join.Operand())
		last = phis[i]
	}
	var inputs []mir.Operand
	for _, phi := range phis {
		next := b.NewBlock()
		inputs = append(inputs, x.Use(), b.Block().Operand())
		b.Branch(b.Compare(mir.IntNE, phi, zero), join, next)
		b.SetBlock(next)
	}
	inputs = append(inputs, x.Use(), b.Block().Operand())
	b.Jump(join)
	b.SetBlock(join)
	b.Store(b.Value(mir.GPhi, mir.S32, inputs...), memory)
	b.Jump(head)
}

func shaped(tb testing.TB, build func(*mir.Builder, int, mir.Reg, mir.Reg), n int) *mir.Function {
	b := mir.NewBuilder(noTarget, "f")
	memory := b.Alloca(4, 4)
	build(b, n, memory, b.Load(mir.S32, memory))
	f, err := b.Finish()
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

// TestWorkIsLinear counts the calls of the Folder, which no load on the machine changes.
func TestWorkIsLinear(t *testing.T) {
	for _, shape := range shapes {
		var calls [2]int
		for i, n := range []int{2000, 20000} {
			new(Pass).Run(shaped(t, shape.build, n), func(f *mir.Function, id mir.InstrID) (mir.Operand, bool) {
				calls[i]++
				return identities(f, id)
			})
		}
		if calls[0] == 0 || calls[1] > 11*calls[0] {
			t.Errorf("%s: ten times the size takes the calls from %d to %d", shape.name, calls[0], calls[1])
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{1000, 10000, 100000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				var p Pass
				for b.Loop() {
					b.StopTimer()
					f := shaped(b, shape.build, n)
					b.StartTimer()
					p.Run(f, identities)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/instr")
			})
		}
	}
}
