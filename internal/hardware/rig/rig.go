// Package rig is what package hardware must know of a machine to run its instructions one at a time. A back end gives one
// through its mechanics.
//
// A driver runs a list of records. Each names a probe: a function that loads registers from the record, runs one instruction,
// and stores the registers that it wrote.
package rig

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// A record starts with these words, of 64 bits each. What follows its window is up to the probe.
const (
	Probe      = 8 * iota // its address, or 0 after the last record
	Size                  // of the record
	OutputSize            // how much of it, from Flags on, the driver writes to standard output once the probe has returned
	Place                 // the address to which the window is copied before the probe runs, and from which it is copied back
	WindowSize
	Flags // the flags register, before and then after
	Taken // a probe makes it other than 0 if its instruction branches
	Window
)

// Giver is the mechanics of a back end that has a rig.
type Giver interface {
	// Rig returns the rig for a processor that has some features, or an error if the machine lacks what that needs.
	Rig(m *mir.Machine, features *mir.FeatureSet) (*Rig, error)
}

// Rig is how probes are built and run on one machine, under Linux.
type Rig struct {
	// Driver is code that starts a process, wherever it lies, and ends it. The address of the first record follows it. It
	// forbids a core dump, and limits its own time.
	Driver string
	Record mir.PhysReg   // it points to the record while a probe runs
	Kept   []mir.PhysReg // those that no operand may have, beyond the reserved and the preserved
	Return mir.Opcode

	// Whole returns the widest register that can be loaded and stored and whose low bits are r, or 0 if there is none.
	Whole func(r mir.PhysReg) mir.PhysReg
	// Load and Store move such a register from and to an offset in the record. They leave the flags as they are.
	Load, Store func(c *cursor.Cursor, whole mir.PhysReg, offset int64)

	FlagsRegister mir.PhysReg
	FlagBits      map[string]int // where each flag lies in the word Flags

	// Addresses has the forms of the operand that is an address, each with as many parts as that has.
	Addresses [][]Part
	Aligned   bool // every access must be aligned to its size

	// Emulator is the command that runs a static program where this processor cannot, and Emulated the features that it has.
	Emulator, Emulated []string
	Excuse             Excuse // for that emulator, or nil
}

// Excuse returns what is wrong with an emulator, if it is known to run an instruction wrongly on some operands, and otherwise "".
// It gets the bytes of each register and number that the instruction takes, and then those of its memory. A mismatch on such
// operands counts for nothing.
type Excuse func(instruction string, operands [][]byte) string

// Part is one of the operands that make up an address. The zero Part is no register.
type Part struct {
	Register    bool
	Number      bool
	Least, Most int64 // of a number
}

// Between returns the part that is any number of a range.
func Between(least, most int64) Part { return Part{Number: true, Least: least, Most: most} }

// Add adds an instruction of the machine, with the registers that its description says it writes and reads as well.
func Add(c *cursor.Cursor, op mir.Opcode, results int, operands ...mir.Operand) {
	d := c.F.Machine.Desc(op)
	for _, r := range d.Defs {
		operands = append(operands, r.Operand(mir.Def|mir.Implicit))
	}
	for _, r := range d.Uses {
		operands = append(operands, r.Operand(mir.Implicit))
	}
	c.Instr(op, results, operands...)
}
