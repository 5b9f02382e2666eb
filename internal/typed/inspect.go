package typed

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/table"
)

// Leaf is a fact that an expression reads.
type Leaf struct {
	Fact  table.Fact
	Ref   table.Ref
	Float bool // it is read as a float64, whose bits are its value
}

func (e *Expr) leaf() Leaf { return Leaf{e.fact, e.Ref, e.Type == TypeFloat} }

// Leaves returns the facts that e reads, each once.
func (e *Expr) Leaves() (list []Leaf) {
	e.leaves(func(l *Expr) {
		if l.fact != table.FactElement && l.fact != table.FactIndex && !slices.Contains(list, l.leaf()) {
			list = append(list, l.leaf())
		}
	})
	return list
}

// Constants returns the numbers in e.
func (e *Expr) Constants() (list []int64) {
	if v, ok := e.Constant(); ok {
		return []int64{v}
	}
	for _, a := range e.Args {
		list = append(list, a.Constants()...)
	}
	return list
}

// Rename returns e with other refs in its facts.
func (e *Expr) Rename(ref func(Leaf) table.Ref) *Expr {
	out := new(*e)
	if out.Args = nil; e.isFact {
		out.Ref = ref(e.leaf())
	}
	for _, a := range e.Args {
		out.Args = append(out.Args, a.Rename(ref))
	}
	return out
}

// Either returns the sides of an "||" that cannot fault, or nil.
func (e *Expr) Either() []*Expr {
	if e.Op != OpOr || e.MayFault() {
		return nil
	}
	return e.Args
}

// Negated returns the operand of a "!" that cannot fault, or nil.
func (e *Expr) Negated() *Expr {
	if e.Op != OpNot || e.MayFault() {
		return nil
	}
	return e.Args[0]
}

// Sparse reports whether e is isPow2 or isMask of a fact. Few values meet those, so all can be tried.
func (e *Expr) Sparse() (Leaf, bool) {
	if e.Op == OpEq && e.Args[0].Op == OpPopCount {
		if n, ok := e.Args[1].Constant(); ok && n == 1 {
			return e.Args[0].Args[0].leaf(), e.Args[0].Args[0].isFact
		}
	}
	if e.Op == OpIsMask {
		return e.Args[0].leaf(), e.Args[0].isFact
	}
	return Leaf{}, false
}

// Size returns what is left of a budget after counting e's nodes, stopping once it is negative.
func (e *Expr) Size(budget int) int {
	budget--
	for i := 0; i < len(e.Args) && budget >= 0; i++ {
		budget = e.Args[i].Size(budget)
	}
	return budget
}

// leaves calls visit on each fact in e.
func (e *Expr) leaves(visit func(*Expr)) {
	if e.isFact {
		visit(e)
	}
	for _, a := range e.Args {
		a.leaves(visit)
	}
}
