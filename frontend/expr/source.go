package expr

import (
	"math"
	"reflect"

	vm "github.com/expr-lang/expr"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/typed"
)

// Parse returns the tree of source in the language of github.com/expr-lang/expr, whose names are the fields
// of the struct type env. Parameter 0 is the address of the struct, and is trusted not to be nil. Positions
// in the tree are offsets in source, in bytes.
//
// The tree gives what expr's VM gives with that Env, with [Functions] and with Optimize(false): the same
// value, of the same type, or a fault where the VM fails. Source for which that cannot be promised is
// refused, with its line and column. Where the VM's type depends on values, as for max(Price, 0), the tree
// has float64 if that can be a float, and otherwise int.
func Parse(source string, env reflect.Type) (*Node, error) { return ParseAs(source, env, nil) }

// ParseAs is like Parse, but if the source gives a number and result is a numeric type, the tree gives the
// VM's value converted to it, as by [Convert].
func ParseAs(source string, env, result reflect.Type) (*Node, error) {
	typed, err := predicates.OverStruct(diag.NewText(sourceName, source), env)
	if err != nil {
		return nil, err
	}
	return fromTyped(typed.As(result))
}

// ParseKind is for source whose Go type depends on values. Its tree gives, as an int, the reflect.Kind of
// the VM's result. For source of one type it returns nil and no error.
func ParseKind(source string, env reflect.Type) (*Node, error) {
	typed, err := predicates.OverStruct(diag.NewText(sourceName, source), env)
	if err != nil {
		return nil, err
	}
	if kind := typed.Kind(); kind != nil {
		return fromTyped(kind)
	}
	return nil, nil
}

// Functions returns the options that give expr's VM the functions which Parse adds to the language:
// divExact, divFloor, divNonNeg and remNonNeg.
func Functions() []vm.Option { return []vm.Option{predicates.Divisions} }

const sourceName = "expression"

var (
	unarySteps = map[string]func(x *Node) *Node{
		"neg": Neg, "bitnot": BitNot, "abs": Abs, "!": Not, "deref": Deref, "len": Len, "runes": RuneCount,
		"nil": func(x *Node) *Node { return Eq(x, Nil()) },
	}
	binarySteps = map[string]func(x, y *Node) *Node{
		"+": Add, "-": Sub, "*": Mul, "/": Div, "%": Rem, "&": BitAnd, "|": BitOr, "^": BitXor, "<<": Shl, ">>": Shr, ">>>": Ushr,
		"==": Eq, "<": Lt, "<=": Le, "&&": And, "||": Or, "then": Let,
		"divExact": DivExact, "divFloor": DivFloor, "divNonNeg": DivNonNeg, "remNonNeg": RemNonNeg,
		"&^":    func(x, y *Node) *Node { return BitAnd(x, BitNot(y)) },
		"min":   func(x, y *Node) *Node { return Min(x, y) },
		"max":   func(x, y *Node) *Node { return Max(x, y) },
		"index": func(x, i *Node) *Node { return Index(x, i) },
	}
)

func fromTyped(e *typed.Expr) (*Node, error) {
	tree := translation{}.of(e)
	if err := tree.Err(); err != nil {
		return nil, err
	}
	return tree, nil
}

// translation keeps what the typed form shares shared, so that it is computed once.
type translation map[*typed.Expr]*Node

func (t translation) of(e *typed.Expr) *Node {
	if n := t[e]; n != nil {
		return n
	}
	step := e.Step()
	args := make([]*Node, len(step.Args))
	for i, a := range step.Args {
		args[i] = t.of(a)
	}
	n := fromStep(step, args)
	if step.Offset >= 0 {
		n = n.At(step.Offset)
	}
	t[e] = n
	return n
}

func fromStep(s typed.Step, args []*Node) *Node {
	switch s.Op {
	case "const":
		switch s.Type.Kind() {
		case reflect.Bool:
			return Const(s.Value != 0)
		case reflect.Float64:
			return Const(math.Float64frombits(uint64(s.Value)))
		}
		return Const(int(s.Value))
	case "string":
		return Const(s.Text)
	case "struct":
		return Param(0, s.Type)
	case "field":
		return FieldByIndex(args[0], int(s.Value))
	case "convert":
		return Convert(args[0], s.Type)
	case "?:":
		return Cond(args[0], args[1], args[2])
	case "in":
		return In(args[0], args[1:]...)
	}
	if len(args) == 1 {
		return unarySteps[s.Op](args[0])
	}
	return binarySteps[s.Op](args[0], args[1])
}
