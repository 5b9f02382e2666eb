// Package intrinsics runs the meanings that a target gives to intrinsics. A call whose types are not those of the meaning is
// refused, so that no proof rests on a meaning that is for something else.
package intrinsics

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// Apply is for Side.Other. It reports false unless the instruction calls an intrinsic that has a meaning.
func Apply(all compiled.Intrinsics, s *semantics.Side, in *semantics.Instr) ([]semantics.Value, bool) {
	if len(in.Operands) == 0 {
		return nil, false
	}
	m := all[in.Operands[0].Name]
	if m == nil || len(m.Steps) == 0 {
		return nil, false
	}
	if len(in.Operands) != len(m.Params)+1 || len(in.Results) > 1 || (len(in.Results) == 0) != (m.Result == 0) {
		semantics.Refuse("%s has other operands or results here than in its meaning", m.Name)
	}
	values := make([]semantics.Operand, len(m.Params)+len(m.Steps))
	for i, param := range m.Params {
		values[i].Value = argument(s, m, param, in.Operands[i+1].Value)
	}
	result := semantics.Value{Type: m.Result}
	for lane := 0; lane == 0 || m.ByLane && lane < m.Result.Lanes(); lane++ {
		for i := range m.Steps {
			if step := &m.Steps[i]; lane == 0 || step.Varies {
				values[len(m.Params)+i] = run(s, m, step, values, lane)
			}
		}
		result.Lanes = append(result.Lanes, values[m.Gives].Lanes...)
	}
	if m.Result == 0 {
		return nil, true
	}
	return []semantics.Value{cast(s, m, result, in.Results[0])}, true
}

func argument(s *semantics.Side, m *compiled.Intrinsic, param compiled.IntrinsicParam, v semantics.Value) semantics.Value {
	if !param.Immediate || len(v.Lanes) != 1 {
		return cast(s, m, v, param.Type)
	}
	l := v.Lanes[0]
	if l.Bits = s.SExt(l.Bits, 64); param.Only != nil && s.Number(l.Bits) != *param.Only {
		semantics.Refuse("the meaning of %s is known only where an operand is %d", m.Name, *param.Only)
	}
	return semantics.Value{Type: param.Type, Lanes: []semantics.Lane{l}}
}

// cast lets a rule or an instruction give only the width of a value, as a class does.
func cast(s *semantics.Side, m *compiled.Intrinsic, v semantics.Value, t mir.Type) semantics.Value {
	if v.Type.Bits() != t.Bits() {
		semantics.Refuse("%s and its meaning differ in a type: %s and %s", m.Name, v.Type, t)
	}
	return s.Cast(v, t)
}

func run(s *semantics.Side, m *compiled.Intrinsic, step *compiled.IntrinsicStep, values []semantics.Operand, lane int) semantics.Operand {
	out := semantics.Operand{Value: semantics.Value{Type: step.Type}, Pred: step.Pred, Name: step.Callee}
	if step.Numbers != nil {
		number := s.Lane(s.Int(step.Type.Elem().Bits(), step.Numbers[lane%len(step.Numbers)]))
		for range step.Type.Lanes() {
			out.Lanes = append(out.Lanes, number)
		}
	}
	if step.Op == 0 {
		return out
	}
	in := &semantics.Instr{Op: step.Op, Mem: mir.Mem{Align: 1}, Operands: make([]semantics.Operand, len(step.Operands))}
	for i, o := range step.Operands {
		in.Operands[i] = values[o]
	}
	if m.Ordering != 0 && step.Op == mir.GLoad {
		out.Value = s.Peek(in.Operands[0].Lanes[0].Bits, step.Type)
		return out
	} else if m.Ordering != 0 && s.Machine.Signature(step.Op).Props&mir.MayStore != 0 {
		in.Mem = update(s, values[m.Ordering].Value, step.Type)
	}
	if step.Type != 0 {
		in.Results = []mir.Type{step.Type}
	}
	if results := s.Apply(in); step.Type != 0 {
		out.Value = results[0]
	}
	return out
}

// update returns an atomic access, which is always aligned. A call whose number is no ordering of one is undefined.
func update(s *semantics.Side, ordering semantics.Value, t mir.Type) mir.Mem {
	o, m := ordering.Lanes[0].Bits, mir.Mem{Align: uint32(t.Bits() / 8), Ordering: mir.Monotonic}
	n := s.Number(s.Ite(s.Ule(o, s.Like(o, int64(mir.SeqCst))), o, s.Like(o, 0)))
	if n < int64(mir.Monotonic) || spelling.Orderings[n] == "" {
		s.Forbid(s.Bool(true))
	} else {
		m.Ordering = mir.Ordering(n)
	}
	return m
}
