// Package predicates asks of an instruction what the "where" of a rule asks, for a Go program that inspects or rewrites MIR.
//
// A condition is written in a subset of expr (github.com/expr-lang/expr), with the functions that docs/predicates.md
// lists. It is checked and typed as a rule's is, and becomes the same closures, so it holds exactly where it would in a
// rule. No VM runs it.
package predicates

import (
	"cmp"
	"fmt"
	"go/token"
	"strings"
	"sync"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	checker "github.com/tblgen/tblgen/internal/predicates"
)

// Condition is a compiled test of the instructions of one opcode. It is safe for concurrent use.
type Condition struct {
	machine  *mir.Machine
	op       mir.Opcode
	results  int
	operands []operand // with the results first
	holds    func(*table.Match) bool
}

// operand is what an instruction must have in some place for the condition to be asked.
type operand struct {
	kind     mir.Kind // or KindNone, for any
	constant constant // that defines its register, if any must
}

type constant struct {
	op   mir.Opcode
	kind mir.Kind
}

var constants = map[string]constant{"imm": {mir.GConstant, mir.KindConst}, "fimm": {mir.GFconstant, mir.KindFloat}}

// Compile compiles a condition on the instructions of a generic opcode, in the functions of a machine.
//
// In source, root is the instruction. The names are those of its operands, in order and without its results; any
// at the end can be left out:
//
//	x        the operand as it is: a register, an immediate, a compare's predicate, a global or a mask
//	imm:c    a register that a G_CONSTANT defines, which reads as that number
//	fimm:c   likewise, for a G_FCONSTANT
//	_        an operand that source does not mention
//
// An error in source has its line and column.
func Compile(m *mir.Machine, op mir.Opcode, source string, names ...string) (*Condition, error) {
	sig := m.Signature(op)
	if sig == nil || sig.Props&mir.IsGeneric == 0 || sig.MoreResults {
		return nil, fmt.Errorf("a condition needs a generic opcode with a fixed number of results, which %q is not", m.OpName(op))
	}
	c := &Condition{machine: m, op: op, results: len(sig.Results)}
	for range sig.Results {
		c.operands = append(c.operands, operand{kind: mir.KindReg})
	}
	root := checker.Var{InReg: c.results > 0, Props: sig.Props, Fence: op == mir.GFence}
	env := checker.Env{Vars: map[string]checker.Var{"root": root}, Features: m.Features}
	for i, name := range names {
		param, ok := sig.Param(i)
		if !ok || len(c.operands)+1 >= bytecode.MaxSlots {
			return nil, fmt.Errorf("a condition can name %s of %s, not %d", diag.Count(i, "operand"), sig.Name, len(names))
		}
		if err := c.bind(env.Vars, name, param.Kind); err != nil {
			return nil, err
		}
	}
	parsed, fault := checker.Parse(diag.NewText("condition", source))
	if fault != nil {
		return nil, fault
	}
	tree, fault := env.Condition(parsed)
	if fault != nil {
		return nil, fault
	}
	value := tree.Closure()
	c.holds = func(m *table.Match) bool { return value(m) != 0 }
	return c, nil
}

// bind adds the next operand, and gives it a name. The constant that defines operand i is matched in slot i+1.
func (c *Condition) bind(vars map[string]checker.Var, text string, kind mir.Kind) error {
	if text == "_" {
		c.operands = append(c.operands, operand{})
		return nil
	}
	place, o := len(c.operands), operand{kind: cmp.Or(kind, mir.KindReg)}
	v := checker.Var{Kind: o.kind, Imm: bytecode.At(0, place)}
	switch o.kind {
	case mir.KindReg:
		v = checker.Var{InReg: true, Reg: bytecode.At(0, place)}
	case mir.KindConst, mir.KindFloat: // it has the width of the result
		v.InReg, v.Reg = c.results > 0, bytecode.At(0, 0)
	}
	name := text
	if word, rest, ok := strings.Cut(text, ":"); ok {
		if o.constant, ok = constants[word]; !ok {
			return fmt.Errorf("%q must be a name, as in x, imm:c or fimm:c", text)
		} else if o.kind != mir.KindReg {
			return fmt.Errorf("%q names %s, which is in no register; write only %s", text, o.kind, rest)
		}
		name, v.Kind, v.Imm = rest, o.constant.kind, bytecode.At(place+1, 1)
	}
	if _, taken := vars[name]; taken || !token.IsIdentifier(name) {
		return fmt.Errorf("%q is taken or is no name; each operand needs its own", name)
	}
	vars[name], c.operands = v, append(c.operands, o)
	return nil
}

var matches = sync.Pool{New: func() any { return new(table.Match) }}

// Holds reports whether an instruction has the condition's opcode, and operands of the kinds that it names, and
// meets it. It does not if the condition is undefined there, as for a remainder by zero, or if f is for another
// machine. Unlike a rule, it does not try commutative operands the other way round. The function must have passed
// a [mir.Verifier].
func (c *Condition) Holds(f *mir.Function, id mir.InstrID) bool {
	in := &f.Instrs[id]
	if f.Machine != c.machine || in.Op != c.op || int(in.NumDefs) != c.results || int(in.NumOps) < len(c.operands) {
		return false
	}
	m := matches.Get().(*table.Match)
	m.Func = f
	m.Begin(id)
	holds := c.match(m, f.Ops(id)) && m.Holds(c.holds)
	m.Func = nil // the pool must not keep it alive
	matches.Put(m)
	return holds
}

// match checks the kinds of an instruction's operands, and puts their constants in slots.
func (c *Condition) match(m *table.Match, have []mir.Operand) bool {
	f := m.Func
	for i, want := range c.operands {
		if want.kind != mir.KindNone && have[i].Kind != want.kind {
			return false
		}
		if want.constant.op != 0 {
			def := f.Regs[have[i].Reg()].Def
			if f.Instrs[def].Op != want.constant.op || f.Ops(def)[1].Kind != want.constant.kind {
				return false
			}
			m.Slots[i+1] = table.Slot{Base: f.Instrs[def].First, Instr: def}
		}
	}
	return true
}
