// Package mapping reads the file in which an author says, once and by name, what the C++ parts of an LLVM
// target mean.
//
// Every text keeps its position in that file, through placeholders too, so that a fault in it can be reported
// there. A Mapping is safe for concurrent use, and its zero value maps nothing.
package mapping

import (
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// Format is the version of the mapping format.
const Format = 1

// Mapping is one mapping file. Records go by LLVM's names.
type Mapping struct {
	Target   diag.Text // the def of class Target that it is for, or ""
	Optional bool      // an entry may name a record that the .td lacks

	PointerSize  int   // or 0
	BigEndian    *bool // or nil
	DefaultCPU   diag.Text
	HardwareMode diag.Text

	Banks          []Bank // in order of preference
	Classes        Table[Class]
	Registers      Table[Register]
	PointerClasses Table[diag.Text] // the class of each PointerLikeRegClass
	Own            Table[bool]      // instructions that the author's files declare

	Complex    map[string]*Complex
	Transforms Table[*Expression] // of SDNodeXForms, over "value"
	Conditions Table[*Expression] // in place of a PatFrag's C++: over "value" for an immediate, or else "root"
	Predicates Table[diag.Text]   // each is true, false, or features with !, && and ||
	Accessors  Table[diag.Text]   // the same, or an integer, for a piece of a CondString
	Skip       Table[string]      // why the patterns that mention a record are left out

	nodes map[string][]*node
	state
}

// Bank is a register bank that takes the place of LLVM's of that name, or adds to them.
type Bank struct {
	Name    diag.Text
	Classes []diag.Text
}

// Class has what TableGen does not say of a register class. What is nil is not said here either.
type Class struct {
	Narrow                 []int
	Vectors, Masks, Clears *bool
	Requires               []diag.Text // features
}

// Register has what TableGen does not say of a register.
type Register struct {
	Reserved bool
	Flags    []string
}

// Complex is what a ComplexPattern matches.
type Complex struct {
	Name     diag.Text
	Fragment diag.Text // the fragment that stands for it; it yields the ComplexPattern's operands
	Forms    []*Form   // that fragment's alternatives, or nil if the author's files have them
}

// Form is one way to write a node or a ComplexPattern in generic operations.
type Form struct {
	Pos      diag.Pos
	Instance string // which expansion of its entry it is, or ""
	// Operands names a node's operands. Each is bound by Match, given by a Let, or "_" and not looked at.
	// Other names in Match are the form's own.
	Operands []string
	Match    *model.Pattern // shared between callers
	Where    []diag.Text
	Lets     []Let // by name
	Emit     []*model.Pattern
	Requires []diag.Text
}

// Let is a named expression.
type Let struct{ Name, Is diag.Text }

// Type is an inferred value type, as placeholders see it. The zero Type is that of a node without a result.
type Type struct {
	LLVM  string // "v4f32"
	Bits  int    // of the whole value
	Lanes int    // 0 for a scalar
	Float bool
}
