package codegen_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/frontend/llvmir"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/riscv64"
	"github.com/tblgen/tblgen/targets/riscv64/backend"
)

// This takes one function from generic MIR to the text of its instructions.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	machine := riscv64.Target.Machine()
	file, err := llvmir.Parse("next.ll", "define i64 @next(i64 %x) nounwind {\n  %y = add i64 %x, 1\n  ret i64 %y\n}", machine)
	check(err)
	var f mir.Function
	check(new(llvmir.Translator).Translate(file, 0, &f))

	b, err := backend.New(machine)
	check(err)
	generator := codegen.NewGenerator(b)
	generator.Prepare(&f)
	check(globalisel.NewLegalizer(riscv64.Target).Legalize(&f))
	check(globalisel.NewSelector(riscv64.Target).Select(&f))
	check(generator.Allocate(&f))
	check(generator.Finish(&f))

	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		text, err := b.Encoder.Print(nil, &f, id, nil)
		check(err)
		fmt.Println(string(text))
	}
	// Output:
	// addi a0, a0, 1
	// ret
}
