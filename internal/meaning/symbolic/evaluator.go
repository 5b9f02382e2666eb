// Package symbolic gives the conditions and computed values of rules as terms.
//
// For all values of the facts, the term for "it faults" is what the closure of the same expression leaves in Match.Fault, and where
// that is false the value is the closure's. Where it is true, the value means nothing.
//
// A mask is either a real one, whose functions are the runtime's own, or any mask at all. A function of the second kind gives new
// variables, of which only its contract is assumed: some of what the Go function makes sure of. So the terms then admit all that the
// closure can give, and more.
package symbolic

import (
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/typed"
)

// Evaluator turns expressions into terms. What it cannot turn, it throws with [semantics.Refuse].
type Evaluator struct {
	*term.Builder
	// Fact gives a fact as a term of 64 bits; for a Float leaf, those of a float64. It is not asked for FactRegister, FactMask,
	// FactElement or FactIndex.
	Fact func(typed.Leaf) *term.Term
	// Fix, if it is set, gives a term one of its values, where a length or a function with no closed form needs a number.
	// [semantics.World.Number] will do.
	Fix func(*term.Term) int64
	// Vector, if it is set, gives the lanes of the register at a Ref, or nil if that is no constant vector.
	Vector func(table.Ref) *List
	// Mask, if it is set, gives the mask at a Ref.
	Mask func(table.Ref) *Mask

	loops [bytecode.MaxLoops]struct{ element, index *term.Term }
}

// value is a number, a list or a mask.
type value struct {
	number *term.Term // a boolean has one bit, and any other 64
	list   *List
	mask   *Mask
	faults *term.Term
}

// Holds returns whether a condition is true and does not fault.
func (v *Evaluator) Holds(e *typed.Expr) *term.Term {
	x := v.eval(e)
	return v.And(v.Ne(x.number, v.Like(x.number, 0)), v.Not(x.faults))
}

// Number returns a number or a boolean in 64 bits, and whether it faults.
func (v *Evaluator) Number(e *typed.Expr) (number, faults *term.Term) {
	x := v.eval(e)
	if x.number == nil {
		semantics.Refuse("a list or a mask stands for a number")
	}
	return v.ZExt(x.number, 64), x.faults
}

// List returns a list, the entries of a mask, or a list of one number, and whether it faults.
func (v *Evaluator) List(e *typed.Expr) (list *List, faults *term.Term) {
	x := v.eval(e.List())
	return x.list, x.faults
}

func (v *Evaluator) int(n int64) *term.Term { return v.Int(64, n) }

func (v *Evaluator) sure(number *term.Term) value {
	return value{number: number, faults: v.Bool(false)}
}

// fix returns the value of a term, which Fix chooses unless it is a constant.
func (v *Evaluator) fix(t *term.Term) int64 {
	if n, ok := t.Int64(); ok {
		return n
	}
	if v.Fix == nil {
		semantics.Refuse("an expression needs a number that is not a constant")
	}
	return v.Fix(t)
}

func (v *Evaluator) eval(e *typed.Expr) value {
	o := e.Operation()
	switch o.Name {
	case "const":
		if o.Bool {
			return v.sure(v.Bool(o.Value != 0))
		}
		return v.sure(v.int(o.Value))
	case "fact":
		return v.sure(v.fact(o.Leaf))
	case "mask":
		if v.Mask == nil {
			semantics.Refuse("an expression reads a mask")
		}
		return value{mask: v.Mask(o.Leaf.Ref), faults: v.Bool(false)}
	case "&&":
		return v.choose(v.eval(o.Args[0]), o.Args[1], nil)
	case "||":
		return v.choose(v.eval(o.Args[0]), nil, o.Args[1])
	case "?:":
		return v.choose(v.eval(o.Args[0]), o.Args[1], o.Args[2])
	case "Defined":
		return v.sure(v.Not(v.eval(o.Args[0]).faults))
	case "Map", "All":
		return v.loop(o)
	}
	args, faults := make([]value, len(o.Args)), v.Bool(false)
	for i, a := range o.Args {
		args[i] = v.eval(a)
		faults = v.Or(faults, args[i].faults)
	}
	x := v.apply(o, args)
	if x.faults == nil {
		x.faults = v.Bool(false)
	}
	x.faults = v.Or(faults, x.faults)
	return x
}

// apply returns an operator's value, with its own faults, which are nil if it has none.
func (v *Evaluator) apply(o typed.Operation, args []value) value {
	name := o.Name
	if f := listFunctions[name]; f != nil {
		return f(v, args)
	}
	x, y := args[0].number, args[len(args)-1].number
	if name == "==" && x == nil { // Expr.Defined compares anything with 0, and ignores the answer
		return value{number: v.Bool(false)}
	}
	if args[0].mask != nil {
		return v.ofMask(o, args[0].mask, args[1:])
	}
	return v.scalar(name, x, y)
}

func (v *Evaluator) fact(l typed.Leaf) *term.Term {
	switch l.Fact {
	case table.FactRegister:
		return v.int(int64(l.Ref))
	case table.FactElement:
		return v.loops[l.Ref].element
	case table.FactIndex:
		return v.loops[l.Ref].index
	}
	return v.Fact(l)
}

// choose evaluates one of two expressions, by a condition. One that is nil stands for the condition's own value.
func (v *Evaluator) choose(c value, then, otherwise *typed.Expr) value {
	branch := func(e *typed.Expr, taken bool) value {
		if e == nil {
			return v.sure(v.Bool(taken))
		}
		return v.eval(e)
	}
	var x value
	switch {
	case c.number.Is(1):
		x = branch(then, true)
	case c.number.Is(0):
		x = branch(otherwise, false)
	default:
		x = v.either(c.number, branch(then, true), branch(otherwise, false))
	}
	x.faults = v.Or(c.faults, x.faults)
	return x
}

func (v *Evaluator) either(c *term.Term, x, y value) value {
	faults := v.Ite(c, x.faults, y.faults)
	switch {
	case x.number != nil:
		return value{number: v.Ite(c, x.number, y.number), faults: faults}
	case x.list != nil && len(x.list.At) == len(y.list.At):
		return value{list: &List{At: v.each(c, x.list.At, y.list.At), Undefined: v.each(c, x.list.Undefined, y.list.Undefined)}, faults: faults}
	case v.fix(v.ZExt(c, 64)) != 0:
		return x
	}
	return y
}

// each returns the terms of x where a truth holds, and otherwise those of y.
func (v *Evaluator) each(c *term.Term, x, y []*term.Term) []*term.Term {
	picked := make([]*term.Term, len(x))
	for i := range x {
		picked[i] = v.Ite(c, x[i], y[i])
	}
	return picked
}
