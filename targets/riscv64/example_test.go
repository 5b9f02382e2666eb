package riscv64_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/riscv64"
)

func Example() {
	b := mir.NewBuilder(riscv64.Target.Machine(), "subtract")
	difference := b.Binary(mir.GSub, b.Argument(mir.S64, "x10"), b.Argument(mir.S64, "x11"))
	b.Target("PseudoRET", b.Result(difference, "x10"))
	f, err := b.Finish()
	if err == nil {
		err = globalisel.NewSelector(riscv64.Target).Select(f)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.OpName(f.Instrs[f.Regs[difference].Def].Op))
	// Output: SUB
}
