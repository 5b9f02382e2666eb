//go:build js && wasm

// Command wasm is the playground of a static docs site. It runs in a worker, and gives that a function from a
// request to a response, both in JSON.
package main

import (
	"syscall/js"

	"github.com/tblgen/tblgen/internal/site/playground"
)

func main() {
	js.Global().Set("tblgenAnswer", js.FuncOf(func(_ js.Value, args []js.Value) any {
		return string(playground.Answer([]byte(args[0].String())))
	}))
	select {}
}
