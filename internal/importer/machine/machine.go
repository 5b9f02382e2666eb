// Package machine reads the machine of an LLVM target from its TableGen records, and writes it as TOML.
//
// Everything has the name that LLVM's MIR gives it. What a tblgen target cannot express is still in the model, with the
// reason in its LeftOut, and is never written; nothing that is written names it. Lookups are safe for concurrent use.
package machine

import (
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/td/tablegen"
)

// Target is the machine of one LLVM target, in one hardware mode.
type Target struct {
	Record      *tablegen.Record // the def of class Target
	Name        string           // in lower case
	Mode        *tablegen.Record // the HwMode, or nil for the default one
	PointerBits int
	BigEndian   bool
	DefaultCPU  string

	Types        []*Type        // by Value; no ValueTypeByHwMode is among them
	Registers    []*Register    // in the order of their definitions, and then the tuples
	SubRegs      []*SubReg      // by name
	Classes      []*Class       // in the order of their definitions, and then those that LLVM synthesizes
	Banks        []*Bank        // in order of preference
	Features     []*Feature     // by name
	CPUs         []*CPU         // by name
	Instructions []*Instruction // in the order of their definitions; those that every target has are not among them

	types        map[*tablegen.Record]*Type
	registers    map[*tablegen.Record]*Register
	subRegs      map[*tablegen.Record]*SubReg
	classes      map[*tablegen.Record]*Class
	features     map[*tablegen.Record]*Feature
	instructions map[*tablegen.Record]*Instruction
	equivalents  map[*tablegen.Record]bool // the generic opcodes that stand for a node, and so are imported with its patterns
	shapes       []*shape
	names        map[string]bool
	omissions    []Omission // those that nothing above has in its LeftOut
	warnings     []*diag.Error
}

// Type returns the type that a ValueType has in the target's mode, or nil if it is none or has none there.
func (t *Target) Type(r *tablegen.Record) *Type { return t.types[r] }

// Register returns the register of a record, or nil.
func (t *Target) Register(r *tablegen.Record) *Register { return t.registers[r] }

// SubReg returns the sub-register index of a record, or nil.
func (t *Target) SubReg(r *tablegen.Record) *SubReg { return t.subRegs[r] }

// Class returns the class that a RegisterClass, RegisterOperand, RegClassByHwMode or PointerLikeRegClass stands for, or nil.
func (t *Target) Class(r *tablegen.Record) *Class { return t.classes[r] }

// Feature returns the feature of a SubtargetFeature, or nil.
func (t *Target) Feature(r *tablegen.Record) *Feature { return t.features[r] }

// Instruction returns the instruction of a record, or nil if it is none or is one that every target has, such as COPY.
func (t *Target) Instruction(r *tablegen.Record) *Instruction { return t.instructions[r] }

// Taken reports whether a word already names a class, bank, register, operand type or instruction, and so cannot name a
// fragment or an immediate.
func (t *Target) Taken(word string) bool { return t.names[word] }

// Type is a value type. There is one *Type for each.
type Type struct {
	Record *tablegen.Record
	Name   string // of the record: "v4f32", "iPTR", "OtherVT"
	Value  int    // its place in LLVM's enumeration
	Bits   int    // of the whole value, the least if it is scalable; 0 for iPTR and for what is no value
	Lanes  int    // 0 for a scalar
	Elem   *Type  // of a lane; the type itself for a scalar

	Integer, Float bool // it is one, or its lanes are
	Scalable       bool
	Overloaded     bool // iAny and the like
}

// Register is a physical register.
type Register struct {
	Record   *tablegen.Record // for a tuple, the RegisterTuples that made it
	Name     string
	Bits     int
	Subs     []Sub    // all of them, at every depth
	Classes  []*Class // the declared classes that hold it, even those that are left out
	Class    *Class   // the class of a value that travels in it; nil if it is in no bank, as flags are
	Reserved bool
	Flags    []string
	LeftOut  string

	spelling string // as TableGen has it
	index    int    // in Target.Registers
	parts    []Sub  // those that its record lists
}

