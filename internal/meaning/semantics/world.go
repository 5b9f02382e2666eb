package semantics

import (
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// World is what a source and its target share: their inputs, what is assumed of those, and memory as both find it.
type World struct {
	*term.Builder
	Machine *mir.Machine
	Given   *term.Term
	// Fix, if it is set, gives a term one of the values that it can have, where a meaning needs a number, and adds that to Given.
	// Whoever sets it goes through them all.
	Fix func(*term.Term) int64

	ops     *arith.Ops[*term.Term]
	source  *Side
	no      *term.Term
	rare    []*term.Term
	symbols map[string]*term.Term
	regions map[*term.Term]*region
}

// NewWorld returns a world in which nothing is assumed.
func NewWorld(m *mir.Machine) *World {
	b := new(term.Builder)
	return &World{
		Builder: b, Machine: m, Given: b.Bool(true), no: b.Bool(false), ops: arith.NewOps[*term.Term](terms{b, m}),
		symbols: map[string]*term.Term{}, regions: map[*term.Term]*region{},
	}
}

// Assume adds a truth to Given.
func (w *World) Assume(truth *term.Term) { w.Given = w.And(w.Given, truth) }

// Number returns a term's value as a signed number, by Fix if it is not a constant.
func (w *World) Number(t *term.Term) int64 {
	if v, ok := t.Int64(); ok {
		return v
	} else if w.Fix == nil || t.Width > 64 {
		Refuse("it needs a constant where it has a variable")
	}
	return w.Fix(t)
}

// Symbol returns the address of a global or a block, which is the same variable for the same name.
func (w *World) Symbol(name string) *term.Term {
	if w.symbols[name] == nil {
		w.symbols[name] = w.Var(name, w.Machine.PointerBits)
	}
	return w.symbols[name]
}

// Input returns a new value, which can be anything. Each lane can also be poison, if that is asked for.
func (w *World) Input(name string, t mir.Type, poison bool) Value {
	return build(t, func(i int) Lane {
		name := name
		if t.IsVector() {
			name += "[" + strconv.Itoa(i) + "]"
		}
		l := w.Lane(w.Var(name, t.Elem().Bits()))
		if w.assumeFloat(l.Bits); poison {
			l.Poison = w.Var(name+" is poison", 1)
			w.rare = append(w.rare, l.Poison)
		}
		return l
	})
}

// assumeFloat leaves out the values of 80 bits that no x87 makes.
func (w *World) assumeFloat(bits *term.Term) {
	if bits.Width == 80 && bits.Op != term.Const {
		w.Assume(w.IsFloat(bits))
	}
}

// Side is a source or a target, as far as it has run.
type Side struct {
	*World
	Undefined *term.Term // where it holds, the behaviour is undefined
	Accesses  []Access
	Effects   []Effect
	Branches  []Branch
	// Other, if it is set, gives the meaning of an intrinsic or of a target's own opcode, or reports false. A pure one that has
	// none is a function that is known only by its name.
	Other func(s *Side, in *Instr) ([]Value, bool)

	choices []*term.Term
	written map[place]Lane
	stored  []*term.Term // the bases of its stores to memory that others can see
}

// Effect is something that must happen as it is, and in order, such as a trap.
type Effect struct {
	Name string
	Args []Lane
}

// Branch goes to an address where a truth holds, unless an earlier one was taken.
type Branch struct{ When, To *term.Term }

// NewSide returns a side that has done nothing. The first is the source, and must run first.
func (w *World) NewSide() *Side {
	s := &Side{World: w, Undefined: w.no, written: map[place]Lane{}}
	if w.source == nil {
		w.source = s
	}
	return s
}

// Choose returns bits that this side leaves open.
func (s *Side) Choose(width int) *term.Term {
	s.choices = append(s.choices, s.Var("undefined", width))
	return s.choices[len(s.choices)-1]
}

// Freeze returns a value with open bits in the place of poison. That is what a real register holds.
func (s *Side) Freeze(v Value) Value {
	return build(v.Type, func(i int) Lane {
		l := v.Lanes[i]
		if l.Poison.Is(0) {
			return l
		}
		return s.Pick(l.Poison, s.Lane(s.Choose(l.Bits.Width)), Lane{l.Bits, s.no, l.AnyNaN})
	})
}

// Forbid makes the behaviour undefined where a truth holds.
func (s *Side) Forbid(truth *term.Term) { s.Undefined = s.Or(s.Undefined, truth) }

// Next returns where control goes, which is the symbol "otherwise" if no branch is taken.
func (s *Side) Next() *term.Term {
	next := s.Symbol("otherwise")
	for i := len(s.Branches) - 1; i >= 0; i-- {
		next = s.Ite(s.Branches[i].When, s.Branches[i].To, next)
	}
	return next
}
