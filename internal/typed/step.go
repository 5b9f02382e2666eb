package typed

import "reflect"

// Step is the outermost operation of an expression over a struct. Arguments are evaluated from the left, and
// one Expr can be the argument of many.
//
// Op is one of:
//   - "const", whose Value is an int, 0 or 1 for a bool, or the bits of a float64; "string", which is Text;
//     and "struct", the struct itself;
//   - "field", whose index is Value; "index"; "deref"; "nil", a test; "len" of a slice; and "runes" of a string;
//   - Go's + - * / % & | ^ &^ << >> == < <= ! && and ||, on arguments of one type; ">>>", which shifts zeros in;
//     "neg", "bitnot", "abs", "min" and "max"; "convert", to Type; and the names of predicates.Divisions;
//   - "in", whether the first argument equals any other; "?:"; and "then", which gives its second argument.
type Step struct {
	Op     string
	Args   []*Expr
	Type   reflect.Type
	Value  int64
	Text   string
	Offset int // in the source, in bytes; -1 if it is that of the expression around it
}

var stepNames = map[*Operator]string{
	nil: "const", OpAdd: "+", OpSub: "-", OpMul: "*", OpMod: "%", OpNeg: "neg", OpAbs: "abs", OpMin: "min", OpMax: "max",
	OpBitAnd: "&", OpBitOr: "|", OpBitXor: "^", OpAndNot: "&^", OpBitNot: "bitnot", OpShl: "<<", OpShr: ">>", OpUshr: ">>>",
	OpEq: "==", OpLt: "<", OpNot: "!", OpAnd: "&&", OpOr: "||", OpCond: "?:", opToFloat: "convert",
	OpFloatNeg: "neg", OpFloatAdd: "+", OpFloatSub: "-", OpFloatMul: "*", OpFloatDiv: "/", OpFloatEq: "==", OpFloatLt: "<", OpFloatLe: "<=",
}

// Step returns the outermost operation of a result of [Expr.As] or [Expr.Kind], or of an argument within one.
func (e *Expr) Step() Step {
	s := Step{Op: stepNames[e.Op], Args: e.Args, Type: e.GoType(), Value: e.Value, Offset: int(e.At) - 1}
	if e.Op != nil && e.Op.host != nil {
		s.Op, s.Text = e.Op.host.Name, e.Op.host.Text
	}
	return s
}

// As returns an expression over a struct with one Go type. If e and t are both numbers, that is t.
// Otherwise e keeps its type, or where that depends on values, becomes a float64 if it can be a float, and
// an int if not. t can be nil.
func (e *Expr) As(t reflect.Type) *Expr {
	if t == nil || numberTypes[t.Kind()] == nil {
		if t = IntType; e.Type != typeVaries {
			return e
		} else if e.Kinds()&FloatKinds != 0 {
			t = floatType
		}
	}
	var result *Expr
	switch {
	case !e.IsNumeric() || e.GoType() == t:
		return e
	case t.Kind() == reflect.Float64:
		result = Convert(ToFloat(e), t)
	case t == IntType:
		result = Truncate(e)
	default:
		result = EachType(e, func(x *Expr) *Expr { return Convert(x, t) })
	}
	return e.placing(result)
}

// Kind returns, for a number whose Go type depends on values, an int that is its reflect.Kind. For any
// other expression it returns nil.
func (e *Expr) Kind() *Expr {
	if e.Type != typeVaries {
		return nil
	}
	return e.placing(e.Args[0])
}

// placing returns a form of e with e's place in the source, unless it has its own.
func (e *Expr) placing(form *Expr) *Expr {
	if form.At != 0 {
		return form
	}
	form = new(*form)
	form.At = e.At
	return form
}
