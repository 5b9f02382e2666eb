package emit

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/meaning/does"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// emit runs an instruction of the target, or one that every target has. Each of dests says where one result goes.
func (m *machine) emit(op mir.Opcode, count uint32, dests []uint32, temps int) {
	if count == bytecode.AllOperands {
		count = uint32(len(m.stack))
	}
	args, d := m.pop(int(count)), m.Machine.Desc(op)
	if d == nil {
		width := m.Machine.Classes[dests[0]>>16].Bits
		if width == 0 {
			width = m.in.Results[uint8(dests[0]>>8)].Type.Bits()
		}
		m.deliver(dests[0], temps, m.builtin(op, args, width).use())
		return
	}
	before := len(m.Accesses)
	results := m.target.does.Run(m.Side, op, m.operands(d.Name, d.Ins, m.target.does.Instr(op).Operands, args))
	if m.loop != nil && len(results) > 0 && len(m.Accesses) == before+1 && m.Accesses[before].Flags&mir.MemStore == 0 {
		results[0] = m.guess(results[0])
	}
	for i, v := range results {
		o := (&register{value: v, clears: m.target.does.Clears(op, i)}).use()
		if r := fixedResult(d, i); r != 0 && m.Machine.BankOf(r) == 0 {
			m.flags[r], o = v, operand{kind: mir.KindPhys, phys: r, Operand: semantics.Operand{Value: v}}
		}
		if i < len(dests) {
			m.deliver(dests[i], temps, o)
		}
	}
}

// fixedResult returns the register of one of an instruction's Outs and then its Defs, or 0.
func fixedResult(d *mir.InstrDesc, i int) mir.PhysReg {
	if i < len(d.Outs) {
		return d.Outs[i].Fixed
	}
	return d.Defs[i-len(d.Outs)]
}

// operands returns what an instruction finds in its operands, or what those are that a fragment yields.
func (m *machine) operands(name string, descs []mir.OperandDesc, places []compiled.Place, args []operand) []does.Operand {
	list := make([]does.Operand, len(args))
	for i, o := range args {
		switch {
		case o.fragment != nil:
			if o.Lanes != nil && !slices.ContainsFunc(places, func(p compiled.Place) bool { return p.First == i && p.Fragment == o.fragment.Name }) {
				semantics.Refuse("%s does not take what %s yields as one operand", name, o.fragment.Name)
			}
			list[i] = does.Operand{Value: o.Value, Whole: o.Lanes != nil}
		case o.kind == mir.KindReg:
			width := m.Machine.Classes[descs[i].Class].Bits
			if width == 0 {
				width = o.reg.value.Type.Bits()
			}
			list[i].Value = m.read(o.reg, width)
		case o.kind == mir.KindPhys && o.Lanes != nil:
			list[i].Value = m.flagsIn(o)
		case o.kind == mir.KindPhys:
			list[i] = does.Operand{Physical: true, Register: o.phys}
		case o.kind == mir.KindImm:
			list[i].Value = m.Scalar(m.wrap(o.bits(), descs[i].Bits))
		default:
			list[i] = does.Operand{Value: m.Scalar(o.bits()), Symbol: o.kind != mir.KindFloat && o.kind != mir.KindWideConst, Reloc: o.sub}
		}
	}
	return list
}

// flagsIn returns what the register of some flags holds by now, since they are never copied.
func (m *machine) flagsIn(o operand) semantics.Value {
	if v, ok := m.flags[o.phys]; ok {
		return v
	}
	return m.Of(o.Type, m.Choose(o.Type.Bits()))
}

// expand pushes what the fragment at a slot yields.
func (m *machine) expand(frame uint8, temps int) {
	call := m.in.Called(frame)
	if call.Candidate != nil {
		m.run(call.Candidate.Actions, frame, temps)
		return
	}
	if m.target.writesFlags[call.Fragment] {
		clear(m.flags)
	}
	if call.Truth != nil {
		m.expandTruth(call.Fragment, call.Truth)
		return
	}
	matched := m.operandAt(m.in.Match.Slots[frame].Base).register()
	if places := m.target.does.Yields[call.Fragment.Name].Operands; len(places) == 1 && places[0].Class != 0 && matched.value.Type.IsVector() {
		m.push(m.vectorFrom(frame, places[0], matched.value).use())
		return
	}
	m.push(operand{fragment: call.Fragment, Operand: semantics.Operand{Value: m.read(matched, matched.value.Type.Bits())}})
	for range m.target.does.Yields[call.Fragment.Name].Operands[1:] {
		m.push(operand{fragment: call.Fragment})
	}
}

// yielded returns the value that the operands of a fragment stand for.
func (m *machine) yielded(f *compiled.Fragment, args []operand) semantics.Value {
	places := m.target.does.Yields[f.Name].Operands
	descs := make([]mir.OperandDesc, len(args))
	for _, p := range places {
		descs[p.First].Class = p.Class
	}
	return m.target.does.Yield(m.Side, f.Name, m.operands(f.Name, descs, places, args))
}
