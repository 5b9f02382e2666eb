package expr

import (
	"math"
	"reflect"
)

// Const returns a constant of type T.
func Const[T ~bool | ~string | ~float32 | ~float64 | ~int | ~int8 | ~int16 | ~int32 | ~int64 |
	~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](value T) *Node {
	return constant(reflect.ValueOf(value))
}

func constant(v reflect.Value) *Node {
	n := node(opConst, v.Type())
	switch n.form.class {
	case signed:
		n.low, n.high = uint64(v.Int()), uint64(v.Int()>>63)
	case unsigned:
		n.low = v.Uint()
	case float:
		n.low = math.Float64bits(v.Float())
	case text:
		n.text = v.String()
	default:
		if v.Bool() {
			n.low = 1
		}
	}
	return n
}

// Nil returns the nil pointer. It can be compared with a pointer, slice, map, channel or function, or be an arm of Cond
// beside a pointer.
func Nil() *Node { return node(opConst, addressType) }

func (n *Node) isNil() bool { return n.op == opConst && n.form.class == pointer }

// Convert converts a number to another numeric type, a bool to 0 or 1, or a bool or a string to another type of its kind.
// An integer that does not fit wraps. A float is rounded toward zero, and gives the least value of the integer type if it is
// NaN or does not fit. Both count as overflow.
func Convert(x *Node, t reflect.Type) *Node {
	if bad := firstInvalid(x); bad != nil {
		return bad
	}
	from, to := x.form, formOf(t)
	switch low, high, known := x.as(to); {
	case x.op == opConst && from == to && (to == boolForm || to.class == text):
		return &Node{op: opConst, form: to, pos: noPos, typ: t, low: x.low, text: x.text}
	case known && !x.large:
		return node(opConst, t).with(low, high)
	case to.number() && (from.number() || from == boolForm), from == to && (to == boolForm || to.class == text), x.typ == t:
		return node(opConvert, t, x)
	}
	return invalid("cannot convert %v to %v", x.typ, t)
}

func unary(o op, name string, accepts func(form) bool, x *Node) *Node {
	if firstInvalid(x) == nil && !accepts(x.form) {
		return invalid("%s is not defined on %v", name, x.typ)
	}
	return node(o, x.Type(), x)
}

func mismatch(name string, x, y *Node) *Node {
	if x.form.integer() && y.form.integer() {
		return invalid("no type holds both %v and %v for %s; convert one of them", x.typ, y.typ, name)
	}
	return invalid("%s is not defined on %v and %v", name, x.typ, y.typ)
}

func binary(o op, name string, accepts func(form) bool, x, y *Node) *Node {
	if bad := firstInvalid(x, y); bad != nil {
		return bad
	}
	t := common(x, y)
	if t == nil || !accepts(formOf(t)) {
		return mismatch(name, x, y)
	}
	return node(o, t, x, y)
}

// Neg returns -x.
func Neg(x *Node) *Node { return unary(opNeg, "negation", form.number, x) }

// Abs returns the magnitude of x. That of the least signed integer is itself, and counts as overflow.
func Abs(x *Node) *Node { return unary(opAbs, "abs", form.number, x) }

// Add returns x + y.
//
// Here and in every operation on two numbers, both are first converted to one type. For integers that is the narrowest
// which holds all the values of both, so int8 and uint8 meet in int16; but a constant that is not negative takes the type
// of an unsigned operand that is no narrower. A float and any other width or kind of number meet in float64.
func Add(x, y *Node) *Node { return binary(opAdd, "addition", form.number, x, y) }

// Sub returns x - y.
func Sub(x, y *Node) *Node { return binary(opSub, "subtraction", form.number, x, y) }

// Mul returns x * y.
func Mul(x, y *Node) *Node { return binary(opMul, "multiplication", form.number, x, y) }

// Div returns x / y, which for integers is rounded toward zero. In every integer division a divisor of zero is a fault,
// and the least signed integer divided by -1 is itself, which counts as overflow.
func Div(x, y *Node) *Node { return binary(opDiv, "division", form.number, x, y) }

// Rem returns the remainder of two integers, which has the sign of x.
func Rem(x, y *Node) *Node { return binary(opRem, "the remainder", form.integer, x, y) }

// DivExact divides integers, and faults if that leaves a remainder.
func DivExact(x, y *Node) *Node { return binary(opDivExact, "exact division", form.integer, x, y) }

// DivFloor divides integers, and rounds down.
func DivFloor(x, y *Node) *Node { return binary(opDivFloor, "floor division", form.integer, x, y) }

// DivNonNeg is Div for an integer x that must not be negative, or it faults. A zero divisor is found first.
func DivNonNeg(x, y *Node) *Node { return binary(opDivNonNeg, "the quotient", form.integer, x, y) }

// RemNonNeg is Rem for an x that must not be negative, or it faults. A zero divisor is found first.
func RemNonNeg(x, y *Node) *Node { return binary(opRemNonNeg, "the remainder", form.integer, x, y) }

// BitNot returns the complement of an integer.
func BitNot(x *Node) *Node { return unary(opBitNot, "bitwise not", form.integer, x) }

// BitAnd returns x & y.
func BitAnd(x, y *Node) *Node { return binary(opBitAnd, "bitwise and", form.integer, x, y) }

// BitOr returns x | y.
func BitOr(x, y *Node) *Node { return binary(opBitOr, "bitwise or", form.integer, x, y) }

// BitXor returns x ^ y.
func BitXor(x, y *Node) *Node { return binary(opBitXor, "bitwise xor", form.integer, x, y) }

func shift(o op, x, count *Node) *Node {
	if firstInvalid(x, count) == nil && (!x.form.integer() || !count.form.integer()) {
		return mismatch("a shift", x, count)
	}
	return node(o, x.Type(), x, count)
}

// Shl returns x << count, in the type of x. In every shift a negative count is a fault, and one of the width or more
// shifts everything out. It overflows if x times 2 to the count does not fit.
func Shl(x, count *Node) *Node { return shift(opShl, x, count) }

// Shr returns x >> count, which keeps the sign of a signed x.
func Shr(x, count *Node) *Node { return shift(opShr, x, count) }

// Ushr is like Shr, but always shifts zeros in.
func Ushr(x, count *Node) *Node { return shift(opUshr, x, count) }

// Min returns the least of one or more numbers. A later one wins only if it is less than the best so far, so the earlier of
// two zeros wins, and so does a NaN that comes first; any other NaN is passed over.
func Min(numbers ...*Node) *Node { return extreme(opMin, "min", numbers) }

// Max is like Min, for the greatest.
func Max(numbers ...*Node) *Node { return extreme(opMax, "max", numbers) }

func extreme(o op, name string, numbers []*Node) *Node {
	if len(numbers) == 0 {
		return invalid("%s needs at least one number", name)
	} else if len(numbers) == 1 {
		return binary(o, name, form.number, numbers[0], numbers[0])
	}
	best := numbers[0]
	for _, n := range numbers[1:] {
		best = binary(o, name, form.number, best, n)
	}
	return best
}
