// Package predicates compiles the conditions and computed values of rules, which are written in expr
// (github.com/expr-lang/expr), into a typed form, and that into table checks, closures and Go.
//
// It takes a stated subset of expr and types it itself. Within that subset every compiled form gives what
// expr's VM gives; where the VM would fail, as for a remainder by zero, the form faults and the
// condition does not hold.
//
// [OverStruct] gives the same typed form for an expression over the fields of a Go struct. Package
// frontend/expr builds that into MIR.
package predicates

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/table"
)

// typ is the type of an expression.
type typ uint8

const (
	typeInt typ = iota
	typeBool
	typeFloat
	typeOrdering
	typeIntPred
	typeFloatPred
	typeList
	typeMask
	typeGo     // over a struct: a Go type other than int, float64 and bool
	typeVaries // over a struct: a number whose Go type depends on values
)

func (t typ) String() string {
	return [...]string{"an integer", "a boolean", "a float", "an ordering", "an integer predicate", "a floating-point predicate", "a list", "a mask", "a Go value", "a number"}[t]
}

// Expr is a typed expression over the facts of a match, or the fields of a struct. It is a constant, a
// fact, or an operator with arguments, and never changes.
type Expr struct {
	typ    typ
	faulty bool  // this operator, or one among its arguments, can be undefined
	at     int32 // over a struct: 1 + its offset in the source, or 0
	op     *operator
	args   []*Expr
	value  int64 // of a constant: a boolean is 0 or 1, and a float is its bits
	isFact bool
	fact   table.Fact
	ref    table.Ref
	domain uint32 // for a fact that takes only small values, the set of them
	width  *Expr  // the width of the widest imm in it, or nil
}

// operator is one primitive operation, with its meaning as a function and as Go source.
type operator struct {
	result typ
	goForm string
	eval   func(m *table.Match, a, b int64) int64

	evalFour func(m *table.Match, a, b, c, d int64) int64 // in the place of eval, for three or four arguments

	vector  bool // it takes or gives a list or a mask, so it is never folded
	partial bool // it has no value for some masks or vectors

	host *hostOp // if set, it works on Go values, and has no meaning but as a Step
}

func intOp(form string, f func(a, b int64) int64) *operator {
	return &operator{result: typeInt, goForm: form, eval: func(_ *table.Match, a, b int64) int64 { return f(a, b) }}
}

func testOp(form string, f func(a, b int64) bool) *operator {
	return &operator{result: typeBool, goForm: form, eval: func(_ *table.Match, a, b int64) int64 { return table.Int(f(a, b)) }}
}

func float(v int64) float64   { return math.Float64frombits(uint64(v)) }
func unfloat(v float64) int64 { return int64(math.Float64bits(v)) }

// floatOp rounds its result with a conversion, so that Go cannot fuse two operations.
func floatOp(symbol string, f func(a, b float64) float64) *operator {
	return &operator{result: typeFloat, goForm: "float64(%s " + symbol + " %s)", eval: func(_ *table.Match, a, b int64) int64 { return unfloat(f(float(a), float(b))) }}
}

func floatTest(symbol string, f func(a, b float64) bool) *operator {
	return testOp("(%s "+symbol+" %s)", func(a, b int64) bool { return f(float(a), float(b)) })
}

