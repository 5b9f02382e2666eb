package selector

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
)

// WithoutAutomaton returns the target with one state for each opcode, in which all its combines are tried in turn.
func (p *Program) WithoutAutomaton() *globalisel.Target {
	t := *p.table
	t.Transitions, t.States = nil, []table.State{{}}
	for _, v := range p.compiler.combines {
		for _, op := range v.steps[0].keys {
			i := slices.IndexFunc(t.Transitions, func(x table.Transition) bool { return x.Op == mir.Opcode(op) })
			if i < 0 {
				i, t.States = len(t.Transitions), append(t.States, table.State{})
				t.Transitions = append(t.Transitions, table.Transition{Op: mir.Opcode(op), Next: []uint16{uint16(i + 1)}})
			}
			t.States[i+1].Entries = append(t.States[i+1].Entries, v.entry)
		}
	}
	for i := range t.States {
		t.States[i].Entries = union(t.States[i].Entries, nil)
	}
	return globalisel.NewTarget(&t)
}
