package instance

import (
	"math"
	"slices"

	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// checks are the steps that test one operand or instruction against constants.
type checks []*compiled.Step

func tests(s *compiled.Step, fact table.Fact) bool {
	return s.Op >= bytecode.Switch && s.Op <= bytecode.Set && table.Fact(s.A) == fact
}

func (c checks) ask(fact table.Fact) bool {
	return slices.ContainsFunc(c, func(s *compiled.Step) bool { return tests(s, fact) })
}

// pass reports whether a fact can be some number.
func (c checks) pass(fact table.Fact, n int64) bool {
	return !slices.ContainsFunc(c, func(s *compiled.Step) bool {
		switch {
		case !tests(s, fact):
			return false
		case s.Op == bytecode.Range:
			return n < s.Low || n > s.High
		case s.Op == bytecode.Set:
			return s.Arg>>uint64(n)&1 == 0
		}
		return int64(int32(n)) != n || !slices.Contains(s.Keys, uint32(n))
	})
}

// bounds returns two numbers between which a fact lies.
func (c checks) bounds(fact table.Fact) (low, high int64) {
	low, high = math.MinInt64, math.MaxInt64
	for _, s := range c {
		switch {
		case !tests(s, fact):
		case s.Op == bytecode.Range:
			low, high = max(low, s.Low), min(high, s.High)
		case s.Op == bytecode.Switch && len(s.Keys) == 1:
			low, high = max(low, int64(int32(s.Keys[0]))), min(high, int64(int32(s.Keys[0])))
		}
	}
	return low, high
}

// passing returns those of some numbers that a fact can be.
func passing[T ~uint8 | ~int](c checks, fact table.Fact, list ...T) (kept []T) {
	for _, n := range list {
		if c.pass(fact, int64(n)) {
			kept = append(kept, n)
		}
	}
	return kept
}

// holds returns whether a fact passes a step.
func holds(b *term.Builder, s *compiled.Step, fact *term.Term) *term.Term {
	switch s.Op {
	case bytecode.Range:
		return b.And(b.Sle(b.Int(64, s.Low), fact), b.Sle(fact, b.Int(64, s.High)))
	case bytecode.Set:
		return b.Bit(b.Binary(bv.LShr, b.Int(64, int64(s.Arg)), fact), 0)
	}
	some := b.Bool(false)
	for _, key := range s.Keys {
		some = b.Or(some, b.Eq(fact, b.Int(64, int64(int32(key)))))
	}
	return some
}

// assumeChecks adds to Given what the checks ask of the variables.
func (in *Instance) assumeChecks() {
	for _, c := range in.shape.typeConditions {
		require(!in.Evaluator(c.frame).Holds(c.Expr).Is(0))
	}
	in.typed = true
	for _, c := range in.shape.checks {
		if fact := table.Fact(c.A); c.Op == bytecode.Cond && c.Expr.ReadsMask() { // what is known of a mask is about the values of its inputs
			in.later = append(in.later, func() {
				in.Assume(in.Evaluator(c.frame).Holds(c.Expr))
				require(!in.Given.Is(0))
			})
		} else if c.Op == bytecode.Cond {
			in.Assume(in.Evaluator(c.frame).Holds(c.Expr))
		} else if fact == table.FactBits || fact == table.FactLaneBits || fact == table.FactLanes {
			continue // the types pass these
		} else if ofInstruction(fact) || fact == table.FactFeature || c.Op != bytecode.Range || in.numbers[subject{fact: fact, of: in.at[in.Index(c.frame, c.Ref)]}] == nil {
			in.Assume(holds(in.Builder, c.Step, in.Fact(c.frame, fact, c.Ref)))
		}
		require(!in.Given.Is(0))
	}
}

// reads reports whether a condition that is no plain check reads a fact of an instruction.
func (sh *shape) reads(n *node, fact table.Fact) bool {
	return slices.Contains(sh.read, nodeFact{n, fact})
}

type nodeFact struct {
	of   *node
	fact table.Fact
}
