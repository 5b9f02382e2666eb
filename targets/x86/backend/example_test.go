package backend_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/targets/x86/backend"
)

// A back end goes with its target to compile.IR or jit.NewCompiler.
func ExampleNew() {
	b, err := backend.New(x86.Target.Machine())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(b.Architecture)
	// Output: x86_64
}
