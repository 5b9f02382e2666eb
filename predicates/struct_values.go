package predicates

import (
	"math"
	"math/bits"
	"reflect"
)

// hostOp is an operation on Go values.
type hostOp struct {
	name   string // the Op of its Step
	goType reflect.Type
	text   string
	faults bool
	kinds  kindSet // of a number that varies: the types that it can have
}

// kindSet is a set of Go's own number types, with a bit for each reflect.Kind.
type kindSet uint32

const (
	floatKinds          kindSet = 1<<reflect.Float32 | 1<<reflect.Float64
	narrowUnsignedKinds kindSet = 1<<reflect.Uint8 | 1<<reflect.Uint16 | 1<<reflect.Uint32
	wideUnsignedKinds   kindSet = 1<<reflect.Uint | 1<<reflect.Uint64
)

var (
	intType    = reflect.TypeFor[int]()
	floatType  = reflect.TypeFor[float64]()
	boolType   = reflect.TypeFor[bool]()
	stringType = reflect.TypeFor[string]()

	// numberTypes are those on which the VM does arithmetic. Named types and uintptr are not among them.
	numberTypes = [reflect.UnsafePointer + 1]reflect.Type{
		reflect.Int: intType, reflect.Int8: reflect.TypeFor[int8](), reflect.Int16: reflect.TypeFor[int16](),
		reflect.Int32: reflect.TypeFor[int32](), reflect.Int64: reflect.TypeFor[int64](),
		reflect.Uint: reflect.TypeFor[uint](), reflect.Uint8: reflect.TypeFor[uint8](), reflect.Uint16: reflect.TypeFor[uint16](),
		reflect.Uint32: reflect.TypeFor[uint32](), reflect.Uint64: reflect.TypeFor[uint64](),
		reflect.Float32: reflect.TypeFor[float32](), reflect.Float64: floatType,
	}
)

func host(h hostOp, args ...*Expr) *Expr {
	t := typeGo
	switch h.goType {
	case intType:
		t = typeInt
	case floatType:
		t = typeFloat
	case boolType:
		t = typeBool
	case nil:
		t = typeVaries
	}
	e := operation(t, &operator{result: t, host: &h}, args)
	e.faulty = e.faulty || h.faults
	return e
}

// goType returns nil for a number that varies, and for the types that only rules have.
func (e *Expr) goType() reflect.Type {
	switch {
	case e.typ == typeInt:
		return intType
	case e.typ == typeFloat:
		return floatType
	case e.typ == typeBool:
		return boolType
	case e.typ != typeGo:
		return nil
	case e.op == opCond:
		return e.args[1].goType()
	}
	return e.op.host.goType
}

func (e *Expr) kind() reflect.Kind {
	if t := e.goType(); t != nil {
		return t.Kind()
	}
	return reflect.Invalid
}

// kinds returns the types that a number can have, or one that is pointed to. It is empty for anything else.
func (e *Expr) kinds() kindSet {
	if e.typ == typeVaries {
		return e.op.host.kinds
	}
	t := e.goType()
	if e.kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == nil || numberTypes[t.Kind()] != t {
		return 0
	}
	return 1 << t.Kind()
}

func (e *Expr) isNumber() bool { return e.kinds() != 0 && e.kind() != reflect.Pointer }

// isNumeric is isNumber with named types too.
func (e *Expr) isNumeric() bool { return e.typ == typeVaries || numberTypes[e.kind()] != nil }

func (e *Expr) isScalar() bool {
	return e.isNumeric() || e.kind() == reflect.Bool || e.kind() == reflect.String
}

func (e *Expr) describe() string {
	switch {
	case e.typ == typeVaries && e.kinds()&floatKinds != 0:
		return "a number that can be a float"
	case e.typ != typeGo:
		return e.typ.String()
	case e.goType() == stringType:
		return "a string"
	}
	return "of type " + e.goType().String()
}

func (e *Expr) numberAdvice() string {
	if load(e).isNumeric() {
		return "; expr takes a named type as a number only through int(x)"
	}
	if load(e).kind() == reflect.String {
		return "; for strings only ==, !=, in and len are compiled"
	}
	return ""
}

// load returns what e points to, or e if it is no pointer.
func load(e *Expr) *Expr {
	if e.kind() != reflect.Pointer {
		return e
	}
	return host(hostOp{name: "deref", goType: e.goType().Elem(), faults: true}, e)
}

