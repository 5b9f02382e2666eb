package predicates

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/table"
)

// The constructors of the operators on lists and masks. Each is a method of table.Match, so that a closure and generated
// Go run the same code.

func method1(name string, result typ, f func(*table.Match, int64) int64) *operator {
	return vectorOp(result, "m."+name+"(%s)", func(m *table.Match, a, _ int64) int64 { return f(m, a) })
}

func method2(name string, result typ, f func(*table.Match, int64, int64) int64) *operator {
	return vectorOp(result, "m."+name+"(%s, %s)", f)
}

func method3(name string, result typ, f func(*table.Match, int64, int64, int64) int64) *operator {
	op := vectorOp(result, "m."+name+"(%s, %s, %s)", nil)
	op.evalFour = func(m *table.Match, a, b, c, _ int64) int64 { return f(m, a, b, c) }
	return op
}

func method4(name string, result typ, f func(*table.Match, int64, int64, int64, int64) int64) *operator {
	op := vectorOp(result, "m."+name+"(%s, %s, %s, %s)", nil)
	op.evalFour = f
	return op
}

func test1(name string, f func(*table.Match, int64) bool) *operator {
	return vectorOp(typeBool, "m."+name+"(%s)", func(m *table.Match, a, _ int64) int64 { return table.Int(f(m, a)) })
}

func test2(name string, f func(*table.Match, int64, int64) bool) *operator {
	return method2(name, typeBool, func(m *table.Match, a, b int64) int64 { return table.Int(f(m, a, b)) })
}

func vectorOp(result typ, form string, eval func(*table.Match, int64, int64) int64) *operator {
	return &operator{result: result, goForm: form, eval: eval, vector: true}
}

func partial(op *operator) *operator {
	op.partial = true
	return op
}

type match = table.Match

var (
	opSpan        = method2("Span", typeList, (*match).Span)
	opLen         = method1("Len", typeInt, (*match).Len)
	opEntry       = method2("Entry", typeInt, (*match).Entry)
	opFill        = method2("Fill", typeList, (*match).Fill)
	opSelects     = method2("Selects", typeList, (*match).Selects)
	opIndices     = method1("Indices", typeList, (*match).Indices)
	opWithEntries = method2("WithEntries", typeMask, (*match).WithEntries)
	opPackFields  = method2("PackFields", typeInt, (*match).PackFields)
	opCommute     = method1("Commute", typeMask, (*match).Commute)
	opScale       = partial(method2("Scale", typeMask, (*match).Scale))
	opOwnLanes    = method2("LanesOf", typeList, (*match).LanesOf)
	opSplatLane   = partial(method1("SplatLane", typeInt, (*match).SplatLane))
	opBlendBits   = partial(method1("BlendBits", typeInt, (*match).BlendBits))
	opRepeated    = partial(method2("Repeated", typeMask, (*match).Repeated))
	opLaneBits    = method1("LaneBits", typeInt, (*match).LaneBits)
	opMatches     = test2("Matches", (*match).Matches)
	opTwice       = partial(method1("Twice", typeMask, (*match).Twice))
	opZeroing     = method1("Zeroing", typeMask, (*match).Zeroing)
	opKeep        = method2("Keep", typeMask, (*match).Keep)
	opOnly        = method2("Only", typeMask, (*match).Only)
	opHalf        = method2("Half", typeMask, (*match).Half)

	// These do not evaluate each of at most two arguments once.
	opList    = vectorOp(typeList, "", nil)
	opMap     = vectorOp(typeList, "m.Map(%s, int(%s), func() int64 { return %s })", nil)
	opAll     = vectorOp(typeBool, "m.All(%s, int(%s), func() bool { return %s })", nil)
	opDefined = vectorOp(typeBool, "m.Defined(func() int64 { return %s })", nil)
)

// vectorFunction is a function of a mask or of a constant vector. The names of its parameters give their types:
// m is a mask, x a name from the pattern, list and other lists, and any other an integer.
type vectorFunction struct {
	signature string
	op        *operator
	asks      bool // it gives whether op has a value
	doc       string
}

