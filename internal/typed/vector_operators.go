package typed

import "github.com/tblgen/tblgen/globalisel/table"

// Method1 returns the operator that calls a method of table.Match, which has that name, with one argument.
func Method1(name string, result Type, f func(*table.Match, int64) int64) *Operator {
	return VectorOp(result, "m."+name+"(%s)", func(m *table.Match, a, _ int64) int64 { return f(m, a) })
}

// Method2 is Method1 for two arguments.
func Method2(name string, result Type, f func(*table.Match, int64, int64) int64) *Operator {
	return VectorOp(result, "m."+name+"(%s, %s)", f)
}

// Test2 is Method2 for a method that gives a bool.
func Test2(name string, f func(*table.Match, int64, int64) bool) *Operator {
	return Method2(name, TypeBool, func(m *table.Match, a, b int64) int64 { return table.Int(f(m, a, b)) })
}

// VectorOp returns an operator that takes or gives a list or a mask.
func VectorOp(result Type, form string, eval func(*table.Match, int64, int64) int64) *Operator {
	return &Operator{result: result, goForm: form, eval: eval, vector: true}
}

// Partial marks an operator as having no value for some masks or vectors.
func Partial(op *Operator) *Operator {
	op.Partial = true
	return op
}

// Match shortens the tables of operators, here and in internal/predicates.
type Match = table.Match

// The operators on lists and masks that the generator itself needs. The rest are with the functions that stand for them.
var (
	OpSpan        = Method2("Span", TypeList, (*Match).Span)
	OpLen         = Method1("Len", TypeInt, (*Match).Len)
	OpEntry       = Method2("Entry", TypeInt, (*Match).Entry)
	opFill        = Method2("Fill", TypeList, (*Match).Fill)
	opSelects     = Method2("Selects", TypeList, (*Match).Selects)
	OpIndices     = Method1("Indices", TypeList, (*Match).Indices)
	OpWithEntries = Method2("WithEntries", TypeMask, (*Match).WithEntries)
	OpPackFields  = Method2("PackFields", TypeInt, (*Match).PackFields)
	OpCommute     = Method1("Commute", TypeMask, (*Match).Commute)
	OpScale       = Partial(Method2("Scale", TypeMask, (*Match).Scale))
	OpOwnLanes    = Method2("LanesOf", TypeList, (*Match).LanesOf)
	OpSplatLane   = Partial(Method1("SplatLane", TypeInt, (*Match).SplatLane))
	OpBlendBits   = Partial(Method1("BlendBits", TypeInt, (*Match).BlendBits))
	OpRepeated    = Partial(Method2("Repeated", TypeMask, (*Match).Repeated))
	OpLaneBits    = Method1("LaneBits", TypeInt, (*Match).LaneBits)
	OpMatches     = Test2("Matches", (*Match).Matches)
	OpTwice       = Partial(Method1("Twice", TypeMask, (*Match).Twice))
	OpZeroing     = Method1("Zeroing", TypeMask, (*Match).Zeroing)
	OpKeep        = Method2("Keep", TypeMask, (*Match).Keep)
	OpOnly        = Method2("Only", TypeMask, (*Match).Only)
	OpHalf        = Method2("Half", TypeMask, (*Match).Half)

	// These do not evaluate each of at most two arguments once.
	OpList    = VectorOp(TypeList, "", nil)
	OpMap     = VectorOp(TypeList, "m.Map(%s, int(%s), func() int64 { return %s })", nil)
	OpAll     = VectorOp(TypeBool, "m.All(%s, int(%s), func() bool { return %s })", nil)
	OpDefined = VectorOp(TypeBool, "m.Defined(func() int64 { return %s })", nil)
)
