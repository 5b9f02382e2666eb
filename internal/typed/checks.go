package typed

import (
	"math"

	"github.com/tblgen/tblgen/globalisel/table"
)

// Check is one conjunct of a condition. Most are a test of one fact, which a table can share between
// rules and switch on.
type Check struct {
	Fact      table.Fact
	Ref       table.Ref
	Low, High int64  // the fact lies in this range, unless Domain or Free is set
	Domain    uint32 // the small values that the fact can take, if it takes no others,
	Set       uint32 // and those for which the check holds
	Free      *Expr  // any other conjunct
}

// Checks splits a condition at "&&". One that always holds has no checks. The second result is false for
// one that never holds.
func (e *Expr) Checks() ([]Check, bool) {
	if v, ok := e.Constant(); ok {
		return nil, v != 0
	}
	if c, ok := e.asSet(); ok {
		if c.Set == c.Domain {
			return nil, true
		}
		return []Check{c}, c.Set != 0
	}
	if e.Op == OpNot && e.Args[0].Op == OpOr {
		or := e.Args[0]
		return Apply(OpAnd, Apply(OpNot, or.Args[0]), Apply(OpNot, or.Args[1])).Checks()
	}
	if e.Op == OpAnd {
		left, leftCan := e.Args[0].Checks()
		right, rightCan := e.Args[1].Checks()
		return append(left, right...), leftCan && rightCan
	}
	if c, ok := e.asRange(); ok {
		if c.Low == math.MinInt64 && c.High == math.MaxInt64 {
			return nil, true
		}
		return []Check{c}, c.Low <= c.High
	}
	return []Check{{Free: e}}, true
}

// asSet tries every value of the one small fact that e depends on, if there is just one.
func (e *Expr) asSet() (Check, bool) {
	var only *Expr
	single := true
	e.leaves(func(l *Expr) {
		single = single && l.domain != 0 && (only == nil || only.fact == l.fact && only.Ref == l.Ref)
		only = l
	})
	if !single || only == nil || e.Opaque() {
		return Check{}, false
	}
	c, mayFault := Check{Fact: only.fact, Ref: only.Ref, Domain: only.domain}, e.MayFault()
	for v := range int64(32) {
		if c.Domain>>v&1 == 0 {
			continue
		}
		var m *table.Match // it is large, and only a fault touches it
		if mayFault {
			m = new(table.Match)
		}
		if e.Eval(m, func(Leaf) int64 { return v }) != 0 && (m == nil || !m.Fault) {
			c.Set |= 1 << v
		}
	}
	return c, true
}

// asRange recognises a comparison of a fact with a constant.
func (e *Expr) asRange() (Check, bool) {
	negated := e.Op == OpNot
	if negated {
		e = e.Args[0]
	}
	if len(e.Args) != 2 {
		return Check{}, false
	}
	x := e.Args[0]
	n, ok := e.Args[1].Constant()
	flipped := !ok
	if flipped {
		x = e.Args[1]
		n, ok = e.Args[0].Constant()
	}
	if !ok {
		return Check{}, false
	}
	c := Check{Fact: x.fact, Ref: x.Ref, Low: math.MinInt64, High: math.MaxInt64}
	switch {
	case x.Op == OpLog2 && e.Op == OpLt && !flipped && !negated:
		return unsignedRange(x, n)
	case !x.isFact:
		return c, false
	case e.Op == OpEq && !negated:
		c.Low, c.High = n, n
	case e.Op == OpIsInt && !flipped && !negated && n > 0:
		if n < 64 {
			c.Low, c.High = -1<<(n-1), 1<<(n-1)-1
		}
	case e.Op != OpLt:
		return c, false
	case negated && flipped:
		c.High = n
	case negated:
		c.Low = n
	case flipped && n < math.MaxInt64:
		c.Low = n + 1
	case !flipped && n > math.MinInt64:
		c.High = n - 1
	default:
		c.Low, c.High = 1, 0
	}
	return c, true
}

// unsignedRange recognises isUInt of an imm whose width is known.
func unsignedRange(log2 *Expr, n int64) (Check, bool) {
	x := log2.Args[0]
	width, known := log2.Args[1].Constant()
	c := Check{Fact: x.fact, Ref: x.Ref, Low: math.MinInt64, High: math.MaxInt64}
	if n < width && n >= 0 {
		c.Low, c.High = 0, int64(uint64(1)<<min(n, 63)-1)
	}
	return c, x.isFact && known && n >= 0
}
