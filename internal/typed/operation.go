package typed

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

	op *Operator
}

// Call applies a function of masks to its arguments, as a closure does.
func (o Operation) Call(m *table.Match, args [4]int64) int64 {
	if o.op.EvalFour != nil {
		return o.op.EvalFour(m, args[0], args[1], args[2], args[len(o.Args)-1])
	}
	return o.op.eval(m, args[0], args[1])
}

// operatorNames has those that are no call of package table.
var operatorNames = map[*Operator]string{
	OpAdd: "+", OpSub: "-", OpMul: "*", OpNeg: "neg", OpMin: "min", OpMax: "max",
	OpBitAnd: "&", OpBitOr: "|", OpBitXor: "^", OpAndNot: "&^", OpBitNot: "bitnot", OpShl: "<<", OpShr: ">>", OpUshr: ">>>",
	OpEq: "==", OpLt: "<", OpNot: "!", OpAnd: "&&", OpOr: "||", OpCond: "?:", OpList: "List",
	opToFloat: "float", OpFloatNeg: "floatneg", OpFloatAdd: "float+", OpFloatSub: "float-", OpFloatMul: "float*", OpFloatDiv: "float/",
	OpFloatEq: "float==", OpFloatLt: "float<", OpFloatLe: "float<=",
}

// Operation returns the outermost operation of e.
func (e *Expr) Operation() Operation {
	o := Operation{Name: "const", Args: e.Args, Value: e.Value, Bool: e.Type == TypeBool, List: e.Type == TypeList, Mask: e.Type == TypeMask, op: e.Op}
	switch {
	case e.isFact && e.Type == TypeMask:
		o.Name, o.Leaf = "mask", e.leaf()
	case e.isFact:
		o.Name, o.Leaf = "fact", e.leaf()
	case e.Op != nil:
		if o.Name = operatorNames[e.Op]; o.Name == "" {
			o.Name = e.Op.goForm[strings.IndexByte(e.Op.goForm, '.')+1 : strings.IndexByte(e.Op.goForm, '(')]
		}
	}
	return o
}
