package td_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

// This loads a target that adds to the built-in riscv64, and has a mistake.
func ExampleLoadFS() {
	folder := fstest.MapFS{"mine/" + td.RootFile: {Data: []byte(`format = 1
name = "mine"
extends = "riscv64"

[[rule]]
name = "double"
match = "(add:s64 $x, $x"
emit = "(SLLI $x, 1)"
`)}}
	_, err := td.LoadFS(folder, "mine", targets.Sources)
	fmt.Println(err)
	// Output:
	// mine/target.toml:7:25: expected "," or ")", but the pattern ends
	//   match = "(add:s64 $x, $x"
	//                           ^
}

func ExampleLoad() {
	description, err := td.Load("../examples/toy32")
	if err != nil {
		log.Fatal(err)
	}
	program, err := selector.Compile(description)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(program.Target().Machine().PointerBits)
	// Output: 32
}
