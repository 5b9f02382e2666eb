package sat

import "slices"

// clause is an index in search.store, where its length stands, and then its wires. The first two are watched.
type clause int32

const noClause clause = -1

type watch struct {
	clause  clause
	blocker Lit // another of its wires; while that is true, the clause need not be read
}

// search is a conflict-driven search that learns clauses. Between searches it has made no decision.
type search struct {
	store   []Lit
	watches [][]watch // by Lit: the clauses to look at once it is false
	value   []int8    // by Lit: 1, -1, or 0 while it is open
	wires   []wire
	trail   []Lit
	levels  []int // where each decision stands in the trail
	head    int   // how much of the trail has been propagated
	absurd  bool  // the clauses contradict each other
	learned []Lit

	heap []int32 // the wires to decide, with the most active first
	step float64 // what a conflict adds to the activity of a wire
}

type wire struct {
	activity float64
	reason   clause
	level    int32
	place    int32 // 1 + its index in the heap, or 0
	last     Lit   // 1 if it was last true
	marked   bool
}

func (s *search) newWire() Lit {
	l := Lit(len(s.value))
	s.wires, s.value, s.watches = append(s.wires, wire{}), append(s.value, 0, 0), slices.Grow(s.watches, 2)[:l+2]
	s.watches[l], s.watches[l+1] = s.watches[l][:0], s.watches[l+1][:0]
	s.enqueue(l.wire())
	return l
}

func (s *search) lits(c clause) []Lit { return s.store[c+1:][:s.store[c]] }

func (s *search) assign(l Lit, reason clause) {
	w := &s.wires[l.wire()]
	s.value[l], s.value[l.Not()], w.reason, w.level, s.trail = 1, -1, reason, int32(len(s.levels)), append(s.trail, l)
}

// add takes a clause, between searches.
func (s *search) add(lits ...Lit) {
	open := s.learned[:0]
	for _, l := range lits {
		if s.value[l] > 0 || slices.Contains(open, l.Not()) {
			return
		} else if s.value[l] == 0 && !slices.Contains(open, l) {
			open = append(open, l)
		}
	}
	switch s.learned = open; len(open) {
	case 0:
		s.absurd = true
	case 1:
		s.assign(open[0], noClause)
	default:
		s.attach(open)
	}
}

func (s *search) attach(lits []Lit) clause {
	c := clause(len(s.store))
	s.store = append(append(s.store, Lit(len(lits))), lits...)
	s.watch(lits[0], watch{c, lits[1]})
	s.watch(lits[1], watch{c, lits[0]})
	return c
}

func (s *search) watch(l Lit, w watch) {
	if s.watches[l] == nil {
		s.watches[l] = make([]watch, 0, 4)
	}
	s.watches[l] = append(s.watches[l], w)
}

// propagate assigns all that the clauses force, and returns one that has become false, if any.
func (s *search) propagate() clause {
	for ; s.head < len(s.trail); s.head++ {
		failed := s.trail[s.head].Not()
		all := s.watches[failed]
		kept := all[:0]
	watches:
		for i, w := range all {
			if s.value[w.blocker] > 0 {
				kept = append(kept, w)
				continue
			}
			lits := s.lits(w.clause)
			if lits[0] == failed {
				lits[0], lits[1] = lits[1], failed
			}
			w.blocker = lits[0]
			for k := 2; k < len(lits) && s.value[lits[0]] <= 0; k++ {
				if s.value[lits[k]] >= 0 {
					lits[1], lits[k] = lits[k], failed
					s.watch(lits[1], w)
					continue watches
				}
			}
			switch kept = append(kept, w); s.value[lits[0]] {
			case 0:
				s.assign(lits[0], w.clause)
			case -1:
				s.watches[failed] = append(kept, all[i+1:]...)
				return w.clause
			}
		}
		s.watches[failed] = kept
	}
	return noClause
}

// learn resolves a false clause until it has one wire of the last decision's level, goes back, and turns that wire.
func (s *search) learn(conflict clause) {
	learned, pending, at := append(s.learned[:0], False), 0, len(s.trail)
	for lits := s.lits(conflict); ; lits = s.lits(s.wires[s.trail[at].wire()].reason)[1:] {
		for _, l := range lits {
			if w := &s.wires[l.wire()]; !w.marked && w.level > 0 {
				s.bump(l.wire())
				if w.marked = true; int(w.level) == len(s.levels) {
					pending++
				} else {
					learned = append(learned, l)
				}
			}
		}
		for at--; !s.wires[s.trail[at].wire()].marked; {
			at--
		}
		s.wires[s.trail[at].wire()].marked = false
		if pending--; pending == 0 {
			break
		}
	}
	learned[0], s.learned = s.trail[at].Not(), learned
	needed, level := 1, int32(0)
	for i := 1; i < len(learned); i++ {
		if !s.follows(learned[i]) {
			learned[needed], learned[i] = learned[i], learned[needed]
			if l := s.wires[learned[needed].wire()].level; l > level {
				level, learned[1], learned[needed] = l, learned[needed], learned[1]
			}
			needed++
		}
	}
	for _, l := range learned {
		s.wires[l.wire()].marked = false
	}
	reason := noClause
	if s.backtrack(int(level)); needed > 1 {
		reason = s.attach(learned[:needed])
	}
	s.assign(learned[0], reason)
}

// follows reports whether a wire was forced by others of the clause that is being learned.
func (s *search) follows(l Lit) bool {
	reason := s.wires[l.wire()].reason
	return reason != noClause && !slices.ContainsFunc(s.lits(reason)[1:], func(cause Lit) bool {
		return !s.wires[cause.wire()].marked && s.wires[cause.wire()].level > 0
	})
}

func (s *search) backtrack(level int) {
	if level >= len(s.levels) {
		return
	}
	start := s.levels[level]
	for _, l := range s.trail[start:] {
		s.value[l], s.value[l.Not()], s.wires[l.wire()].last = 0, 0, l&1^1
		s.enqueue(l.wire())
	}
	s.trail, s.levels, s.head = s.trail[:start], s.levels[:level], start
}

// run takes the goal as its first decision.
func (s *search) run(goal Lit, patience int) Answer {
	for conflicts, restart := 0, 100; !s.absurd; {
		conflict := s.propagate()
		switch {
		case conflict != noClause && len(s.levels) == 0:
			s.absurd = true
		case conflict != noClause:
			s.learn(conflict)
			s.age()
			if conflicts++; conflicts > patience {
				return Unknown
			} else if conflicts == restart {
				s.backtrack(0)
				restart += restart/8 + 100
			}
		case s.value[goal] < 0:
			return Impossible
		default:
			next := goal
			for s.value[next] != 0 {
				if len(s.heap) == 0 {
					return Possible
				}
				w := s.dequeue()
				next = Lit(w)<<1 | (s.wires[w].last ^ 1)
			}
			s.levels = append(s.levels, len(s.trail))
			s.assign(next, noClause)
		}
	}
	return Impossible
}
