package does

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/typed"
)

// Register returns what a physical register holds before a rule runs. Register 0, which is noreg, reads as 0.
func (m *Machine) Register(w *semantics.World, r mir.PhysReg) semantics.Value {
	reg, content := &m.Machine.Registers[r], m.Target.Contents[r]
	switch {
	case r == 0:
		return w.Scalar(w.Int(m.Machine.PointerBits, 0))
	case content.Holds != nil:
		return w.Scalar(w.Int(reg.Bits, *content.Holds))
	case reg.Bits != m.Machine.PointerBits:
		return w.Scalar(w.Apply("$"+reg.Name, reg.Bits, w.Symbol("$"+reg.Name)))
	}
	v := w.Scalar(w.Symbol("$" + reg.Name))
	if content.PointsToItself {
		w.Unchanging(v.Lanes[0].Bits, v)
	}
	return v
}

// Value returns what one operand stands for: a physical register's content, a relocation's number, or else its own value.
func (m *Machine) Value(s *semantics.Side, o Operand) semantics.Value {
	switch {
	case o.Physical:
		return m.Register(s.World, o.Register)
	case o.Reloc != 0:
		return m.relocate(s, o)
	case o.Lanes == nil:
		semantics.Refuse("an operand has no value")
	}
	return o.Value
}

// relocate returns what the linker fills in. It refuses to link where that would be poison.
func (m *Machine) relocate(s *semantics.Side, o Operand) semantics.Value {
	reloc, tree, v := m.Machine.Relocs[o.Reloc], m.Relocs[o.Reloc], o.Value
	if tree == nil && !reloc.GOT {
		semantics.Refuse(`the relocation %s has no "does", so nothing says what it makes of a global $g`, reloc.Name)
	} else if tree != nil {
		v = m.evaluator(s, func(name string, _ mir.Type) (b binding) {
			if b.Value = o.Value; name != "g" {
				r, _ := m.Machine.Register(name)
				b.Value = m.Register(s.World, r)
			}
			return b
		}).run(tree, m.typesOf(tree, 0, 0))
		s.Assume(s.Not(s.Slice(v, 0, v.Type.Bits()).Poison))
		v = s.Scalar(s.Bits(v))
	}
	if reloc.GOT {
		return s.Scalar(s.Pool(v))
	}
	return v
}

func (m *Machine) bind(s *semantics.Side, p *compiled.Place, o Operand) binding {
	b := binding{number: p.Number}
	if b.Value = m.Value(s, o); p.Number && p.Bits != 0 || o.Physical && o.Register == 0 && p.Bits != 0 {
		b.Value = s.Scalar(s.SExt(s.Bits(b.Value), p.Bits))
	}
	return b
}

// Means reports whether the target says what a fragment's operands stand for. Each of its alternatives can then be proved by
// [Machine.Yield] and [Machine.Wanted], and a rule that calls it can give an instruction the matched value as an [Operand] that is Whole.
func (m *Machine) Means(fragment string) bool { return m.Yields[fragment] != nil }

// IsTruth reports whether they stand for one bit. The value that the fragment matches is then that bit, with zeros above it.
func (m *Machine) IsTruth(fragment string) bool {
	y := m.Yields[fragment]
	return y != nil && y.Does.Root != nil && y.Does.Shapes[y.Does.Root.Shapes[0]].Bits == 1
}

// Yield returns the value that the operands which a fragment yields stand for. A number that its type cannot hold makes the
// behaviour undefined.
func (m *Machine) Yield(s *semantics.Side, fragment string, operands []Operand) semantics.Value {
	y := m.Yields[fragment]
	switch {
	case len(operands) > 0 && operands[0].Whole:
		return operands[0].Value
	case y == nil && len(operands) == 1:
		return m.Value(s, operands[0])
	case y == nil:
		semantics.Refuse("%s", m.adviseYield(fragment))
	case len(operands) != len(y.Operands):
		semantics.Refuse("%s yields %d operands, not %d", fragment, len(y.Operands), len(operands))
	}
	names, relative := map[string]binding{}, slices.ContainsFunc(operands, func(o Operand) bool { return o.Symbol })
	for i := range y.Operands {
		p, o := &y.Operands[i], operands[i]
		if o.Physical && relative && m.Target.Contents[o.Register].ProgramCounter { // the linker takes it off the symbol
			o.Register, relative = 0, false
		}
		if p.Enum != nil && m.Enums[p.Enum.Name] != nil {
			flag := func(name string) binding { return m.flag(fragment, y.Operands, operands, name) }
			names[p.Name] = binding{Operand: semantics.Operand{Value: m.condition(s, p, o.Lanes[0].Bits, flag)}}
		} else if names[p.Name] = m.bind(s, p, o); p.Fits != nil && !o.Symbol && o.Reloc == 0 {
			number := s.SExt(s.Bits(o.Value), 64)
			v := symbolic.Evaluator{Builder: s.Builder, Fix: s.Number, Fact: func(typed.Leaf) *term.Term { return number }}
			s.Forbid(s.Not(v.Holds(p.Fits)))
		}
	}
	return m.evaluator(s, func(name string, _ mir.Type) binding { return names[name] }).run(y.Does, m.typesOf(y.Does, 0, 0))
}

// Wanted returns what [Machine.Yield] must give for the value that a fragment has matched. That is the value itself, but
// where an instruction accesses memory, a pointer into an address space counts from the register that the space starts at.
func (m *Machine) Wanted(s *semantics.Side, fragment string, matched semantics.Value) semantics.Value {
	if y := m.Yields[fragment]; y == nil || !y.Accessed || !matched.Type.IsPointer() || matched.Type.AddrSpace() == 0 {
		return matched
	}
	for r := range mir.PhysReg(len(m.Machine.Registers)) {
		if m.Target.Contents[r].AddressSpace == matched.Type.AddrSpace() {
			start := s.ZExt(s.Bits(m.Register(s.World, r)), matched.Type.Bits())
			return s.Op(mir.GPtrAdd, matched.Type, matched, s.Scalar(start))
		}
	}
	return matched
}

// adviseYield says what to add for a fragment, with the types that the instructions have for its operands.
func (m *Machine) adviseYield(fragment string) string {
	var operands []string
	does := "…"
	for i, in := range m.Instrs {
		for _, p := range in.Operands {
			for j := 0; p.Fragment == fragment && j < p.Count && len(operands) < p.Count; j++ {
				kind := "imm"
				if class := m.Machine.Instrs[i].Ins[p.First+j].Class; class != 0 {
					kind = m.Machine.Classes[class].Name
				}
				operands = append(operands, fmt.Sprintf("%s:$%c", kind, 'a'+j%26))
			}
		}
	}
	if len(operands) == 2 {
		does = "(add $a, $b)"
	}
	return fmt.Sprintf(`nothing says what the operands that %s yields stand for; add [yields.%[1]s], with keys such as operands = "%s" and does = "%s"`,
		fragment, strings.Join(operands, ", "), does)
}
