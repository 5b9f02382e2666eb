// Package bytecode defines the operations of a match table's code, which package selector writes and package
// globalisel runs, and how a generated package holds that code as text.
//
// Every path through the code does all its checks before any action, so a rule that fails leaves the function as it
// was. Generated packages hold the numbers here, so none may change within a version of the table format.
package bytecode

import "github.com/tblgen/tblgen/globalisel/mir"

// Op is an operation of the byte code. An operation is a word that holds its Op and two small operands,
// a and b, and then the words that its OpInfo lists. A check goes on to the next operation when it
// holds, and otherwise to the address in its second word.
type Op uint8

// The operations. Checks come first, then actions. Add only at the end.
const (
	Reject Op = iota
	Dispatch
	Def
	Shape
	Width
	Switch
	Range
	Set
	Same
	Features
	Fold
	Cond
	Name
	Each
	Call
	Retry
	Alias
	Params
	Offer
	Accept

	PushOperand
	PushRest
	PushImm
	PushValue
	PushMapped
	PushPhys
	PushSubReg
	PushTemp
	PushOtherwise
	PushAgain
	PushSymbol
	PushSlot
	Expand
	SetTemp
	AddOffset
	SetReloc
	ToPool
	Constrain
	Memory
	Access
	Emit
	Constant
	Done

	Allows
	Selects
	Literal
	Build
	Replace

	Splat
	PushMask
	PoolList
	Hold
	Cast
	Generic
	Spread
)

// OpInfo describes an operation.
type OpInfo struct{ Name, Words, Doc string }

// Ops describes each operation.
var Ops = [...]OpInfo{
	Reject:   {"Reject", "", "nothing matches"},
	Dispatch: {"Dispatch", "fail, b targets", "jump by the opcode of the root"},
	Def:      {"Def", "fail, n, n cases", "put the definition of operand b in slot a, and jump by its opcode"},
	Shape:    {"Shape", "fail, n, n cases", "jump by the width, vector flag and bank of operand b"},
	Width:    {"Width", "fail, n, n cases", "jump by the width and vector flag of operand b"},
	Switch:   {"Switch", "fail, n, n cases", "jump by fact a of b"},
	Range:    {"Range", "fail, low, high", "fact a of b lies between two 64-bit numbers"},
	Set:      {"Set", "fail, mask", "fact a of b is in a set of small numbers"},
	Same:     {"Same", "fail, operand", "operand b is the same value as another"},
	Features: {"Features", "fail", "the function's features meet requirement b"},
	Fold:     {"Fold", "fail", "the access in slot a can safely move to the root"},
	Cond:     {"Cond", "fail, index", "a condition compiled to Go holds"},
	Name:     {"Name", "fail, index", "operand b is the named intrinsic"},
	Each:     {"Each", "fail, argument", "every register from operand b on is another operand (a is 0) or has a given opcode (a is 1)"},
	Call:     {"Call", "fail, entry", "a fragment, whose slots start at a, matches operand b"},
	Retry:    {"Retry", "fail, target", "the fragment at slot a matches in another way; jump back to the target"},
	Alias:    {"Alias", "", "make operand b the first of slot a"},
	Params:   {"Params", "", "make the operands after the results of slot b those of slot a"},
	Offer:    {"Offer", "next", "offer mapping b"},
	Accept:   {"Accept", "fail, rule", "the rule or alternative matches, unless it would destroy live flags; its actions follow"},

	PushOperand:   {"PushOperand", "", "push operand b"},
	PushRest:      {"PushRest", "", "push the operands from b on"},
	PushImm:       {"PushImm", "value", "push a 64-bit number"},
	PushValue:     {"PushValue", "index", "push a value compiled to Go"},
	PushMapped:    {"PushMapped", "index", "push what a map gives for the predicate in operand b"},
	PushPhys:      {"PushPhys", "", "push physical register b"},
	PushSubReg:    {"PushSubReg", "", "push sub-register index b"},
	PushTemp:      {"PushTemp", "", "push temporary a"},
	PushOtherwise: {"PushOtherwise", "", "push the block that follows when the root branch is not taken"},
	PushAgain:     {"PushAgain", "", "push a new block, which will hold all that the rule emits"},
	PushSymbol:    {"PushSymbol", "index", "push an external symbol"},
	PushSlot:      {"PushSlot", "", "push a new stack slot of b bytes"},
	Expand:        {"Expand", "", "run the actions of the fragment at slot a, with its temporaries from b on"},
	SetTemp:       {"SetTemp", "", "pop into temporary a"},
	AddOffset:     {"AddOffset", "", "pop a number and add it to the global on top"},
	SetReloc:      {"SetReloc", "", "give the global on top relocation b"},
	ToPool:        {"ToPool", "", "replace the constant on top, of b bits, by an entry of the constant pool"},
	Constrain:     {"Constrain", "index", "put the register on top into class b, and take a sub-register if index is not 0"},
	Memory:        {"Memory", "", "give the next instruction the access of slot a"},
	Access:        {"Access", "", "give the next instruction an access, with flags a and of b bits, to the slot, pool or GOT entry among its operands"},
	Emit:          {"Emit", "operands, a results", "pop operands and add instruction b; each result says where it goes and its class"},
	Constant:      {"Constant", "", "pop a number and turn the root into that constant, to be selected in turn"},
	Done:          {"Done", "", "the actions end"},

	Allows:  {"Allows", "flags", "pass the combine over unless the instruction in slot a has the flags"},
	Selects: {"Selects", "type", "pass the combine over unless the target selects opcode b at a type"},
	Literal: {"Literal", "type", "replace the number on top, or the list if a is 1, by a register that holds it"},
	Build:   {"Build", "operands, flags, a types", "pop operands and add generic instruction b, whose results become the next temporaries"},
	Replace: {"Replace", "", "pop the register that takes the place of result a of the root"},

	Splat:    {"Splat", "fail", "operand b has one register in all its lanes; make that the first operand of slot a"},
	PushMask: {"PushMask", "index", "push a shuffle mask with the entries of a list compiled to Go"},
	PoolList: {"PoolList", "", "replace the list on top by an entry of the constant pool, with lanes of b bits, or its own if b is 0"},
	Hold:     {"Hold", "type", "replace the number on top, or the list if a is 1, by a generic constant in bank b"},
	Cast:     {"Cast", "type", "make the register on top one of a type in bank b, by a copy if need be"},
	Generic:  {"Generic", "operands, a results", "pop operands and add generic instruction b, to be selected in turn; each result says where it goes, its bank and its type"},
	Spread:   {"Spread", "fail", "slot a defines operand b, of a Splat, whose lanes together count as one use of it"},
}

