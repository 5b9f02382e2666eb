package globalisel_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/targets/combines"
	"github.com/tblgen/tblgen/targets/x86"
)

// This builds "return x + *p" and selects it.
func Example() {
	b := mir.NewBuilder(x86.Target.Machine(), "add")
	x, p := b.Argument(mir.S32, "edi"), b.Argument(mir.Pointer(0, 64), "rsi")
	sum := b.Binary(mir.GAdd, x, b.Load(mir.S32, p))
	b.Target("RET", mir.Imm(0), b.Result(sum, "eax"))
	f, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}
	if err := globalisel.NewSelector(x86.Target).Select(f); err != nil {
		log.Fatal(err)
	}
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		fmt.Println(string(mirtext.AppendInstr(nil, f, id)))
	}
	// Output:
	// %0:gr32 = COPY $edi
	// %1:gr64 = COPY $rsi
	// %3:gr32 = ADD32rm %0, %1, 1, $noreg, 0, $noreg, implicit-def dead $eflags :: (load (s32))
	// $eax = COPY %3
	// RET 0, implicit $eax
}

// This simplifies "return x * (2 + 6)".
func ExampleOptimizer() {
	b := mir.NewBuilder(x86.Target.Machine(), "scale")
	x := b.Argument(mir.S32, "edi")
	factor := b.Binary(mir.GAdd, b.Constant(mir.S32, 2), b.Constant(mir.S32, 6))
	b.Target("RET", mir.Imm(0), b.Result(b.Binary(mir.GMul, x, factor), "eax"))
	f, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}
	o := globalisel.NewOptimizer(x86.Target, combines.Target)
	o.FoldConstants = true
	if err := o.Combine(f); err != nil {
		log.Fatal(err)
	}
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		fmt.Println(f.OpName(f.Instrs[id].Op))
	}
	// Output:
	// COPY
	// G_CONSTANT
	// G_SHL
	// COPY
	// RET
}

// A function that has a prototype leaves its registers to the target's calling convention, and may use any width.
func ExampleLegalizer() {
	value := []mir.Passed{{Type: mir.Scalar(24)}}
	b := mir.NewBuilder(x86.Target.Machine(), "square")
	x := b.Arguments(mir.Prototype{Arguments: value, Results: value})[0]
	b.Return(b.Binary(mir.GMul, x, x))
	f, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}
	if err := globalisel.NewLegalizer(x86.Target).Legalize(f); err != nil {
		log.Fatal(err)
	}
	if err := globalisel.NewSelector(x86.Target).Select(f); err != nil {
		log.Fatal(err)
	}
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		fmt.Println(f.OpName(f.Instrs[id].Op))
	}
	// Output:
	// COPY
	// IMUL32rr
	// COPY
	// RET64
}
