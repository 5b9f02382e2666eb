package tablegen

// opcode says what a node is, and so what its operands mean.
type opcode uint8

const (
	// Leaves have a payload in place of operands.
	opNone opcode = iota
	opUnset
	opBit
	opInt       // the low and high halves
	opString    // an index of store.spellings, and the mention of variables of this name
	opCode      // an index of store.spellings
	opDef       // an index of store.referents
	opType      // a type as an operand: only typ matters
	opVar       // the name
	opAnonymous // the number of an anonymous record, which becomes a string when a def is finished

	opBits     // the bits, from the least significant
	opList     // the elements
	opDag      // the arguments, the operator, and an opNames
	opNames    // the name of a dag's operator and of each argument, or none
	opBitOf    // value{index}
	opField    // record.name
	opElement  // list[index]
	opSlice    // list[indices]
	opInterval // first...last
	opInstance // Class<…>: an opType, then a key and a value for each argument; a key is an index or a name

	// The !operators have their operands as written, after an opType where that is not the result's type.
	opAdd
	opAnd
	opCast
	opCon
	opCond
	opMakeDag
	opDiv
	opEmpty
	opEq
	opExists
	opFilter
	opFind
	opFoldl
	opForeach
	opGe
	opGetDagArg
	opGetDagName
	opGetDagOp
	opGetDagOpName
	opGt
	opHead
	opIf
	opInitialized
	opInstances
	opInterleave
	opIsA
	opLe
	opListConcat
	opListFlatten
	opListRemove
	opListSplat
	opLogTwo
	opLt
	opMatch
	opMul
	opNe
	opNot
	opOr
	opRange
	opRepr
	opSetDagArg
	opSetDagName
	opSetDagOp
	opSetDagOpName
	opShl
	opSize
	opSra
	opSrl
	opStrConcat
	opSub
	opSubst
	opSubstr
	opTail
	opToLower
	opToUpper
	opXor
)

// operatorNames holds the name of each !operator, without the !.
var operatorNames = [...]string{
	opAdd: "add", opAnd: "and", opCast: "cast", opCon: "con", opCond: "cond", opMakeDag: "dag", opDiv: "div",
	opEmpty: "empty", opEq: "eq", opExists: "exists", opFilter: "filter", opFind: "find", opFoldl: "foldl",
	opForeach: "foreach", opGe: "ge", opGetDagArg: "getdagarg", opGetDagName: "getdagname",
	opGetDagOp: "getdagop", opGetDagOpName: "getdagopname", opGt: "gt", opHead: "head", opIf: "if",
	opInitialized: "initialized", opInstances: "instances", opInterleave: "interleave", opIsA: "isa",
	opLe: "le", opListConcat: "listconcat", opListFlatten: "listflatten", opListRemove: "listremove",
	opListSplat: "listsplat", opLogTwo: "logtwo", opLt: "lt", opMatch: "match", opMul: "mul", opNe: "ne",
	opNot: "not", opOr: "or", opRange: "range", opRepr: "repr", opSetDagArg: "setdagarg",
	opSetDagName: "setdagname", opSetDagOp: "setdagop", opSetDagOpName: "setdagopname", opShl: "shl",
	opSize: "size", opSra: "sra", opSrl: "srl", opStrConcat: "strconcat", opSub: "sub", opSubst: "subst",
	opSubstr: "substr", opTail: "tail", opToLower: "tolower", opToUpper: "toupper", opXor: "xor",
}

var operatorNamed = func() map[string]opcode {
	named := map[string]opcode{}
	for op := opAdd; int(op) < len(operatorNames); op++ {
		named[operatorNames[op]] = op
	}
	return named
}()

// String returns a !operator as it is written.
func (op opcode) String() string { return "!" + operatorNames[op] }
