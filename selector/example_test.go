package selector_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

// This loads a target's folder at run time, and selects a function that is read from text.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	description, err := td.Load("../examples/toy32")
	check(err)
	program, err := selector.Compile(description)
	check(err)
	target := program.Target()

	file, err := mirtext.Parse("double.mir", `---
name: double
body: |
  bb.0:
    %x:_(s32) = COPY $r0
    %y:_(s32) = G_ADD %x, %x
    $r0 = COPY %y(s32)
    RET implicit $r0
...
`)
	check(err)
	var editor mirtext.Editor
	var f mir.Function
	_, err = editor.Open(file, 0)
	check(err)
	check(editor.Read(target.Machine(), &f))
	check(file.Locate(globalisel.NewSelector(target).Select(&f)))
	fmt.Print(string(editor.Append(nil, &f)))
	// Output:
	// ---
	// name: double
	// legalized:       true
	// regBankSelected: true
	// selected:        true
	// registers:       []
	// body:             |
	//   bb.0:
	//     %x:int = COPY $r0
	//     %y:int = ADD %x, %x
	//     $r0 = COPY %y
	//     RET implicit $r0
	// ...
}
