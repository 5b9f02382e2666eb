package mir_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/targets/x86"
)

// This builds "if x < 0 { x = -x }; return x". Finish makes the phi.
func ExampleBuilder() {
	b := mir.NewBuilder(x86.Target.Machine(), "abs")
	negate, done := b.NewBlock(), b.NewBlock()
	x, zero := b.NewVariable(mir.S32), b.Constant(mir.S32, 0)
	b.Set(x, b.Argument(mir.S32, "edi"))
	b.Branch(b.Compare(mir.IntSLT, b.Get(x), zero), negate, done)

	b.SetBlock(negate)
	b.Set(x, b.Binary(mir.GSub, zero, b.Get(x)))
	b.Jump(done)

	b.SetBlock(done)
	b.Target("RET", mir.Imm(0), b.Result(b.Get(x), "eax"))
	f, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}
	for id := f.Blocks[done].First; id != 0; id = f.Instrs[id].Next {
		fmt.Println(f.OpName(f.Instrs[id].Op))
	}
	// Output:
	// G_PHI
	// COPY
	// RET
}

// This pass turns each "x + x" into "x << 1".
func ExampleFunction_InsertBefore() {
	b := mir.NewBuilder(x86.Target.Machine(), "twice")
	x := b.Argument(mir.S32, "edi")
	b.Target("RET", mir.Imm(0), b.Result(b.Binary(mir.GAdd, x, x), "eax"))
	f, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}

	for block := f.Entry; block != 0; block = f.Blocks[block].Next {
		for id := f.Blocks[block].First; id != 0; id = f.Instrs[id].Next {
			ops := f.Ops(id)
			if f.Instrs[id].Op != mir.GAdd || ops[1] != ops[2] {
				continue
			}
			sum, x := ops[0].Reg(), ops[1].Reg()
			t := f.Regs[x].Type
			one := f.NewReg(t, 0, 0)
			f.InsertBefore(id, mir.GConstant, one.Def(), mir.Const(t.Bits(), 1))
			f.InsertBefore(id, mir.GShl, sum.Def(), x.Use(), one.Use())
			f.Remove(id, nil)
		}
	}

	if err := new(mir.Verifier).Verify(f); err != nil {
		log.Fatal(err)
	}
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		fmt.Printf("%s\n", mirtext.AppendInstr(nil, f, id))
	}
	// Output:
	// %0:_(s32) = COPY $edi
	// %2:_(s32) = G_CONSTANT i32 1
	// %1:_(s32) = G_SHL %0, %2(s32)
	// $eax = COPY %1(s32)
	// RET 0, implicit $eax
}

func ExampleType() {
	t := mir.Vector(4, mir.Pointer(0, 64))
	fmt.Println(t, t.Bits(), t.Lanes(), t.Elem())
	// Output: <4 x p0> 256 4 p0
}

// Features choose among a target's rules. Set Function.Features to the result.
func ExampleMachine_Apply() {
	m := x86.Target.Machine()
	features, err := m.CPU("x86-64-v3")
	if err == nil {
		err = m.Apply(&features, "-avx")
	}
	if err != nil {
		log.Fatal(err)
	}
	for i, f := range m.Features {
		if f.Name == "avx2" || f.Name == "bmi" {
			fmt.Println(f.Name, features.Has(uint16(i)))
		}
	}
	// Unordered output:
	// avx2 false
	// bmi true
}
