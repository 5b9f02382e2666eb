//go:build linux && amd64

package jit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/combines"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/targets/x86/backend"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func Example() {
	word := mir.Passed{Type: mir.S64}
	b := mir.NewBuilder(x86.Target.Machine(), "share")
	in := b.Arguments(mir.Prototype{Arguments: []mir.Passed{word, word}, Results: []mir.Passed{word}})
	b.Call("log", mir.Prototype{Arguments: []mir.Passed{word}}, in[0])
	b.Return(b.Binary(mir.GSdiv, in[0], in[1]))

	compiler := must(jit.NewCompiler(x86.Target, must(backend.New(x86.Target.Machine())), jit.Options{
		Combines: combines.Target,
		Imports:  map[string]jit.Import{"log": jit.NewImport(func(n int64) { fmt.Println("sharing", n) })},
	}))
	program := must(compiler.Compile(nil, must(b.Finish())))
	share := must(jit.Func[func(context.Context, int64, int64) (int64, error)](program, "share"))
	fmt.Println(share(context.Background(), 12, 4))
	fmt.Println(share(context.Background(), 12, 0))
	fmt.Println(program.Close())
	// Output:
	// sharing 12
	// 3 <nil>
	// sharing 12
	// 0 in function share: integer division by zero
	// <nil>
}
