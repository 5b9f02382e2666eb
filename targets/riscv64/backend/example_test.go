package backend_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/targets/riscv64"
	"github.com/tblgen/tblgen/targets/riscv64/backend"
)

// A back end goes with its target to compile.IR or jit.NewCompiler.
func ExampleNew() {
	b, err := backend.New(riscv64.Target.Machine())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(b.Architecture)
	// Output: riscv64
}
