//go:build linux && amd64

package expr_test

import (
	"fmt"
	"log"
	"reflect"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/frontend/expr"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/targets/x86/backend"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func ExampleBuild() {
	type Grid struct {
		Cells [][3]int16
		Row   int
	}
	grid := expr.Param(0, reflect.TypeFor[*Grid]())
	cell := expr.Index(expr.Field(grid, "Cells"), expr.Field(grid, "Row"), expr.Const(2))
	tree := expr.DivFloor(cell, expr.Const(10))

	word := mir.Passed{Type: mir.S64}
	b := mir.NewBuilder(x86.Target.Machine(), "tens")
	params := b.Arguments(mir.Prototype{Arguments: []mir.Passed{{Type: mir.Pointer(0, 64)}}, Results: []mir.Passed{word, word}})
	result := must(expr.Build(b, tree, params, expr.Options{
		OnFault: func(b *mir.Builder, f expr.Fault) {
			b.Return(b.Constant(mir.S64, 0), b.Constant(mir.S64, int64(f.Kind)))
		},
	}))
	b.Return(result[0], b.Constant(mir.S64, 0))

	compiler := must(jit.NewCompiler(x86.Target, must(backend.New(x86.Target.Machine())), jit.Options{}))
	program := must(compiler.Compile(nil, must(b.Finish())))
	tens := must(jit.Func[func(*Grid) (int64, int64, error)](program, "tens"))
	for _, g := range []*Grid{{Cells: [][3]int16{{1, 2, -35}}}, {Row: 1}, nil} {
		if n, fault, err := tens(g); err != nil {
			log.Fatal(err)
		} else if fault != 0 {
			fmt.Println(expr.FaultKind(fault))
		} else {
			fmt.Println(n)
		}
	}
	fmt.Println(program.Close())
	// Output:
	// -4
	// index out of range
	// nil pointer
	// <nil>
}
