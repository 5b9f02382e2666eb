package cxx

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

var always, never = atom("true", 1, 1), atom("false", 0, 0)

func truth(b bool) *term {
	if b {
		return always
	}
	return never
}

// test returns a condition that is written as a call.
func test(format string, args ...any) *term { return atom(fmt.Sprintf(format, args...), 0, 1) }

// comparison returns a condition that is written with "==" or the like.
func comparison(format string, args ...any) *term {
	t := test(format, args...)
	t.binds = bindsCompare
	return t
}

func feature(name string) *term {
	t := test("hasFeature(%q)", name)
	t.op, t.name = opFeature, name
	return t
}

// within is the one form of a comparison with constants, so that those of one value can be joined.
func within(x *term, from, to int64) *term {
	from, to = max(from, x.low), min(to, x.max)
	if from > to || from == x.low && to == x.max {
		return truth(from <= to)
	}
	if x.op == "bitand" && x.args[1].low == x.args[1].max {
		// A signed value that is read as unsigned is small only if it is not negative.
		if mask, inner := x.args[1].low, x.args[0]; mask > 0 && mask&(mask+1) == 0 && inner.inside(^(mask>>1), mask>>1) {
			if to <= mask>>1 {
				return within(inner, from, to)
			} else if from > mask>>1 {
				return within(inner, from-mask-1, to-mask-1)
			}
		}
	}
	if x.op == "?:" && constants(x.args[1], x.args[2]) {
		return either(x.args[0], within(x.args[1], from, to), within(x.args[2], from, to))
	}
	t := &term{op: opWithin, args: []*term{x}, from: from, to: to, binds: bindsCompare, max: 1}
	switch left := x.operand(bindsSum); {
	case from == to:
		t.text = left + " == " + number(from).text
	case from == x.low:
		t.text = left + " <= " + number(to).text
	case to == x.max:
		t.text = left + " >= " + number(from).text
	case from == ^to && to&(to+1) == 0:
		t.text, t.binds = "isInt("+x.text+", "+strconv.Itoa(bits.Len64(uint64(to))+1)+")", bindsAtom
	default:
		t.text = left + " in " + number(from).text + ".." + number(to).text
	}
	return made(t)
}

func not(c *term) *term {
	t := &term{op: "!", args: []*term{c}, text: "!" + c.operand(bindsAtom), binds: bindsAtom, max: 1}
	switch {
	case c.low == c.max:
		return truth(c.is(0))
	case c.op == "!":
		return c.args[0]
	case c.op == "&&":
		return or(not(c.args[0]), not(c.args[1]))
	case c.op == "||":
		return and(not(c.args[0]), not(c.args[1]))
	case c.op == "<":
		t.text, t.binds = relation(">=", c.args[0], c.args[1]).text, bindsCompare
	case c.op == "==":
		t.text, t.binds = relation("!=", c.args[0], c.args[1]).text, bindsCompare
	case c.op != opWithin:
	case c.from == c.to:
		t.text, t.binds = c.args[0].operand(bindsSum)+" != "+number(c.from).text, bindsCompare
	case c.from == c.args[0].low:
		return within(c.args[0], c.to+1, math.MaxInt64)
	case c.to == c.args[0].max:
		return within(c.args[0], math.MinInt64, c.from-1)
	}
	return made(t)
}

func and(x, y *term) *term {
	switch {
	case x.is(0) || y.is(1) || x.text == y.text:
		return x
	case x.is(1) || y.is(0):
		return y
	case x.op == opWithin && y.op == opWithin && x.args[0].text == y.args[0].text:
		return within(x.args[0], max(x.from, y.from), min(x.to, y.to))
	case y.op == "&&":
		return and(and(x, y.args[0]), y.args[1])
	}
	return infix("&&", bindsAnd, 0, 1, x, y)
}

func or(x, y *term) *term {
	switch {
	case x.is(1) || y.is(0) || x.text == y.text:
		return x
	case x.is(0) || y.is(1):
		return y
	case y.op == "||":
		return or(or(x, y.args[0]), y.args[1])
	}
	return infix("||", bindsOr, 0, 1, x, y)
}

// either is "?:" for conditions.
func either(c, x, y *term) *term {
	switch {
	case c.is(1) || x.text == y.text:
		return x
	case c.is(0):
		return y
	case x.is(1):
		return or(c, y)
	case x.is(0):
		return and(not(c), y)
	case y.is(1):
		return or(not(c), x)
	case y.is(0):
		return and(c, x)
	}
	return choice(c, x, y)
}

func relation(op string, x, y *term) *term {
	return made(&term{op: op, args: []*term{x, y}, text: x.operand(bindsSum) + " " + op + " " + y.operand(bindsSum), binds: bindsCompare, max: 1})
}

func equal(x, y *term) *term {
	if x.low == x.max {
		x, y = y, x
	}
	if n, ok := y.constant(); ok {
		return within(x, n, n)
	} else if x.text == y.text {
		return always
	}
	return relation("==", x, y)
}

func isZero(x *term) *term { return within(x, 0, 0) }

func less(x, y *term) *term {
	switch {
	case x.max < y.low || x.low >= y.max:
		return truth(x.max < y.low)
	case y.low == y.max:
		return within(x, math.MinInt64, y.low-1)
	case x.low == x.max:
		return within(y, x.low+1, math.MaxInt64)
	}
	return relation("<", x, y)
}

// below is less for 64 unsigned bits.
func below(x, y *term) *term {
	switch {
	case x.low >= 0 && y.low >= 0:
		return less(x, y)
	case y.low >= 0:
		return and(within(x, 0, math.MaxInt64), less(x, y))
	case x.low >= 0:
		return or(within(y, math.MinInt64, -1), less(x, y))
	}
	top := number(math.MinInt64)
	return less(bitXor(x, top), bitXor(y, top))
}

// conjuncts returns the parts of a condition between its "&&"s.
func (t *term) conjuncts() []*term {
	if t.op == "&&" {
		return append(t.args[0].conjuncts(), t.args[1].conjuncts()...)
	} else if t.is(1) {
		return nil
	}
	return []*term{t}
}

// unknowns adds to a list the parts of t that are not understood.
func (t *term) unknowns(list []string) []string {
	if t.op == opUnknown && !slices.Contains(list, t.name) {
		return append(list, t.name)
	}
	for _, a := range t.args {
		list = a.unknowns(list)
	}
	return list
}

// given simplifies a condition where some features are known to be there or missing.
func (t *term) given(known map[string]bool) *term {
	switch t.op {
	case opFeature:
		if has, ok := known[t.name]; ok {
			return truth(has)
		}
	case "!":
		return not(t.args[0].given(known))
	case "&&":
		return and(t.args[0].given(known), t.args[1].given(known))
	case "||":
		return or(t.args[0].given(known), t.args[1].given(known))
	case "?:":
		return either(t.args[0].given(known), t.args[1].given(known), t.args[2].given(known))
	}
	return t
}
