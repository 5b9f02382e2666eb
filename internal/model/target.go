package model

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/predicates"
)

// Target is a loaded description.
type Target struct {
	// Machine has everything but instructions, whose operands depend on what fragments yield.
	Machine    *mir.Machine
	Flags      map[mir.PhysReg][]string // the named bits of each flags register
	Relocs     map[string]uint16        // to an index in Machine.Relocs
	Immediates map[string]*Immediate
	Enums      map[string]*Enum
	Maps       map[string]*Map
	Operands   map[string][]*Pattern // the types, each a word, for which a name stands in an instruction's ins
	Conditions map[string]predicates.Named
	Fragments  map[string][]*Rule // the alternatives of each
	Instrs     []*Instr           // by name
	Rules      []*Rule
	Combines   []*Rule
	Intrinsics []*Intrinsic
	Holes      []*Rule             // what is meant to have no rule; the Doc of each is the reason
	Opcodes    []*Opcode           // as in Machine.Generic
	Features   []Record            // as in Machine.Features
	Classes    []Record            // as in Machine.Classes
	Files      []File              // in the order in which they were read, even if they are at fault
	Sought     []string            // the paths that were looked for, but for built-in ones, whether or not they were there
	Globs      []string            // and the patterns
	LeftOut    map[string]diag.Pos // the inherited instructions that "without" names, and where
	Thinned    []*Pattern          // what the rules and instructions that it names would have matched
	Faults     Faults

	Yields          map[string]*Yield       // by fragment
	Contents        map[mir.PhysReg]Content // of the registers of which anything is known
	Clearing        map[mir.ClassID]bool    // the classes whose writes clear the rest of a register
	RelocMeanings   map[uint16]Meaning      // by index in Machine.Relocs
	AcquireIsSeqCst bool                    // a load that acquires is sequentially consistent

	Backend       diag.Pos        // where the target names it
	Legalizations []*Legalization // in the order in which they are tried
}

// File is a file of a description.
type File struct {
	*diag.File
	Builtin bool // it belongs to a built-in target that this one extends, or is the prelude
}

// Record is what every named part of a description has.
type Record struct {
	Name     string
	Doc      string
	Pos      diag.Pos
	Instance string // which expansion of a template it is, or ""
	Unused   string // why it is there though nothing uses it

	Inherited bool // it comes from the prelude, or from a target that this one extends
	Faulty    bool // some of its keys could not be read
}

// Opcode is a generic opcode that a target declares.
type Opcode struct {
	Record
	Signature string
	Names     []diag.Text // of the results and then the operands; empty where the signature gives none
	Does      []Meaning
}

// Immediate is a type of immediate operand.
type Immediate struct {
	Record
	Bits  int
	Where *predicates.Source // on "value", or nil
}

// Enum is a type of operand whose values have names.
type Enum struct {
	Record
	Values []EnumValue // by name
}

// EnumValue is one value of an Enum.
type EnumValue struct {
	Name  string
	Value int64
	Does  *Pattern // the condition on flags that it stands for, or nil
}

// Map turns a compare's predicate into a value of an enum.
type Map struct {
	Record
	Entries []MapEntry
}

// MapEntry is one pair of a Map.
type MapEntry struct{ From, To diag.Text }

// Sealed gives the type that embeds it records that only Of can reach.
type Sealed struct{ records Target }

func (s *Sealed) open() *Target { return &s.records }

// Of returns the records of a *td.Target.
func Of(t interface{ open() *Target }) *Target { return t.open() }
