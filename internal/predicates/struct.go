package predicates

import (
	"errors"
	"maps"
	"reflect"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"
	exprcheck "github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/checker/nature"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/typed"
)

// record is what the names stand for in an expression over a struct.
type record struct {
	root   *typed.Expr // the struct
	config *conf.Config
	lets   map[string]*typed.Expr
	listed uint // the entries of the lists and ranges so far, all of which the VM would make
}

// baseConfig is shared, so its maps are never written to.
var baseConfig = sync.OnceValue(func() *conf.Config {
	config := conf.CreateNew()
	config.Strict = true
	Divisions(config)
	return config
})

// OverStruct checks an expression over the fields of a struct. It means what it does to expr's VM with
// that struct as its Env, [Divisions], and no optimizing: in value, in Go type, and in which fault comes
// first. The result is a number, a boolean or a string. It is to be read through [typed.Expr.As] and
// [typed.Expr.Step], and has no closure, Go source or table checks.
func OverStruct(text diag.Text, env reflect.Type) (*typed.Expr, *diag.Error) {
	if env == nil || env.Kind() != reflect.Struct {
		return nil, diag.Errorf(text.Pos, "an expression reads the fields of a struct, and %v is not one", env)
	}
	if t := selfEmbedding(env); t != nil {
		return nil, diag.Errorf(text.Pos, "%v embeds itself, so expr cannot look up its fields; give that field a name", t)
	}
	if len(text.Value) > maxLength {
		return nil, diag.Errorf(text.Pos, "an expression can have at most %d bytes", maxLength)
	}
	config := new(*baseConfig())
	config.Env = config.NtCache.FromType(env)
	src, err := parse(text, text.Value, config)
	if err != nil {
		allowed := []string{"**", "^", "$"}
		if strings.Contains(text.Value, "let") {
			allowed = append(allowed, "=")
		}
		if advice := refuseForeign(text, "expressions", allowed...); advice != nil {
			return nil, advice
		}
		return nil, err
	}

	// expr's checker leaves on the tree the types by which the VM picks its instructions. Its verdict comes
	// last, because ours has advice.
	_, verdict := exprcheck.Check(&parser.Tree{Node: src.tree, Source: file.NewSource(text.Value)}, config)
	root := typed.Host(typed.HostOp{Name: "struct", GoType: env})
	c := checker{src: src, budget: new(maxNodes), record: &record{root: root, config: config}}
	var e *typed.Expr
	if err := diag.Catch(func() { e = c.scalar(src.tree, c.notPointer(src.tree, c.check(src.tree))) }); err != nil {
		return nil, err
	}
	if v, ok := errors.AsType[*file.Error](verdict); ok {
		return nil, diag.Errorf(src.at(v.From), "expr rejects this: %s", v.Message)
	}
	return e, nil
}

// overStruct is check for an expression over a struct.
func (c *checker) overStruct(node ast.Node) *typed.Expr {
	e := c.structPart(node)
	if e.At == 0 {
		e.At = int32(c.src.at(node.Location().From).Offset-c.src.text.Pos.Offset) + 1
	}
	return e
}

func (c *checker) structPart(node ast.Node) *typed.Expr {
	switch n := node.(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.UnaryNode, *ast.ConditionalNode:
		return c.part(n)
	case *ast.StringNode:
		return typed.Host(typed.HostOp{Name: "string", GoType: typed.StringType, Text: n.Value})
	case *ast.NilNode:
		c.failf(n, "nil can only be compared with, as in x != nil")
	case *ast.IdentifierNode:
		if e := c.record.lets[n.Value]; e != nil {
			return e
		}
		return c.field(n, c.record.root, n.Value)
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); ok {
			if id, ok := n.Node.(*ast.IdentifierNode); ok && id.Value == "$env" {
				return c.envField(name)
			}
			return c.field(n.Property, c.check(n.Node), name.Value)
		}
		return c.index(n)
	case *ast.ChainNode:
		c.failf(n.Node, "?. is not compiled; test for nil first, as in p != nil && p.X > 0")
	case *ast.VariableDeclaratorNode:
		return c.let(n)
	case *ast.BinaryNode:
		return c.structBinary(n)
	case *ast.BuiltinNode:
		return c.structCall(n, n.Name, n.Arguments)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			// A field or a method hides a function of its name.
			if _, hidden := c.record.config.Env.Get(&c.record.config.NtCache, callee.Value); !hidden {
				return c.structCall(callee, callee.Value, n.Arguments)
			}
		}
		c.failf(n, "a call of a method or a field is not compiled; keep its result in a field")
	}
	c.failf(node, "this part of expr is not compiled; there are numbers, booleans, strings, fields, indices, arithmetic, comparisons, in, ?:, ??, let and function calls")
	return nil
}

func (c *checker) let(n *ast.VariableDeclaratorNode) *typed.Expr {
	value, outer := c.check(n.Value), c.record.lets
	c.record.lets = map[string]*typed.Expr{}
	maps.Copy(c.record.lets, outer)
	c.record.lets[n.Name] = value
	body := c.scalar(n.Expr, c.check(n.Expr))
	c.record.lets = outer
	if value.Op == nil {
		return body
	}
	return typed.Sequence(value, body)
}

