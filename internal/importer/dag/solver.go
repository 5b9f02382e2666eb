package dag

// A variable is the unknown type of one result. Variables that must be equal are merged into their leader.
type variable struct {
	domain
	leader int32
	// constrained tells a value of any legal type from one of which nothing is said.
	constrained bool
	owner       *Node
}

// A link is a constraint between two variables. Without a relation, b takes what is known of a, and not the reverse.
type link struct {
	relation *relation
	a, b     int32
}

// A solver narrows the domains of a pattern's variables until its constraints remove nothing more.
type solver struct {
	sets      *universe
	variables []variable
	links     []link
	changed   bool
	// conflict is the first narrowing that would have left nothing.
	conflict *conflict
}

type conflict struct {
	owner       *Node
	had, wanted domain
}

func (s *solver) reset() {
	s.variables, s.links, s.conflict = s.variables[:0], s.links[:0], nil
}

func (s *solver) fresh(owner *Node) int32 {
	v := int32(len(s.variables))
	s.variables = append(s.variables, variable{domain: domain{set: s.sets.all}, leader: v, owner: owner})
	return v
}

func (s *solver) find(v int32) *variable {
	for s.variables[v].leader != v {
		x := &s.variables[v]
		x.leader = s.variables[x.leader].leader
		v = x.leader
	}
	return &s.variables[v]
}

// restrict leaves a variable only the types of a domain. A nil domain says nothing.
func (s *solver) restrict(v int32, d *domain) {
	if d == nil {
		return
	}
	x := s.find(v)
	x.general = x.general || d == &s.sets.integers && !x.pointer
	s.narrow(x, d)
}

func (s *solver) narrow(x *variable, d *domain) {
	both := x.domain
	both.set.keep(&d.set)
	both.pointer, both.general = both.pointer || d.pointer, both.general || d.general
	if both.set.empty() {
		if s.conflict == nil {
			s.conflict = &conflict{x.owner, x.domain, *d}
		}
		return
	}
	if both != x.domain || !x.constrained {
		x.domain, x.constrained, s.changed = both, true, true
	}
}

func (s *solver) equate(a, b int32) {
	x, y := s.find(a), s.find(b)
	if x == y {
		return
	}
	if y.constrained {
		s.narrow(x, &y.domain)
	}
	y.leader = x.leader
}

func (s *solver) relate(r *relation, a, b int32) {
	s.restrict(a, &r.left)
	s.restrict(b, &r.right)
	s.links = append(s.links, link{r, a, b})
}

func (s *solver) follow(from, to int32) { s.links = append(s.links, link{nil, from, to}) }

// propagate visits the links until none narrows a domain. Before the domains are cut down to the legal types they
// are wide, and a relation is then worth visiting only from a side that has one type.
func (s *solver) propagate(wide bool) {
	for s.changed = true; s.changed && s.conflict == nil; {
		s.changed = false
		for _, l := range s.links {
			a, b := s.find(l.a), s.find(l.b)
			if l.relation == nil {
				if a.constrained {
					s.narrow(b, &a.domain)
				}
				continue
			}
			if !wide || a.set.single() {
				s.narrow(b, &domain{set: a.set.image(l.relation.forward)})
			}
			if !wide || b.set.single() {
				s.narrow(a, &domain{set: b.set.image(l.relation.backward)})
			}
		}
	}
}

// solve narrows the domains as far as the constraints go. A type that no register class holds is kept only where
// the pattern leaves no other.
func (s *solver) solve() {
	s.propagate(true)
	for v := range s.variables {
		if x := &s.variables[v]; x.leader == int32(v) && x.constrained && !x.set.single() && (x.general || !x.pointer) {
			s.narrow(x, &s.sets.legal)
		}
	}
	s.propagate(false)
}

// choose settles a variable on the first of its types, if it has several, and reports whether it did.
func (s *solver) choose(v int32) bool {
	x := s.find(v)
	if !x.constrained || x.settled() {
		return false
	}
	s.narrow(x, &s.sets.only[x.set.first()])
	s.propagate(false)
	return true
}
