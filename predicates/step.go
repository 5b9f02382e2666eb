package predicates

import "reflect"

// Step is the outermost operation of an expression over a struct. Arguments are evaluated from the left, and
// one Expr can be the argument of many.
//
// Op is one of:
//   - "const", whose Value is an int, 0 or 1 for a bool, or the bits of a float64; "string", which is Text;
//     and "struct", the struct itself;
//   - "field", whose index is Value; "index"; "deref"; "nil", a test; "len" of a slice; and "runes" of a string;
//   - Go's + - * / % & | ^ &^ << >> == < <= ! && and ||, on arguments of one type; ">>>", which shifts zeros in;
//     "neg", "bitnot", "abs", "min" and "max"; "convert", to Type; and the names of the [Divisions];
//   - "in", whether the first argument equals any other; "?:"; and "then", which gives its second argument.
type Step struct {
	Op     string
	Args   []*Expr
	Type   reflect.Type
	Value  int64
	Text   string
	Offset int // in the source, in bytes; -1 if it is that of the expression around it
}

var stepNames = map[*operator]string{
	nil: "const", opAdd: "+", opSub: "-", opMul: "*", opMod: "%", opNeg: "neg", opAbs: "abs", opMin: "min", opMax: "max",
	opBitAnd: "&", opBitOr: "|", opBitXor: "^", opAndNot: "&^", opBitNot: "bitnot", opShl: "<<", opShr: ">>", opUshr: ">>>",
	opEq: "==", opLt: "<", opNot: "!", opAnd: "&&", opOr: "||", opCond: "?:", opToFloat: "convert",
	opFloatNeg: "neg", opFloatAdd: "+", opFloatSub: "-", opFloatMul: "*", opFloatDiv: "/", opFloatEq: "==", opFloatLt: "<", opFloatLe: "<=",
}

// Step returns the outermost operation of a result of [Expr.As] or [Expr.Kind], or of an argument within one.
func (e *Expr) Step() Step {
	s := Step{Op: stepNames[e.op], Args: e.args, Type: e.goType(), Value: e.value, Offset: int(e.at) - 1}
	if e.op != nil && e.op.host != nil {
		s.Op, s.Text = e.op.host.name, e.op.host.text
	}
	return s
}

// As returns an expression over a struct with one Go type. If e and t are both numbers, that is t.
// Otherwise e keeps its type, or where that depends on values, becomes a float64 if it can be a float, and
// an int if not. t can be nil.
func (e *Expr) As(t reflect.Type) *Expr {
	if t == nil || numberTypes[t.Kind()] == nil {
		if t = intType; e.typ != typeVaries {
			return e
		} else if e.kinds()&floatKinds != 0 {
			t = floatType
		}
	}
	var result *Expr
	switch {
	case !e.isNumeric() || e.goType() == t:
		return e
	case t.Kind() == reflect.Float64:
		result = convert(toFloat(e), t)
	case t == intType:
		result = truncate(e)
	default:
		result = eachType(e, func(x *Expr) *Expr { return convert(x, t) })
	}
	return e.placing(result)
}

// Kind returns, for a number whose Go type depends on values, an int that is its reflect.Kind. For any
// other expression it returns nil.
func (e *Expr) Kind() *Expr {
	if e.typ != typeVaries {
		return nil
	}
	return e.placing(e.args[0])
}

// placing returns a form of e with e's place in the source, unless it has its own.
func (e *Expr) placing(form *Expr) *Expr {
	if form.at != 0 {
		return form
	}
	form = new(*form)
	form.at = e.at
	return form
}
