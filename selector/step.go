package selector

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/typed"
	"github.com/tblgen/tblgen/selector/internal/solver"
)

// candidate is one way in which a rule, a fragment's alternative or a bank mapping applies.
type candidate struct {
	rule     *model.Rule
	index    uint32     // of the rule in the table, or of the mapping
	family   mir.Opcode // of its root, if it has one
	entry    uint32     // of a combine, where the code starts that it shares with those of its shape
	steps    []*step
	actions  []action
	offer    bool
	always   bool // of a legalize record, that it applies even to what is legal
	calls    bool // some step calls a fragment
	commuted bool // it matches a shuffle the other way round
	opaque   bool // some step asks what the solver cannot see into
	placed   bool // it has its place in the order

	ahead           []*candidate // until then, the equals that must go before it
	cover, cost     int
	strict, breadth int // more conditions, and narrower ones, make it stricter

	slots, temps   int
	clobbers       []mir.PhysReg
	frame          mir.FrameFlags
	from           *elaborator
	meaning, banks *solver.Formula // what it matches, once that has been asked
}

// features returns the index of the features that a candidate requires.
func (v *candidate) features() uint16 {
	if i := slices.IndexFunc(v.steps, func(s *step) bool { return s.op == bytecode.Features }); i >= 0 {
		return v.steps[i].ref
	}
	return 0
}

// repeats reports whether two variants have the same steps, even if those are yet to get their indices in the pools.
func (v *candidate) repeats(u *candidate) bool {
	return slices.EqualFunc(v.steps, u.steps, func(s, t *step) bool {
		return s.equals(t) && (s.needs == nil || slices.Equal(s.needs.All, t.needs.All) && slices.Equal(s.needs.None, t.needs.None))
	})
}

// action is one operation of a candidate's actions.
type action struct {
	words []uint32
	note  string
}

// step is one check.
type step struct {
	op        bytecode.Op
	a         uint8
	ref       table.Ref
	arg       uint32
	keys      []uint32 // for a switch, in order: what passes
	low, high int64
	expr      *typed.Expr
	callee    *fragment
	assumed   bool             // it is a condition on lists or masks that only a mistake in the rule would make fail
	needs     *mir.Requirement // of a check of features in a rule
	source    string           // expr as Go, or the name of an intrinsic
}

func (s *step) isSwitch() bool { return s.op >= bytecode.Dispatch && s.op <= bytecode.Switch }

// backtracks reports whether a later failure resumes this step.
func (s *step) backtracks() bool { return s.op == bytecode.Call && !s.callee.hasEmit() }

// String gives steps an order that depends on nothing else.
func (s *step) String() string {
	id := append(make([]byte, 0, 128), s.op.String()...)
	for _, n := range [...]int64{int64(s.a), int64(s.ref), s.low, s.high, int64(s.arg)} {
		id = strconv.AppendInt(append(id, ' '), n, 10)
	}
	for _, key := range s.keys {
		id = strconv.AppendUint(append(id, ','), uint64(key), 10)
	}
	if id = append(id, s.source...); s.callee != nil {
		id = append(id, s.callee.name...)
	}
	return string(id)
}

func (s *step) equals(t *step) bool {
	return s.op == t.op && s.a == t.a && s.ref == t.ref && s.arg == t.arg && s.low == t.low && s.high == t.high &&
		s.callee == t.callee && slices.Equal(s.keys, t.keys) && s.source == t.source
}

// operands returns the words that follow the address in the code of a check, where they are constants.
func (s *step) operands() []uint32 {
	switch s.op {
	case bytecode.Range:
		return []uint32{uint32(s.low), uint32(s.low >> 32), uint32(s.high), uint32(s.high >> 32)}
	case bytecode.Set, bytecode.Same, bytecode.Name, bytecode.Each:
		return []uint32{s.arg}
	}
	return nil
}

// shares reports whether one operation can do the work of both steps.
func (s *step) shares(t *step) bool {
	if s.op != t.op || s.a != t.a || s.ref != t.ref || s.backtracks() {
		return false
	}
	return s.isSwitch() || s.equals(t)
}

// excludes reports whether two steps cannot both pass, when the slots below bound hold the same.
func (c *compiler) excludes(s, t *step, bound int) bool {
	if s.op == bytecode.Features && t.op == bytecode.Features {
		p, q := c.requirements.items[s.ref], c.requirements.items[t.ref]
		return overlaps(p.All, q.None) || overlaps(p.None, q.All)
	}
	if s.op != t.op || s.ref != t.ref || int(s.ref>>8) >= bound || s.op != bytecode.Def && s.a != t.a {
		return false
	}
	switch s.op {
	case bytecode.Range:
		return s.high < t.low || t.high < s.low
	case bytecode.Set:
		return s.arg&t.arg == 0
	}
	return s.isSwitch() && !overlaps(s.keys, t.keys)
}

// disjoint reports whether some step of x excludes some step of y.
func (c *compiler) disjoint(x, y []*step, bound int) bool {
	for _, s := range x {
		for _, t := range y {
			if s.op == t.op && c.excludes(s, t, bound) {
				return true
			}
		}
	}
	return false
}

func overlaps[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(x T) bool { return slices.Contains(b, x) })
}

// factStep returns the step for a check of one fact.
func factStep(c typed.Check) *step {
	s := &step{op: bytecode.Switch, a: uint8(c.Fact), ref: c.Ref}
	switch {
	case c.Domain != 0 && (bits.OnesCount32(c.Set) == 1 || c.Fact == table.FactExtension):
		for v := range uint32(32) {
			if c.Set>>v&1 != 0 {
				s.keys = append(s.keys, v)
			}
		}
	case c.Domain != 0:
		s.op, s.arg = bytecode.Set, c.Set
	case c.Low == c.High && c.Low >= math.MinInt32 && c.Low <= math.MaxInt32:
		s.keys = []uint32{uint32(c.Low)}
	default:
		s.op, s.low, s.high = bytecode.Range, c.Low, c.High
	}
	return s
}

func equals(fact table.Fact, ref table.Ref, v int64) typed.Check {
	return typed.Check{Fact: fact, Ref: ref, Low: v, High: v}
}

// breadth measures how many values a step lets through, on a scale on which a subset is smaller.
func (s *step) breadth() int {
	switch s.op {
	case bytecode.Range:
		return int(16 * math.Log2(float64(uint64(s.high-s.low))+1))
	case bytecode.Set:
		return bits.OnesCount32(s.arg) - 1
	}
	return max(0, len(s.keys)-1)
}

// compareSteps orders two lists of steps by the first in which they differ.
func compareSteps(a, b []*step) int {
	return slices.CompareFunc(a, b, func(s, t *step) int {
		if s.equals(t) {
			return 0
		}
		return strings.Compare(s.String()+";", t.String()+";")
	})
}
