package predicates_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/predicates"
	"github.com/tblgen/tblgen/targets/x86"
)

// This finds the multiplications that could be shifts.
func Example() {
	b := mir.NewBuilder(x86.Target.Machine(), "f")
	x := b.Argument(mir.S32, "edi")
	for _, factor := range []int64{8, 10, -1 << 31} {
		x = b.Binary(mir.GMul, x, b.Constant(mir.S32, factor))
	}
	b.Target("RET", mir.Imm(0), b.Result(x, "eax"))
	f, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}

	shifts, err := predicates.Compile(f.Machine, mir.GMul, "isPow2(c) && hasOneUse(x)", "x", "imm:c")
	if err != nil {
		log.Fatal(err)
	}
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		if shifts.Holds(f, id) {
			fmt.Printf("%s\n", mirtext.AppendInstr(nil, f, id))
		}
	}
	// Output:
	// %2:_(s32) = G_MUL %0, %1
	// %6:_(s32) = G_MUL %4, %5
}

func ExampleCompile_mistake() {
	_, err := predicates.Compile(x86.Target.Machine(), mir.GLoad, "isAtomic(root) && aling(root) < 4")
	fmt.Println(err)
	// Output:
	// condition:1:19: unknown function "aling"; did you mean "align"?
	//   isAtomic(root) && aling(root) < 4
	//                     ^
}
