// Backend compiles LLVM IR for a made-up machine, and runs it. It shows all that a new architecture needs: a description,
// in target.toml, a codegen.Encoder and a codegen.Mechanics.
//
//	go run ./examples/backend [-S] examples/backend/fibonacci.ll
//
// It prints what main returns or, with -S, the assembly text. Its linker knows only functions, so a program can have no global
// variables, and nothing for which the compiler would call a library, such as a division.
package main

import (
	"bytes"
	"embed"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

// The description is loaded as the program starts. With "tblgen gen", it would be a package.
//
//go:embed target.toml
var folder embed.FS

func main() {
	assembly := flag.Bool("S", false, "print assembly text, and run nothing")
	if flag.Parse(); flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: backend [-S] FILE.ll")
		os.Exit(2)
	}
	text, err := os.ReadFile(flag.Arg(0))
	if err == nil && *assembly {
		err = build(os.Stdout, flag.Arg(0), string(text), compile.Assembly)
	} else if err == nil {
		err = run(os.Stdout, flag.Arg(0), string(text))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func build(w io.Writer, name, text string, form compile.Form) error {
	description, _ := td.LoadFS(folder, ".") // Compile reports its faults too
	program, err := selector.Compile(description)
	if err != nil {
		return err
	}
	target := program.Target()
	m := target.Machine()
	backend := codegen.Backend{Architecture: "vm", Encoder: encoder{m}, NewMechanics: func() codegen.Mechanics { return newMechanics(m) }}
	for _, in := range m.Instrs {
		if err := backend.Encoder.Check(m.Opcode(in.Name)); err != nil {
			return err
		}
	}
	return compile.IR(w, name, text, target, backend, compile.Options{Form: form, Verify: true})
}

func run(w io.Writer, name, text string) error {
	var object bytes.Buffer
	if err := build(&object, name, text, compile.Object); err != nil {
		return err
	}
	code, entry, err := link(object.Bytes())
	if err != nil {
		return err
	}
	result, err := execute(code, entry)
	if err == nil {
		_, err = fmt.Fprintln(w, result)
	}
	return err
}
