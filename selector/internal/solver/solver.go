package solver

import (
	"cmp"
	"slices"
)

// Answer is the outcome of a query.
type Answer uint8

// The answers.
const (
	No Answer = iota
	Yes
	Unknown
)

// Options say what a query takes for granted.
type Options struct {
	// Patience, if it is not 0, bounds the work of this query more tightly than usual.
	Patience int
	Usual    bool  // take the usual axioms
	Grant    uint8 // In holds of each variable with one of these roles, whatever its set

	// Real is asked of each partial solution, whose domains it can read, and can refuse it.
	Real func() bool
}

// Solver answers queries, one at a time.
type Solver struct {
	// Work is how much more all queries together may do. Once it is used up, every answer is Unknown.
	Work int

	Options
	left    int // of the query's share of Work
	unsure  bool
	domains []Set  // by variable; nil while nothing is said of it
	trail   []undo // of what the search took to hold
	tests   []*Formula
	levels  []*level // by depth of the search
	depth   int
	choices [][]int64 // the values that the trial in hand tries, by variable
}

// level holds the lists of one step of the search, which the next step at its depth uses again.
type level struct{ todo, open, ways, fewest, failed []*Formula }

type undo struct {
	v   *Var
	old Set
	f   *Formula
}

// queryWork bounds the work of one query.
const queryWork = 300_000

// Solve reports whether the formulas can hold together. After Yes, Value gives the solution.
func (s *Solver) Solve(o Options, formulas ...*Formula) Answer {
	s.undo(0)
	s.Work -= 20 + 2*len(formulas) // for setting up
	share := max(0, min(s.Work, cmp.Or(o.Patience, queryWork)+100*len(formulas)))
	s.Options, s.left, s.unsure, s.tests = o, share, false, s.tests[:0]
	found := s.search(formulas, nil, 0)
	s.Work -= share - s.left
	for _, u := range s.trail {
		if u.f != nil {
			u.f.active = false
		}
	}
	switch {
	case found:
		return Yes
	case s.unsure:
		return Unknown
	}
	return No
}

// GaveUp reports whether the last query ran out of work.
func (s *Solver) GaveUp() bool { return s.left < 0 }

// Domain returns the values that a variable can still have.
func (s *Solver) Domain(v *Var) Set {
	if s.Touched(v) {
		return s.domains[v.ID]
	}
	return v.Domain
}

// Touched reports whether the solution says anything of a variable.
func (s *Solver) Touched(v *Var) bool { return v.ID < len(s.domains) && s.domains[v.ID] != nil }

// Value returns the value of a variable in the solution.
func (s *Solver) Value(v *Var) int64 {
	domain := s.Domain(v)
	if i := slices.IndexFunc(v.Prefer, domain.Has); i >= 0 {
		return v.Prefer[i]
	}
	return domain.nearest()
}

func (s *Solver) undo(mark int) {
	for _, u := range slices.Backward(s.trail[mark:]) {
		if u.f != nil {
			u.f.active = false
		} else {
			s.domains[u.v.ID] = u.old
		}
	}
	s.trail = s.trail[:mark]
}

// spend reports whether the query may go on.
func (s *Solver) spend(n int) bool {
	s.left -= n
	s.unsure = s.unsure || s.left < 0
	return s.left >= 0
}

// narrow gives a variable a domain that is not empty, and returns todo with its axiom if that is new.
func (s *Solver) narrow(v *Var, domain Set, todo []*Formula) []*Formula {
	if v.ID >= len(s.domains) {
		s.domains = append(s.domains, make([]Set, v.ID+1-len(s.domains))...)
	}
	if !s.Touched(v) && v.Axiom != nil {
		axiom := &v.axioms[0]
		if s.Usual {
			axiom = &v.axioms[1]
		}
		if *axiom == nil {
			*axiom = v.Axiom(s.Usual)
		}
		todo = append(todo, *axiom)
	}
	s.trail = append(s.trail, undo{v: v, old: s.domains[v.ID]})
	s.domains[v.ID] = domain
	return todo
}

// truth says whether f is already known to hold, or to fail.
func (s *Solver) truth(f *Formula) Answer {
	switch s.left--; {
	case f.not != nil && f.not.active:
		return No
	case f.op == opIn && f.v.Role&s.Grant != 0:
		if f.negated {
			return No
		}
		return Yes
	case f.op == opIn:
		return s.Domain(f.v).in(f.set)
	case f.active:
		return Yes
	case f.op > opAny:
		return Unknown
	case f.size > largeFormula && f.negated:
		if s.refuted(f.not) {
			return Yes
		}
		return Unknown
	case f.size > largeFormula:
		if s.refuted(f) {
			return No
		}
		return Unknown
	}
	decisive := Answer(f.op - opAll) // No for all, and Yes for any
	answer := Yes - decisive
	for _, p := range f.split() {
		if t := s.truth(p); t == decisive {
			return t
		} else if t == Unknown {
			answer = Unknown
		}
	}
	return answer
}

// largeFormula is the size from which truth looks only at a formula's box. Open choices are evaluated at
// every step, so most of the time would go into the alternatives of fragments.
const largeFormula = 60

