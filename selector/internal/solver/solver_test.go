package solver

import (
	"math/rand/v2"
	"testing"
)

type point [3]int64

// random returns a formula, and a function that evaluates it without the solver.
func random(r *rand.Rand, vars []*Var, depth int) (*Formula, func(point) bool) {
	i, j, n := r.IntN(3), r.IntN(3), r.Int64N(9)-4
	switch kind := r.IntN(4 + 4*min(1, depth)); kind {
	case 0, 1:
		m, other := n+r.Int64N(5), r.Int64N(9)-4
		return In(vars[i], Between(n, m).Union(Of(other))), func(p point) bool { return p[i] >= n && p[i] <= m || p[i] == other }
	case 2:
		t := &Test{Vars: []*Var{vars[i], vars[j]}, Holds: func(value func(*Var) int64) bool { return value(vars[i])*value(vars[j]) > n }}
		return Passes(t), func(p point) bool { return p[i]*p[j] > n }
	case 3:
		return Given(vars[i], func(v int64) *Formula { return Is(vars[j], v+n) }), func(p point) bool { return p[j] == p[i]+n }
	case 4:
		f, holds := random(r, vars, depth-1)
		return f.Not(), func(p point) bool { return !holds(p) }
	default:
		f, x := random(r, vars, depth-1)
		g, y := random(r, vars, depth-1)
		if kind == 5 {
			return Any(f, g), func(p point) bool { return x(p) || y(p) }
		}
		return All(f, g), func(p point) bool { return x(p) && y(p) }
	}
}

func TestAgainstEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	vars := []*Var{{ID: 0, Domain: Between(-4, 4)}, {ID: 1, Domain: Between(-4, 4)}, {ID: 2, Domain: Between(-4, 4)}}
	s := Solver{Work: 1 << 40}
	var counts [3]int
	for round := range 5000 {
		f, x := random(r, vars, 4+round%2*4)
		g, y := random(r, vars, 4)
		want := No
		for n := range int64(729) {
			p := point{n%9 - 4, n/9%9 - 4, n/81 - 4}
			if x(p) && !y(p) {
				want = Yes
			}
			for _, b := range f.Box() {
				if x(p) && !b.Set.Has(p[b.Var.ID]) {
					t.Fatalf("round %d: the box leaves out %v", round, p)
				}
			}
		}
		got := s.Solve(Options{}, f, g.Not())
		if p := (point{s.Value(vars[0]), s.Value(vars[1]), s.Value(vars[2])}); got != want || got == Yes && (!x(p) || y(p)) {
			t.Fatalf("round %d: answer %d with %v, want %d", round, got, p, want)
		}
		counts[got]++
	}
	if counts[Yes] < 500 || counts[No] < 500 {
		t.Errorf("the answers are lopsided: %v", counts)
	}
}

func TestSamplesProveNothing(t *testing.T) {
	v := &Var{Domain: Everything}
	rare := Passes(&Test{Vars: []*Var{v}, Holds: func(value func(*Var) int64) bool { return value(v) == 123456789 }})
	s := Solver{Work: 1 << 30}
	if got := s.Solve(Options{}, rare); got != Unknown {
		t.Errorf("a value that no sample hits gives answer %d", got)
	}
	if s.Work = 0; s.Solve(Options{}, Is(v, 1), Is(v, 2)) != Unknown {
		t.Error("a solver without work gives an answer")
	}
}
