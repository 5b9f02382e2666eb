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
	"divFloor": func(a, b int) (int, error) {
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

func (c *checker) structCall(at ast.Node, name string, args []ast.Node) *Expr {
	switch {
	case slices.Contains(bitFunctions, name):
		f := functionsByName[name]
		c.countArguments(at, f.signature, args)
		return c.onIntegers(f.ofInts, args...)
	case divisions[name] != nil:
		c.countArguments(at, name+"(a, b)", args)
		return c.onIntegers(func(ints []*Expr) *Expr {
			divisor, known := ints[1].Constant()
			return host(hostOp{name: name, goType: intType, faults: name != "divFloor" || !known || divisor == 0}, ints...)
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

func (c *checker) ofOneValue(name string, arg ast.Node) *Expr {
	switch name {
	case "abs":
		return eachType(load(c.number(arg)), magnitude)
	case "float":
		return toFloat(load(c.number(arg)))
	}
	operand := c.check(arg)
	switch x := load(operand); {
	case name == "int" && x.isNumeric():
		return truncate(x)
	case name == "len" && x.kind() == reflect.String:
		return host(hostOp{name: "runes", goType: intType}, x)
	case name == "len" && (x.kind() == reflect.Array || x.kind() == reflect.Slice):
		return then(x, length(x))
	case name == "string" && x.kind() == reflect.String && x.goType().NumMethod() == 0: // a method could format it
		return convert(c.notPointer(arg, operand), stringType)
	}
	takes := map[string]string{"int": "a number", "len": "a string, an array or a slice", "string": "a string whose type has no methods"}
	c.failf(arg, "%s is compiled only for %s, and this is %s", name, takes[name], operand.describe())
	return nil
}

// magnitude keeps its operand's type, and the sign of a negative zero.
func magnitude(x *Expr) *Expr {
	switch {
	case x.typ == typeInt:
		return apply(opAbs, x)
	case x.kinds()&floatKinds != 0:
		return apply(opCond, apply(opFloatLt, toFloat(x), floatConstant(0)), negate(x), x)
	case x.kinds()&(narrowUnsignedKinds|wideUnsignedKinds) != 0:
		return x
	}
	return host(hostOp{name: "abs", goType: x.goType()}, x)
}

// extreme is min or max. It gives one of its arguments, in that argument's type: the first that no later
// one beats.
func (c *checker) extreme(greatest bool, args []ast.Node) *Expr {
	operands := make([]*Expr, len(args))
	for i, a := range args {
		operands[i] = c.number(a)
	}
	if len(args) == 1 {
		return c.notPointer(args[0], operands[0])
	}
	best := load(operands[0])
	for _, operand := range operands[1:] {
		switch x := load(operand); {
		case best.typ == typeInt && x.typ == typeInt && greatest:
			best = apply(opMax, best, x)
		case best.typ == typeInt && x.typ == typeInt:
			best = apply(opMin, best, x)
		case greatest:
			best = choose(c.less(best, x, false), x, best)
		default:
			best = choose(c.less(x, best, false), x, best)
		}
	}
	return c.after(best, operands...)
}