// vectorFunctions is the one table of them. The checker and the manual follow from it.
var vectorFunctions = []vectorFunction{
	{"laneBits(m)", opLaneBits, false, "the width of a lane of a mask, or of a value"},
	{"lanesOf(x, bits)", partial(method2("LanesOf", typeList, (*match).LanesOf)), false, "the constant vector x as a list of lanes of that width"},
	{"splatOf(x, bits)", partial(method2("SplatOf", typeInt, (*match).SplatOf)), false, "the number of that width that the constant vector x repeats"},

	{"isUndefined(m)", test1("IsUndefined", (*match).IsUndefined), false, "every entry is undefined"},
	{"isUnary(m)", test1("IsUnary", (*match).IsUnary), false, "no entry names the second input"},
	{"isIdentity(m)", test1("IsIdentity", (*match).IsIdentity), false, "lane i is lane i of the first input"},
	{"isReverse(m)", test1("IsReverse", (*match).IsReverse), false, "it is the first input backwards"},
	{"isSplat(m)", opSplatLane, true, "every lane is one lane of the first input"},
	{"splatLane(m)", opSplatLane, false, "that lane"},
	{"isSelect(m)", opBlendBits, true, "lane i is lane i of either input"},
	{"isAlternating(m, phase)", test2("IsAlternating", (*match).IsAlternating), false, "it is a select whose even lanes are from input `phase`, 0 or 1, and whose odd lanes are from the other"},
	{"insertedLane(m)", partial(method1("InsertedLane", typeInt, (*match).InsertedLane)), false, "the one lane in which it is not the first input; `m[insertedLane(m)]` goes there"},
	{"isInterleave(m, half)", test2("IsInterleave", (*match).IsInterleave), false, "it takes the lanes of the low (0) or high (1) halves of both inputs in turn"},
	{"rotation(m)", partial(method1("Rotation", typeInt, (*match).Rotation)), false, "the r from 1 to n-1 for which lane i is entry i+r; of `twice(m)`, a rotation of one input"},
	{"shift(m)", partial(method1("Shift", typeInt, (*match).Shift)), false, "how many lanes the first input moves up, or down if negative, with zeros coming in"},
	{"crossesLanes(m, bits)", test2("CrossesLanes", (*match).CrossesLanes), false, "some element leaves its part of that many bits"},
	{"repeatsInLanes(m, bits)", opRepeated, true, "none does, and every part is shuffled alike"},
	{"matches(m, list)", opMatches, false, "it gives what that list of entries does, which can hold `zero`, and `undef` for a lane that must be undefined"},
	{"takesFrom(m, list)", test2("TakesFrom", (*match).TakesFrom), false, "lane i is from input `list[i]`, 0 or 1; the list repeats"},

	{"scale(m, bits)", opScale, false, "the same shuffle on lanes of that width. It always has a value at 8 bits, and up to the lanes of the pattern's type"},
	{"widest(m)", method1("Widest", typeMask, (*match).Widest), false, "the same shuffle on the widest lanes possible, up to 64 bits"},
	{"repeated(m, bits)", opRepeated, false, "the mask that every part of that many bits has, as a shuffle of such parts"},
	{"commute(m)", opCommute, false, "the mask for the inputs swapped; m itself if they are one register"},
	{"twice(m)", opTwice, false, "a unary mask, for an instruction that is given the first input as both"},
	{"zeroing(m)", opZeroing, false, "m with `zero` for each entry that is known to be zero"},
	{"keep(m, lanes)", opKeep, false, "m with only the entries in a set of bits defined"},
	{"only(m, input)", opOnly, false, "the unary mask that puts the lanes from input 0 or 1 in their places, and leaves the rest undefined"},
	{"blendOf(m)", method1("BlendOf", typeMask, (*match).BlendOf), false, "the select that makes m of `only(m, 0)` and `only(m, 1)`"},
	{"half(m, h)", opHalf, false, "the low (0) or high (1) half of the entries, with the same inputs"},
	{"withEntries(m, list)", opWithEntries, false, "the mask that has those entries, and the inputs of m"},

	{"layers(m, part, window)", partial(method3("Layers", typeInt, (*match).Layers)), false, "how many shuffles of whole parts it takes to bring into each window the lanes that it needs"},
	{"gather(m, part, window, layer)", partial(method4("Gather", typeMask, (*match).Gather)), false, "one of those, from 0 on. In a window, parts of the first input come first, and those of the second last"},
	{"scatter(m, part, window)", partial(method3("Scatter", typeMask, (*match).Scatter)), false, "a shuffle within windows that forms each part of the result somewhere"},
	{"after(m, list, part, window)", partial(method4("After", typeMask, (*match).After)), false, "the unary shuffle of whole parts within windows that makes m of the result of the shuffle `list`"},
	{"afterBoth(m, list, other, window)", partial(method4("AfterBoth", typeMask, (*match).AfterBoth)), false, "the shuffle within windows that makes m of the results of two shuffles"},
	{"before(m, list, input)", partial(method3("Before", typeMask, (*match).Before)), false, "the shuffle that must be input 0 or 1 of the shuffle `list`, for that to give m"},
	{"stage(m, n)", partial(method2("Stage", typeMask, (*match).Stage)), false, "stage 0, 1 or 2 of a unary mask of eight lanes: within halves, then of pairs, then within halves"},

	{"lowestSource(m, window)", partial(method2("LowestSource", typeInt, (*match).LowestSource)), false, "the lowest place in its window of a lane that an entry names"},
	{"indices(m)", opIndices, false, "the entries as a list"},
	{"fields(m, bits)", method2("Fields", typeInt, (*match).Fields), false, "the low bits of each entry of a mask or list side by side, with the first lowest; an undefined entry counts as its own place"},
	{"blendBits(m)", opBlendBits, false, "the lanes that a select takes from its second input, as bits"},
	{"zeroLanes(m)", method1("ZeroLanes", typeInt, (*match).ZeroLanes), false, "the lanes that are known to be zero, as bits"},
	{"undefinedLanes(m)", method1("UndefinedLanes", typeInt, (*match).UndefinedLanes), false, "the undefined lanes, as bits"},
	{"lanesFrom(m, input)", method2("LanesFrom", typeInt, (*match).LanesFrom), false, "the lanes whose entries name input 0 or 1, as bits"},
}

// eitherOfTwo are the parameters that are 0 or 1.
var eitherOfTwo = []string{"phase", "half", "h", "input"}

// parts returns the name of a function and those of its parameters.
func (f *vectorFunction) parts() (string, []string) {
	name, params, _ := strings.Cut(strings.TrimSuffix(f.signature, ")"), "(")
	return name, strings.Split(params, ", ")
}

// listFunctions are those that the checker has a case for.
var listFunctions = []string{"len", "map", "all", "any", "defined"}

var vectorFunctionsByName = func() map[string]*vectorFunction {
	byName := map[string]*vectorFunction{}
	for i := range vectorFunctions {
		name, _ := vectorFunctions[i].parts()
		byName[name] = &vectorFunctions[i]
	}
	return byName
}()
