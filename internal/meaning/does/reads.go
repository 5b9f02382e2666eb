package does

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// ReadsAs returns the type as which an instruction's meaning first reads a named operand, or 0 if it does not.
func (m *Machine) ReadsAs(op mir.Opcode, name string) mir.Type {
	in := m.Instr(op)
	trees := []*compiled.Tree{in.Effect}
	for _, p := range in.Results {
		trees = append(trees, p.Does)
	}
	for _, flag := range slices.Sorted(maps.Keys(in.Flags)) {
		trees = append(trees, in.Flags[flag])
	}
	for _, tree := range trees {
		if tree == nil {
			continue
		}
		for _, n := range nodesOf(tree) {
			if n.Kind == compiled.Named && n.Name == name {
				return m.typesOf(tree, 0, in.MemBits)[n.Shapes[0]]
			}
		}
	}
	return 0
}
