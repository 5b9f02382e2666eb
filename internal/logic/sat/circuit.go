// Package sat decides whether the outputs of a circuit can be true. It is for the many small questions that a shuffle rule
// raises, one for each lane, which would spend most of their time on the way to another process.
//
// A Circuit makes each gate once. A Solver takes in only the gates that its questions depend on, and keeps what it learns.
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

// Circuit is a set of gates. It belongs to one goroutine.
type Circuit struct {
	gates []gate // by wire
	made  map[gate]Lit
	seen  []int32 // by wire, the last walk that reached it
	walks int32
}

// New returns a circuit with no gates.
func New() *Circuit { return &Circuit{gates: make([]gate, 1), made: map[gate]Lit{}} }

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

// Conjuncts returns the two wires of which one is the "and", if it is that.
func (c *Circuit) Conjuncts(l Lit) (x, y Lit, ok bool) {
	g := c.gates[l.wire()]
	return g.c, g.x, l&1 == 0 && g.c != False && g.y == False
}

// Inputs returns the inputs that some wires depend on, each once.
func (c *Circuit) Inputs(of ...Lit) (inputs []Lit) {
	c.walks++
	c.seen = append(c.seen, make([]int32, len(c.gates)-len(c.seen))...)
	var visit func(l Lit)
	visit = func(l Lit) {
		w := l.wire()
		if w == 0 || c.seen[w] == c.walks {
			return
		}
		g := c.gates[w]
		if c.seen[w] = c.walks; g.c == False {
			inputs = append(inputs, l&^1)
		}
		visit(g.c)
		visit(g.x)
		visit(g.y)
	}
	for _, l := range of {
		visit(l)
	}
	return inputs
}
