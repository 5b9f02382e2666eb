package cxx

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// term is an expression of the target format: a condition, or a 64-bit integer that wraps. Two with the same text are the same.
type term struct {
	op       string // an operator or a function of that language, or one of those below
	args     []*term
	text     string
	binds    int   // how tightly its text does
	low, max int64 // every value that it can have is in this range; 0 and 1 for a condition

	from, to int64  // of opWithin
	name     string // of opFeature and opUnknown
}

const (
	opAtom    = "atom"
	opWithin  = "within"
	opFeature = "feature"
	opUnknown = "unknown"
)

const (
	bindsChoice = iota
	bindsOr
	bindsAnd
	bindsCompare
	bindsSum
	bindsProduct
	bindsAtom
)

func atom(text string, low, max int64) *term {
	return &term{op: opAtom, text: text, binds: bindsAtom, low: low, max: max}
}

func number(n int64) *term {
	text := strconv.FormatInt(n, 10)
	if n == math.MinInt64 {
		text = "bitshl(1, 63)"
	} else if n > 1<<15 && n&0xf == 0 || n >= 0xff && n&0xff == 0xff {
		text = fmt.Sprintf("%#x", n)
	}
	return atom(text, n, n)
}

func (t *term) constant() (int64, bool) { return t.low, t.low == t.max }

func (t *term) is(n int64) bool { return t.low == n && t.max == n }

func (t *term) inside(low, max int64) bool { return t.low >= low && t.max <= max }

// operand returns the text of t for a place that needs it to bind at least so tightly.
func (t *term) operand(binds int) string {
	if t.binds < binds {
		return "(" + t.text + ")"
	}
	return t.text
}

// made finishes a term. Every text is made here, so this limit also bounds the work.
func made(t *term) *term {
	if len(t.text) > maxExpression {
		diag.Fail(diag.Pos{}, "it is longer than %d bytes as an expression", maxExpression)
	}
	return t
}

func call(name string, low, max int64, args ...*term) *term {
	if low == max {
		return number(low)
	}
	var texts []string
	for _, a := range args {
		texts = append(texts, a.text)
	}
	return made(&term{op: name, args: args, text: name + "(" + strings.Join(texts, ", ") + ")", binds: bindsAtom, low: low, max: max})
}

func infix(op string, binds int, low, max int64, x, y *term) *term {
	return made(&term{op: op, args: []*term{x, y}, text: x.operand(binds) + " " + op + " " + y.operand(binds+1), binds: binds, low: low, max: max})
}

// corners returns the range of an operation that is monotonic in each operand, or all numbers if it can wrap.
func corners(f func(z, x, y *big.Int) *big.Int, x, y *term) (low, high int64) {
	low, high = math.MaxInt64, math.MinInt64
	for _, a := range []int64{x.low, x.max} {
		for _, b := range []int64{y.low, y.max} {
			z := f(new(big.Int), big.NewInt(a), big.NewInt(b))
			if !z.IsInt64() {
				return math.MinInt64, math.MaxInt64
			}
			low, high = min(low, z.Int64()), max(high, z.Int64())
		}
	}
	return low, high
}

func constants(x, y *term) bool { return x.low == x.max && y.low == y.max }

func add(x, y *term) *term {
	switch {
	case constants(x, y):
		return number(x.low + y.low)
	case x.is(0):
		return y
	case y.is(0):
		return x
	}
	low, high := corners((*big.Int).Add, x, y)
	return infix("+", bindsSum, low, high, x, y)
}

func subtract(x, y *term) *term {
	if constants(x, y) {
		return number(x.low - y.low)
	} else if y.is(0) {
		return x
	}
	low, high := corners((*big.Int).Sub, x, y)
	if x.is(0) && !strings.HasPrefix(y.text, "-") {
		return made(&term{op: "-", args: []*term{x, y}, text: "-" + y.operand(bindsAtom), binds: bindsProduct, low: low, max: high})
	}
	return infix("-", bindsSum, low, high, x, y)
}

func multiply(x, y *term) *term {
	if constants(x, y) || x.is(0) || y.is(0) {
		return number(x.low * y.low)
	}
	low, high := corners((*big.Int).Mul, x, y)
	return infix("*", bindsProduct, low, high, x, y)
}

// divide is signed, and y is not the constant 0.
func divide(x, y *term) *term {
	low, high := int64(math.MinInt64), int64(math.MaxInt64)
	if constants(x, y) {
		return number(x.low / y.low)
	} else if y.low > 0 {
		low, high = corners((*big.Int).Quo, x, y)
	}
	return call("quotient", low, high, x, y)
}

func remainder(x, y *term) *term {
	low, high := min(x.low, 0), max(x.max, 0)
	if constants(x, y) {
		return number(x.low % y.low)
	} else if y.low > 0 {
		low, high = max(low, 1-y.max), min(high, y.max-1)
	}
	if low == high {
		return number(low)
	}
	return infix("%", bindsProduct, low, high, x, y)
}

// pick is "?:" for integers.
func pick(c, x, y *term) *term {
	switch {
	case c.is(1) || x.text == y.text:
		return x
	case c.is(0):
		return y
	case x.op == "bitor" && x.args[0].text == y.text: // or a run of "if (…) r |= …" would double at each
		return bitOr(y, pick(c, x.args[1], number(0)))
	}
	return choice(c, x, y)
}

func choice(c, x, y *term) *term {
	text := c.operand(bindsOr) + " ? " + x.operand(bindsOr) + " : " + y.operand(bindsOr)
	return made(&term{op: "?:", args: []*term{c, x, y}, text: text, binds: bindsChoice, low: min(x.low, y.low), max: max(x.max, y.max)})
}
