// Package legalize rewrites generic instructions until a target's rules can select them all.
//
// Rules decide what becomes of each instruction, and a Pass does it. A rewrite keeps the registers that the old
// instruction read and defined, and joins them to the new ones by artifacts: extensions, truncations, merges and
// unmerges. So the function is well formed after every step, and blocks can be taken in any order. Artifacts mostly
// cancel, and the rules are asked only about those that are left at the end.
//
// A width is native if the target can add at it, and the word is the greatest of those. Anything wider is wide.
package legalize

import "github.com/tblgen/tblgen/globalisel/mir"

// Kind says what is to be done with an instruction.
type Kind uint8

// The kinds of action.
const (
	Legal    Kind = iota // leave it
	Alike                // and all with its opcode, its kind of access, and its types and predicates among the first three operands, until Pass.Forget
	Widen                // do it with type Var made Bits wide
	Narrow               // do it on pieces of type Var that are Bits wide
	Library              // call the function Name
	Expand               // pass it to Rules.Expand
	Replaced             // Rules.Decide has rewritten it
	Stuck                // fail, for Reason
)

// Action is a decision about one instruction.
type Action struct {
	Kind   Kind
	Var    uint8 // which type of the signature: 0 for x, 1 for y
	Bits   int
	Name   string // "memcpy", or "&memcpy", which saves an allocation
	Reason string
}

// Rules are what a target wants done.
type Rules interface {
	// Decide says what to do with a generic instruction. If that is Replaced, it has put new instructions before
	// id, which define the registers that id did, and has removed id.
	Decide(f *mir.Function, id mir.InstrID) Action
	// Expand replaces an instruction likewise, or reports that it cannot.
	Expand(f *mir.Function, id mir.InstrID) bool
	// Legal reports whether an opcode can be selected when all its types are t.
	Legal(op mir.Opcode, t mir.Type) bool
}
