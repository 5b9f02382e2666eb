// Package does runs a target's own instructions and opcodes on a [semantics.Side], by what the target says they do.
//
// A register holds no poison, so where a meaning gives poison or says nothing, a result has bits that are left open. What has
// no meaning is thrown with [semantics.Refuse], in words that say what the target lacks.
package does

import (
	"slices"
	"sync"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/meaning/intrinsics"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// Machine is the meanings of a target. It is safe for concurrent use.
type Machine struct {
	*compiled.Meanings
	types sync.Map // from a *compiled.Tree whose types never differ to its []mir.Type
}

// New returns the machine that has some meanings.
func New(m *compiled.Meanings) *Machine { return &Machine{Meanings: m} }

// Operand is one operand of an instruction.
type Operand struct {
	// Value is what a register holds, without poison and in any shape; a number, of which more bits than its type has are
	// ignored; an address; or flags, with a lane of one bit for each in the order of their names.
	semantics.Value
	Physical bool // in the place of a Value, it is Register, which is 0 for noreg
	Register mir.PhysReg
	Symbol   bool   // the Value is the address of a global, a block, a stack object or a pool entry
	Reloc    uint16 // of a global, an index into Machine.Relocs
	// Whole says, of the first operand that a fragment yields, that the Value is what they all stand for. The others are ignored.
	Whole bool
}

// Instr returns the meaning of an opcode, or nil if that is no instruction of the target.
func (m *Machine) Instr(op mir.Opcode) *compiled.Instr {
	if i := int(op) - int(mir.FirstTarget) - len(m.Opcodes); i >= 0 && i < len(m.Instrs) {
		return m.Instrs[i]
	}
	return nil
}

// Clears reports whether an instruction, in writing one of its results, clears the rest of the register that this is a part of.
func (m *Machine) Clears(op mir.Opcode, result int) bool {
	in := m.Instr(op)
	if in == nil || result >= len(in.Results) {
		return false
	} else if in.Clears != nil {
		return *in.Clears
	}
	return m.Target.Clearing[in.Results[result].Class]
}

// Run runs an instruction, with an operand for each of its [mir.InstrDesc.Ins]. It returns a value for each of its Outs and then
// of its Defs, as wide as its class; that of a register in no class and without flags is empty.
func (m *Machine) Run(s *semantics.Side, op mir.Opcode, operands []Operand) []semantics.Value {
	results := m.Stated(s, op, operands)
	for i, v := range results {
		if v.Lanes != nil {
			results[i] = s.Freeze(v)
		}
	}
	return results
}

// Stated is Run that leaves poison wherever the meaning does not say what a result or a flag is.
func (m *Machine) Stated(s *semantics.Side, op mir.Opcode, operands []Operand) []semantics.Value {
	return m.start(s, op, operands).results()
}

// Other is for [semantics.Side.Other]. It gives the meaning of the target's own generic opcodes, and of its intrinsics.
func (m *Machine) Other(s *semantics.Side, in *semantics.Instr) ([]semantics.Value, bool) {
	i := int(in.Op) - int(mir.FirstTarget)
	if i < 0 || i >= len(m.Opcodes) || len(m.Opcodes[i].Does) == 0 {
		return intrinsics.Apply(m.Intrinsics, s, in)
	}
	op, sig := m.Opcodes[i], s.Machine.Signature(in.Op)
	names, known := map[string]binding{}, map[string]mir.Type{}
	for j, o := range in.Operands {
		if param, _ := sig.Param(j); len(sig.Results)+j < len(op.Names) {
			name := op.Names[len(sig.Results)+j].Value
			if names[name] = (binding{Operand: o, number: param.Kind == mir.KindImm}); param.Kind == mir.KindReg {
				known[name] = o.Type
			}
		}
	}
	e := m.evaluator(s, func(name string, _ mir.Type) binding { return names[name] })
	e.mem = in.Mem
	var results []semantics.Value
	for j, tree := range op.Trees {
		if tree == nil {
			semantics.Refuse("%s has no does for its result %d", op.Name, j+1)
		} else if j >= len(in.Results) {
			e.run(tree, m.infer(tree, 0, known, int(in.Mem.Bits)))
		} else {
			results = append(results, s.Cast(e.run(tree, m.infer(tree, in.Results[j], known, int(in.Mem.Bits))), in.Results[j]))
		}
	}
	return results, true
}

// typesOf returns the types of a tree that are the same wherever it is used.
func (m *Machine) typesOf(tree *compiled.Tree, result mir.Type, memBits int) []mir.Type {
	if types, ok := m.types.Load(tree); ok {
		return types.([]mir.Type)
	}
	types := m.infer(tree, result, nil, memBits)
	m.types.Store(tree, types)
	return types
}

func placeNamed(list []compiled.Place, name string) int {
	return slices.IndexFunc(list, func(p compiled.Place) bool { return p.Name == name })
}
