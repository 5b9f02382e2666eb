// Package compiled is what the generator knows of a target once it has built the table, as plain data for "tblgen verify".
// Nothing in it may be changed, so any number of goroutines can read it.
package compiled

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/typed"
)

// Program is a compiled target.
type Program struct {
	Target *model.Target
	Table  *table.Table // its Machine has the instructions, which that of Target lacks

	Rules         []*Rule     // by their index in Table.Rules
	Combines      []*Rule     // in Table.Combines
	Legalizations []*Rule     // in Table.Remedies, without the holes
	Fragments     []*Fragment // those that have a match and are not the prelude's, by name

	Values []*typed.Expr // by their index in Table.Values
}

// Kind tells rules apart.
type Kind uint8

// The kinds of rule.
const (
	Selection Kind = iota
	Combine
	Legalization
	Alternative // of a fragment
)

func (k Kind) String() string { return [...]string{"rule", "combine", "legalize", "fragment"}[k] }

// Rule is a record that has a match.
type Rule struct {
	*model.Rule
	Kind       Kind
	Derived    bool // it is made from the does of the instruction of its name
	Candidates []*Candidate

	Legalization *model.Legalization // of that kind only
	Remedy       table.Remedy        // likewise
	Fragment     *Fragment           // of an alternative
}

// Fragment is a named pattern, as a subroutine. Its slot 0 holds no instruction, but starts at the operand that it is called on.
type Fragment struct {
	Name         string
	Yields       bool // it has an emit
	Alternatives []*Rule
	Candidates   []*Candidate // of all of those, in the order in which they are tried
}

// Candidate is one way in which a rule applies.
type Candidate struct {
	Rule    *Rule
	Steps   []Step
	Actions []uint32 // as they follow its Accept in the code
	// Accepts are the addresses of its Accepts in Table.Code. There are none if nothing calls its fragment, or if an earlier
	// candidate takes all that it does.
	Accepts  []uint32
	Names    []Name
	Allows   map[uint8]mir.Flags // by slot, what its Allows actions ask for
	Generic  bool                // it has a Generic action
	Lanewise bool                // it is the variant for vectors of a lanewise rule
}

// Step is one check, as bytecode.Ops describes it.
type Step struct {
	Op        bytecode.Op
	A         uint8 // a slot or a table.Fact
	Ref       table.Ref
	Keys      []uint32 // of Dispatch, Def, Shape, Width and Switch: what passes
	Low, High int64    // of Range
	Arg       uint32   // of Set, Same, Name and Each
	Expr      *typed.Expr
	Callee    *Fragment
	Assumed   bool // of Cond: only a mistake in the rule would make it fail
}

// Name is what a rule calls a matched operand.
type Name struct {
	Name string // with its "$"
	Ref  table.Ref
}
