package expr

import (
	"reflect"
	"slices"
)

// Eq returns x == y, for two numbers, bools, strings or pointers, or for Nil and what can be nil. Integers of any types are
// compared by their values; other numbers meet as in Add.
func Eq(x, y *Node) *Node { return comparison(opEq, x, y) }

// Ne returns the opposite of Eq.
func Ne(x, y *Node) *Node { return comparison(opNe, x, y) }

// Lt returns x < y, for two numbers or two pointers. Like Le, Gt and Ge, it is false if either is NaN.
func Lt(x, y *Node) *Node { return comparison(opLt, x, y) }

// Le returns x <= y.
func Le(x, y *Node) *Node { return comparison(opLe, x, y) }

// Gt returns x > y.
func Gt(x, y *Node) *Node { return comparison(opGt, x, y) }

// Ge returns x >= y.
func Ge(x, y *Node) *Node { return comparison(opGe, x, y) }

func comparison(o op, x, y *Node) *Node {
	if bad := firstInvalid(x, y); bad != nil {
		return bad
	}
	f, g := x.form, y.form
	equal := f == g && (f == boolForm || f.class == text) || f.nilable() && y.isNil() || g.nilable() && x.isNil()
	switch {
	case f.number() && g.number(), f == g && f == addressForm, equal && o <= opNe:
		return node(o, boolType, x, y)
	case o <= opNe:
		return mismatch("equality", x, y)
	}
	return mismatch("order", x, y)
}

// Not returns the opposite of a bool.
func Not(x *Node) *Node { return unary(opNot, "not", func(f form) bool { return f == boolForm }, x) }

// And returns x && y. If x is false, y has no faults.
func And(x, y *Node) *Node { return logical(opAnd, "and", x, y) }

// Or returns x || y. If x is true, y has no faults.
func Or(x, y *Node) *Node { return logical(opOr, "or", x, y) }

func logical(o op, name string, x, y *Node) *Node {
	if firstInvalid(x, y) == nil && (x.form != boolForm || y.form != boolForm) {
		return invalid("%s is not defined on %v and %v", name, x.typ, y.typ)
	}
	return node(o, boolType, x, y)
}

// Cond returns then if a bool is true, and otherwise the other. Only the one chosen has faults. They are two numbers, bools or
// strings, or two pointers or slices of one type.
func Cond(condition, then, otherwise *Node) *Node {
	if bad := firstInvalid(condition, then, otherwise); bad != nil {
		return bad
	} else if condition.form != boolForm {
		return invalid("a condition must be a bool, not %v", condition.typ)
	}
	var t reflect.Type
	switch f, g := then.form, otherwise.form; {
	case f.number():
		t = common(then, otherwise)
	case f != g, !f.scalar() && !f.sequence():
	case then.typ == otherwise.typ, otherwise.isNil():
		t = then.typ
	case then.isNil():
		t = otherwise.typ
	case f == boolForm:
		t = boolType
	case f.class == text:
		t = stringType
	}
	if t == nil {
		return mismatch("the conditional", then, otherwise)
	}
	return node(opCond, t, condition, then, otherwise)
}

// InRange returns whether low <= x <= high. All three are computed.
func InRange(x, low, high *Node) *Node {
	return Let(x, Let(low, Let(high, And(Ge(x, low), Le(x, high)))))
}

// In returns whether x equals any of a list. Like Or, it stops at the first that does. A list of integer constants
// becomes a search among ranges and bit masks, and string constants are tested by their lengths first.
func In(x *Node, list ...*Node) *Node {
	if bad := firstInvalid(x); bad != nil {
		return bad
	} else if bad := firstInvalid(list...); bad != nil {
		return bad
	} else if len(list) > maxNodes {
		return invalid("a list has more than %d members", maxNodes)
	}
	if x.form.class == text && len(list) > 0 && !slices.ContainsFunc(list, func(n *Node) bool { return !n.inline() }) {
		return Let(x, anyOf(byLength(x, list)))
	}
	members := make([]int64, 0, len(list))
	for _, n := range list {
		if v, ok := n.small(); ok && x.form.integer() && !n.large {
			members = append(members, v)
		}
	}
	if len(members) < len(list) || len(list) == 0 {
		tests := make([]*Node, len(list))
		for i, n := range list {
			tests[i] = Eq(x, n)
		}
		return Let(x, anyOf(tests))
	}
	slices.Sort(members)
	return Let(x, search(x, slices.Compact(members)))
}

func anyOf(tests []*Node) *Node {
	switch len(tests) {
	case 0:
		return Const(false)
	case 1:
		return tests[0]
	}
	return Or(anyOf(tests[:len(tests)/2]), anyOf(tests[len(tests)/2:]))
}

// byLength returns tests for string constants, each for a few that have one length.
func byLength(x *Node, constants []*Node) (tests []*Node) {
	const few = 8
	sorted := slices.Clone(constants)
	slices.SortStableFunc(sorted, func(a, b *Node) int { return len(a.text) - len(b.text) })
	for len(sorted) > 0 {
		length, test := len(sorted[0].text), node(opSpelled, boolType, x)
		if test.op == opInvalid {
			return []*Node{test}
		}
		for k := 0; k < few && len(sorted) > 0 && len(sorted[0].text) == length; k++ {
			test.text, sorted = test.text+sorted[0].text, sorted[1:]
		}
		tests = append(tests, test.with(uint64(length), 0))
	}
	return tests
}

// search tests for members that are sorted and distinct.
func search(x *Node, members []int64) *Node {
	first, last, half := members[0], members[len(members)-1], len(members)/2
	switch span := uint64(last - first); {
	case span == 0:
		return Eq(x, Const(first))
	case span == uint64(len(members)-1):
		return And(Ge(x, Const(first)), Le(x, Const(last)))
	case span < 64 && len(members) > 2:
		var mask uint64
		for _, v := range members {
			mask |= 1 << (v - first)
		}
		return node(opMember, boolType, x, Const(first)).with(0, mask)
	case len(members) <= 6:
		return Or(search(x, members[:half]), search(x, members[half:]))
	}
	return Cond(Lt(x, Const(members[half])), search(x, members[:half]), search(x, members[half:]))
}
