package mir_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/globalisel/mir"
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
