package scalarize_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/internal/scalarize"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/mirtest"
)

// generator writes a loop of random operations on vectors, each of whose results goes to a global of its own.
type generator struct {
	*rand.Rand
	text   strings.Builder
	values map[mir.Type][]string
	count  int
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) def(t mir.Type, format string, args ...any) string {
	g.count++
	fmt.Fprintf(&g.text, "    %%v%d:_(%s) = %s\n", g.count, t, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", g.count)
}

var pointer = mir.Pointer(0, 64)

func (g *generator) show(t mir.Type, v string) {
	g.values[t] = append(g.values[t], v)
	fmt.Fprintf(&g.text, "    G_STORE %s, %s :: (store (%s), align 1)\n", v, g.def(pointer, "G_GLOBAL_VALUE @out%d", g.count), t)
}

func (g *generator) value(t mir.Type) string {
	switch known := g.values[t]; {
	case len(known) > 0 && g.IntN(3) > 0:
		return pick(g, known...)
	case !t.IsVector() && !t.IsPointer() && g.IntN(3) == 0:
		return g.def(t, "G_CONSTANT i%d %d", t.Bits(), mir.SignExtend(g.Int64(), t.Bits()))
	}
	return g.def(t, "G_LOAD %s :: (load (%s), align 1)", g.def(pointer, "G_GLOBAL_VALUE @in%d", g.IntN(9)), t)
}

func (g *generator) list(t mir.Type, n int) string {
	var list []string
	for range n {
		list = append(list, g.value(t))
	}
	return strings.Join(list, ", ")
}

func (g *generator) shape() mir.Type {
	return mir.Vector(pick(g, 2, 2, 3, 4, 4, 8, 9, 16), mir.Scalar(pick(g, 1, 1, 3, 8, 8, 16, 24, 32, 32, 64, 65, 128)))
}

// alike returns a type of the same width.
func (g *generator) alike(t mir.Type) mir.Type {
	for {
		switch n := 1 + g.IntN(t.Bits()); {
		case t.Bits()%n != 0 || t.Bits()/n > 128 || n > 200:
		case n == 1:
			return mir.Scalar(t.Bits())
		case t.Bits()/n == 64 && g.IntN(2) == 0:
			return mir.Vector(n, pointer)
		default:
			return mir.Vector(n, mir.Scalar(t.Bits()/n))
		}
	}
}

func (g *generator) index(lanes int) string {
	t := pick(g, mir.S1, mir.Scalar(3), mir.S32, mir.S64)
	if g.IntN(2) == 0 {
		return g.def(t, "G_CONSTANT i%d %d", t.Bits(), mir.SignExtend(g.Int64N(int64(lanes)+1), t.Bits()))
	}
	return g.def(t, "G_AND %s, %s", g.value(t), g.def(t, "G_CONSTANT i%d %d", t.Bits(), mir.SignExtend(int64(pick(g, lanes-1, 31)), t.Bits())))
}

func (g *generator) operation() {
	t := g.shape()
	n, lane, flags := t.Lanes(), t.Elem(), mir.Vector(t.Lanes(), mir.S1)
	give := func(t mir.Type, format string, args ...any) { g.show(t, g.def(t, format, args...)) }
	// Nothing computes with poison: the interpreter would have one such lane spoil all that are packed beside it.
	last := func(t mir.Type, format string, args ...any) {
		give(t, format, args...)
		g.values[t] = g.values[t][:len(g.values[t])-1]
	}
	switch g.IntN(15) {
	case 0:
		give(t, "G_%s %s", pick(g, "ADD", "SUB", "MUL", "XOR", "UMIN", "SADDSAT"), g.list(t, 2))
	case 1:
		give(flags, "G_ICMP intpred(%s), %s", pick(g, "slt", "ugt"), g.list(t, 2))
	case 2:
		give(t, "G_SELECT %s, %s", g.value(pick(g, flags, mir.S1)), g.list(t, 2))
	case 3, 4, 5:
		to := g.alike(t)
		give(to, "G_BITCAST %s", g.value(t))
		give(t, "G_BITCAST %s", g.value(to))
	case 6:
		give(t, "G_BUILD_VECTOR %s", g.list(lane, n))
		give(t, "G_SUB %s, %s", g.def(t, "G_SPLAT_VECTOR %s", g.value(lane)), g.def(t, "G_SPLAT_VECTOR %s", g.value(lane)))
	case 7:
		last(lane, "G_EXTRACT_VECTOR_ELT %s, %s", g.value(t), g.index(n))
	case 8:
		last(t, "G_INSERT_VECTOR_ELT %s, %s, %s", g.value(t), g.value(lane), g.index(n))
	case 9:
		var mask []string
		for range 2 + g.IntN(6) {
			if mask = append(mask, fmt.Sprint(g.IntN(2*n))); g.IntN(8) == 0 {
				mask[len(mask)-1] = "undef"
			}
		}
		last(mir.Vector(len(mask), lane), "G_SHUFFLE_VECTOR %s, shufflemask(%s)", g.list(t, 2), strings.Join(mask, ", "))
	case 10:
		give(lane, "G_VECREDUCE_%s %s", pick(g, "ADD", "MUL", "AND", "OR", "XOR", "SMAX", "SMIN", "UMAX", "UMIN"), g.value(t))
	case 11:
		give(mir.Vector(min(n, 8), mir.Scalar(128)), "G_%s %s", pick(g, "SEXT", "ZEXT"), g.value(mir.Vector(min(n, 8), mir.Scalar(min(65, lane.Bits())))))
	case 12:
		t = mir.Vector(n, mir.S32)
		give(mir.S32, "G_VECREDUCE_SEQ_%s %s, %s", pick(g, "FADD", "FMUL"), g.value(mir.S32), g.def(t, "G_SITOFP %s", g.value(t)))
		give(mir.Vector(n, pointer), "G_PTR_ADD %s, %s", g.value(mir.Vector(n, pointer)), g.value(mir.Vector(n, mir.S64)))
	case 13:
		t = mir.Vector(2, lane)
		whole := g.def(mir.Vector(6, lane), "G_CONCAT_VECTORS %s", g.list(t, 3))
		give(t, "G_EXTRACT_SUBVECTOR %s, %d", whole, 2*g.IntN(3))
		give(mir.Vector(6, lane), "G_INSERT_SUBVECTOR %s, %s, %d", whole, g.value(t), 2*g.IntN(3))
	case 14: // a copy, with a store to its source in the middle
		from := g.def(pointer, "G_GLOBAL_VALUE @in%d", g.IntN(9))
		v := g.def(t, "G_LOAD %s :: (load (%s), align 1)", from, t)
		fmt.Fprintf(&g.text, "    G_STORE %s, %s :: (store (s8))\n", g.value(mir.S8), from)
		g.show(t, v)
	}
}

func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), values: map[mir.Type][]string{}}
	t := g.shape()
	a, b, yes, no := g.value(t), g.value(t), g.def(mir.S1, "G_CONSTANT i1 true"), g.def(mir.S1, "G_CONSTANT i1 false")
	// The loop comes first in the text, so that the order of blocks is not that of dominance.
	fmt.Fprintf(&g.text, `    G_BR %%bb.2
  bb.1:
    %%next:_(%s) = G_SUB %%x, %%y
    G_BRCOND %%again, %%bb.2
    G_BR %%bb.3
  bb.2:
    %%x:_(%[1]s) = G_PHI %s, %%bb.0, %%y, %%bb.1
    %%y:_(%[1]s) = G_PHI %[3]s, %%bb.0, %%next, %%bb.1
    %%again:_(s1) = G_PHI %s, %%bb.0, %s, %%bb.1
`, t, a, b, yes, no)
	g.show(t, "%x")
	g.show(t, "%y")
	for range 6 {
		g.operation()
	}
	return "---\nname: f\nbody: |\n  bb.0:\n" + g.text.String() + "    G_BR %bb.1\n  bb.3:\n    RET 0\n...\n"
}

