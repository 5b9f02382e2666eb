// Package reference holds what the generator has worked out about a target, in the form in which the docs
// site shows it.
package reference

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// Target is a compiled target.
type Target struct {
	*model.Target
	Compiled *mir.Machine // with its instructions
	Rules    []Rule       // by name, with those that come from a "does"
	Table    []Line
	Grid     []Row
	Warnings []*diag.Error
}

// Rule is a selection rule.
type Rule struct {
	*model.Rule
	Opcode      string // of its root, as patterns write it; "" if it can never match
	Cover, Cost int
	Needs       mir.Requirement // with what its instructions and classes need
	Emits       []string        // the target's instructions, with those that its fragments may emit
	Derived     bool            // it comes from the instruction of its name
}

// Line is one operation of the match table.
type Line struct {
	Address, Depth int
	Heading, Text  string
	Rule           *model.Rule // the rule or alternative that it accepts or comes from, or nil
}

// Row says at which types an opcode is selected.
type Row struct {
	Opcode string // as patterns write it
	Cells  []Cell
}

// Cell is an opcode at a type at which some rule takes it.
type Cell struct {
	Type     mir.Type    // a vector stands for all of its width, and 0 for an opcode without a type
	First    *model.Rule // the first rule that takes any of it
	Needs    []string    // the features with which rules take all of it or, if there is a hole, any of it
	Instead  []string    // other requirements with which rules take all of it
	Partly   []string    // and with which they take some, without Needs; "" is none
	Only     []string    // the vector types that rules take, unless they take all of the width
	Optional []string    // the other features that some rule asks for
	Example  []string    // if there is a hole, a heading and an instruction that no rule takes
	Holes    []*model.Rule
	Declared bool // Holes cover all that is not selected
}
