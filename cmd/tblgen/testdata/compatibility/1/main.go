// This program combines and selects input.mir with a package that was generated for table version 1.
package main

import (
	_ "embed"
	"log"
	"os"

	"example.com/outside/frozen"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
)

//go:embed input.mir
var input string

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	file, err := mirtext.Parse("input.mir", input)
	check(err)
	machine := frozen.Target.Machine()
	optimizer, selector := globalisel.NewOptimizer(frozen.Target, frozen.Target), globalisel.NewSelector(frozen.Target)
	out := []byte(file.Head())
	for i := range file.Len() {
		var editor mirtext.Editor
		var f mir.Function
		_, err := editor.Open(file, i)
		check(err)
		check(editor.Read(machine, &f))
		check(optimizer.Combine(&f))
		check(selector.Select(&f))
		out = editor.Append(out, &f)
	}
	_, err = os.Stdout.Write(out)
	check(err)
}
