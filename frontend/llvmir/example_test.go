package llvmir_test

import (
	"fmt"

	"github.com/tblgen/tblgen/frontend/llvmir"
	"github.com/tblgen/tblgen/globalisel/mir"
)

func Example() {
	const text = "define i32 @next(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n"
	file, err := llvmir.Parse("next.ll", text, &mir.Machine{PointerBits: 64})
	if err != nil {
		panic(err)
	}
	var t llvmir.Translator
	var f mir.Function
	if err := t.Translate(file, 0, &f); err != nil {
		panic(err)
	}
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		fmt.Println(f.OpName(f.Instrs[id].Op))
	}
	// Output:
	// G_ARGUMENTS
	// G_CONSTANT
	// G_ADD
	// G_RETURN
}
