// Package dag reads the selection patterns of an LLVM target: it inlines their fragments and infers their types.
//
// Every pattern that the records hold comes out, once for each choice among the alternatives of its fragments:
// either as a source and a result whose every value has one type, or with the reason why not. Nothing that
// the package returns is changed afterwards, so goroutines may share it.
package dag

import (
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/td/tablegen"
)

// A Set is the patterns of a target.
type Set struct {
	// Patterns are in the order of their records' creation, and then of their alternatives.
	Patterns []*Pattern

	reader *reader
	// inferred has the effects of the first pattern that selects an instruction alone.
	inferred map[*tablegen.Record]Effects
}

// A Pattern says that the instructions of Result compute what Source does.
type Pattern struct {
	// Record is the Instruction or the Pattern.
	Record *tablegen.Record
	// Name is unique in the set. It is the record's, or for an anonymous one that of the result's first
	// instruction and of the source's root, with a number if another pattern has those too.
	Name string
	// Position is where the record is written: its def, not the defm that led to it.
	Position tablegen.Position
	// Alternative counts from 0 among the Alternatives that the record's fragments multiply out to.
	Alternative, Alternatives int
	// Predicates are the records of class Predicate that must hold, as written, each once.
	Predicates      []*tablegen.Record
	AddedComplexity int
	// Complexity is the score by which LLVM orders patterns, with AddedComplexity in it.
	Complexity int

	// Source and Result are nil if there is a Fault. A name in Result stands for the node of that name in Source.
	Source, Result *Node
	// Outputs says where each result of Source goes, in order, for the pattern of an instruction with a set.
	// Without it, result i of Source is result i of Result.
	Outputs []Output
	// Implicit are the registers of an instruction's (implicit …). They take the results that Outputs leaves.
	Implicit []*tablegen.Record

	// Fault says why the pattern has no trees.
	Fault *Fault
}

// An Output is a destination of set: the instruction's operand of that name, or else a physical register.
type Output struct {
	Name     string
	Register *tablegen.Record
}

// A Fault is why a pattern cannot be used.
type Fault struct {
	Kind    FaultKind
	Message string
}

func (f *Fault) Error() string { return f.Message }

// A FaultKind groups faults for a report.
type FaultKind uint8

const (
	// Malformed patterns break a rule of form, such as the number of a node's operands.
	Malformed FaultKind = iota
	// Contradictory patterns leave some value no type. In a target with hardware modes, they are for another mode.
	Contradictory
	// Ambiguous patterns leave some value several types.
	Ambiguous
	// Unmatchable patterns have a constant first under a commutative operation. LLVM drops them with a warning.
	Unmatchable
)

// A Kind says what a node is, and so what its Def is.
type Kind uint8

const (
	// Op applies the SDNode Def to Kids. imm, timm, fpimm, bb and the like are Ops without Kids, in results too.
	Op Kind = iota
	// Intrinsic calls Def with Kids. The intrinsic's number is not among them.
	Intrinsic
	// Complex is the ComplexPattern Def: addr:$p, or with Kids that name its parts, (addr $base, $offset).
	Complex
	// Instruction is Def with its inputs as written, so without those that take their defaults. See Inputs.
	Instruction
	// Transform applies the SDNodeXForm Def to its one kid. That of a PatLeaf or ImmLeaf is made explicit so.
	Transform
	// Value is any value. Def is what it is written with: a RegisterClass, RegisterOperand, PointerLikeRegClass,
	// Operand or ValueType, or nil for node:$x and $x.
	Value
	// Register is the physical register Def.
	Register
	// Int is the number Int.
	Int
	// Class is the RegisterClass Def as an operand, as COPY_TO_REGCLASS takes one.
	Class
	// SubRegIndex is the index Def as an operand.
	SubRegIndex
	// ValueType is the type Def as an operand, as sext_inreg takes one.
	ValueType
	// CondCode is the condition Def, such as SETEQ.
	CondCode
	// Marker is immAllOnesV, immAllZerosV, srcvalue, zero_reg or undef_tied_input.
	Marker
)

// A Node is an operation or a leaf. Casts are gone, fragments are inlined, and so is a bitconvert that changes nothing.
type Node struct {
	Kind Kind
	Def  *tablegen.Record
	// Name is without its $. Nodes of one name are one value.
	Name string
	Int  int64
	// Types has the type of each result. An address that nothing makes an integer of one width stays iPTR.
	Types []*machine.Type
	Kids  []*Node
	// Uses are the fragments whose body this node is the root of, outermost first: loadi32, load, unindexedload.
	// The node matches only if the predicate of each holds.
	Uses []Use
	// Inputs has, for an Instruction, an entry for each operand of its ins, and then one for each variadic kid.
	Inputs []Input

	symbol *symbol
	// variable is that of the first of its results, in the solver that typed it.
	// standIn is another, or 0.
	variable, standIn int32
	results           int16
	// elided marks a bitconvert that its kid replaces.
	elided bool
}

// A Use is a place where a fragment was inlined.
type Use struct {
	Fragment *Fragment
	// Alternative is the index of the body in the record's Fragments.
	Alternative int
	// Operands are the nodes below that stand for the fragment's Parameters, each where it first occurs.
	Operands []*Node
}

// An Input is what an instruction is given for one of its operands.
type Input struct {
	// Name is as in ins. A variadic kid has none.
	Name string
	// Nodes is one kid, or one for each part of the operand's MIOperandInfo, or the operand's DefaultOps.
	Nodes   []*Node
	Default bool
}

// A Fragment is a PatFrags record: so also a PatFrag, PatLeaf, ImmLeaf or OutPatFrag.
type Fragment struct {
	Record     *tablegen.Record
	Parameters []string
	// Alternatives is the number of its own bodies.
	Alternatives int
	// Code and ImmediateCode are its C++ conditions, on the node and on a constant's value.
	Code, ImmediateCode string
	// Predicated says that it has a condition: C++, or one of the fields IsLoad, IsStore, IsAtomic, HasOneUse and HasNoUse.
	Predicated bool
	// Transform is its SDNodeXForm, or nil.
	Transform *tablegen.Record
}
