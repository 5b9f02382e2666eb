package eval_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/tblgen/tblgen/eval"
)

type Order struct {
	Price float64
	Count int
}

func Example() {
	large, err := eval.Compile[Order, bool]("Price * Count > 100")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(large.Run(&Order{Price: 12.5, Count: 10}))
	fmt.Println(large.Close())
	// Output:
	// true <nil>
	// <nil>
}

func ExampleProgram_RunBatch() {
	spare, err := eval.Compile[Order, int]("12 % Count")
	if err != nil {
		log.Fatal(err)
	}
	orders := []Order{{Count: 5}, {Count: 7}, {Count: 0}, {Count: 1}}
	results := make([]int, len(orders))
	n, err := spare.RunBatch(orders, results)
	fmt.Println(results[:n], errors.Is(err, eval.ErrDivisionByZero))
	if e, ok := errors.AsType[*eval.Error](err); ok {
		fmt.Printf("record %d fails at column %d\n", n, e.Column)
	}
	// Output:
	// [2 5] true
	// record 2 fails at column 4
}

func ExampleFallback() {
	const source = `string(Count) + " items"`
	_, err := eval.Compile[Order, string](source)
	fmt.Println(errors.Is(err, eval.ErrUnsupported))

	p, err := eval.Compile[Order, string](source, eval.Fallback())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Native())
	fmt.Println(p.Run(&Order{Count: 3}))
	// Output:
	// true
	// false
	// 3 items <nil>
}
