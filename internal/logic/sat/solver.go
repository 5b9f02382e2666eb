package sat

// Solver answers questions about a circuit, given what it has been told.
type Solver struct {
	circuit *Circuit
	own     []Lit   // by wire of the circuit: what the search calls it, or False if it is not loaded
	loaded  []int32 // the wires of the circuit that are
	search
}

// NewSolver returns one that has been told nothing.
func (c *Circuit) NewSolver() *Solver {
	s := &Solver{circuit: c}
	s.Forget()
	return s
}

// Forget makes it as new, but for its memory.
func (s *Solver) Forget() {
	for _, w := range s.loaded {
		s.own[w] = False
	}
	s.loaded = s.loaded[:0]
	s.search = search{
		store: s.store[:0], watches: s.watches[:0], value: s.value[:0], wires: s.wires[:0], trail: s.trail[:0], heap: s.heap[:0],
		levels: s.levels[:0], learned: s.learned, step: 1,
	}
	s.assign(s.newWire().Not(), noClause)
}

// load gives the search the gates that a wire depends on, and returns what it calls that.
func (s *Solver) load(l Lit) Lit {
	w := l.wire()
	if int(w) >= len(s.own) {
		s.own = append(s.own, make([]Lit, len(s.circuit.gates)-len(s.own))...)
	}
	if w == 0 || s.own[w] != False {
		return s.own[w] | l&1
	}
	g := s.circuit.gates[w]
	c, x, y, out := s.load(g.c), s.load(g.x), s.load(g.y), s.newWire()
	switch s.own[w], s.loaded = out, append(s.loaded, w); {
	case g.c == False:
	case g.y == False:
		s.add(out.Not(), c)
		s.add(out.Not(), x)
		s.add(out, c.Not(), x.Not())
	default:
		s.add(out.Not(), c.Not(), x)
		s.add(out, c.Not(), x.Not())
		s.add(out.Not(), c, y)
		s.add(out, c, y.Not())
	}
	return out | l&1
}

// Assume makes it known that one of some wires is true.
func (s *Solver) Assume(either ...Lit) {
	own := make([]Lit, 0, 8)
	for _, l := range either {
		own = append(own, s.load(l))
	}
	s.add(own...)
}

// Answer is what a search finds.
type Answer uint8

// The answers.
const (
	Unknown Answer = iota // it gave up
	Possible
	Impossible
)

// Solve finds whether a wire can be true along with all that is known. It gives up after so many dead ends.
func (s *Solver) Solve(goal Lit, patience int) Answer {
	answer := s.run(s.load(goal), patience)
	s.backtrack(0)
	return answer
}
