package emit

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// generic runs a generic instruction of a selection rule. Each result has three words: where it goes, and its type.
func (m *machine) generic(op mir.Opcode, count int, words []uint32, temps int) {
	args, in := m.pop(count), &semantics.Instr{Op: op}
	for result := range slices.Chunk(words, 3) {
		in.Results = append(in.Results, m.typeAt(result[1:]))
	}
	t := &in.Results[0]
	if op == mir.GShuffleVector {
		if lanes := len(args[2].Mask); lanes != t.Lanes() {
			*t = mir.Vector(lanes, mir.Scalar(t.Bits()/lanes))
		}
	}
	for i, o := range args {
		if o.kind == mir.KindReg && bytecode.TakesParts(op) {
			parts := t.Elem()
			if bits := o.reg.value.Type.Bits(); bits != parts.Bits() {
				parts = mir.Vector(bits/parts.Bits(), parts)
			}
			args[i] = m.retype(o.reg, parts).use()
		}
	}
	clear(m.flags) // the rule that selects it may write them
	for i, v := range m.apply(in, args) {
		r := &register{value: v}
		if dest := words[3*i]; bytecode.Dest(dest) == bytecode.ToRoot {
			r = m.retype(r, m.in.Results[uint8(dest>>8)].Type)
		}
		m.deliver(words[3*i], temps, r.use())
	}
}

// build runs an instruction of a combine or a lowering. Each result has two words, which give its type.
//
// Where that is the root with its operands swapped, the engine keeps the root's flags. Those mean the same either way round.
func (m *machine) build(op mir.Opcode, count int, flags mir.Flags, words []uint32) {
	in := &semantics.Instr{Op: op, Flags: flags}
	for result := range slices.Chunk(words, 2) {
		in.Results = append(in.Results, m.typeAt(result))
	}
	for _, v := range m.apply(in, m.pop(count)) {
		m.temps[m.built] = (&register{value: v}).use()
		m.built++
	}
}

// apply gives an instruction its operands, each number of the kind that its place has, and runs it.
func (m *machine) apply(in *semantics.Instr, args []operand) []semantics.Value {
	for i, o := range args {
		switch p, _ := m.Machine.Signature(in.Op).Param(i); {
		case o.kind == mir.KindReg:
			o.Value = o.reg.value
		case o.kind != mir.KindImm:
		case p.Kind == mir.KindConst:
			o.Value = m.Scalar(m.SExt(o.bits(), in.Results[0].Elem().Bits()))
		case p.Kind == mir.KindFloat:
			o.Value = m.Scalar(m.ZExt(o.bits(), in.Results[0].Elem().Bits()))
		case p.Kind == mir.KindIntPred || p.Kind == mir.KindFloatPred:
			o.Operand = semantics.Operand{Pred: mir.Predicate(m.Number(o.bits()))}
		}
		in.Operands = append(in.Operands, o.Operand)
	}
	return m.Apply(in)
}
