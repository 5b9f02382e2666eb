package cxx

import (
	"math"
	"strconv"
	"strings"
)

// value is what a C++ expression gives. Every kind is comparable.
type value interface{ isValue() }

type (
	boolean struct{ *term }
	// apInt is LLVM's APInt. Its term is sign-extended.
	apInt struct {
		*term
		bits int
	}
	// floatConstant is a literal, and apFloat and floatValue are the subject as an APFloat and as a double.
	floatConstant float64
	apFloat       struct{}
	floatValue    struct{}
	// node is the subject, as an SDNode or SDValue of some class.
	node struct{ class string }
	// constantNode is a constant that the code makes.
	constantNode struct{ *term }
	// object is one of the things below, which only have methods or are passed on.
	object string
	// enumerator is a qualified name, such as ISD::EXTLOAD.
	enumerator string
	// unknown is what is not understood. It does no harm unless the result depends on it.
	unknown struct{ key string }
)

const (
	theDAG       object = "CurDAG"
	theSubtarget object = "Subtarget"
	theFunction  object = "MF"
	theLayout    object = "DataLayout"
	theLocation  object = "SDLoc"
	theFlags     object = "SDNodeFlags"
	theExtension object = "LoadExtType"
	theIndexing  object = "MemIndexedMode"
	theOrdering  object = "AtomicOrdering"
)

func (integer) isValue()       {}
func (boolean) isValue()       {}
func (apInt) isValue()         {}
func (floatConstant) isValue() {}
func (apFloat) isValue()       {}
func (floatValue) isValue()    {}
func (node) isValue()          {}
func (constantNode) isValue()  {}
func (object) isValue()        {}
func (enumerator) isValue()    {}
func (unknown) isValue()       {}
func (valueType) isValue()     {}
func (*level) isValue()        {}

func (u unknown) condition() *term {
	t := test("unknown(%q)", u.key)
	t.op, t.name = opUnknown, u.key
	return t
}

func asInteger(v value) (integer, bool) {
	if b, ok := v.(boolean); ok {
		return integer{pick(b.term, number(1), number(0)), typeInt}, true
	}
	x, ok := v.(integer)
	return x, ok
}

// asConstant returns an integer that has one value, within a range.
func asConstant(v value, low, high int) (int, bool) {
	x, ok := asInteger(v)
	if !ok || x.low != x.max || !x.inside(int64(low), int64(high)) {
		return 0, false
	}
	return int(x.low), true
}

func (r *runner) condition(v value) *term {
	switch v := v.(type) {
	case boolean:
		return v.term
	case integer:
		return not(isZero(v.term))
	case unknown:
		return v.condition()
	case enumerator:
		return unknown{string(v)}.condition()
	case object:
		if v == theFunction {
			return always
		}
	}
	refuse("it takes as a condition what is neither a number nor true or false")
	return nil
}

// made converts what a transform returns.
func (r *runner) made(v value) *term {
	switch v := v.(type) {
	case constantNode:
		return v.term
	case node:
		return r.immediate()
	case unknown:
		r.lacks(v.key)
	}
	refuse("what it returns is no constant")
	return nil
}

// convert applies a cast, or initializes a variable.
func (r *runner) convert(typ string, v value) value {
	if e, ok := v.(enumerator); ok && integerTypes[typ].bits != 0 {
		return unknown{string(e)}
	}
	switch v := v.(type) {
	case unknown:
		return v
	case integer, boolean:
		if typ == "bool" {
			return boolean{r.condition(v)}
		} else if x, _ := asInteger(v); integerTypes[typ].bits != 0 {
			return integerTypes[typ].of(x.term)
		} else if typ == "Align" || typ == "TypeSize" {
			return typeUint64.of(x.term)
		}
	case floatValue:
		if typ == "double" || typ == "float" && r.Bits <= 32 {
			return v
		}
	default:
		// A class keeps the value as it is: only the class of the value itself would compile.
		if typ != strings.ToLower(typ) && typ != "APSInt" {
			return v
		}
	}
	if typ == "void" {
		return v
	}
	refuse("it converts a value to %s", typ)
	return nil
}

// either is "?:". It is nil if one of the values is.
func (r *runner) either(c *term, x, y value) value {
	if x == nil || y == nil {
		return nil
	}
	for _, v := range []value{x, y} {
		if e, ok := v.(enumerator); ok {
			return unknown{string(e)}
		}
	}
	p, xTests := x.(boolean)
	q, yTests := y.(boolean)
	u, xUnknown := x.(unknown)
	w, yUnknown := y.(unknown)
	a, xCounts := asInteger(x)
	b, yCounts := asInteger(y)
	m, xMade := x.(constantNode)
	n, yMade := y.(constantNode)
	switch {
	case xTests && yTests:
		return boolean{either(c, p.term, q.term)}
	case xUnknown:
		return u
	case yUnknown:
		return w
	case xMade && yMade:
		return constantNode{pick(c, m.term, n.term)}
	case xCounts && yCounts:
		if a.intType != b.intType {
			a, b = common(a, b)
		}
		return integer{pick(c, a.term, b.term), a.intType}
	}
	refuse("it chooses between values that are no numbers")
	return nil
}

// text returns a float as expr spells it.
func (f floatConstant) text() string {
	text := strconv.FormatFloat(float64(f), 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// isExactly is APFloat's test, which first rounds the constant to the subject's type and then compares bits.
func (r *runner) isExactly(f floatConstant) value {
	if r.Bits == 32 {
		f = floatConstant(float32(f))
	}
	// Two types have 16 bits. Both hold a number of 8 significant bits and a small exponent, and so need not round it.
	fraction, exponent := math.Frexp(float64(f))
	_, beyond := math.Modf(fraction * 256)
	switch {
	case math.IsInf(float64(f), 0) || r.Bits < 32 && (beyond != 0 || exponent < -13 || exponent > 15):
		return nil
	case f != 0:
		return boolean{comparison("%s == %s", r.Name, f.text())}
	case math.Signbit(float64(f)):
		return boolean{and(comparison("%s == 0.0", r.Name), not(test("isPosZero(%s)", r.Name)))}
	}
	return boolean{test("isPosZero(%s)", r.Name)}
}
