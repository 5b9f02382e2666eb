package scalarize_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/internal/scalarize"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

var pointer = mir.Pointer(0, 64)

func TestSplitCodeComputesTheSame(t *testing.T) {
	var pass scalarize.Pass
	const seeds = 80
	compared := 0
	for seed := range uint64(seeds) {
		compared += mirtest.Check(t, mirtest.GenerateVectors(seed, false), nil, func(f *mir.Function) error {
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
