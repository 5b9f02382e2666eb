// Package asmtext reads the asm of an instruction, and finds the operands that it and the encoding name.
package asmtext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
)

// Fault is a mistake at a byte offset in one key of an instruction.
type Fault struct {
	Key     string // "asm" or "encoding"
	Offset  int
	Message string
}

func (f *Fault) Error() string { return "in its " + f.Key + ": " + f.Message }

// Faultf returns a Fault.
func Faultf(key string, offset int, format string, args ...any) *Fault {
	return &Fault{key, offset, fmt.Sprintf(format, args...)}
}

// Operand is where one entry of outs or ins lies among the operands of an instruction in MIR.
type Operand struct {
	Index, Count int // Count is over 1 for a fragment, and 0 for a fixed register
	Desc         mir.OperandDesc
}

// Find returns the operand that a key names at an offset. The name has no "$".
func Find(d *mir.InstrDesc, name, key string, offset int) (Operand, *Fault) {
	var names []string
	found, index := Operand{Index: -1}, 0
	for _, od := range slices.Concat(d.Outs, d.Ins) {
		if names = append(names, od.Name); od.Name == name && found.Index < 0 {
			found = Operand{Index: index, Desc: od}
		}
		if od.Fixed == 0 {
			if index++; od.Name == name {
				found.Count++
			}
		}
	}
	if found.Index < 0 {
		return found, Faultf(key, offset, "%s has no operand $%s%s", d.Name, name, diag.Suggest(name, slices.Values(names)))
	}
	return found, nil
}

// Piece is some text, and then perhaps an operand.
type Piece struct {
	Text     string
	Named    bool // there is an operand
	Operand  Operand
	Modifier string
	Offset   int // of the operand
}

// Parse splits an instruction's asm at each "$name" or "$name:modifier". "$$" is a dollar sign, and "$(name)" can
// stand before a letter.
func Parse(d *mir.InstrDesc) (pieces []Piece, fault *Fault) {
	word := func(s string) string {
		return s[:len(s)-len(strings.TrimLeft(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"))]
	}
	for rest := d.Asm; rest != ""; {
		text, after, named := strings.Cut(rest, "$")
		p := Piece{Text: text, Offset: len(d.Asm) - len(after) - 1}
		if rest = after; strings.HasPrefix(rest, "$") {
			p.Text, rest = text+"$", rest[1:]
		} else if p.Named = named; named {
			var bracket, closed bool
			rest, bracket = strings.CutPrefix(rest, "(")
			name := word(rest)
			if rest = rest[len(name):]; strings.HasPrefix(rest, ":") && word(rest[1:]) != "" {
				p.Modifier = word(rest[1:])
				rest = rest[1+len(p.Modifier):]
			}
			if bracket {
				if rest, closed = strings.CutPrefix(rest, ")"); !closed {
					return nil, Faultf("asm", p.Offset, `this "$(" is never closed`)
				}
			}
			if p.Operand, fault = Find(d, name, "asm", p.Offset); fault != nil {
				return nil, fault
			}
		}
		pieces = append(pieces, p)
	}
	return pieces, nil
}
