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

// Precedence is what a selection rule says of its place in the order, beside its cost.
type Precedence struct {
	AddedComplexity int // on top of three for each instruction that it covers; the greater sum goes first
	Rank            int // at the same complexity and cost, the lower goes first
}

// Rule is a selection rule, a combine, or one alternative of a fragment.
type Rule struct {
	Record
	Precedence
	Match    *Pattern // nil for a fragment that is only for use in emit
	Where    []*predicates.Source
	Lets     map[string]*predicates.Source
	Emit     []*Pattern // nil for a fragment without one
	Requires mir.Requirement
	Cost     int         // or -1 for the sum of what it emits
	Beats    []diag.Text // the rules that it goes before where they would tie; "*" stands for any text
	Frame    mir.FrameFlags
	Inexact  mir.Flags // of a combine, the flags that each floating-point operation of its match must have
	Lanewise bool      // a combine or a lowering holds for each lane of a vector too
	Prelude  bool
	Unproved string // why it cannot be proved, or ""
}

// Instr is a target instruction.
type Instr struct {
	Record
	Precedence               // of the rule that Does makes
	Outs, Ins     []*Pattern // each a constraint and a name
	Tied          []Tie
	Defs, Uses    []mir.PhysReg
	Does          []Meaning // of the whole instruction if Name is empty, or else of each result
	Sets          []Meaning // of each flag that it leaves a known value in
	Selects       bool      // Does is also a pattern that selects it, if it can be
	Defaults      []Meaning // what that pattern's rule emits for the operands that Does leaves out
	Where         []*predicates.Source
	Lets          map[string]*predicates.Source // the masks that Does names
	Requires      mir.Requirement
	Cost          int
	Beats         []diag.Text
	Align         int
	Props         mir.Props
	Opaque        bool // it has "properties", even if none, and so need not say what it does
	Flags         mir.Flags
	Frame         mir.FrameFlags
	Preserves     string
	Asm, Encoding diag.Text
	Expansion     *Expansion // or nil
	Ordering      Ordering
	Otherwise     *Pattern // what a lane of its first result holds where Does gives poison, or nil
	Clears        *bool    // whether it clears the rest of its results' registers, or nil if their classes say
}

// Tie says that a result overwrites an operand.
type Tie struct{ Out, In diag.Text }

// Meaning says what a result or flag is, in generic operations.
type Meaning struct {
	Name diag.Text
	Is   *Pattern
}