var (
	opAdd    = intOp("(%s + %s)", func(a, b int64) int64 { return a + b })
	opSub    = intOp("(%s - %s)", func(a, b int64) int64 { return a - b })
	opMul    = intOp("(%s * %s)", func(a, b int64) int64 { return a * b })
	opMod    = &operator{result: typeInt, goForm: "m.Mod(%s, %s)", eval: (*table.Match).Mod}
	opNeg    = intOp("(-%s)", func(a, _ int64) int64 { return -a })
	opAbs    = intOp("table.Abs(%s)", func(a, _ int64) int64 { return table.Abs(a) })
	opMin    = intOp("min(%s, %s)", func(a, b int64) int64 { return min(a, b) })
	opMax    = intOp("max(%s, %s)", func(a, b int64) int64 { return max(a, b) })
	opBitAnd = intOp("(%s & %s)", func(a, b int64) int64 { return a & b })
	opBitOr  = intOp("(%s | %s)", func(a, b int64) int64 { return a | b })
	opBitXor = intOp("(%s ^ %s)", func(a, b int64) int64 { return a ^ b })
	opAndNot = intOp("(%s &^ %s)", func(a, b int64) int64 { return a &^ b })
	opBitNot = intOp("(^%s)", func(a, _ int64) int64 { return ^a })
	opShl    = &operator{result: typeInt, goForm: "(%s << m.Count(%s))", eval: func(m *table.Match, a, b int64) int64 { return a << m.Count(b) }}
	opShr    = &operator{result: typeInt, goForm: "(%s >> m.Count(%s))", eval: func(m *table.Match, a, b int64) int64 { return a >> m.Count(b) }}
	opUshr   = &operator{result: typeInt, goForm: "int64(uint64(%s) >> m.Count(%s))", eval: func(m *table.Match, a, b int64) int64 { return int64(uint64(a) >> m.Count(b)) }}

	opLog2     = intOp("table.Log2(%s, %s)", table.Log2)
	opPopCount = intOp("table.PopCount(%s, %s)", table.PopCount)
	opIsMask   = testOp("table.IsMask(%s, %s)", table.IsMask)
	opIsInt    = testOp("table.IsInt(%s, %s)", table.IsInt)

	opQuotient       = &operator{result: typeInt, goForm: "m.Quotient(%s, %s)", eval: (*table.Match).Quotient}
	opUnsigned       = intOp("table.Unsigned(%s, %s)", table.Unsigned)
	opTrailingZeros  = intOp("table.TrailingZeros(%s, %s)", table.TrailingZeros)
	opInverse        = intOp("table.Inverse(%s)", func(a, _ int64) int64 { return table.Inverse(a) })
	opUdivMultiplier = intOp("table.UdivMultiplier(%s, %s)", table.UdivMultiplier)
	opUdivShift      = intOp("table.UdivShift(%s, %s)", table.UdivShift)
	opSdivMultiplier = intOp("table.SdivMultiplier(%s, %s)", table.SdivMultiplier)
	opSdivShift      = intOp("table.SdivShift(%s, %s)", table.SdivShift)

	opEq  = testOp("(%s == %s)", func(a, b int64) bool { return a == b })
	opLt  = testOp("(%s < %s)", func(a, b int64) bool { return a < b })
	opNot = testOp("!%s", func(a, _ int64) bool { return a == 0 })

	// These three do not evaluate all their arguments.
	opAnd  = &operator{result: typeBool, goForm: "(%s && %s)"}
	opOr   = &operator{result: typeBool, goForm: "(%s || %s)"}
	opCond = &operator{}

	opToFloat   = &operator{result: typeFloat, goForm: "float64(%s)", eval: func(_ *table.Match, a, _ int64) int64 { return unfloat(float64(a)) }}
	opFloatNeg  = &operator{result: typeFloat, goForm: "(-%s)", eval: func(_ *table.Match, a, _ int64) int64 { return unfloat(-float(a)) }}
	opFloatAdd  = floatOp("+", func(a, b float64) float64 { return a + b })
	opFloatSub  = floatOp("-", func(a, b float64) float64 { return a - b })
	opFloatMul  = floatOp("*", func(a, b float64) float64 { return a * b })
	opFloatDiv  = floatOp("/", func(a, b float64) float64 { return a / b })
	opFloatEq   = floatTest("==", func(a, b float64) bool { return a == b })
	opFloatLt   = floatTest("<", func(a, b float64) bool { return a < b })
	opFloatLe   = floatTest("<=", func(a, b float64) bool { return a <= b })
	opIsPosZero = testOp("table.IsPosZero(%s)", func(a, _ int64) bool { return a == 0 })
)

// Int returns a constant.
func Int(v int64) *Expr { return &Expr{value: v} }

func boolean(b bool) *Expr { return &Expr{typ: typeBool, value: table.Int(b)} }

func fact(t typ, f table.Fact, ref table.Ref, domain uint32) *Expr {
	return &Expr{typ: t, isFact: true, fact: f, ref: ref, domain: domain}
}

// Constant returns the value of e if it has but one.
func (e *Expr) Constant() (int64, bool) { return e.value, e.op == nil && !e.isFact }

// MayFault reports whether evaluating e can be undefined.
func (e *Expr) MayFault() bool { return e.faulty || e.typ == typeMask }

// operation returns an operator with its arguments, as they are.
func operation(t typ, op *operator, args []*Expr) *Expr {
	e := &Expr{typ: t, op: op, args: args, faulty: op.vector || slices.ContainsFunc(args, (*Expr).MayFault)}
	if faults(op, 0) || faults(op, -1) {
		v, known := args[1].Constant()
		e.faulty = e.faulty || !known || faults(op, v)
	}
	return e
}

// faults reports whether an operator is undefined for a second argument. Only then does it use its Match.
func faults(op *operator, b int64) bool {
	return (op == opMod || op == opQuotient) && b == 0 || (op == opShl || op == opShr || op == opUshr) && b < 0
}

// Defined returns a condition that holds unless e faults.
func (e *Expr) Defined() *Expr {
	if !e.MayFault() {
		return boolean(true)
	}
	return apply(opOr, apply(opEq, e, Int(0)), boolean(true))
}

// Wrap returns the low bits of e as a signed number.
func (e *Expr) Wrap(bits int) *Expr {
	if bits >= 64 {
		return e
	}
	spare := Int(int64(64 - bits))
	wrapped := new(*apply(opShr, apply(opShl, e, spare), spare))
	wrapped.width = Int(int64(bits))
	return wrapped
}

// widest returns the width of the widest imm in the given expressions, or nil.
func widest(list []*Expr) *Expr {
	var width *Expr
	for _, e := range list {
		switch w := e.width; {
		case w == nil || w == width:
		case width == nil:
			width = w
		case w.op == nil && width.op == nil && w.Go() == width.Go():
		default:
			width = apply(opMax, width, w)
		}
	}
	return width
}

