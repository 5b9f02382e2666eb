package predicates

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/typed"
)

// bitFunctions are those of the functions of rules that expr has too, and that take only ints.
var bitFunctions = []string{"bitand", "bitor", "bitxor", "bitnand", "bitnot", "bitshl", "bitshr", "bitushr"}

// ofOneValue are the functions of one argument, which can be a pointer to it.
var ofOneValue = []string{"abs", "len", "int", "float", "string"}

// divisions gives the meaning of each integer division, for a divisor other than zero.
var divisions = map[string]func(a, b int) (int, error){
	"divExact": func(a, b int) (int, error) {
		if a%b != 0 {
			return 0, errors.New("an exact division leaves a remainder")
		}
		return a / b, nil
	},
	"divFloor": func(a, b int) (int, error) { //nolint:unparam // the table has one type
		if a%b != 0 && (a < 0) != (b < 0) {
			return a/b - 1, nil
		}
		return a / b, nil
	},
	"divNonNeg": func(a, b int) (int, error) { return a / b, nonNegative(a) },
	"remNonNeg": func(a, b int) (int, error) { return a % b, nonNegative(a) },
}

func nonNegative(dividend int) error {
	if dividend < 0 {
		return errors.New("negative dividend")
	}
	return nil
}

// Divisions is an option of expr that gives its VM divExact, divFloor, divNonNeg and remNonNeg.
func Divisions(config *conf.Config) {
	for name, divide := range divisions {
		call := func(args ...any) (any, error) {
			var ints [2]int
			for i, arg := range args {
				switch v := reflect.Indirect(reflect.ValueOf(arg)); {
				case v.CanInt():
					ints[i] = int(v.Int())
				case v.CanUint():
					ints[i] = int(v.Uint())
				default:
					return nil, fmt.Errorf("%s takes integers, not %T", name, arg)
				}
			}
			if ints[1] == 0 {
				return nil, errors.New("integer divide by zero")
			}
			return divide(ints[0], ints[1])
		}
		config.Functions[name] = &builtin.Function{Name: name, Func: call, Types: []reflect.Type{reflect.TypeFor[func(int, int) int]()}}
	}
}

func (c *checker) structCall(at ast.Node, name string, args []ast.Node) *typed.Expr {
	switch {
	case slices.Contains(bitFunctions, name):
		f := functionsByName[name]
		c.countArguments(at, f.signature, args)
		return c.onIntegers(f.ofInts, args...)
	case divisions[name] != nil:
		c.countArguments(at, name+"(a, b)", args)
		return c.onIntegers(func(ints []*typed.Expr) *typed.Expr {
			divisor, known := ints[1].Constant()
			return typed.Host(typed.HostOp{Name: name, GoType: typed.IntType, Faults: name != "divFloor" || !known || divisor == 0}, ints...)
		}, args...)
	case name == "min" || name == "max":
		c.countArguments(at, name+"(a, …)", args)
		return c.extreme(name == "max", args)
	case slices.Contains(ofOneValue, name):
		c.countArguments(at, name+"(x)", args)
		return c.ofOneValue(name, args[0])
	}
	names := slices.AppendSeq(slices.Concat(bitFunctions, ofOneValue, []string{"min", "max"}), maps.Keys(divisions))
	if c.record.config.Builtins[name] != nil {
		slices.Sort(names)
		c.failf(at, "the function %s is not compiled; there are %s", name, diag.And(names, "and"))
	}
	diag.Throw(diag.Unknown(c.src.at(at.Location().From), "function", name, slices.Values(names)))
	return nil
}

func (c *checker) ofOneValue(name string, arg ast.Node) *typed.Expr {
	switch name {
	case "abs":
		return typed.EachType(typed.Load(c.number(arg)), magnitude)
	case "float":
		return typed.ToFloat(typed.Load(c.number(arg)))
	}
	operand := c.check(arg)
	switch x := typed.Load(operand); {
	case name == "int" && x.IsNumeric():
		return typed.Truncate(x)
	case name == "len" && x.GoKind() == reflect.String:
		return typed.Host(typed.HostOp{Name: "runes", GoType: typed.IntType}, x)
	case name == "len" && (x.GoKind() == reflect.Array || x.GoKind() == reflect.Slice):
		return typed.Then(x, length(x))
	case name == "string" && x.GoKind() == reflect.String && x.GoType().NumMethod() == 0: // a method could format it
		return typed.Convert(c.notPointer(arg, operand), typed.StringType)
	}
	takes := map[string]string{"int": "a number", "len": "a string, an array or a slice", "string": "a string whose type has no methods"}
	c.failf(arg, "%s is compiled only for %s, and this is %s", name, takes[name], operand.Describe())
	return nil
}

// magnitude keeps its operand's type, and the sign of a negative zero.
func magnitude(x *typed.Expr) *typed.Expr {
	switch {
	case x.Type == typed.TypeInt:
		return typed.Apply(typed.OpAbs, x)
	case x.Kinds()&typed.FloatKinds != 0:
		return typed.Apply(typed.OpCond, typed.Apply(typed.OpFloatLt, typed.ToFloat(x), floatConstant(0)), negate(x), x)
	case x.Kinds()&(typed.NarrowUnsignedKinds|typed.WideUnsignedKinds) != 0:
		return x
	}
	return typed.Host(typed.HostOp{Name: "abs", GoType: x.GoType()}, x)
}

// extreme is min or max. It gives one of its arguments, in that argument's type: the first that no later
// one beats.
func (c *checker) extreme(greatest bool, args []ast.Node) *typed.Expr {
	operands := make([]*typed.Expr, len(args))
	for i, a := range args {
		operands[i] = c.number(a)
	}
	if len(args) == 1 {
		return c.notPointer(args[0], operands[0])
	}
	best := typed.Load(operands[0])
	for _, operand := range operands[1:] {
		switch x := typed.Load(operand); {
		case best.Type == typed.TypeInt && x.Type == typed.TypeInt && greatest:
			best = typed.Apply(typed.OpMax, best, x)
		case best.Type == typed.TypeInt && x.Type == typed.TypeInt:
			best = typed.Apply(typed.OpMin, best, x)
		case greatest:
			best = typed.Choose(c.less(best, x, false), x, best)
		default:
			best = typed.Choose(c.less(x, best, false), x, best)
		}
	}
	return c.after(best, operands...)
}
