package predicates

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/typed"
)

// Var is what a name in a pattern stands for.
type Var struct {
	InReg bool // it is held in the register at Reg
	Reg   table.Ref
	Kind  mir.Kind // if it is also, or instead, a constant, a global or a predicate: that, at Imm
	Imm   table.Ref
	Props mir.Props // if it is a matched operation, which is in the slot of Node: its properties
	Fence bool
	Node  table.Ref
	Value *typed.Expr // if it is a computed integer instead

	Vector Vector
}

// Named is a condition with a name and parameters.
type Named struct {
	Params []string
	Body   *Source
}

// Env is what the names in an expression stand for.
type Env struct {
	Vars       map[string]Var
	Lets       map[string]*Source
	Conditions map[string]Named
	Features   []mir.Feature
	Lanewise   bool              // bits gives the width of a lane
	Used       func(name string) // if set, it is told of each of Vars whose constant is read
	Memo       *Memo             // if set, it spares compiling the same again
}

// Condition checks a "where".
func (env *Env) Condition(src *Source) (*typed.Expr, *diag.Error) {
	return env.compile(src, typed.TypeBool)
}

// Integer checks a "let" that must be a number.
func (env *Env) Integer(src *Source) (*typed.Expr, *diag.Error) {
	return env.compile(src, typed.TypeInt)
}

// Value checks a "let", which is a number, a list or a mask.
func (env *Env) Value(src *Source) (*typed.Expr, *diag.Error) {
	return env.compile(src, typed.TypeList)
}

// compile checks an expression of some type, where TypeList also stands for a mask or a number.
func (env *Env) compile(src *Source, want typed.Type) (e *typed.Expr, err *diag.Error) {
	key := memoKey{src.tree, want, env.Lanewise}
	if e = env.Memo.recall(key, env); e != nil {
		return e, nil
	}
	err = diag.Catch(func() {
		c := checker{env: env, src: src, budget: new(maxNodes)}
		if want == typed.TypeList {
			e = c.value(src.tree)
		} else {
			e = c.expect(src.tree, want)
		}
		if e.Size(maxNodes*10) < 0 {
			c.failf(src.tree, "this expression is too large when written out")
		}
		env.Memo.remember(key, e)
	})
	return e, err
}

// Vector says how a name that stands for a vector reads.
type Vector uint8

// The ways in which a vector reads.
const (
	NoVector Vector = iota
	Splat           // as the number in each lane
	Lanes           // as the list of its lanes
	Commuted        // it is a mask whose inputs were matched the other way round
)

// Expr returns a name's value if it is a constant vector or a mask, and otherwise nil.
func (v Var) Expr() *typed.Expr {
	laneBits := func() *typed.Expr { return typed.Fact(typed.TypeInt, table.FactLaneBits, v.Reg, 0) }
	switch v.Vector {
	case Splat:
		e := typed.Fact(typed.TypeInt, table.FactSplat, v.Reg, 0)
		e.Width = laneBits()
		return e
	case Lanes:
		e := typed.Apply(typed.OpOwnLanes, typed.Fact(typed.TypeInt, table.FactRegister, v.Reg, 0), laneBits())
		e.Width = e.Args[1]
		return e
	case Commuted:
		return typed.Apply(typed.OpCommute, typed.Fact(typed.TypeMask, table.FactMask, v.Imm, 0))
	}
	if v.Kind == mir.KindMask {
		return typed.Fact(typed.TypeMask, table.FactMask, v.Imm, 0)
	}
	return nil
}
