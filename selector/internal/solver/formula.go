// Package solver decides formulas over integer variables, for the analysis of rules.
//
// Its answers are sound: Yes comes with values that meet the formulas, and No means that none do. Where it
// could only try samples, or ran out of work, it says Unknown.
package solver

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// Var is a variable.
type Var struct {
	ID     int // from 0, and different for each variable that one Solver sees
	Domain Set
	Prefer []int64 // the values that an example would best have, best first
	Role   uint8   // a bit, by which Solver.Grant can name it

	// Axiom gives what else is true, once something is said of the variable. Whatever the variables that
	// it does not define are, it must be able to hold. The usual one rules out more than the other.
	Axiom  func(usual bool) *Formula
	axioms [2]*Formula
	is     []*Formula // by value, since many rules ask for the same
}

// Test is a condition that can only be evaluated.
type Test struct {
	Vars   []*Var
	Holds  func(value func(*Var) int64) bool // nil if even that cannot be done
	Hints  []int64                           // values near which its outcome may change
	Sparse *Var                              // if set, the test holds only where this is a power of two or one less, at some width
}

type op uint8

const (
	opAll op = iota
	opAny
	opIn
	opTest
	opGiven
)

// Formula is a condition on variables. It never changes.
type Formula struct {
	op      op
	negated bool
	boxed   bool
	active  bool  // the search has taken it to hold
	size    int32 // of all that is below it
	parts   []*Formula
	v       *Var
	set     Set
	not     *Formula
	box     Box
	*rare
}

// rare holds what only a test or a Given has.
type rare struct {
	test  *Test
	given func(value int64) *Formula
	cases map[int64]*Formula
}

// All returns a formula that holds where each part does. Without parts it always holds.
func All(parts ...*Formula) *Formula { return join(opAll, parts) }

// Any returns a formula that holds where some part does. Without parts it never holds.
func Any(parts ...*Formula) *Formula { return join(opAny, parts) }

func join(op op, parts []*Formula) *Formula {
	if len(parts) == 1 {
		return parts[0]
	}
	f := &Formula{op: op, parts: parts}
	for _, p := range parts {
		f.size = min(f.size+1+p.size, 1<<20)
	}
	return f
}

// In returns a formula that holds where v is in a set.
func In(v *Var, set Set) *Formula {
	if value, ok := set.Only(); ok {
		return Is(v, value)
	}
	return &Formula{op: opIn, v: v, set: set}
}

// Among returns a formula that holds where v has one of some values.
func Among(v *Var, values []uint32) *Formula {
	if len(values) == 1 {
		return Is(v, int64(values[0]))
	}
	return In(v, Of(values...))
}

// Is returns a formula that holds where v has a value.
func Is(v *Var, value int64) *Formula {
	i, found := slices.BinarySearchFunc(v.is, value, func(f *Formula, value int64) int { return cmp.Compare(f.set[0].Low, value) })
	if !found {
		v.is = slices.Insert(v.is, i, &Formula{op: opIn, v: v, set: Between(value, value)})
	}
	return v.is[i]
}

// Passes returns a formula that holds where a test does.
func Passes(t *Test) *Formula { return &Formula{op: opTest, rare: &rare{test: t}} }

// Given returns a formula that depends on the value of v.
func Given(v *Var, formula func(value int64) *Formula) *Formula {
	return &Formula{op: opGiven, v: v, rare: &rare{given: formula, cases: map[int64]*Formula{}}}
}

func (f *Formula) at(value int64) *Formula {
	if f.cases[value] == nil {
		f.cases[value] = f.given(value)
	}
	return f.cases[value]
}

// Not returns the opposite of f.
func (f *Formula) Not() *Formula {
	if f.not != nil {
		return f.not
	}
	n := &Formula{op: f.op, negated: !f.negated, size: f.size, v: f.v, rare: f.rare, not: f}
	switch f.op {
	case opIn:
		n.set = f.set.Complement()
	case opGiven:
		n.rare = &rare{given: func(value int64) *Formula { return f.at(value).Not() }, cases: map[int64]*Formula{}}
	case opAll, opAny:
		n.op = opAll + opAny - f.op
	}
	f.not = n
	return n
}

