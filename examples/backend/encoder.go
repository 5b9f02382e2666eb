package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// Every instruction has its number in byte 0, its registers from byte 1 on, and then these.
const (
	distanceAt  = 4 // 32 bits: from its start to a block or a global
	immediateAt = 8 // 64 bits
	instrSize   = 16
)

// relative32 is the one type of relocation: the distance from its place to a symbol, plus an addend.
const relative32 = 1

// encoder reads the "encoding" and "asm" of each instruction in the description.
type encoder struct{ m *mir.Machine }

func (e encoder) number(op mir.Opcode) (byte, error) {
	n, err := strconv.ParseUint(e.m.Desc(op).Encoding, 10, 8)
	if err != nil {
		return 0, fmt.Errorf("the encoding of %s must be a byte: %w", e.m.OpName(op), err)
	}
	return byte(n), nil
}

func (e encoder) Check(op mir.Opcode) error {
	_, err := e.number(op)
	return err
}

// explicit leaves out the operands that only say what else a call or a return reads and writes.
func (e encoder) explicit(f *mir.Function, id mir.InstrID) []mir.Operand {
	d := e.m.Desc(f.Instrs[id].Op)
	return f.Ops(id)[:len(d.Outs)+len(d.Ins)]
}

// fill writes all of an instruction but its distance.
func (e encoder) fill(b []byte, f *mir.Function, id mir.InstrID) (err error) {
	clear(b)
	b[0], err = e.number(f.Instrs[id].Op)
	next := 1
	for _, o := range e.explicit(f, id) {
		switch o.Kind {
		case mir.KindPhys:
			b[next] = sp
			if name := e.m.Registers[o.Index].Name; name != "sp" {
				b[next] = name[1] - '0'
			}
			next++
		case mir.KindImm:
			binary.LittleEndian.PutUint64(b[immediateAt:], uint64(o.Imm))
		}
	}
	return err
}

func (e encoder) Encode(c *codegen.Code, f *mir.Function, id mir.InstrID) error {
	start := len(c.Bytes)
	c.Bytes = append(c.Bytes, make([]byte, instrSize)...)
	for _, o := range e.explicit(f, id) {
		if o.Kind == mir.KindGlobal {
			c.References = append(c.References, codegen.Reference{At: start + distanceAt, Type: relative32, To: o, Addend: o.Imm + distanceAt})
		}
	}
	return e.fill(c.Bytes[start:], f, id)
}

// BranchSize has nothing to choose: one form reaches all of a function.
func (encoder) BranchSize(*mir.Function, mir.InstrID, int64) (size int, reach int64) {
	return instrSize, 1<<31 - 1
}

func (e encoder) EncodeBranch(b []byte, f *mir.Function, id mir.InstrID, distance int64) {
	_ = e.fill(b, f, id) // Check has refused a bad encoding
	binary.LittleEndian.PutUint32(b[distanceAt:], uint32(distance))
}

// Print puts each operand in the place of its name. The two of an address share one name, and are joined by "+".
func (e encoder) Print(b []byte, f *mir.Function, id mir.InstrID, name func([]byte, mir.Operand) []byte) ([]byte, error) {
	d := e.m.Desc(f.Instrs[id].Op)
	described, parts := slices.Concat(d.Outs, d.Ins), map[string][]string{}
	for i, o := range e.explicit(f, id) {
		var text string
		switch o.Kind {
		case mir.KindPhys:
			text = e.m.Registers[o.Index].Name
		case mir.KindImm:
			text = strconv.FormatInt(o.Imm, 10)
		default:
			text = string(name(nil, o))
		}
		parts[described[i].Name] = append(parts[described[i].Name], text)
	}
	return append(b, os.Expand(d.Asm, func(operand string) string { return strings.Join(parts[operand], "+") })...), nil
}

// Pad uses instruction 0, which does nothing.
func (encoder) Pad(b []byte) { clear(b) }

func (encoder) Format(*mir.FeatureSet) codegen.Format {
	return codegen.Format{Relative32: relative32, FunctionAlign: instrSize, StackPointer: sp}
}
