package globalisel_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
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
