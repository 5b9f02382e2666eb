// Package codegen takes selected functions to machine code: it allocates registers, lays out blocks and frames,
// encodes instructions, and writes ELF objects or assembly text.
//
// Nothing here knows any target. What a description cannot say comes from a Backend, which holds only mechanics:
// which instructions exist, and how each is written and encoded, is in the description.
package codegen

import (
	"debug/elf"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// Encoder turns instructions, whose registers are physical and whose stack objects are resolved, into bytes or text.
// It is made for one machine, and is safe for concurrent use.
type Encoder interface {
	// Check returns the first fault in the asm or the encoding of one of the machine's instructions.
	Check(op mir.Opcode) error
	// Encode appends an instruction, other than a terminator that names a block.
	Encode(c *Code, f *mir.Function, id mir.InstrID) error
	// BranchSize returns how many bytes a terminator that names a block needs, if that lies at the given distance from
	// its start. It is 0 if no form reaches so far. A longer form reaches all that a shorter one does. The size is also
	// enough for any distance up to reach, either way; that only saves questions, and can be 0.
	BranchSize(f *mir.Function, id mir.InstrID, distance int64) (size int, reach int64)
	// EncodeBranch writes such an instruction in the form that fills b.
	EncodeBranch(b []byte, f *mir.Function, id mir.InstrID, distance int64)
	// Print appends an instruction as GNU as reads it, with no indentation or last line end. name appends the symbol or
	// label of a global, block, pool entry or jump table, without offset or relocation.
	Print(b []byte, f *mir.Function, id mir.InstrID, name func([]byte, mir.Operand) []byte) ([]byte, error)
	// Pad fills b with instructions that do nothing.
	Pad(b []byte)
	// Format describes the object files of code that has the given features. They are nil for a module of data alone.
	Format(features *mir.FeatureSet) Format
}

// Code is encoded instructions.
type Code struct {
	Bytes      []byte
	References []Reference
}

// Reference is a place in code that the linker fills.
type Reference struct {
	At   int    // in Code.Bytes
	Type uint32 // of the ELF relocation
	// To is a global, a pool entry or a jump table, whose own offset is already in Addend. If it has no kind, the
	// reference is to the place in the same instruction that lies Addend bytes from At.
	To     mir.Operand
	Addend int64
}

// Format is what object files and assembly text need to know of a machine.
type Format struct {
	Machine elf.Machine
	Flags   uint32

	// The types of the relocations in data. Add and Subtract come in pairs, for 8, 16, 32 and 64 bits; they are 0 where
	// there are none.
	Absolute32, Absolute64, Relative32, Relative64 uint32
	Add, Subtract                                  [4]uint32
	// Call32 is the type of a call's relocation if, for a local callee, that means the same as Relative32. Otherwise it is 0.
	Call32 uint32
	// Large is the flag of the sections that the linker puts after all others, or 0 if there are none.
	Large elf.SectionFlag

	FunctionAlign int      // in bytes
	Directives    []string // the lines with which assembly text starts

	// For unwinding, by DWARF's numbers: on entry, the caller's stack pointer is EntryOffset above StackPointer, and
	// the return address lies between them if that is not 0.
	StackPointer, ReturnAddress, EntryOffset int
}