func TestSplitCodeComputesTheSame(t *testing.T) {
	var pass scalarize.Pass
	const seeds = 80
	compared := 0
	for seed := range uint64(seeds) {
		compared += mirtest.Check(t, generate(seed), nil, func(f *mir.Function) error {
			err := pass.Run(f)
			if slices.ContainsFunc(f.Regs, func(r mir.VReg) bool { return r.Type.IsVector() }) {
				t.Errorf("seed %d leaves a vector", seed)
			}
			return err
		})
	}
	if compared < seeds*mirtest.Runs*9/10 {
		t.Errorf("only %d runs were compared", compared)
	}
}

func start(m *mir.Machine) *cursor.Cursor {
	f := new(mir.Function)
	f.Reset(m, "f")
	return &cursor.Cursor{F: f, Block: f.NewBlock(0)}
}

func TestPartsOfArguments(t *testing.T) {
	withVectors := &mir.Machine{PointerBits: 64, Classes: []mir.Class{{}, {Bits: 32, Vectors: true}, {Bits: 128, Vectors: true}}}
	for m, want := range map[*mir.Machine]string{
		withVectors:       "s32 s64f s128f s128f s128f s128f s128f ... s128f s128f",
		{PointerBits: 64}: "s32 s64 s64 s64 s64 s64 s64 s64 s64 s64 s64 s64 ... s64 s64 s64",
	} {
		c := start(m)
		f := c.F
		var ops []mir.Operand
		args := []mir.Arg{{}, {Flags: mir.FloatArg}, {}, {}, {}}
		for _, t := range []mir.Type{mir.S32, mir.Vector(2, mir.S16), mir.Vector(3, mir.S32), mir.Vector(8, mir.S64), mir.Vector(3, pointer)} {
			ops = append(ops, f.NewReg(t, 0, 0).Def())
		}
		c.Instr(mir.GArguments, len(ops), append(ops, f.NewCall(mir.Call{Named: 4, Flags: mir.Variadic}, args...))...)
		if err := new(scalarize.Pass).Run(f); err != nil {
			t.Fatal(err)
		}
		ops = f.Ops(f.Blocks[f.Entry].First)
		call := f.Calls[ops[len(ops)-1].Imm]
		var got []string
		for i, o := range ops[:len(ops)-1] {
			if i == int(call.Named) {
				got = append(got, "...")
			}
			got = append(got, f.Regs[o.Index].Type.String()+strings.Repeat("f", int(f.Args[int(call.First)+i].Flags)))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("the arguments are %s, not %s", got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	small, huge := mir.Vector(2, mir.S32), mir.Vector(mir.MaxLanes, mir.S8)
	for want, build := range map[string]func(*cursor.Cursor){
		"at most 2097152 lanes": func(c *cursor.Cursor) {
			for range 40 {
				c.Value(mir.GImplicitDef, huge)
			}
		},
		"the intrinsic llvm.x is not supported on vectors": func(c *cursor.Cursor) {
			c.Value(mir.GIntrinsic, small, mir.Operand{Kind: mir.KindIntrinsic, Index: c.F.AddString("llvm.x")})
		},
		"this G_SHUFFLE_VECTOR cannot be split": func(c *cursor.Cursor) {
			v := c.Value(mir.GImplicitDef, small).Use()
			c.Value(mir.GShuffleVector, small, v, v, c.F.NewMask(0, 4))
		},
		"passing <8 x s32> is not supported": func(c *cursor.Cursor) {
			c.F.Machine.Classes = []mir.Class{{}, {Bits: 256, Vectors: true}}
			c.Instr(mir.GReturn, 0, c.F.NewCall(mir.Call{}, mir.Arg{}), c.Value(mir.GImplicitDef, mir.Vector(8, mir.S32)).Use())
		},
		"this G_ATOMICRMW_FADD cannot be split": func(c *cursor.Cursor) {
			c.Value(mir.GAtomicrmwFadd, small, c.Constant(pointer, 8).Use(), c.Value(mir.GImplicitDef, small).Use())
		},
	} {
		c := start(&mir.Machine{PointerBits: 64})
		build(c)
		if err := new(scalarize.Pass).Run(c.F); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, not %q", err, want)
		}
	}
}

func TestNoVectorCostsNoMemory(t *testing.T) {
	c := start(&mir.Machine{PointerBits: 64})
	c.Constant(mir.S32, 1)
	if n := testing.AllocsPerRun(5, func() { _ = new(scalarize.Pass).Run(c.F) }); n > 1 {
		t.Errorf("%v allocations", n)
	}
}