// apply returns an operator applied to arguments, folded as far as is certain.
func apply(op *operator, args ...*Expr) *Expr {
	e := fold(op, args)
	if w := widest(args); w != e.width {
		e = new(*e)
		e.width = w
	}
	return e
}

func fold(op *operator, args []*Expr) *Expr {
	if op.vector {
		return operation(op.result, op, args)
	}
	a, aKnown := args[0].Constant()
	b, bKnown := args[len(args)-1].Constant()
	switch op {
	case opCond:
		if aKnown {
			return args[2-a]
		}
		return operation(args[1].typ, op, args)
	case opAnd, opOr:
		decides := table.Int(op == opOr)
		if aKnown && a == decides || bKnown && b != decides {
			return args[0]
		}
		if aKnown || bKnown && !args[0].MayFault() {
			return args[1]
		}
	case opNot:
		if args[0].op == opNot {
			return args[0].args[0]
		}
	}
	// Over a struct an overflow is left for the builder, which may have been asked to report it.
	if aKnown && bKnown && !faults(op, b) && (args[0].at == 0 || !overflows(op, a, b)) {
		return &Expr{typ: op.result, value: op.eval(nil, a, b)}
	}
	return operation(op.result, op, args)
}

// Bind returns e with the facts that are known replaced by their values. A number that is still computed has 64 bits.
func (e *Expr) Bind(known func(table.Fact, table.Ref) (int64, bool)) *Expr {
	if e = e.bind(known); e.op != nil && e.width != nil && e.typ != typeBool {
		e = new(*e)
		e.width = nil
	}
	return e
}

// bind shares the parts of e in which nothing is known.
func (e *Expr) bind(known func(table.Fact, table.Ref) (int64, bool)) *Expr {
	if e.isFact && e.typ != typeFloat {
		if v, ok := known(e.fact, e.ref); ok {
			return &Expr{typ: e.typ, value: v}
		}
	}
	var args []*Expr
	for i, a := range e.args {
		if bound := a.bind(known); bound != a {
			if args == nil {
				args = slices.Clone(e.args)
			}
			args[i] = bound
		}
	}
	if args == nil {
		return e
	}
	return fold(e.op, args)
}

// leaves calls visit on each fact in e.
func (e *Expr) leaves(visit func(*Expr)) {
	if e.isFact {
		visit(e)
	}
	for _, a := range e.args {
		a.leaves(visit)
	}
}

// Closure returns e as a function. A boolean comes out as 0 or 1.
func (e *Expr) Closure() func(*table.Match) int64 {
	f, ref, value := e.fact, e.ref, e.value
	switch {
	case e.isFact && e.typ == typeFloat:
		return func(m *table.Match) int64 { return unfloat(m.Float(ref)) }
	case e.isFact:
		return func(m *table.Match) int64 { return m.Fact(f, ref) }
	case e.op == nil:
		return func(*table.Match) int64 { return value }
	case e.op.vector && e.op.eval == nil:
		return e.vectorClosure()
	}
	eval, a := e.op.eval, e.args[0].Closure()
	if len(e.args) == 1 {
		return func(m *table.Match) int64 { return eval(m, a(m), 0) }
	}
	b := e.args[1].Closure()
	switch e.op {
	case opAnd:
		return func(m *table.Match) int64 { return table.Int(a(m) != 0 && b(m) != 0) }
	case opOr:
		return func(m *table.Match) int64 { return table.Int(a(m) != 0 || b(m) != 0) }
	case opCond:
		c := e.args[2].Closure()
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
		return append(append(b, '0', 'x', hex[e.ref>>12], hex[e.ref>>8&15], hex[e.ref>>4&15], hex[e.ref&15]), end...)
	}
	var form string
	switch {
	case e.isFact && e.typ == typeFloat:
		b = append(b, "m.Float("...)
		return ref(")")
	case e.isFact && e.fact == table.FactImm:
		b = append(b, "m.Operand("...)
		return ref(").Imm")
	case e.isFact:
		b = append(append(append(b, "m.Fact(table.Fact"...), e.fact.String()...), ", "...)
		return ref(")")
	case e.op == nil && e.typ == typeBool:
		return strconv.AppendBool(b, e.value != 0)
	case e.op == nil && e.typ == typeFloat:
		return append(strconv.AppendUint(append(b, "table.FloatOf(0x"...), uint64(e.value), 16), ')')
	case e.op == nil:
		return append(strconv.AppendInt(append(b, "table.Opaque("...), e.value, 10), ')')
	case e.op == opList:
		form = "m.List(%s" + strings.Repeat(", %s", len(e.args)-1) + ")"
	case e.op == opCond:
		form = "func() " + cmp.Or(goTypes[e.typ], "int64") + " { if %s { return %s }; return %s }()"
	default:
		form = e.op.goForm
	}
	for _, a := range e.args {
		before, after, found := strings.Cut(form, "%s")
		if !found {
			break
		}
		b, form = a.appendGo(append(b, before...)), after
	}
	return append(b, form...)
}

var goTypes = map[typ]string{typeBool: "bool", typeFloat: "float64"}
