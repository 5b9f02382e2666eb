package typed

import (
	"math"
	"math/bits"
	"reflect"
)

// HostOp is an operation on Go values.
type HostOp struct {
	Name   string // the Op of its Step
	GoType reflect.Type
	Text   string
	Faults bool
	kinds  kindSet // of a number that varies: the types that it can have
}

// kindSet is a set of Go's own number types, with a bit for each reflect.Kind.
type kindSet uint32

const (
	FloatKinds          kindSet = 1<<reflect.Float32 | 1<<reflect.Float64
	NarrowUnsignedKinds kindSet = 1<<reflect.Uint8 | 1<<reflect.Uint16 | 1<<reflect.Uint32
	WideUnsignedKinds   kindSet = 1<<reflect.Uint | 1<<reflect.Uint64
)

var (
	IntType    = reflect.TypeFor[int]()
	floatType  = reflect.TypeFor[float64]()
	BoolType   = reflect.TypeFor[bool]()
	StringType = reflect.TypeFor[string]()

	// numberTypes are those on which the VM does arithmetic. Named types and uintptr are not among them.
	numberTypes = [reflect.UnsafePointer + 1]reflect.Type{
		reflect.Int: IntType, reflect.Int8: reflect.TypeFor[int8](), reflect.Int16: reflect.TypeFor[int16](),
		reflect.Int32: reflect.TypeFor[int32](), reflect.Int64: reflect.TypeFor[int64](),
		reflect.Uint: reflect.TypeFor[uint](), reflect.Uint8: reflect.TypeFor[uint8](), reflect.Uint16: reflect.TypeFor[uint16](),
		reflect.Uint32: reflect.TypeFor[uint32](), reflect.Uint64: reflect.TypeFor[uint64](),
		reflect.Float32: reflect.TypeFor[float32](), reflect.Float64: floatType,
	}
)

// Host applies an operation on Go values.
func Host(h HostOp, args ...*Expr) *Expr {
	t := typeGo
	switch h.GoType {
	case IntType:
		t = TypeInt
	case floatType:
		t = TypeFloat
	case BoolType:
		t = TypeBool
	case nil:
		t = typeVaries
	}
	e := operation(t, &Operator{result: t, host: &h}, args)
	e.faulty = e.faulty || h.Faults
	return e
}

// GoType returns nil for a number that varies, and for the types that only rules have.
func (e *Expr) GoType() reflect.Type {
	switch {
	case e.Type == TypeInt:
		return IntType
	case e.Type == TypeFloat:
		return floatType
	case e.Type == TypeBool:
		return BoolType
	case e.Type != typeGo:
		return nil
	case e.Op == OpCond:
		return e.Args[1].GoType()
	}
	return e.Op.host.GoType
}

func (e *Expr) GoKind() reflect.Kind {
	if t := e.GoType(); t != nil {
		return t.Kind()
	}
	return reflect.Invalid
}

// Kinds returns the types that a number can have, or one that is pointed to. It is empty for anything else.
func (e *Expr) Kinds() kindSet {
	if e.Type == typeVaries {
		return e.Op.host.kinds
	}
	t := e.GoType()
	if e.GoKind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == nil || numberTypes[t.Kind()] != t {
		return 0
	}
	return 1 << t.Kind()
}

func (e *Expr) IsGoNumber() bool { return e.Kinds() != 0 && e.GoKind() != reflect.Pointer }

// IsNumeric is isNumber with named types too.
func (e *Expr) IsNumeric() bool { return e.Type == typeVaries || numberTypes[e.GoKind()] != nil }

func (e *Expr) IsScalar() bool {
	return e.IsNumeric() || e.GoKind() == reflect.Bool || e.GoKind() == reflect.String
}

// Describe names the type of e, for a message.
func (e *Expr) Describe() string {
	switch {
	case e.Type == typeVaries && e.Kinds()&FloatKinds != 0:
		return "a number that can be a float"
	case e.Type != typeGo:
		return e.Type.String()
	case e.GoType() == StringType:
		return "a string"
	}
	return "of type " + e.GoType().String()
}

func (e *Expr) NumberAdvice() string {
	if Load(e).IsNumeric() {
		return "; expr takes a named type as a number only through int(x)"
	}
	if Load(e).GoKind() == reflect.String {
		return "; for strings only ==, !=, in and len are compiled"
	}
	return ""
}

// Load returns what e points to, or e if it is no pointer.
func Load(e *Expr) *Expr {
	if e.GoKind() != reflect.Pointer {
		return e
	}
	return Host(HostOp{Name: "deref", GoType: e.GoType().Elem(), Faults: true}, e)
}

