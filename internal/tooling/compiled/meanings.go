package compiled

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/typed"
)

// Meanings is all that a target says of what its own instructions, opcodes and operands mean.
type Meanings struct {
	Target  *model.Target
	Machine *mir.Machine // with the instructions

	Instrs  []*Instr           // as in Machine.Instrs
	Opcodes []*Opcode          // as in Machine.Generic
	Yields  map[string]*Yield  // by fragment
	Enums   map[string][]*Tree // for each of Values, in an enum of conditions on flags
	Relocs  []*Tree            // as in Machine.Relocs; nil where none is given

	Intrinsics Intrinsics
}

// Instr is the meaning of a target instruction.
type Instr struct {
	*model.Instr
	Results   []Place // Outs, and then Defs
	Operands  []Place // Ins
	Effect    *Tree   // the does of one that has no result
	Otherwise *Tree
	Flags     map[string]*Tree       // Sets
	Values    map[string]*typed.Expr // Lets, in which a Ref is an index into Operands
	MemBits   int                    // of its access, or 0
}

// Place is a named operand or result.
type Place struct {
	Name         string
	First, Count int // which of the instruction's operands it is; only a fragment's can be several
	Bits         int // or 0 if its type has no width

	Class     mir.ClassID
	Fixed     mir.PhysReg
	Number    bool // it is an immediate or an enum
	Immediate *model.Immediate
	Enum      *model.Enum
	Fragment  string

	Does *Tree       // of a result, or nil
	Fits *typed.Expr // of an immediate: the condition of its type, or nil
}

// Opcode is the meaning of a target's own generic opcode.
type Opcode struct {
	*model.Opcode
	Trees []*Tree // by result, or one if it has none; nil where nothing is said
}

// Yield is what the operands that a fragment yields stand for together.
type Yield struct {
	Operands []Place
	Does     *Tree
	Accessed bool // some instruction accesses memory there
}

// Tree is a pattern with its fragments written out.
type Tree struct {
	Root   *Node
	Shapes []Shape
	Fault  string // why it has no Root
}

// Shape is what is known of the type that some nodes share.
type Shape struct {
	Bits int
	Type mir.Type
}

// NodeKind tells nodes apart.
type NodeKind uint8

// The kinds of node.
const (
	Operation NodeKind = iota
	Named
	Integer // in every lane
	Predicate
	IntrinsicName
)

// Node is an operation or a leaf. It can be the operand of several.
type Node struct {
	Kind    NodeKind
	Op      mir.Opcode
	Args    []*Node
	Shapes  []int    // by result, indices into Tree.Shapes; a leaf has one
	Name    string   // without a "$"
	Hint    mir.Type // the type that is written before the name
	Int     int64    // or the predicate
	MemBits int      // of an access, or 0 if the pattern leaves that open
}
