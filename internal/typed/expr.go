// Package typed holds the trees that package predicates makes of checked expressions, and turns them into table
// checks, closures and Go. A tree never changes once it is built, so trees share their parts.
package typed

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/table"
)

// Type is the type of an expression.
type Type uint8

const (
	TypeInt Type = iota
	TypeBool
	TypeFloat
	TypeOrdering
	TypeIntPred
	TypeFloatPred
	TypeList
	TypeMask
	typeGo     // over a struct: a Go type other than int, float64 and bool
	typeVaries // over a struct: a number whose Go type depends on values
)

func (t Type) String() string {
	return [...]string{"an integer", "a boolean", "a float", "an ordering", "an integer predicate", "a floating-point predicate", "a list", "a mask", "a Go value", "a number"}[t]
}

// Expr is a typed expression over the facts of a match, or the fields of a struct. It is a constant, a
// fact, or an operator with arguments, and never changes.
type Expr struct {
	Type   Type
	faulty bool  // this operator, or one among its arguments, can be undefined
	At     int32 // over a struct: 1 + its offset in the source, or 0
	Op     *Operator
	Args   []*Expr
	Value  int64 // of a constant: a boolean is 0 or 1, and a float is its bits
	isFact bool
	fact   table.Fact
	Ref    table.Ref
	domain uint32 // for a fact that takes only small values, the set of them
	Width  *Expr  // the width of the widest imm in it, or nil
}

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

// Int returns a constant.
func Int(v int64) *Expr { return &Expr{Value: v} }

// Boolean returns a constant.
func Boolean(b bool) *Expr { return &Expr{Type: TypeBool, Value: table.Int(b)} }

// Fact returns a fact of a match. If it takes only small values, domain is the set of them.
func Fact(t Type, f table.Fact, ref table.Ref, domain uint32) *Expr {
	return &Expr{Type: t, isFact: true, fact: f, Ref: ref, domain: domain}
}

// Constant returns the value of e if it has but one.
func (e *Expr) Constant() (int64, bool) { return e.Value, e.Op == nil && !e.isFact }

// MayFault reports whether evaluating e can be undefined.
func (e *Expr) MayFault() bool { return e.faulty || e.Type == TypeMask }

// operation returns an operator with its arguments, as they are.
func operation(t Type, op *Operator, args []*Expr) *Expr {
	e := &Expr{Type: t, Op: op, Args: args, faulty: op.vector || slices.ContainsFunc(args, (*Expr).MayFault)}
	if faults(op, 0) || faults(op, -1) {
		v, known := args[1].Constant()
		e.faulty = e.faulty || !known || faults(op, v)
	}
	return e
}

// faults reports whether an operator is undefined for a second argument. Only then does it use its Match.
func faults(op *Operator, b int64) bool {
	return (op == OpMod || op == OpQuotient) && b == 0 || (op == OpShl || op == OpShr || op == OpUshr) && b < 0
}

// Defined returns a condition that holds unless e faults.
func (e *Expr) Defined() *Expr {
	if !e.MayFault() {
		return Boolean(true)
	}
	return Apply(OpOr, Apply(OpEq, e, Int(0)), Boolean(true))
}

// Wrap returns the low bits of e as a signed number.
func (e *Expr) Wrap(bits int) *Expr {
	if bits >= 64 {
		return e
	}
	spare := Int(int64(64 - bits))
	wrapped := new(*Apply(OpShr, Apply(OpShl, e, spare), spare))
	wrapped.Width = Int(int64(bits))
	return wrapped
}

// widest returns the width of the widest imm in the given expressions, or nil.
func widest(list []*Expr) *Expr {
	var width *Expr
	for _, e := range list {
		switch w := e.Width; {
		case w == nil || w == width:
		case width == nil:
			width = w
		case w.Op == nil && width.Op == nil && w.Go() == width.Go():
		default:
			width = Apply(OpMax, width, w)
		}
	}
	return width
}

// Apply returns an operator applied to arguments, folded as far as is certain.
func Apply(op *Operator, args ...*Expr) *Expr {
	e := fold(op, args)
	if w := widest(args); w != e.Width {
		e = new(*e)
		e.Width = w
	}
	return e
}

func fold(op *Operator, args []*Expr) *Expr {
	if op.vector {
		return operation(op.result, op, args)
	}
	a, aKnown := args[0].Constant()
	b, bKnown := args[len(args)-1].Constant()
	switch op {
	case OpCond:
		if aKnown {
			return args[2-a]
		}
		return operation(args[1].Type, op, args)
	case OpAnd, OpOr:
		decides := table.Int(op == OpOr)
		if aKnown && a == decides || bKnown && b != decides {
			return args[0]
		}
		if aKnown || bKnown && !args[0].MayFault() {
			return args[1]
		}
	case OpNot:
		if args[0].Op == OpNot {
			return args[0].Args[0]
		}
	}
	// Over a struct an overflow is left for the builder, which may have been asked to report it.
	if aKnown && bKnown && !faults(op, b) && (args[0].At == 0 || !overflows(op, a, b)) {
		return &Expr{Type: op.result, Value: op.eval(nil, a, b)}
	}
	return operation(op.result, op, args)
}

