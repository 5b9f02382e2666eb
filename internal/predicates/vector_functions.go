package predicates

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/typed"
)

// The constructors of the operators on lists and masks. Each is a method of table.Match, so that a closure and generated
// Go run the same code.

func method3(name string, result typed.Type, f func(*table.Match, int64, int64, int64) int64) *typed.Operator {
	op := typed.VectorOp(result, "m."+name+"(%s, %s, %s)", nil)
	op.EvalFour = func(m *table.Match, a, b, c, _ int64) int64 { return f(m, a, b, c) }
	return op
}

func method4(name string, result typed.Type, f func(*table.Match, int64, int64, int64, int64) int64) *typed.Operator {
	op := typed.VectorOp(result, "m."+name+"(%s, %s, %s, %s)", nil)
	op.EvalFour = f
	return op
}

func test1(name string, f func(*table.Match, int64) bool) *typed.Operator {
	return typed.VectorOp(typed.TypeBool, "m."+name+"(%s)", func(m *table.Match, a, _ int64) int64 { return table.Int(f(m, a)) })
}

// vectorFunction is a function of a mask or of a constant vector. The names of its parameters give their types:
// m is a mask, x a name from the pattern, list and other lists, and any other an integer.
type vectorFunction struct {
	signature string
	op        *typed.Operator
	asks      bool // it gives whether op has a value
	doc       string
}

