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
	b.WriteString(`// The opcodes that every target has, each with its name in MIR and its results and operands. There x, y and z stand for
// types, ptr for a pointer type, and "..." repeats what stands before it. Those that LLVM has mean what they do there.
const (
_ Opcode = iota
`)
	for line := range strings.Lines(string(text)) {
		if line[0] == '#' {
			continue
		}
		fields := strings.Split(line, "|")
		name := strings.TrimSpace(fields[0])
		if name == strings.ToLower(name) {
			name = "G_" + strings.ToUpper(name)
		}
		for word := range strings.SplitSeq(strings.ToLower(name), "_") {
			b.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
		b.WriteString(" // " + name + ": " + strings.TrimSpace(fields[1]) + "\n")
	}
	b.WriteString("numOpcodes\n)\n\n// This does not compile once they reach the numbers that generated packages use.\nconst _ = FirstTarget - numOpcodes\n")
	src, err := format.Source([]byte(b.String()))
	if err != nil {
		return err
	}
	return atomicfile.Write("opcodes_gen.go", func(w io.Writer) error {
		_, err := w.Write(src)
		return err
	})
}
