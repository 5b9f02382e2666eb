package mirtext_test

import (
	"fmt"
	"log"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/targets/x86"
)

// This reads each function of a file, and prints its instructions.
func Example() {
	file, err := mirtext.Parse("double.mir", `---
name: double
body: |
  bb.0:
    %x:_(s32) = COPY $edi
    %y:_(s32) = G_ADD %x, %x
    $eax = COPY %y(s32)
    RET 0, implicit $eax
...
`)
	if err != nil {
		log.Fatal(err)
	}
	var editor mirtext.Editor
	var f mir.Function
	for n := range file.Len() {
		header, err := editor.Open(file, n)
		if err == nil {
			err = editor.Read(x86.Target.Machine(), &f)
		}
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(header.Name + ":")
		for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
			fmt.Printf("%s\n", mirtext.AppendInstr(nil, &f, id))
		}
	}
	// Output:
	// double:
	// %x:_(s32) = COPY $edi
	// %y:_(s32) = G_ADD %x, %x
	// $eax = COPY %y(s32)
	// RET 0, implicit $eax
}
