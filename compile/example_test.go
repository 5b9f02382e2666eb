package compile_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"log"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/frontend/llvmir"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/targets/x86/backend"
)

const answer = `
define i32 @answer() {
  ret i32 42
}`

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func printCode(object []byte) {
	fmt.Printf("% x\n", must(must(elf.NewFile(bytes.NewReader(object))).Section(".text").Data()))
}

func ExampleIR() {
	var object bytes.Buffer
	if err := compile.IR(&object, "answer.ll", answer, x86.Target, must(backend.New(x86.Target.Machine())), compile.Options{}); err != nil {
		log.Fatal(err)
	}
	printCode(object.Bytes())
	// Output: b8 2a 00 00 00 c3
}

// The steps of IR one by one, here without optimizing.
func Example_steps() {
	b := must(backend.New(x86.Target.Machine()))
	file := must(llvmir.Parse("answer.ll", answer, x86.Target.Machine()))
	var translator llvmir.Translator
	legalizer, selector := globalisel.NewLegalizer(x86.Target), globalisel.NewSelector(x86.Target)
	generator, assembler := codegen.NewGenerator(b), codegen.NewAssembler(b.Encoder)

	var f mir.Function
	var pieces []*codegen.Piece
	for n := range file.Len() {
		if err := translator.Translate(file, n, &f); err != nil {
			log.Fatal(err)
		}
		generator.Prepare(&f)
		for _, step := range []func(*mir.Function) error{legalizer.Legalize, selector.Select, generator.Allocate, generator.Finish} {
			if err := step(&f); err != nil {
				log.Fatal(file.Locate(err))
			}
		}
		pieces = append(pieces, must(assembler.Assemble(&file.Module, &f)))
	}
	var object bytes.Buffer
	if err := codegen.WriteObject(&object, b.Encoder, &file.Module, pieces); err != nil {
		log.Fatal(err)
	}
	printCode(object.Bytes())
	// Output: b8 2a 00 00 00 c3
}
