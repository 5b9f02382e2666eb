package emit

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// This file is about what other rules and fragments leave for the one in hand.

// expandTruth pushes any operands that stand for a truth, as each alternative of their fragment is proved to yield.
func (m *machine) expandTruth(f *compiled.Fragment, truth *term.Term) {
	first := len(m.stack)
	for _, p := range m.target.does.Yields[f.Name].Operands {
		switch name := f.Name + "'s $" + p.Name; {
		case p.Number:
			m.push(m.number(mir.KindImm, m.Var(name, 64)))
		case p.Class != 0:
			m.push((&register{value: m.Input(name, mir.Scalar(p.Bits), false)}).use())
		default:
			v := m.Input(name, mir.Vector(len(m.target.program.Target.Flags[p.Fixed]), mir.S1), false)
			m.flags[p.Fixed] = v
			m.push(operand{kind: mir.KindPhys, phys: p.Fixed, Operand: semantics.Operand{Value: v}})
		}
	}
	undefined := m.Undefined
	m.Undefined = m.Bool(false)
	l := m.yielded(f, m.stack[first:]).Lanes[0]
	m.Assume(m.All(m.Not(m.Undefined), m.Not(l.Poison), m.Eq(l.Bits, truth)))
	m.Undefined = undefined
}

// vectorFrom returns any register that stands for a vector, as each alternative of the fragment at a slot is proved to yield.
func (m *machine) vectorFrom(frame uint8, p compiled.Place, matched semantics.Value) *register {
	f := m.in.Called(frame).Fragment
	computes := func(c *compiled.Candidate) bool {
		return bytecode.Op(c.Actions[0]) != bytecode.PushOperand || bytecode.Op(c.Actions[1]) != bytecode.Done
	}
	if r := m.vectors[frame]; r != nil && !slices.ContainsFunc(f.Candidates, computes) {
		return r
	}
	r := &register{value: m.Input(f.Name+"'s $"+p.Name, shaped(matched.Type, p.Bits), false)}
	m.vectors[frame] = r
	for i, got := range m.Cast(m.yielded(f, []operand{r.use()}), matched.Type).Lanes {
		want := matched.Lanes[i]
		if !got.Poison.Is(0) {
			semantics.Refuse("what %s yields can be poison", f.Name)
		}
		if m.Assume(m.Or(want.Poison, m.Eq(want.Bits, got.Bits))); want.Poison.Is(0) && want.Bits.Op == term.Var {
			m.equals[want.Bits] = got.Bits
		}
	}
	return r
}

// selectedClears reports whether the instruction that will write a matched register is sure to clear the rest of it: every rule
// that could select its definition ends in such an instruction.
func (m *machine) selectedClears(r mir.Reg) bool {
	reg := &m.in.Func.Regs[r]
	op := m.in.Func.Instrs[reg.Def].Op
	if m.Machine.Props().Of(op)&mir.IsGeneric == 0 || m.in.Func.Instrs[reg.Def].NumDefs != 1 {
		return false
	}
	excludes := func(s compiled.Step) bool {
		return s.Op == bytecode.Dispatch && !slices.Contains(s.Keys, uint32(op)) ||
			s.Op == bytecode.Width && s.Ref == 0 && !slices.Contains(s.Keys, reg.Type.Shape()) ||
			s.Op == bytecode.Shape && s.Ref == 0 && !slices.Contains(s.Keys, reg.Type.Shape()|uint32(reg.Bank)<<bytecode.BankShift)
	}
	for _, rule := range m.target.program.Rules {
		for _, c := range rule.Candidates {
			if !slices.ContainsFunc(c.Steps, excludes) && !m.target.endsClearing(c.Actions) {
				return false
			}
		}
	}
	return true
}

// endsClearing reports whether some actions give the root's result by an instruction that clears the rest of its register.
func (t *Target) endsClearing(code []uint32) bool {
	for ; len(code) > 0; code = code[length(code):] {
		if bytecode.Op(code[0]) != bytecode.Emit {
			continue
		}
		if i := slices.IndexFunc(code[2:length(code)], func(dest uint32) bool { return bytecode.Dest(dest) == bytecode.ToRoot }); i >= 0 {
			return t.does.Clears(mir.Opcode(code[0]>>16), i)
		}
	}
	return false
}
