// Tiny compiles a small language to machine code, and runs it in this process. It shows how a front end uses mir.Builder
// and package jit.
//
//	go run ./examples/tiny [-timeout 10s] examples/tiny/programs/primes.tiny
//
// Every value is a 64-bit integer that wraps, and any but 0 is true. A program starts at main, and a function that reaches
// its end returns 0. print(x) writes a line. Numbers, comments and the precedence of operators are Go's.
//
//	program    = { "func" name "(" [ name { "," name } ] ")" block }
//	block      = "{" { statement } "}"
//	statement  = [ "var" ] name "=" expression ";" | call ";" | "return" expression ";" | "while" expression block | if
//	if         = "if" expression block [ "else" ( block | if ) ]
//	expression = operand { ( "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%" ) operand }
//	operand    = number | name | call | "(" expression ")" | ( "-" | "!" ) operand
//	call       = name "(" [ expression { "," expression } ] ")"
//
// A program can have 256 KiB, and nest 200 deep.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/targets/combines"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/targets/x86/backend"
)

func main() {
	timeout := flag.Duration("timeout", 10*time.Second, "stop the program after this long")
	if flag.Parse(); flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: tiny [-timeout 10s] FILE")
		os.Exit(2)
	}
	source, err := os.Open(flag.Arg(0))
	if err == nil {
		err = errors.Join(run(source.Name(), source, os.Stdout, *timeout), source.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(name string, source io.Reader, out io.Writer, timeout time.Duration) error {
	functions, err := translate(x86.Target.Machine(), name, source)
	if err != nil {
		return err
	}
	compiler, err := newCompiler(out)
	if err != nil {
		return err
	}
	program, err := compiler.Compile(nil, functions...)
	if err != nil {
		return err
	}
	start, err := jit.Func[func(context.Context) (int64, error)](program, "main")
	if err == nil {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		_, err = start(ctx)
	}
	return errors.Join(err, program.Close())
}

func newCompiler(out io.Writer) (*jit.Compiler, error) {
	x86Backend, err := backend.New(x86.Target.Machine())
	if err != nil {
		return nil, err
	}
	printLine := jit.NewImport(func(x int64) (int64, error) {
		_, err := fmt.Fprintln(out, x)
		return x, err
	})
	return jit.NewCompiler(x86.Target, x86Backend, jit.Options{Combines: combines.Target, Imports: map[string]jit.Import{"print": printLine}})
}
