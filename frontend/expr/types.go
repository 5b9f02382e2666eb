package expr

import (
	"math"
	"math/big"
	"reflect"
	"unsafe"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// Int128 is the type of a signed integer of 128 bits, and its layout in memory.
type Int128 struct{ Low, High uint64 }

// Uint128 is the type of an unsigned integer of 128 bits, and its layout in memory.
type Uint128 struct{ Low, High uint64 }

var (
	boolType    = reflect.TypeFor[bool]()
	intType     = reflect.TypeFor[int]()
	byteType    = reflect.TypeFor[byte]()
	float64Type = reflect.TypeFor[float64]()
	stringType  = reflect.TypeFor[string]()
	addressType = reflect.TypeFor[unsafe.Pointer]()
	int128Type  = reflect.TypeFor[Int128]()
	uint128Type = reflect.TypeFor[Uint128]()

	// signedAbove gives, by width, the narrowest signed type that holds an unsigned one.
	signedAbove = map[uint8]reflect.Type{8: reflect.TypeFor[int16](), 16: reflect.TypeFor[int32](), 32: reflect.TypeFor[int64](), 64: int128Type}
)

type class uint8

const (
	opaque class = iota // an interface or a complex number, of which only the address can be taken
	boolean
	signed
	unsigned
	float
	pointer
	handle // a map, a channel or a function, which can only be tested for nil
	text
	slice
	aggregate
)

// form is as much of a type as the code depends on.
type form struct {
	class class
	bits  uint8
}

const wordSize = 8

var (
	boolForm    = form{boolean, 1}
	intForm     = form{signed, 64}
	int128Form  = form{signed, 128}
	float64Form = form{float, 64}
	addressForm = form{pointer, 64}
	address     = mir.Pointer(0, 64)
)

func formOf(t reflect.Type) form {
	if t == nil {
		return form{}
	}
	switch k := t.Kind(); {
	case k == reflect.Bool:
		return boolForm
	case k >= reflect.Int && k <= reflect.Int64:
		return form{signed, uint8(t.Bits())}
	case k >= reflect.Uint && k <= reflect.Uintptr:
		return form{unsigned, uint8(t.Bits())}
	case k == reflect.Float32, k == reflect.Float64:
		return form{float, uint8(t.Bits())}
	case k == reflect.Pointer, k == reflect.UnsafePointer:
		return addressForm
	case k == reflect.Map, k == reflect.Chan, k == reflect.Func:
		return form{handle, 64}
	case k == reflect.String:
		return form{class: text}
	case k == reflect.Slice:
		return form{class: slice}
	case t == int128Type:
		return int128Form
	case t == uint128Type:
		return form{unsigned, 128}
	case k == reflect.Struct, k == reflect.Array:
		return form{class: aggregate}
	}
	return form{}
}

func (f form) integer() bool { return f.class == signed || f.class == unsigned }
func (f form) number() bool  { return f.integer() || f.class == float }
func (f form) scalar() bool  { return f.bits != 0 }

func (f form) nilable() bool { return f.class == pointer || f.class == handle || f.class == slice }

// sequence reports whether a value is a pointer and a length.
func (f form) sequence() bool { return f.class == text || f.class == slice }

func (f form) mir() mir.Type {
	if f.number() || f.class == boolean {
		return mir.Scalar(int(f.bits))
	}
	return address
}

// holds reports whether every value of the integer form g is one of f.
func (f form) holds(g form) bool {
	return f.class == g.class && f.bits >= g.bits || f.class == signed && f.bits > g.bits
}

// least and greatest return the bounds of an integer form, as the two words of a constant.
func (f form) least() (low, high uint64) {
	if f.class == unsigned {
		return 0, 0
	}
	low, high = f.greatest()
	return ^low, ^high
}

func (f form) greatest() (low, high uint64) {
	n := f.magnitude()
	return 1<<n - 1, 1<<max(n-64, 0) - 1
}

// magnitude returns the number of an integer's bits that are not its sign.
func (f form) magnitude() int {
	if f.class == signed {
		return int(f.bits) - 1
	}
	return int(f.bits)
}

// common returns the type in which two numbers meet: the narrowest that holds both, or nil if there is none.
func common(x, y *Node) reflect.Type {
	f, g := x.form, y.form
	switch {
	case !f.number() || !g.number():
		return nil
	case x.typ == y.typ, f.class == float && f == g:
		return x.typ
	case f.class == float || g.class == float:
		return float64Type
	case f.holds(g), y.natural() && f.bits >= g.bits && f.class == unsigned:
		return x.typ
	case g.holds(f), x.natural() && g.bits >= f.bits && g.class == unsigned:
		return y.typ
	case f.class == unsigned:
		return signedAbove[f.bits]
	}
	return signedAbove[g.bits]
}

// natural reports whether n is an integer constant that is not negative.
func (n *Node) natural() bool {
	return n.op == opConst && (n.form.class == unsigned || n.form.class == signed && int64(n.high) >= 0)
}

// small returns the value of an integer constant that an int64 holds.
func (n *Node) small() (int64, bool) {
	v := int64(n.low)
	return v, n.op == opConst && n.form.integer() && int64(n.high) == v>>63 && (v >= 0 || n.form.class == signed)
}

// fits reports whether n is an integer constant that is a value of the integer form f.
func (n *Node) fits(f form) bool {
	if n.op != opConst || !n.form.integer() || !f.integer() {
		return false
	}
	low, high := n.low, n.high
	if !n.natural() {
		if f.class == unsigned {
			return false
		}
		low, high = ^low, ^high
	}
	maxLow, maxHigh := f.greatest()
	return low&^maxLow == 0 && high&^maxHigh == 0
}

// as returns the words of a constant that is converted to another numeric form, if that cannot overflow.
func (n *Node) as(f form) (low, high uint64, ok bool) {
	v, small := n.small()
	var x float64
	switch {
	case f.class != float:
		return n.low, n.high, n.fits(f)
	case small && f.bits == 32:
		x = float64(float32(v)) // by way of a float64, it could be rounded twice
	case small:
		x = float64(v)
	case n.op != opConst || n.form.class != float:
		return 0, 0, false
	case f.bits == 32:
		x = float64(float32(math.Float64frombits(n.low)))
	default:
		return n.low, 0, true
	}
	return math.Float64bits(x), 0, true
}

// Big returns an integer constant of the first of int64, uint64, Int128 and Uint128 that holds it. If that has 128 bits,
// all the integer arithmetic in a tree that contains it is done in 128 bits, even where the constant is no operand.
func Big(v *big.Int) *Node {
	switch {
	case v == nil:
		return invalid("a constant is missing")
	case v.IsInt64():
		return Const(v.Int64())
	case v.IsUint64():
		return Const(v.Uint64())
	}
	t, magnitude := int128Type, v
	if v.Sign() < 0 {
		magnitude = new(big.Int).Not(v)
	}
	if bits := magnitude.BitLen(); bits == 128 && v.Sign() > 0 {
		t = uint128Type
	} else if bits >= 128 {
		return invalid("a constant is too large for 128 bits")
	}
	word := new(big.Int).SetUint64(1<<64 - 1)
	high := new(big.Int).Rsh(v, 64)
	n := node(opConst, t).with(new(big.Int).And(v, word).Uint64(), high.And(high, word).Uint64())
	n.large = true
	return n
}
