package x86_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/x86"
)

func Example() {
	b := mir.NewBuilder(x86.Target.Machine(), "subtract")
	difference := b.Binary(mir.GSub, b.Argument(mir.S32, "edi"), b.Argument(mir.S32, "esi"))
	b.Target("RET", mir.Imm(0), b.Result(difference, "eax"))
	f, err := b.Finish()
	if err == nil {
		err = globalisel.NewSelector(x86.Target).Select(f)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.OpName(f.Instrs[f.Regs[difference].Def].Op))
	// Output: SUB32rr
}