// Sequence returns e, to be evaluated after first.
func Sequence(first, e *Expr) *Expr {
	if first.Type == typeVaries {
		first = first.Args[0]
	}
	if e.Type == typeVaries {
		return varying(e.Kinds(), Sequence(first, e.Args[0]), e.Args[1], e.Args[2])
	}
	return Host(HostOp{Name: "then", GoType: e.GoType()}, first, e)
}

// Then is sequence, where nothing but the faults of first matter.
func Then(first, e *Expr) *Expr {
	if !first.MayFault() || first == e {
		return e
	}
	return Sequence(first, e)
}

// varying returns a number whose type depends on values, such as max(1, 2.5). Its tag gives the
// reflect.Kind, and has all its faults. asFloat is Go's conversion of it, and so is asInt unless it is a float.
func varying(kinds kindSet, tag, asInt, asFloat *Expr) *Expr {
	e := Host(HostOp{kinds: kinds}, tag, asInt, asFloat)
	e.faulty = tag.MayFault()
	return e
}

// forms returns the parts of any number as those of a varying one.
func forms(e *Expr) (tag, asInt, asFloat *Expr) {
	switch {
	case e.Type == typeVaries:
		return e.Args[0], e.Args[1], e.Args[2]
	case e.Kinds()&FloatKinds != 0:
		return Then(e, Int(int64(e.GoKind()))), Int(0), ToFloat(e)
	}
	return Then(e, Int(int64(e.GoKind()))), ToInt(e), ToFloat(e)
}

// Choose is the conditional. Sides of different types must be numbers.
func Choose(cond, x, y *Expr) *Expr {
	if _, known := cond.Constant(); known || x.Type != typeVaries && x.GoType() == y.GoType() {
		return Apply(OpCond, cond, x, y)
	}
	xTag, xInt, xFloat := forms(x)
	yTag, yInt, yFloat := forms(y)
	return varying(x.Kinds()|y.Kinds(), Apply(OpCond, cond, xTag, yTag), Apply(OpCond, cond, xInt, yInt), Apply(OpCond, cond, xFloat, yFloat))
}

func IsFloat(e *Expr) *Expr {
	if e.Type != typeVaries {
		return Boolean(e.Kinds()&FloatKinds != 0)
	}
	return Apply(OpLt, Int(int64(reflect.Uintptr)), e.Args[0])
}

// EachType applies f to a number in the type that it turns out to have.
func EachType(x *Expr, f func(*Expr) *Expr) *Expr {
	if x.Type != typeVaries {
		return f(x)
	}
	var e *Expr
	for set := x.Kinds(); set != 0; set &= set - 1 {
		kind, form := bits.TrailingZeros32(uint32(set)), x.Args[1]
		if FloatKinds>>kind&1 != 0 {
			form = x.Args[2]
		}
		if one := f(Convert(form, numberTypes[kind])); e == nil {
			e = one
		} else {
			e = Choose(Apply(OpEq, x.Args[0], Int(int64(kind))), one, e)
		}
	}
	return e
}

// Convert returns a number as one of Go's number types.
func Convert(e *Expr, t reflect.Type) *Expr {
	if e.GoType() == t {
		return e
	}
	return Host(HostOp{Name: "convert", GoType: t}, e)
}

// ToInt converts a number, unless it varies and is a float.
func ToInt(e *Expr) *Expr {
	if e.Type == typeVaries {
		return Then(e, e.Args[1])
	}
	return Convert(e, IntType)
}

func ToFloat(e *Expr) *Expr {
	switch e.Type {
	case TypeInt:
		return Apply(opToFloat, e)
	case typeVaries:
		return Then(e, e.Args[2])
	}
	return Convert(e, floatType)
}

// Truncate is int(x).
func Truncate(x *Expr) *Expr {
	if x.Type == typeVaries && x.Kinds()&FloatKinds != 0 {
		return Apply(OpCond, IsFloat(x), Convert(x.Args[2], IntType), x.Args[1])
	}
	return ToInt(x)
}

// overflows reports whether an operator wraps for two constants.
func overflows(op *Operator, a, b int64) bool {
	switch op {
	case OpAdd:
		return (a+b < a) != (b < 0)
	case OpSub:
		return (a-b > a) != (b < 0)
	case OpMul:
		return a != 0 && (a*b/a != b || a == -1 && b == math.MinInt64)
	case OpNeg, OpAbs:
		return a == math.MinInt64
	case OpShl:
		return a<<b>>b != a
	}
	return false
}