// vectorFunctions is the one table of them. The checker and the manual follow from it.
var vectorFunctions = []vectorFunction{
	{"laneBits(m)", typed.OpLaneBits, false, "the width of a lane of a mask, or of a value"},
	{"lanesOf(x, bits)", typed.Partial(typed.Method2("LanesOf", typed.TypeList, (*typed.Match).LanesOf)), false, "the constant vector x as a list of lanes of that width"},
	{"splatOf(x, bits)", typed.Partial(typed.Method2("SplatOf", typed.TypeInt, (*typed.Match).SplatOf)), false, "the number of that width that the constant vector x repeats"},

	{"isUndefined(m)", test1("IsUndefined", (*typed.Match).IsUndefined), false, "every entry is undefined"},
	{"isUnary(m)", test1("IsUnary", (*typed.Match).IsUnary), false, "no entry names the second input"},
	{"isIdentity(m)", test1("IsIdentity", (*typed.Match).IsIdentity), false, "lane i is lane i of the first input"},
	{"isReverse(m)", test1("IsReverse", (*typed.Match).IsReverse), false, "it is the first input backwards"},
	{"isSplat(m)", typed.OpSplatLane, true, "every lane is one lane of the first input"},
	{"splatLane(m)", typed.OpSplatLane, false, "that lane"},
	{"isSelect(m)", typed.OpBlendBits, true, "lane i is lane i of either input"},
	{"isAlternating(m, phase)", typed.Test2("IsAlternating", (*typed.Match).IsAlternating), false, "it is a select whose even lanes are from input `phase`, 0 or 1, and whose odd lanes are from the other"},
	{"insertedLane(m)", typed.Partial(typed.Method1("InsertedLane", typed.TypeInt, (*typed.Match).InsertedLane)), false, "the one lane in which it is not the first input; `m[insertedLane(m)]` goes there"},
	{"isInterleave(m, half)", typed.Test2("IsInterleave", (*typed.Match).IsInterleave), false, "it takes the lanes of the low (0) or high (1) halves of both inputs in turn"},
	{"rotation(m)", typed.Partial(typed.Method1("Rotation", typed.TypeInt, (*typed.Match).Rotation)), false, "the r from 1 to n-1 for which lane i is entry i+r; of `twice(m)`, a rotation of one input"},
	{"shift(m)", typed.Partial(typed.Method1("Shift", typed.TypeInt, (*typed.Match).Shift)), false, "how many lanes the first input moves up, or down if negative, with zeros coming in"},
	{"crossesLanes(m, bits)", typed.Test2("CrossesLanes", (*typed.Match).CrossesLanes), false, "some element leaves its part of that many bits"},
	{"repeatsInLanes(m, bits)", typed.OpRepeated, true, "none does, and every part is shuffled alike"},
	{"matches(m, list)", typed.OpMatches, false, "it gives what that list of entries does, which can hold `zero`, and `undef` for a lane that must be undefined"},
	{"takesFrom(m, list)", typed.Test2("TakesFrom", (*typed.Match).TakesFrom), false, "lane i is from input `list[i]`, 0 or 1; the list repeats"},

	{"scale(m, bits)", typed.OpScale, false, "the same shuffle on lanes of that width. It always has a value at 8 bits, and up to the lanes of the pattern's type"},
	{"widest(m)", typed.Method1("Widest", typed.TypeMask, (*typed.Match).Widest), false, "the same shuffle on the widest lanes possible, up to 64 bits"},
	{"repeated(m, bits)", typed.OpRepeated, false, "the mask that every part of that many bits has, as a shuffle of such parts"},
	{"commute(m)", typed.OpCommute, false, "the mask for the inputs swapped; m itself if they are one register"},
	{"twice(m)", typed.OpTwice, false, "a unary mask, for an instruction that is given the first input as both"},
	{"zeroing(m)", typed.OpZeroing, false, "m with `zero` for each entry that is known to be zero"},
	{"keep(m, lanes)", typed.OpKeep, false, "m with only the entries in a set of bits defined"},
	{"only(m, input)", typed.OpOnly, false, "the unary mask that puts the lanes from input 0 or 1 in their places, and leaves the rest undefined"},
	{"blendOf(m)", typed.Method1("BlendOf", typed.TypeMask, (*typed.Match).BlendOf), false, "the select that makes m of `only(m, 0)` and `only(m, 1)`"},
	{"half(m, h)", typed.OpHalf, false, "the low (0) or high (1) half of the entries, with the same inputs"},
	{"withEntries(m, list)", typed.OpWithEntries, false, "the mask that has those entries, and the inputs of m"},

	{"layers(m, part, window)", typed.Partial(method3("Layers", typed.TypeInt, (*typed.Match).Layers)), false, "how many shuffles of whole parts it takes to bring into each window the lanes that it needs"},
	{"gather(m, part, window, layer)", typed.Partial(method4("Gather", typed.TypeMask, (*typed.Match).Gather)), false, "one of those, from 0 on. In a window, parts of the first input come first, and those of the second last"},
	{"scatter(m, part, window)", typed.Partial(method3("Scatter", typed.TypeMask, (*typed.Match).Scatter)), false, "a shuffle within windows that forms each part of the result somewhere"},
	{"after(m, list, part, window)", typed.Partial(method4("After", typed.TypeMask, (*typed.Match).After)), false, "the unary shuffle of whole parts within windows that makes m of the result of the shuffle `list`"},
	{"afterBoth(m, list, other, window)", typed.Partial(method4("AfterBoth", typed.TypeMask, (*typed.Match).AfterBoth)), false, "the shuffle within windows that makes m of the results of two shuffles"},
	{"before(m, list, input)", typed.Partial(method3("Before", typed.TypeMask, (*typed.Match).Before)), false, "the shuffle that must be input 0 or 1 of the shuffle `list`, for that to give m"},
	{"stage(m, n)", typed.Partial(typed.Method2("Stage", typed.TypeMask, (*typed.Match).Stage)), false, "stage 0, 1 or 2 of a unary mask of eight lanes: within halves, then of pairs, then within halves"},

	{"lowestSource(m, window)", typed.Partial(typed.Method2("LowestSource", typed.TypeInt, (*typed.Match).LowestSource)), false, "the lowest place in its window of a lane that an entry names"},
	{"indices(m)", typed.OpIndices, false, "the entries as a list"},
	{"fields(m, bits)", typed.Method2("Fields", typed.TypeInt, (*typed.Match).Fields), false, "the low bits of each entry of a mask or list side by side, with the first lowest; an undefined entry counts as its own place"},
	{"blendBits(m)", typed.OpBlendBits, false, "the lanes that a select takes from its second input, as bits"},
	{"zeroLanes(m)", typed.Method1("ZeroLanes", typed.TypeInt, (*typed.Match).ZeroLanes), false, "the lanes that are known to be zero, as bits"},
	{"undefinedLanes(m)", typed.Method1("UndefinedLanes", typed.TypeInt, (*typed.Match).UndefinedLanes), false, "the undefined lanes, as bits"},
	{"lanesFrom(m, input)", typed.Method2("LanesFrom", typed.TypeInt, (*typed.Match).LanesFrom), false, "the lanes whose entries name input 0 or 1, as bits"},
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