// sequence returns e, to be evaluated after first.
func sequence(first, e *Expr) *Expr {
	if first.typ == typeVaries {
		first = first.args[0]
	}
	if e.typ == typeVaries {
		return varying(e.kinds(), sequence(first, e.args[0]), e.args[1], e.args[2])
	}
	return host(hostOp{name: "then", goType: e.goType()}, first, e)
}

// then is sequence, where nothing but the faults of first matter.
func then(first, e *Expr) *Expr {
	if !first.MayFault() || first == e {
		return e
	}
	return sequence(first, e)
}

// after returns e with the faults of its operands first, in their order. The VM evaluates every operand
// before it finds one nil. To a rule all faults are alike.
func (c *checker) after(e *Expr, operands ...*Expr) *Expr {
	for i := len(operands) - 1; i >= 0 && c.record != nil; i-- {
		e = then(operands[i], e)
	}
	return e
}

// varying returns a number whose type depends on values, such as max(1, 2.5). Its tag gives the
// reflect.Kind, and has all its faults. asFloat is Go's conversion of it, and so is asInt unless it is a float.
func varying(kinds kindSet, tag, asInt, asFloat *Expr) *Expr {
	e := host(hostOp{kinds: kinds}, tag, asInt, asFloat)
	e.faulty = tag.MayFault()
	return e
}

// forms returns the parts of any number as those of a varying one.
func forms(e *Expr) (tag, asInt, asFloat *Expr) {
	switch {
	case e.typ == typeVaries:
		return e.args[0], e.args[1], e.args[2]
	case e.kinds()&floatKinds != 0:
		return then(e, Int(int64(e.kind()))), Int(0), toFloat(e)
	}
	return then(e, Int(int64(e.kind()))), toInt(e), toFloat(e)
}

// choose is the conditional. Sides of different types must be numbers.
func choose(cond, x, y *Expr) *Expr {
	if _, known := cond.Constant(); known || x.typ != typeVaries && x.goType() == y.goType() {
		return apply(opCond, cond, x, y)
	}
	xTag, xInt, xFloat := forms(x)
	yTag, yInt, yFloat := forms(y)
	return varying(x.kinds()|y.kinds(), apply(opCond, cond, xTag, yTag), apply(opCond, cond, xInt, yInt), apply(opCond, cond, xFloat, yFloat))
}

func isFloat(e *Expr) *Expr {
	if e.typ != typeVaries {
		return boolean(e.kinds()&floatKinds != 0)
	}
	return apply(opLt, Int(int64(reflect.Uintptr)), e.args[0])
}

// eachType applies f to a number in the type that it turns out to have.
func eachType(x *Expr, f func(*Expr) *Expr) *Expr {
	if x.typ != typeVaries {
		return f(x)
	}
	var e *Expr
	for set := x.kinds(); set != 0; set &= set - 1 {
		kind, form := bits.TrailingZeros32(uint32(set)), x.args[1]
		if floatKinds>>kind&1 != 0 {
			form = x.args[2]
		}
		if one := f(convert(form, numberTypes[kind])); e == nil {
			e = one
		} else {
			e = choose(apply(opEq, x.args[0], Int(int64(kind))), one, e)
		}
	}
	return e
}

func convert(e *Expr, t reflect.Type) *Expr {
	if e.goType() == t {
		return e
	}
	return host(hostOp{name: "convert", goType: t}, e)
}

// toInt converts a number, unless it varies and is a float.
func toInt(e *Expr) *Expr {
	if e.typ == typeVaries {
		return then(e, e.args[1])
	}
	return convert(e, intType)
}

func toFloat(e *Expr) *Expr {
	switch e.typ {
	case typeInt:
		return apply(opToFloat, e)
	case typeVaries:
		return then(e, e.args[2])
	}
	return convert(e, floatType)
}

// truncate is int(x).
func truncate(x *Expr) *Expr {
	if x.typ == typeVaries && x.kinds()&floatKinds != 0 {
		return apply(opCond, isFloat(x), convert(x.args[2], intType), x.args[1])
	}
	return toInt(x)
}

// overflows reports whether an operator wraps for two constants.
func overflows(op *operator, a, b int64) bool {
	switch op {
	case opAdd:
		return (a+b < a) != (b < 0)
	case opSub:
		return (a-b > a) != (b < 0)
	case opMul:
		return a != 0 && (a*b/a != b || a == -1 && b == math.MinInt64)
	case opNeg, opAbs:
		return a == math.MinInt64
	case opShl:
		return a<<b>>b != a
	}
	return false
}

func floatConstant(v float64) *Expr { return &Expr{typ: typeFloat, value: unfloat(v)} }