// field returns a field of a struct, or of one that is pointed to. expr finds it, since its rules for
// tags and embedding are not Go's.
func (c *checker) field(at ast.Node, x *typed.Expr, name string) *typed.Expr {
	cache, outer := &c.record.config.NtCache, x.GoType()
	t := typed.Load(x).GoType()
	if t == nil || t.Kind() != reflect.Struct {
		c.failf(at, "only a struct has fields that are compiled, and this is %s", x.Describe())
	}
	if _, isMethod := new(cache.FromType(outer)).MethodByName(cache, name); isMethod {
		c.failf(at, "a method is not compiled; keep its result in a field")
	}
	path, ok := new(cache.FromType(t)).FieldIndex(cache, name)
	if !ok {
		names := nature.StructFields(cache, t)
		if x == c.record.root {
			for let := range c.record.lets {
				names[let] = nature.Nature{}
			}
		}
		diag.Throw(diag.Unknown(c.src.at(at.Location().From), "field", name, maps.Keys(names)))
	}
	for _, i := range path {
		x = typed.Load(x)
		x = typed.Host(typed.HostOp{Name: "field", GoType: x.GoType().Field(i).Type}, x)
		x.Value = int64(i)
	}
	return x
}

// envField checks $env["name"], which reaches a field whose name is no identifier. The VM looks that one up
// as it runs, by other rules. They agree for a field of the struct itself that alone answers to the name.
func (c *checker) envField(name *ast.StringNode) *typed.Expr {
	e, env, answering := c.field(name, c.record.root, name.Value), c.record.root.GoType(), 0
	for f := range env.Fields() {
		if f.Name == name.Value || f.Tag.Get("expr") == name.Value {
			answering++
		}
	}
	if answering != 1 || e.Args[0] != c.record.root || c.record.lets["$env"] != nil {
		c.failf(name, "$env is compiled only for a field that is not embedded and shares its name with no other; write the name alone")
	}
	return e
}

// index checks an element of an array or a slice. A negative index counts from the end.
func (c *checker) index(n *ast.MemberNode) *typed.Expr {
	x := c.check(n.Node)
	if k := typed.Load(x).GoKind(); k != reflect.Array && k != reflect.Slice {
		c.failf(n, "only an array or a slice can be indexed, and this is %s", x.Describe())
	}
	operand := c.integer(n.Property)
	if x.GoKind() == reflect.Pointer {
		x = typed.Load(c.after(x, x, operand))
	}
	i := typed.ToInt(typed.Load(operand))
	if operand.Kinds()&^typed.NarrowUnsignedKinds != 0 {
		i = typed.Apply(typed.OpCond, typed.Apply(typed.OpLt, i, typed.Int(0)), typed.Apply(typed.OpAdd, i, length(x)), i)
	}
	k, known := i.Constant()
	inside := known && x.GoKind() == reflect.Array && k >= 0 && k < int64(x.GoType().Len())
	return typed.Host(typed.HostOp{Name: "index", GoType: x.GoType().Elem(), Faults: !inside}, x, i)
}

// length returns that of an array or a slice. For an array, x is not evaluated.
func length(x *typed.Expr) *typed.Expr {
	if x.GoKind() == reflect.Array {
		return typed.Int(int64(x.GoType().Len()))
	}
	return typed.Host(typed.HostOp{Name: "len", GoType: typed.IntType}, x)
}

// scalar refuses what is not a number, a boolean, a string or a pointer.
func (c *checker) scalar(n ast.Node, e *typed.Expr) *typed.Expr {
	if !e.IsScalar() && e.GoKind() != reflect.Pointer {
		c.failf(n, "expected a number, a boolean or a string, but this is %s", e.Describe())
	}
	return e
}

// notPointer refuses a pointer in a place from which the VM would hand on a nil.
func (c *checker) notPointer(n ast.Node, e *typed.Expr) *typed.Expr {
	if e.GoKind() == reflect.Pointer {
		c.failf(n, "this is a pointer, so the result could be nil; compare it, or give it a default with ??")
	}
	return e
}

// either checks the two sides of a conditional.
func (c *checker) either(at ast.Node, cond, x, y *typed.Expr) *typed.Expr {
	if c.scalar(at, x).GoType() != c.scalar(at, y).GoType() && (!x.IsGoNumber() || !y.IsGoNumber()) {
		advice := ""
		if x.GoKind() == reflect.Pointer || y.GoKind() == reflect.Pointer {
			advice = "; give a pointer a default with ??, as in p ?? 0"
		}
		c.failf(at, "the two results must be numbers or have one type, but they are %s and %s%s", x.Describe(), y.Describe(), advice)
	}
	return typed.Choose(cond, x, y)
}

// after returns e with the faults of its operands first, in their order. The VM evaluates every operand
// before it finds one nil. To a rule all faults are alike.
func (c *checker) after(e *typed.Expr, operands ...*typed.Expr) *typed.Expr {
	for i := len(operands) - 1; i >= 0 && c.record != nil; i-- {
		e = typed.Then(operands[i], e)
	}
	return e
}
