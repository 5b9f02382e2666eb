package model

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/predicates"
)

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

// Legalization is a [[legalize]] record, for one pattern of its match. That can be a lone word, which names an opcode.
type Legalization struct {
	Rule
	Remedy   table.RemedyKind
	Always   bool      // it applies even to what the rules select
	Var      diag.Text // the type that changes: x, y or z
	Bits     int       // its new width, or 0 for the nearest that the rules select
	Function string    // that it calls
	Library  bool      // it is one of those that every target has
}
