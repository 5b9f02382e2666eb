// Command filter copies the lines of JSON for which an expression holds:
//
//	go run ./examples/filter 'price * count > 100 && customer.country in ["DE", "FR"]' < examples/filter/orders.jsonl
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tblgen/tblgen/eval"
)

// Order is one line. An expression knows each field by its expr tag.
type Order struct {
	ID       int       `expr:"id"`
	Price    float64   `expr:"price"`
	Count    int32     `expr:"count"`
	Express  bool      `expr:"express"`
	Ratings  []int     `expr:"ratings"`
	Customer *Customer `expr:"customer"`
}

// Customer is who placed an order.
type Customer struct {
	Name    string `expr:"name"`
	Country string `expr:"country"`
}

const batchSize = 1024

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: filter EXPR < orders.jsonl")
		os.Exit(2)
	}
	if err := filter(os.Stdout, os.Stdin, os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// filter stops at the first line that cannot be read or judged, having written the matches before it.
func filter(w io.Writer, r io.Reader, condition string) (err error) {
	program, err := eval.Compile[Order, bool](condition, eval.Fallback())
	if err != nil {
		return err
	}
	in, out := bufio.NewScanner(r), bufio.NewWriter(w)
	defer func() { err = errors.Join(err, out.Flush(), program.Close()) }()

	keep := make([]bool, batchSize)
	for first := 1; ; first += batchSize {
		lines, orders, unread := readBatch(in)
		n, err := program.RunBatch(orders, keep)
		for i, line := range lines[:n] {
			if keep[i] {
				_, _ = fmt.Fprintln(out, line) // Flush reports an error
			}
		}
		if fault, ok := errors.AsType[*eval.Error](err); ok {
			return fmt.Errorf("line %d: %w", first+n, fault)
		}
		if err := errors.Join(err, unread); err != nil {
			return fmt.Errorf("line %d: %w", first+n, err)
		}
		if n < batchSize {
			return nil
		}
	}
}

func readBatch(in *bufio.Scanner) (lines []string, orders []Order, err error) {
	for len(orders) < batchSize && in.Scan() {
		var order Order
		if err := json.Unmarshal(in.Bytes(), &order); err != nil {
			return lines, orders, err
		}
		lines, orders = append(lines, in.Text()), append(orders, order)
	}
	return lines, orders, in.Err()
}
