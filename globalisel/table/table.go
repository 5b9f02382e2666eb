// Package table defines the match table: the byte code and the data that a generator makes from a
// target, and that package globalisel runs.
//
// It is exported because generated packages are written in its terms; other programs have no need of
// it. The operations of the byte code are private to this module.
package table

import "github.com/tblgen/tblgen/globalisel/mir"

// Table is a compiled target.
type Table struct {
	Version int
	Machine *mir.Machine
	Code    []uint32
	Packed  []string // in a generated package, the code as stretches of text, in the place of Code
	Select  uint32   // where the code that selects an instruction starts
	Map     uint32   // where the code that offers its bank mappings starts

	Folds uint32 // where the code of the combines that need to build nothing starts

	Legal     uint32 // where the code starts that accepts what is sure to be selected
	Always    uint32 // and that of the remedies that apply even so
	Otherwise uint32 // and that of the remedies for the rest

	Remedies     []Remedy
	Combines     []Rule
	Transitions  []Transition
	States       []State
	Rules        []Rule
	Mappings     []Mapping
	Homes        []Home
	Leanings     []Leaning // by opcode
	Requirements []mir.Requirement
	Names        []string
	Maps         [][]int64 // by mir.Predicate
	Conds        []func(*Match) bool
	Values       []func(*Match) int64
	Checks       []Checks // in a generated package, for the opcodes that ordinary code has
}

// Rule is what the table knows of a rule beside its code.
type Rule struct {
	Name     string
	Source   string        // file:line
	Clobbers []mir.PhysReg // the registers that its instructions may write
	Frame    mir.FrameFlags
}

// Transition is the part of the combines' automaton for one opcode. An instruction's state follows from the classes
// of at most three operands: each filter gives a digit, and the digits together an index in Next.
type Transition struct {
	Op      mir.Opcode
	Filters []Filter
	Next    []uint16 // in Table.States
}

// Filter keeps of an operand's class only what one place of one opcode cares for.
type Filter struct {
	Operand uint32
	Base    uint32   // the number of different digits
	Digits  []uint16 // by class
}

// State stands for the patterns, and parts of patterns, whose opcodes an instruction fits.
type State struct {
	Class   uint16   // what its users need to know of that
	Entries []uint32 // where the code of the combines that may match starts, in order
}

// Mapping gives each operand of an instruction a bank.
type Mapping struct {
	Banks []mir.BankID // by operand, with the last repeated; 0 where any will do
	Cost  int
}

// Home says that some rule selects an opcode with a value of some width in some bank.
type Home struct {
	Op       mir.Opcode
	Bank     mir.BankID
	Bits     int
	Vector   bool
	Requires uint16 // in Table.Requirements
}

// Leaning sums up an opcode's mappings for ordinary values: scalars of up to 64 bits that the first bank
// holds. It spares most instructions a visit to the code.
type Leaning uint8

// The leanings.
const (
	Elsewhere    Leaning = iota // the code must be asked
	PrefersFirst                // the first mapping that applies has every operand in the first bank
	OnlyFirst                   // and there is no other
)
