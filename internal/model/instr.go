package model

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/predicates"
)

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

// Expansion is what a pseudo-instruction becomes once registers are allocated.
type Expansion struct {
	By    diag.Text // the operand whose value chooses among the cases, or "" if there is only one
	Cases []ExpansionCase
}

// ExpansionCase is the steps for one value of an operand.
type ExpansionCase struct {
	Value *Pattern // or nil
	Steps []Step
}

// Step is an instruction, or else a label.
type Step struct {
	Instr *Pattern
	Label diag.Text
}