// Sub is a part of a register.
type Sub struct {
	Index    *SubReg
	Register *Register
}

// SubReg is a sub-register index.
type SubReg struct {
	Record       *tablegen.Record
	Name         string
	Offset, Bits int
	LeftOut      string
}

// Class is a register class.
type Class struct {
	Record         *tablegen.Record // nil if LLVM synthesizes it
	Name           string
	Types          []*Type // in the target's mode
	Bits           int     // of its widest type
	Narrow         []int   // the smaller widths that it holds
	Vectors, Masks bool
	Clears         bool
	Requires       []string // features, without which no value is in it
	Allocatable    bool
	Members        []*Register
	Bank           *Bank
	LeftOut        string

	set   set
	uses  int  // how much instructions name it
	flags bool // it cannot be copied or allocated
}

// Bank is a register bank.
type Bank struct {
	Record  *tablegen.Record // nil if it is not LLVM's
	Name    string
	Classes []*Class // the first that holds a width is that width's default

	chosen int // how many of them the mapping lists
	reach  set // their registers, and the parts of those
}

// Feature is a subtarget feature.
type Feature struct {
	Record  *tablegen.Record
	Name    string
	Implies []*Feature // directly
	LeftOut string
}

// CPU is a processor.
type CPU struct {
	Name             string
	Features, Tuning []*Feature // as listed
}

// Instruction is an instruction of the target.
type Instruction struct {
	Record    *tablegen.Record
	Name      string
	Outs, Ins []*Operand // as LLVM lists them, without variable_ops
	Variadic  bool
	// Fixed has the registers of LLVM's Uses that carry a value or flags into it. A rule passes one operand for each,
	// after those of Ins.
	Fixed      []*Register
	Defs, Uses []*Register // Uses has the rest
	Tied       []Tie
	Properties

	LeftOut string
	Own     bool // the author declares it, so it is not written
	Meaning Meaning

	unstated Properties
}

// Properties is what an instruction does beside computing its results.
type Properties struct {
	Loads, Stores, Effects    bool
	Terminator, Returns, Call bool
	EarlyClobber              bool
}

// Meaning is what an instruction's pattern adds to its declaration. The keys are those of the target format.
type Meaning struct {
	Does            string
	Selects         bool
	Where, Requires []string
	Defaults        [][2]string
	AddedComplexity int
	Rank            int
	Cost            int               // or 0 for the default
	Types           map[string]string // by Operand.Name, a fragment or immediate that stands for all its parts
}

// Operand is an entry of an instruction's outs or ins.
type Operand struct {
	Name    string         // without the "$"; made up where LLVM's is missing or taken. A lone part has it too.
	Parts   []Part         // the operands that it is in MIR
	Default tablegen.Value // the dag DefaultOps of an OperandWithDefaultOps, or the zero Value

	shape *shape // nil if it is written part by part
}

// Part is one operand of an instruction in MIR.
type Part struct {
	Record *tablegen.Record
	Name   string
	Class  *Class // nil if it takes no virtual register
	Block  bool
}

// Tie says that a result overwrites an operand, by the names of their parts.
type Tie struct{ Out, In string }

// Omission is something that is left out.
type Omission struct {
	Record             *tablegen.Record
	Kind, Name, Reason string
}

// Piece is the TOML of one record or table. Pieces can go into files in any way that keeps their order.
type Piece struct {
	Topic  string           // "machine", "features", "registers", "classes", "operands" or "instructions"
	Record *tablegen.Record // of an instruction
	Text   string
}

// Infer settles the properties that an instruction's record leaves unset, as its patterns show them. Until then it is
// taken to have them all.
func (in *Instruction) Infer(loads, stores, effects bool) {
	in.Loads = in.Loads && !in.unstated.Loads || loads || in.Call
	in.Stores = in.Stores && !in.unstated.Stores || stores || in.Call
	in.Effects = in.Effects && !in.unstated.Effects || effects || in.Call
}
