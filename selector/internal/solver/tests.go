package solver

import (
	"math"
	"slices"
)

// passTests looks for values that pass the tests which are taken to hold, and narrows their variables to
// those. Tests that share no open variable are searched apart.
func (s *Solver) passTests() bool {
	for left := slices.Clone(s.tests); len(left) > 0; {
		group, vars := left[:1:1], []*Var(nil)
		left = left[1:]
		for i := 0; i < len(group); i++ {
			for _, v := range group[i].test.Vars {
				if _, fixed := s.Domain(v).Only(); fixed || slices.Contains(vars, v) {
					continue
				}
				vars = append(vars, v)
				left = slices.DeleteFunc(left, func(f *Formula) bool {
					if slices.Contains(f.test.Vars, v) {
						group = append(group, f)
						return true
					}
					return false
				})
			}
		}
		if !s.passGroup(group, vars) {
			return false
		}
	}
	return true
}

// trial is the search for values of some variables.
type trial struct {
	*Solver
	vars   []*Var
	values []int64
	due    [][]*Formula // by how many variables must have a value before the test can be evaluated
}

func (s *Solver) passGroup(tests []*Formula, vars []*Var) bool {
	t := trial{Solver: s, vars: vars, values: make([]int64, len(vars)), due: make([][]*Formula, len(vars)+1)}
	exhaustive := true
	for i, v := range vars {
		if i == len(s.choices) {
			s.choices = append(s.choices, nil)
		}
		var all bool
		s.choices[i], all = s.choicesOf(s.choices[i][:0], v, tests, len(vars) == 1)
		exhaustive = exhaustive && all
	}
	for _, f := range tests {
		last := 0
		for _, v := range f.test.Vars {
			last = max(last, 1+slices.Index(vars, v))
		}
		t.due[last] = append(t.due[last], f)
	}
	if !t.from(0, t.value) {
		s.unsure = s.unsure || !exhaustive
		return false
	}
	for i, v := range vars {
		s.narrow(v, Of(t.values[i]), nil)
	}
	return true
}

func (t *trial) value(v *Var) int64 {
	if i := slices.Index(t.vars, v); i >= 0 {
		return t.values[i]
	}
	return t.Domain(v)[0].Low
}

func (t *trial) from(n int, value func(*Var) int64) bool {
	for _, f := range t.due[n] {
		if !t.spend(1) || f.test.Holds == nil || f.test.Holds(value) == f.negated {
			return false
		}
	}
	if n == len(t.vars) {
		return true
	}
	for _, t.values[n] = range t.choices[n] {
		if !t.spend(1) {
			return false
		}
		if t.from(n+1, value) {
			return true
		}
	}
	return false
}

// sparse has each power of two and each mask, at every width, as a signed number.
var sparse = func() []int64 {
	list := []int64{math.MaxInt64}
	for n := range 64 {
		list = append(list, 1<<n, 1<<n-1, -1<<n)
	}
	return list
}()

var small = func() (list []int64) {
	for n := range int64(66) {
		list = append(list, n, -n)
	}
	return list
}()

// choicesOf appends the values to try for a variable to an empty list, and reports whether no other could pass.
func (s *Solver) choicesOf(list []int64, v *Var, tests []*Formula, alone bool) ([]int64, bool) {
	domain, limit := s.Domain(v), 256
	if alone {
		limit = 1 << 12
	}
	list, all := append(list, v.Prefer...), true
	if slices.ContainsFunc(tests, func(f *Formula) bool { return !f.negated && f.test.Sparse == v }) {
		list = append(list, sparse...)
	} else {
		list = append(list, small[:8]...)
		for _, f := range tests {
			for _, hint := range f.test.Hints {
				list = append(list, hint, hint+1, hint-1)
			}
		}
		list, all = domain.appendValues(append(list, small[8:]...), limit)
		list = appendEdges(append(list, sparse...), domain)
	}
	s.left -= len(list) / 8
	kept := list[:0]
	for _, value := range list {
		if domain.Has(value) {
			kept = append(kept, value)
		}
	}
	return kept, all
}
