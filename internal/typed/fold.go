package typed

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/table"
)

// Folding never changes a value, nor whether it faults.

// widest returns the width of the widest imm in the given expressions, or nil.
func widest(list []*Expr) *Expr {
	var width *Expr
	for _, e := range list {
		switch w := e.Width; {
		case w == nil || w == width:
		case width == nil:
			width = w
		case w.Op == nil && width.Op == nil && w.Go() == width.Go():
		default:
			width = Apply(OpMax, width, w)
		}
	}
	return width
}

// Apply returns an operator applied to arguments, folded as far as is certain.
func Apply(op *Operator, args ...*Expr) *Expr {
	e := fold(op, args)
	if w := widest(args); w != e.Width {
		e = new(*e)
		e.Width = w
	}
	return e
}

func fold(op *Operator, args []*Expr) *Expr {
	if op.vector {
		return operation(op.result, op, args)
	}
	a, aKnown := args[0].Constant()
	b, bKnown := args[len(args)-1].Constant()
	switch op {
	case OpCond:
		if aKnown {
			return args[2-a]
		}
		return operation(args[1].Type, op, args)
	case OpAnd, OpOr:
		decides := table.Int(op == OpOr)
		if aKnown && a == decides || bKnown && b != decides {
			return args[0]
		}
		if aKnown || bKnown && !args[0].MayFault() {
			return args[1]
		}
	case OpNot:
		if args[0].Op == OpNot {
			return args[0].Args[0]
		}
	}
	// Over a struct an overflow is left for the builder, which may have been asked to report it.
	if aKnown && bKnown && !faults(op, b) && (args[0].At == 0 || !overflows(op, a, b)) {
		return &Expr{Type: op.result, Value: op.eval(nil, a, b)}
	}
	return operation(op.result, op, args)
}

// Bind returns e with the facts that are known replaced by their values. A number that is still computed has 64 bits.
func (e *Expr) Bind(known func(table.Fact, table.Ref) (int64, bool)) *Expr {
	if e = e.bind(known); e.Op != nil && e.Width != nil && e.Type != TypeBool {
		e = new(*e)
		e.Width = nil
	}
	return e
}

// bind shares the parts of e in which nothing is known.
func (e *Expr) bind(known func(table.Fact, table.Ref) (int64, bool)) *Expr {
	if e.isFact && e.Type != TypeFloat {
		if v, ok := known(e.fact, e.Ref); ok {
			return &Expr{Type: e.Type, Value: v}
		}
	}
	var args []*Expr
	for i, a := range e.Args {
		if bound := a.bind(known); bound != a {
			if args == nil {
				args = slices.Clone(e.Args)
			}
			args[i] = bound
		}
	}
	if args == nil {
		return e
	}
	return fold(e.Op, args)
}
