package instance

import (
	"fmt"
	"math"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// mostLanes is how many a constant vector can have.
const mostLanes = shuffle.MaxLanes

func (v *value) isConstantVector() bool { return !v.checks.pass(table.FactVector, table.NotConstant) }

func (v *value) isSplat() bool {
	return v.isConstantVector() && !v.checks.pass(table.FactVector, table.SomeConstant)
}

// constantVector gives a register lanes that are constants or undefined. If the pattern has its instruction, that is n, with some
// operands. The casts that the checks see through can only make a lane poison that is read as a number, which asks less of emit.
func (in *Instance) constantVector(v *value, n *node, operands []*value) {
	t, r, name := v.typ(), in.register(v), in.unique(v.label())
	width := t.Elem().Bits()
	if n != nil && (n.op != mir.GBuildVector || n.repeat != nil) {
		semantics.Refuse("it matches a constant vector as %s too", n.sig.Name)
	}
	var splat *term.Term
	if v.isSplat() {
		least := int64(math.MinInt64) >> (64 - width)
		splat = in.SExt(in.number(name, subject{fact: table.FactSplat, of: v}, least, ^least), width)
		in.facts[subject{fact: table.FactVector, of: v}] = in.Int(64, table.SplatConstant)
	}
	list, value, uses := new(symbolic.List), semantics.Value{Type: t}, []mir.Operand{r.Def()}
	for i := range t.Lanes() {
		l := in.Lane(splat)
		if splat == nil {
			l = in.Lane(in.Var(fmt.Sprintf("%s[%d]", name, i), width))
		}
		value.Lanes = append(value.Lanes, l)
	}
	value = in.withHoles(name, value)
	for i, l := range value.Lanes {
		var lane mir.Reg
		if n == nil {
			lane = in.Func.NewReg(t.Elem(), 0, 0)
		} else if operands[i].def != nil || in.regs[operands[i]] != 0 {
			semantics.Refuse("it matches a constant vector by its lanes too")
		} else {
			lane = in.register(operands[i])
		}
		number, _ := l.Bits.Int64()
		in.insert(mir.Instr{Op: mir.GConstant, NumDefs: 1}, lane.Def(), mir.Const(width, number))
		in.registers[lane] = semantics.Value{Type: t.Elem(), Lanes: []semantics.Lane{l}}
		list.At, list.Undefined, uses = append(list.At, l.Bits), append(list.Undefined, l.Poison), append(uses, lane.Use())
	}
	if n == nil {
		in.insert(mir.Instr{Op: mir.GBuildVector, NumDefs: 1}, uses...)
	}
	in.registers[r], in.vectors[r], in.Inputs = value, list, append(in.Inputs, Input{name, value})
}

// withHoles returns a vector of which any lane can be undefined.
func (in *Instance) withHoles(name string, v semantics.Value) semantics.Value {
	holes := in.Input(name, v.Type, true)
	for i, l := range v.Lanes {
		l.Poison = in.Or(l.Poison, holes.Lanes[i].Poison)
		holes.Lanes[i] = l
	}
	return holes
}

// lanes returns those of a constant vector.
func (in *Instance) lanes(r mir.Reg) *symbolic.List {
	if in.vectors[r] == nil && in.Func.Regs[r].Type.IsVector() {
		semantics.Refuse("it reads the lanes of a vector that its pattern does not make a constant")
	}
	return in.vectors[r]
}

func (in *Instance) vectorFact(fact table.Fact, r mir.Reg) *term.Term {
	list := in.lanes(r)
	if list == nil {
		return nil
	}
	number, repeats := symbolic.Splat(in.Builder, list, list.At[0].Width)
	if fact == table.FactSplat {
		return in.Ite(repeats, number, in.Int(64, 0))
	}
	return in.Ite(repeats, in.Int(64, table.SplatConstant), in.Int(64, table.SomeConstant))
}
