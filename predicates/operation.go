package predicates

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/table"
)

// Operation is the top of an expression over the facts of a match, for those who give it another meaning than a closure's.
//
// Name is "const", "fact", "mask" for the fact that is a matched mask, an operator such as "+", "<", "float+", "&&" or "?:", or
// else the name of the function or method of package table that computes it.
type Operation struct {
	Name  string
	Args  []*Expr
	Value int64 // of a constant
	Leaf  Leaf  // of a fact
	// It gives a boolean, a list or a mask; or else a number.
	Bool, List, Mask bool

	op *operator
}

// Call applies a function of masks to its arguments, as a closure does.
func (o Operation) Call(m *table.Match, args [4]int64) int64 {
	if o.op.evalFour != nil {
		return o.op.evalFour(m, args[0], args[1], args[2], args[len(o.Args)-1])
	}
	return o.op.eval(m, args[0], args[1])
}

// operatorNames has those that are no call of package table.
var operatorNames = map[*operator]string{
	opAdd: "+", opSub: "-", opMul: "*", opNeg: "neg", opMin: "min", opMax: "max",
	opBitAnd: "&", opBitOr: "|", opBitXor: "^", opAndNot: "&^", opBitNot: "bitnot", opShl: "<<", opShr: ">>", opUshr: ">>>",
	opEq: "==", opLt: "<", opNot: "!", opAnd: "&&", opOr: "||", opCond: "?:", opList: "List",
	opToFloat: "float", opFloatNeg: "floatneg", opFloatAdd: "float+", opFloatSub: "float-", opFloatMul: "float*", opFloatDiv: "float/",
	opFloatEq: "float==", opFloatLt: "float<", opFloatLe: "float<=",
}

// Operation returns the outermost operation of e.
func (e *Expr) Operation() Operation {
	o := Operation{Name: "const", Args: e.args, Value: e.value, Bool: e.typ == typeBool, List: e.typ == typeList, Mask: e.typ == typeMask, op: e.op}
	switch {
	case e.isFact && e.typ == typeMask:
		o.Name, o.Leaf = "mask", e.leaf()
	case e.isFact:
		o.Name, o.Leaf = "fact", e.leaf()
	case e.op != nil:
		if o.Name = operatorNames[e.op]; o.Name == "" {
			o.Name = e.op.goForm[strings.IndexByte(e.op.goForm, '.')+1 : strings.IndexByte(e.op.goForm, '(')]
		}
	}
	return o
}
