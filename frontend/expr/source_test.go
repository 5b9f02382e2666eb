package expr_test

import (
	"fmt"
	"reflect"

	"github.com/tblgen/tblgen/frontend/expr"
)

func ExampleParse() {
	type order struct {
		Price float32
		Count uint8
	}
	for _, source := range []string{"-Count", "Count * 2", "max(Price, 0)", "Count & 1"} {
		tree, err := expr.Parse(source, reflect.TypeFor[order]())
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(source, "has type", tree.Type())
	}
	// Output:
	// -Count has type uint8
	// Count * 2 has type int
	// max(Price, 0) has type float64
	// expression:1:7: expressions have no "&"; write bitand(a, b), or && between conditions
	//   Count & 1
	//         ^
}