// split returns the parts of All or Any. Those of a negation are made only when they are needed.
func (f *Formula) split() []*Formula {
	if f.negated && f.parts == nil {
		f.parts = make([]*Formula, len(f.not.parts))
		for i, p := range f.not.parts {
			f.parts[i] = p.Not()
		}
	}
	return f.parts
}

// Bound says that a variable is in a set.
type Bound struct {
	Var *Var
	Set Set
}

// Box is bounds on some variables, in the order of their IDs.
type Box []Bound

// Box returns bounds that hold wherever f does.
func (f *Formula) Box() Box {
	if f.boxed {
		return f.box
	}
	f.boxed = true
	switch f.op {
	case opIn:
		f.box = Box{{f.v, f.set}}
	case opAll:
		all := f.appendBounds(make(Box, 0, f.countBounds()))
		slices.SortFunc(all, func(a, b Bound) int { return a.Var.ID - b.Var.ID })
		f.box = all[:0]
		for _, b := range all {
			if n := len(f.box) - 1; n >= 0 && f.box[n].Var == b.Var {
				f.box[n].Set = f.box[n].Set.Intersect(b.Set)
			} else {
				f.box = append(f.box, b)
			}
		}
	case opAny:
		for i, p := range f.split() {
			if i == 0 {
				f.box = slices.Clone(p.Box())
				continue
			}
			shared := f.box[:0]
			for _, b := range f.box {
				if other, ok := p.Box().Of(b.Var); ok && other.Within(b.Set) {
					shared = append(shared, b)
				} else if ok {
					shared = append(shared, Bound{b.Var, b.Set.Union(other)})
				}
			}
			f.box = shared
		}
	}
	return f.box
}

// spreads reports whether the bounds of f go straight into the box of an All around it, so that it needs no box of its own.
func (f *Formula) spreads() bool { return f.op == opAll && f.size <= largeFormula }

func (f *Formula) countBounds() (n int) {
	for _, p := range f.split() {
		switch {
		case p.op == opIn:
			n++
		case p.spreads():
			n += p.countBounds()
		default:
			n += len(p.Box())
		}
	}
	return n
}

func (f *Formula) appendBounds(all Box) Box {
	for _, p := range f.split() {
		switch {
		case p.op == opIn:
			all = append(all, Bound{p.v, p.set})
		case p.spreads():
			all = p.appendBounds(all)
		default:
			all = append(all, p.Box()...)
		}
	}
	return all
}

// Mentions calls visit with each set that f, in any of its alternatives, asks a variable to be in.
func (f *Formula) Mentions(seen map[*Formula]bool, visit func(Bound)) {
	if f.op == opIn && !f.negated {
		visit(Bound{f.v, f.set})
	} else if f.op <= opAny && !seen[f] {
		seen[f] = true
		for _, p := range f.split() {
			p.Mentions(seen, visit)
		}
	}
}

// Of returns the bound of a variable, if the box has one.
func (b Box) Of(v *Var) (Set, bool) {
	if i, ok := slices.BinarySearchFunc(b, v.ID, func(b Bound, id int) int { return cmp.Compare(b.Var.ID, id) }); ok {
		return b[i].Set, true
	}
	return nil, false
}

// Meets reports whether some values are in both boxes.
func (b Box) Meets(c Box) bool {
	for len(b) > 0 && len(c) > 0 {
		switch x, y := b[0].Var.ID, c[0].Var.ID; {
		case x < y:
			b = b[1:]
		case x > y:
			c = c[1:]
		case !b[0].Set.Meets(c[0].Set):
			return false
		default:
			b, c = b[1:], c[1:]
		}
	}
	return true
}

// Key returns a string that is the same for equal boxes.
func (b Box) Key() string {
	key := make([]byte, 0, 256)
	for _, bound := range b {
		for _, r := range bound.Set {
			key = binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(key, int64(bound.Var.ID)), r.Low), r.High)
		}
	}
	return string(key)
}

// Formula returns the formula that holds inside the box.
func (b Box) Formula() *Formula {
	var parts []*Formula
	for _, bound := range b {
		parts = append(parts, In(bound.Var, bound.Set))
	}
	return All(parts...)
}