// Bind returns e with the facts that are known replaced by their values. A number that is still computed has 64 bits.
func (e *Expr) Bind(known func(table.Fact, table.Ref) (int64, bool)) *Expr {
	if e = e.bind(known); e.Op != nil && e.Width != nil && e.Type != TypeBool {
		e = new(*e)
		e.Width = nil
	}
	return e
}

// bind shares the parts of e in which nothing is known.
func (e *Expr) bind(known func(table.Fact, table.Ref) (int64, bool)) *Expr {
	if e.isFact && e.Type != TypeFloat {
		if v, ok := known(e.fact, e.Ref); ok {
			return &Expr{Type: e.Type, Value: v}
		}
	}
	var args []*Expr
	for i, a := range e.Args {
		if bound := a.bind(known); bound != a {
			if args == nil {
				args = slices.Clone(e.Args)
			}
			args[i] = bound
		}
	}
	if args == nil {
		return e
	}
	return fold(e.Op, args)
}

// leaves calls visit on each fact in e.
func (e *Expr) leaves(visit func(*Expr)) {
	if e.isFact {
		visit(e)
	}
	for _, a := range e.Args {
		a.leaves(visit)
	}
}

// Closure returns e as a function. A boolean comes out as 0 or 1.
func (e *Expr) Closure() func(*table.Match) int64 {
	f, ref, value := e.fact, e.Ref, e.Value
	switch {
	case e.isFact && e.Type == TypeFloat:
		return func(m *table.Match) int64 { return Unfloat(m.Float(ref)) }
	case e.isFact:
		return func(m *table.Match) int64 { return m.Fact(f, ref) }
	case e.Op == nil:
		return func(*table.Match) int64 { return value }
	case e.Op.vector && e.Op.eval == nil:
		return e.vectorClosure()
	}
	eval, a := e.Op.eval, e.Args[0].Closure()
	if len(e.Args) == 1 {
		return func(m *table.Match) int64 { return eval(m, a(m), 0) }
	}
	b := e.Args[1].Closure()
	switch e.Op {
	case OpAnd:
		return func(m *table.Match) int64 { return table.Int(a(m) != 0 && b(m) != 0) }
	case OpOr:
		return func(m *table.Match) int64 { return table.Int(a(m) != 0 || b(m) != 0) }
	case OpCond:
		c := e.Args[2].Closure()
		return func(m *table.Match) int64 {
			if a(m) != 0 {
				return b(m)
			}
			return c(m)
		}
	}
	return func(m *table.Match) int64 { return eval(m, a(m), b(m)) }
}

// Go returns e as a Go expression of type bool or int64, over a *table.Match named m. Equal text means
// equal expressions.
func (e *Expr) Go() string { return string(e.appendGo(make([]byte, 0, 1024))) }

func (e *Expr) appendGo(b []byte) []byte {
	const hex = "0123456789abcdef"
	ref := func(end string) []byte {
		return append(append(b, '0', 'x', hex[e.Ref>>12], hex[e.Ref>>8&15], hex[e.Ref>>4&15], hex[e.Ref&15]), end...)
	}
	var form string
	switch {
	case e.isFact && e.Type == TypeFloat:
		b = append(b, "m.Float("...)
		return ref(")")
	case e.isFact && e.fact == table.FactImm:
		b = append(b, "m.Operand("...)
		return ref(").Imm")
	case e.isFact:
		b = append(append(append(b, "m.Fact(table.Fact"...), e.fact.String()...), ", "...)
		return ref(")")
	case e.Op == nil && e.Type == TypeBool:
		return strconv.AppendBool(b, e.Value != 0)
	case e.Op == nil && e.Type == TypeFloat:
		return append(strconv.AppendUint(append(b, "table.FloatOf(0x"...), uint64(e.Value), 16), ')')
	case e.Op == nil:
		return append(strconv.AppendInt(append(b, "table.Opaque("...), e.Value, 10), ')')
	case e.Op == OpList:
		form = "m.List(%s" + strings.Repeat(", %s", len(e.Args)-1) + ")"
	case e.Op == OpCond:
		form = "func() " + cmp.Or(goTypes[e.Type], "int64") + " { if %s { return %s }; return %s }()"
	default:
		form = e.Op.goForm
	}
	for _, a := range e.Args {
		before, after, found := strings.Cut(form, "%s")
		if !found {
			break
		}
		b, form = a.appendGo(append(b, before...)), after
	}
	return append(b, form...)
}

var goTypes = map[Type]string{TypeBool: "bool", TypeFloat: "float64"}