func (s *Solver) refuted(f *Formula) bool {
	s.left -= len(f.Box())
	for _, b := range f.Box() {
		if b.Var.Role&s.Grant == 0 && !s.Domain(b.Var).Meets(b.Set) {
			return true
		}
	}
	return false
}

// assume takes all of todo to hold, and adds the choices that this leaves to open. It reports false on a conflict.
func (s *Solver) assume(l *level) bool {
	for i := 0; i < len(l.todo); i++ {
		f := l.todo[i]
		switch {
		case !s.spend(1) || f.not != nil && f.not.active:
			return false
		case f.active:
			continue
		case f.op == opIn:
			if t := s.truth(f); t == No {
				return false
			} else if f.v.Role&s.Grant == 0 && (t != Yes || !s.Touched(f.v)) {
				domain := f.set
				if !domain.Within(s.Domain(f.v)) {
					domain = s.Domain(f.v).Intersect(f.set)
				}
				l.todo = s.narrow(f.v, domain, l.todo)
			}
			continue
		case f.op == opAll:
			l.todo = append(l.todo, f.split()...)
		case f.op == opTest:
			s.tests = append(s.tests, f)
			for _, v := range f.test.Vars {
				l.todo = s.narrow(v, s.Domain(v), l.todo)
			}
		default:
			l.open = append(l.open, f)
		}
		f.active, s.trail = true, append(s.trail, undo{f: f})
	}
	return true
}

// ways appends the parts of a choice that can still hold, or reports that one already does.
func (s *Solver) ways(ways []*Formula, f *Formula) (_ []*Formula, done bool) {
	if f.op == opGiven {
		if value, ok := s.Domain(f.v).Only(); ok {
			return append(ways, f.at(value)), false
		}
		return append(ways, f, f), false
	}
	for _, p := range f.split() {
		if t := s.truth(p); t == Yes {
			return ways, true
		} else if t == Unknown {
			ways = append(ways, p)
		}
	}
	return ways, false
}

// search looks for a solution of todo and the open choices. The first checked tests were met before.
func (s *Solver) search(todo, open []*Formula, checked int) bool {
	if s.depth == len(s.levels) {
		s.levels = append(s.levels, new(level))
	}
	l := s.levels[s.depth]
	l.todo, l.open = append(l.todo[:0], todo...), append(l.open[:0], open...)
	s.depth++
	found := s.searchAt(l, checked)
	s.depth--
	return found
}

func (s *Solver) searchAt(l *level, checked int) bool {
	var choice int
	for l.fewest = l.fewest[:0]; len(l.todo) > 0; {
		if !s.assume(l) {
			return false
		}
		l.todo, l.fewest = l.todo[:0], l.fewest[:0]
		kept := l.open[:0]
		for _, f := range l.open {
			var done bool
			switch l.ways, done = s.ways(l.ways[:0], f); {
			case done:
			case len(l.ways) == 0 || !s.spend(0):
				return false
			case len(l.ways) == 1:
				l.todo = append(l.todo, l.ways[0])
			default:
				if kept = append(kept, f); f.op == opAny && (len(l.fewest) == 0 || len(l.ways) < len(l.fewest)) {
					l.fewest, l.ways, choice = l.ways, l.fewest, len(kept)-1
				}
			}
		}
		l.open = kept
	}
	open := l.open
	if s.Real != nil && !s.Real() {
		s.unsure = true
		return false
	}
	if len(open) == 0 {
		return s.passTests()
	}
	if mark := len(s.trail); len(s.tests) > checked {
		if !s.passTests() {
			return false
		}
		s.undo(mark)
	}
	if len(l.fewest) == 0 {
		return s.tryValues(open)
	}
	open = slices.Delete(open, choice, choice+1)
	l.failed = l.failed[:0] // the simple ways before this one, which need not be met again
	for _, way := range l.fewest {
		if l.todo = append(append(l.todo[:0], l.failed...), way); s.branch(l.todo, open) {
			return true
		}
		if way.op == opIn && way.v.Role&s.Grant == 0 || way.op == opTest {
			l.failed = append(l.failed, way.Not())
		}
	}
	return false
}

func (s *Solver) branch(todo, open []*Formula) bool {
	mark, tests := len(s.trail), len(s.tests)
	if s.spend(1+len(open)) && s.search(todo, open, tests) {
		return true
	}
	s.undo(mark)
	s.tests = s.tests[:tests]
	return false
}

// tryValues branches on the variable of a Given, when only those are open.
func (s *Solver) tryValues(open []*Formula) bool {
	const few = 80
	v := open[0].v
	values, all := s.Domain(v).appendValues(nil, few)
	if !all {
		values = appendEdges(nil, s.Domain(v))
	}
	if len(v.Prefer) > 0 {
		values = slices.Concat(v.Prefer, values)
	}
	for i, value := range values {
		if s.Domain(v).Has(value) && !slices.Contains(values[:i], value) && s.branch([]*Formula{Is(v, value)}, open) {
			return true
		}
	}
	s.unsure = s.unsure || !all
	return false
}

func appendEdges(values []int64, set Set) []int64 {
	for _, r := range set[:min(len(set), 8)] {
		values = append(values, r.Low, r.High)
	}
	return values
}
