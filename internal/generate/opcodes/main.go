// Command opcodes writes the Go constants for the opcodes that opcodes.txt lists. It imports none of
// what it generates, so a stale file cannot break it.
package main

import (
	"go/format"
	"io"
	"log"
	"os"
	"strings"

	"github.com/tblgen/tblgen/internal/atomicfile"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	text, err := os.ReadFile("opcodes.txt")
	if err != nil {
		return err
	}
	var b strings.Builder
	b.WriteString("// Code generated from opcodes.txt. DO NOT EDIT.\n\npackage mir\n\n")
	b.WriteString("// The opcodes that every target has. GPtrAdd is LLVM's G_PTR_ADD, and Copy its COPY.\nconst (\n_ Opcode = iota\n")
	for line := range strings.Lines(string(text)) {
		if line[0] == '#' {
			continue
		}
		name := strings.Fields(line)[0]
		if name == strings.ToLower(name) {
			b.WriteString("G")
		}
		for word := range strings.SplitSeq(strings.ToLower(name), "_") {
			b.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
		b.WriteString("\n")
	}
	b.WriteString("numOpcodes\n)\n")
	src, err := format.Source([]byte(b.String()))
	if err != nil {
		return err
	}
	return atomicfile.Write("opcodes_gen.go", func(w io.Writer) error {
		_, err := w.Write(src)
		return err
	})
}
