package typed

import (
	"math"

	"github.com/tblgen/tblgen/globalisel/table"
)

// Operator is one primitive operation, with its meaning as a function and as Go source.
type Operator struct {
	result Type
	goForm string
	eval   func(m *table.Match, a, b int64) int64

	EvalFour func(m *table.Match, a, b, c, d int64) int64 // in the place of eval, for three or four arguments

	vector  bool // it takes or gives a list or a mask, so it is never folded
	Partial bool // it has no value for some masks or vectors

	host *HostOp // if set, it works on Go values, and has no meaning but as a Step
}

func intOp(form string, f func(a, b int64) int64) *Operator {
	return &Operator{result: TypeInt, goForm: form, eval: func(_ *table.Match, a, b int64) int64 { return f(a, b) }}
}

func testOp(form string, f func(a, b int64) bool) *Operator {
	return &Operator{result: TypeBool, goForm: form, eval: func(_ *table.Match, a, b int64) int64 { return table.Int(f(a, b)) }}
}

func float(v int64) float64 { return math.Float64frombits(uint64(v)) }

// Unfloat returns the bits of a float, which is how a constant holds it.
func Unfloat(v float64) int64 { return int64(math.Float64bits(v)) }

// floatOp rounds its result with a conversion, so that Go cannot fuse two operations.
func floatOp(symbol string, f func(a, b float64) float64) *Operator {
	return &Operator{result: TypeFloat, goForm: "float64(%s " + symbol + " %s)", eval: func(_ *table.Match, a, b int64) int64 { return Unfloat(f(float(a), float(b))) }}
}

func floatTest(symbol string, f func(a, b float64) bool) *Operator {
	return testOp("(%s "+symbol+" %s)", func(a, b int64) bool { return f(float(a), float(b)) })
}

// The operators on numbers and booleans.
var (
	OpAdd    = intOp("(%s + %s)", func(a, b int64) int64 { return a + b })
	OpSub    = intOp("(%s - %s)", func(a, b int64) int64 { return a - b })
	OpMul    = intOp("(%s * %s)", func(a, b int64) int64 { return a * b })
	OpMod    = &Operator{result: TypeInt, goForm: "m.Mod(%s, %s)", eval: (*table.Match).Mod}
	OpNeg    = intOp("(-%s)", func(a, _ int64) int64 { return -a })
	OpAbs    = intOp("table.Abs(%s)", func(a, _ int64) int64 { return table.Abs(a) })
	OpMin    = intOp("min(%s, %s)", func(a, b int64) int64 { return min(a, b) })
	OpMax    = intOp("max(%s, %s)", func(a, b int64) int64 { return max(a, b) })
	OpBitAnd = intOp("(%s & %s)", func(a, b int64) int64 { return a & b })
	OpBitOr  = intOp("(%s | %s)", func(a, b int64) int64 { return a | b })
	OpBitXor = intOp("(%s ^ %s)", func(a, b int64) int64 { return a ^ b })
	OpAndNot = intOp("(%s &^ %s)", func(a, b int64) int64 { return a &^ b })
	OpBitNot = intOp("(^%s)", func(a, _ int64) int64 { return ^a })
	OpShl    = &Operator{result: TypeInt, goForm: "(%s << m.Count(%s))", eval: func(m *table.Match, a, b int64) int64 { return a << m.Count(b) }}
	OpShr    = &Operator{result: TypeInt, goForm: "(%s >> m.Count(%s))", eval: func(m *table.Match, a, b int64) int64 { return a >> m.Count(b) }}
	OpUshr   = &Operator{result: TypeInt, goForm: "int64(uint64(%s) >> m.Count(%s))", eval: func(m *table.Match, a, b int64) int64 { return int64(uint64(a) >> m.Count(b)) }}

	OpLog2     = intOp("table.Log2(%s, %s)", table.Log2)
	OpPopCount = intOp("table.PopCount(%s, %s)", table.PopCount)
	OpIsMask   = testOp("table.IsMask(%s, %s)", table.IsMask)
	OpIsInt    = testOp("table.IsInt(%s, %s)", table.IsInt)

	OpQuotient       = &Operator{result: TypeInt, goForm: "m.Quotient(%s, %s)", eval: (*table.Match).Quotient}
	OpUnsigned       = intOp("table.Unsigned(%s, %s)", table.Unsigned)
	OpTrailingZeros  = intOp("table.TrailingZeros(%s, %s)", table.TrailingZeros)
	OpInverse        = intOp("table.Inverse(%s)", func(a, _ int64) int64 { return table.Inverse(a) })
	OpUdivMultiplier = intOp("table.UdivMultiplier(%s, %s)", table.UdivMultiplier)
	OpUdivShift      = intOp("table.UdivShift(%s, %s)", table.UdivShift)
	OpSdivMultiplier = intOp("table.SdivMultiplier(%s, %s)", table.SdivMultiplier)
	OpSdivShift      = intOp("table.SdivShift(%s, %s)", table.SdivShift)

	OpEq  = testOp("(%s == %s)", func(a, b int64) bool { return a == b })
	OpLt  = testOp("(%s < %s)", func(a, b int64) bool { return a < b })
	OpNot = testOp("!%s", func(a, _ int64) bool { return a == 0 })

	// These three do not evaluate all their arguments.
	OpAnd  = &Operator{result: TypeBool, goForm: "(%s && %s)"}
	OpOr   = &Operator{result: TypeBool, goForm: "(%s || %s)"}
	OpCond = &Operator{}

	opToFloat   = &Operator{result: TypeFloat, goForm: "float64(%s)", eval: func(_ *table.Match, a, _ int64) int64 { return Unfloat(float64(a)) }}
	OpFloatNeg  = &Operator{result: TypeFloat, goForm: "(-%s)", eval: func(_ *table.Match, a, _ int64) int64 { return Unfloat(-float(a)) }}
	OpFloatAdd  = floatOp("+", func(a, b float64) float64 { return a + b })
	OpFloatSub  = floatOp("-", func(a, b float64) float64 { return a - b })
	OpFloatMul  = floatOp("*", func(a, b float64) float64 { return a * b })
	OpFloatDiv  = floatOp("/", func(a, b float64) float64 { return a / b })
	OpFloatEq   = floatTest("==", func(a, b float64) bool { return a == b })
	OpFloatLt   = floatTest("<", func(a, b float64) bool { return a < b })
	OpFloatLe   = floatTest("<=", func(a, b float64) bool { return a <= b })
	OpIsPosZero = testOp("table.IsPosZero(%s)", func(a, _ int64) bool { return a == 0 })
)
