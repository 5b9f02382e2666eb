// Package sat decides whether the outputs of a circuit can be true. It is for the many small questions that a shuffle rule
// raises, one for each lane, which would spend most of their time on the way to another process.
//
// A Circuit makes each gate once, and hands the search only those that a question depends on. What the search learns, it keeps.
package sat

// Lit is a wire, or with its lowest bit set, the opposite of one.
type Lit int32

// The constants.
const (
	False Lit = iota
	True
)

// Not returns the opposite.
func (l Lit) Not() Lit { return l ^ 1 }

func (l Lit) wire() int32 { return int32(l >> 1) }

// gate is "c ? x : y". An "and" has y False, and an input is all False.
type gate struct{ c, x, y Lit }

// Circuit is a set of gates, and of the wires that are known to be true. It belongs to one goroutine.
type Circuit struct {
	gates  []gate // by wire
	made   map[gate]Lit
	seen   []int32 // by wire, the last walk that reached it
	walks  int32
	loaded []bool
	solver
}

// New returns a circuit with no gates.
func New() *Circuit {
	c := &Circuit{made: map[gate]Lit{}, solver: solver{step: 1}}
	c.Input()
	c.grow(1)
	c.loaded = []bool{true}
	c.assign(True, noClause)
	return c
}

// Input returns a new wire that can be anything.
func (c *Circuit) Input() Lit {
	c.gates = append(c.gates, gate{})
	return Lit(len(c.gates)-1) << 1
}

func (c *Circuit) gate(g gate) Lit {
	l, ok := c.made[g]
	if !ok {
		l = c.Input()
		c.gates[l.wire()], c.made[g] = g, l
	}
	return l
}

// And returns whether both hold.
func (c *Circuit) And(x, y Lit) Lit {
	switch x, y = min(x, y), max(x, y); {
	case x == False || x == y.Not():
		return False
	case x == True || x == y:
		return y
	}
	if g := c.gates[y.wire()]; g.y == False && (g.c|1 == x|1 || g.x|1 == x|1) { // y is an "and" of x or its opposite
		same, other := g.c, g.x
		if same|1 != x|1 {
			same, other = other, same
		}
		switch negated := y&1 != 0; {
		case same == x && negated:
			return c.And(x, other.Not())
		case same == x:
			return y
		case negated:
			return x
		}
		return False
	}
	return c.gate(gate{x, y, False})
}

// Or returns whether either holds.
func (c *Circuit) Or(x, y Lit) Lit { return c.And(x.Not(), y.Not()).Not() }

// Xor returns whether they differ.
func (c *Circuit) Xor(x, y Lit) Lit { return c.Ite(min(x, y), max(x, y).Not(), max(x, y)) }

// Ite returns x where a condition holds, and otherwise y.
func (c *Circuit) Ite(cond, x, y Lit) Lit {
	switch {
	case cond == True || x == y:
		return x
	case cond == False:
		return y
	case x == True || x == cond:
		return c.Or(cond, y)
	case x == False || x == cond.Not():
		return c.And(cond.Not(), y)
	case y == False || y == cond:
		return c.And(cond, x)
	case y == True || y == cond.Not():
		return c.Or(cond.Not(), x)
	case cond&1 != 0:
		cond, x, y = cond.Not(), y, x
	}
	turned := x & 1
	return c.gate(gate{cond, x ^ turned, y ^ turned}) ^ turned
}

// Walk visits each wire that some depend on, once. The visitor may return more wires to go on from, but may make no gates.
func (c *Circuit) Walk(visit func(Lit) []Lit, from ...Lit) {
	c.walks++
	c.seen = append(c.seen, make([]int32, len(c.gates)-len(c.seen))...)
	for stack := append([]Lit(nil), from...); len(stack) > 0; {
		w := stack[len(stack)-1].wire()
		if stack = stack[:len(stack)-1]; w != 0 && c.seen[w] != c.walks {
			g := c.gates[w]
			c.seen[w], stack = c.walks, append(append(stack, g.c, g.x, g.y), visit(Lit(w)<<1)...)
		}
	}
}

// load gives the search the clauses of the gates that a wire depends on.
func (c *Circuit) load(l Lit) {
	c.grow(len(c.gates))
	c.loaded = append(c.loaded, make([]bool, len(c.gates)-len(c.loaded))...)
	for stack := []Lit{l}; len(stack) > 0; {
		out := stack[len(stack)-1] &^ 1
		if stack = stack[:len(stack)-1]; c.loaded[out.wire()] {
			continue
		}
		c.loaded[out.wire()] = true
		c.enqueue(out.wire())
		g := c.gates[out.wire()]
		switch stack = append(stack, g.c, g.x, g.y); {
		case g.c == False:
		case g.y == False:
			c.add(out.Not(), g.c)
			c.add(out.Not(), g.x)
			c.add(out, g.c.Not(), g.x.Not())
		default:
			c.add(out.Not(), g.c.Not(), g.x)
			c.add(out, g.c.Not(), g.x.Not())
			c.add(out.Not(), g.c, g.y)
			c.add(out, g.c, g.y.Not())
		}
	}
}

// Assume makes it known that one of some wires is true.
func (c *Circuit) Assume(either ...Lit) {
	for _, l := range either {
		c.load(l)
	}
	c.add(either...)
}

// Answer is what a search finds.
type Answer uint8

// The answers.
const (
	Unknown Answer = iota // it gave up
	Possible
	Impossible
)

// Solve finds whether a wire can be true along with all that is known. It looks first at what that and some other wires depend on,
// and gives up after so many dead ends.
func (c *Circuit) Solve(goal Lit, focus []Lit, patience int) Answer {
	c.load(goal)
	c.age(1e6)
	c.Walk(func(l Lit) []Lit {
		if c.loaded[l.wire()] {
			c.bump(l.wire())
		}
		return nil
	}, append(focus[:len(focus):len(focus)], goal)...)
	answer := c.search(goal, patience)
	c.backtrack(0)
	return answer
}
