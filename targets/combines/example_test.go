package combines_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/combines"
	"github.com/tblgen/tblgen/targets/x86"
)

func Example() {
	b := mir.NewBuilder(x86.Target.Machine(), "scale")
	product := b.Binary(mir.GMul, b.Argument(mir.S32, "edi"), b.Constant(mir.S32, 16))
	b.Target("RET", mir.Imm(0), b.Result(product, "eax"))
	f, err := b.Finish()
	if err == nil {
		err = globalisel.NewOptimizer(x86.Target, combines.Target).Combine(f)
	}
	if err != nil {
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
