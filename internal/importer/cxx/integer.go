package cxx

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// intType is an integer type of C++ on an LP64 host.
type intType struct {
	bits   int
	signed bool
}

var (
	typeInt, typeUnsigned = intType{32, true}, intType{32, false}
	typeInt64, typeUint64 = intType{64, true}, intType{64, false}
)

// integerTypes goes by the sorted words of a type. A plain char is signed, as the authors of such code take it to be.
var integerTypes = map[string]intType{
	"int8_t": {8, true}, "int16_t": {16, true}, "int32_t": typeInt, "int64_t": typeInt64,
	"uint8_t": {8, false}, "uint16_t": {16, false}, "uint32_t": typeUnsigned, "uint64_t": typeUint64, "size_t": typeUint64,
	"char": {8, true}, "char signed": {8, true}, "char unsigned": {8, false},
	"short": {16, true}, "short signed": {16, true}, "short unsigned": {16, false},
	"int": typeInt, "signed": typeInt, "unsigned": typeUnsigned,
	"long": typeInt64, "long signed": typeInt64, "long unsigned": typeUint64,
	"long long": typeInt64, "long long signed": typeInt64, "long long unsigned": typeUint64,
}

// integer is a number of some type. Its term is extended from that type to 64 bits.
type integer struct {
	*term
	intType
}

// of converts a term to the type.
func (t intType) of(x *term) integer {
	if t.signed {
		return integer{signExtend(x, t.bits), t}
	}
	return integer{zeroExtend(x, t.bits), t}
}

func (t intType) least() integer {
	if t.signed {
		return t.of(number(^ones(t.bits - 1)))
	}
	return t.of(number(0))
}

func (t intType) greatest() integer { return t.of(bitNot(t.least().term)) }

func (t intType) promoted() intType {
	if t.bits < typeInt.bits {
		return typeInt
	}
	return t
}

// common applies the usual arithmetic conversions.
func common(x, y integer) (integer, integer) {
	t, u := x.promoted(), y.promoted()
	if u.bits > t.bits || u.bits == t.bits && !u.signed {
		t = u
	}
	return t.of(x.term), t.of(y.term)
}

// literal returns the value of a number or a character, or nil.
func literal(text string) value {
	if len(text) == 3 && text[0] == '\'' && text[1] < 0x80 {
		return integerTypes["char"].of(number(int64(text[1])))
	}
	text = strings.ToLower(strings.ReplaceAll(text, "'", ""))
	if strings.Contains(text, ".") {
		digits, single := strings.CutSuffix(text, "f")
		size := map[bool]int{true: 32, false: 64}[single]
		if f, err := strconv.ParseFloat(digits, size); err == nil {
			return floatConstant(f)
		}
		return nil
	}
	digits := strings.TrimRight(text, "ul")
	suffix := text[len(digits):]
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil || strings.ContainsAny(digits, "_o") {
		return nil
	}
	unsigned, long, decimal := strings.Contains(suffix, "u"), strings.Contains(suffix, "l"), digits[0] != '0'
	for _, t := range []intType{typeInt, typeUnsigned, typeInt64, typeUint64} {
		if n <= uint64(t.greatest().low) && (t.bits == 64 || !long) && (t.signed && !unsigned || !t.signed && (unsigned || !decimal)) {
			return t.of(number(int64(n)))
		}
	}
	return nil
}

// compare applies a comparison, given its "==" and its "<".
func compare(op string, x, y *term, less func(x, y *term) *term) *term {
	switch op {
	case "==":
		return equal(x, y)
	case "!=":
		return not(equal(x, y))
	case "<":
		return less(x, y)
	case ">":
		return less(y, x)
	case "<=":
		return not(less(y, x))
	}
	return not(less(x, y))
}

func isComparison(op string) bool {
	return precedences[op] == precedences["=="] || precedences[op] == precedences["<"]
}

var wrapping = map[string]func(x, y *term) *term{"+": add, "-": subtract, "*": multiply, "&": bitAnd, "|": bitOr, "^": bitXor}

// arithmetic applies a binary operator. It returns nil for what is undefined, or cannot be said.
func arithmetic(op string, x, y integer) value {
	if op == "<<" || op == ">>" {
		t := x.promoted()
		if y.max < 0 || y.low >= int64(t.bits) {
			return nil
		} else if op == "<<" {
			return t.of(shiftLeft(x.term, y.term))
		} else if t.signed {
			return t.of(shiftRight(x.term, y.term))
		}
		return t.of(shiftRightUnsigned(x.term, y.term))
	}
	x, y = common(x, y)
	switch {
	case isComparison(op) && x.signed:
		return boolean{compare(op, x.term, y.term, less)}
	case isComparison(op):
		return boolean{compare(op, x.term, y.term, below)}
	case wrapping[op] != nil:
		return x.of(wrapping[op](x.term, y.term))
	case y.is(0):
		return nil
	case x.signed || x.low >= 0 && y.low >= 0:
		return x.of(map[string]func(x, y *term) *term{"/": divide, "%": remainder}[op](x.term, y.term))
	}
	return divideUnsigned(op, x, y)
}

// divideUnsigned divides 64 unsigned bits by a constant.
func divideUnsigned(op string, x, y integer) value {
	n, ok := y.constant()
	if !ok || n < 0 {
		return nil
	}
	if n&(n-1) == 0 && op == "%" {
		return x.of(bitAnd(x.term, number(n-1)))
	} else if n&(n-1) == 0 {
		return x.of(shiftRightUnsigned(x.term, number(int64(bits.TrailingZeros64(uint64(n))))))
	}
	// Twice the quotient of half of x is at most one too small.
	q := shiftLeft(divide(shiftRightUnsigned(x.term, number(1)), y.term), number(1))
	q = add(q, pick(within(subtract(x.term, multiply(q, y.term)), 0, n-1), number(0), number(1)))
	if op == "%" {
		return x.of(subtract(x.term, multiply(q, y.term)))
	}
	return x.of(q)
}

// limitMacros has those of <cstdint> and <climits>.
var limitMacros = func() map[string]integer {
	macros := map[string]integer{
		"INT_MIN": typeInt.least(), "INT_MAX": typeInt.greatest(), "UINT_MAX": typeUnsigned.greatest(), "UINT64_MAX": typeUint64.of(number(-1)),
		"INT64_MIN": typeInt64.of(number(math.MinInt64)), "INT64_MAX": typeInt64.greatest(),
	}
	for _, n := range []int{8, 16, 32} {
		signed, unsigned, name := intType{n, true}, intType{n, false}, "INT"+strconv.Itoa(n)
		macros[name+"_MIN"], macros[name+"_MAX"] = typeInt.of(signed.least().term), typeInt.of(signed.greatest().term)
		macros["U"+name+"_MAX"] = unsigned.promoted().of(unsigned.greatest().term)
	}
	return macros
}()