func (op Op) String() string { return Ops[op].Name }

// Word returns the first word of an operation.
func Word(op Op, a uint8, b uint16) uint32 { return uint32(op) | uint32(a)<<8 | uint32(b)<<16 }

// At returns the table.Ref of an operand.
func At(slot, operand int) uint16 { return uint16(slot<<8 | operand) }

// Dest says where a result of Emit goes. It is the Op field of the result's word, whose a is the index
// of the temporary or of the root's result, and whose b is the class.
type Dest = Op

// The places that a result can go.
const (
	ToNowhere Dest = iota
	ToStack
	ToTemp
	ToRoot
)

// LikeOperand returns what stands in the code for the type of a matched operand. Any other type there is
// the two halves of a mir.Type, whose first is never 0.
func LikeOperand(ref uint16) mir.Type { return mir.Type(ref) << 32 }

// LanesOfRoot marks, in the second half of what LikeOperand gives, that the rest is the width of a lane instead of a
// Ref. The type has as many of those as the root's result has lanes.
const LanesOfRoot = 1 << 31

// AllOperands, as the operand count of Emit, takes the whole stack.
const AllOperands = 1<<32 - 1

// BankShift is where the key of a Shape holds the bank, above mir.Type.Shape.
const BankShift = 24

// NoRule is the rule in the Accept of a fragment's alternative.
const NoRule = 1<<32 - 1

// The limits of one rule, with the fragments that it calls.
const (
	MaxSlots = 256
	MaxTemps = 256
	MaxIns   = 64 // the operands of one instruction
	MaxLoops = 8  // how deep map, all and any can be nested
)
