package globalisel

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
)

// transition is that of one opcode in the automaton of one set of combines.
type transition struct {
	table.Transition
	set    *ruleSet
	states []briefState // of the whole table
}

// briefState is what a sweep needs of a table.State, in an eighth of the memory.
type briefState struct{ class, entries uint16 }

// addTransitions lists those of a set under their opcodes.
func (o *Optimizer) addTransitions(set *ruleSet) {
	t := set.table
	states := make([]briefState, len(t.States))
	for i := range states {
		states[i] = briefState{t.States[i].Class, uint16(min(len(t.States[i].Entries), 2))}
	}
	for _, next := range t.Transitions {
		o.transitions = append(o.transitions, make([][]transition, max(0, int(next.Op)+1-len(o.transitions)))...)
		o.transitions[next.Op] = append(o.transitions[next.Op], transition{next, set, states})
	}
}

// transitionsOf returns those of an opcode, in the order of their sets.
func (o *Optimizer) transitionsOf(op mir.Opcode) []transition {
	if int(op) < len(o.transitions) {
		return o.transitions[op]
	}
	return nil
}

// follow returns the index of the state of an instruction with the given operands.
func (t *transition) follow(ops []mir.Operand) uint16 {
	index, classes := uint32(0), t.set.classes
	for i := range t.Filters {
		filter := &t.Filters[i]
		index = index*filter.Base + uint32(filter.Digits[classes[ops[filter.Operand].Reg()]])
	}
	return t.Next[index]
}

// classify gives an instruction's results their classes. It reports whether one changed, and counts the entries to the code of
// the combines that may match: none, one or more.
func (o *Optimizer) classify(in *mir.Instr) (changed bool, entries uint16) {
	all, ops := o.transitionsOf(in.Op), o.f.Operands[in.First:]
	for i := range all {
		t := &all[i]
		state, classes := t.states[t.follow(ops)], t.set.classes
		entries += state.entries
		for j := range in.NumDefs {
			if r := ops[j].Reg(); r != 0 {
				changed = changed || classes[r] != state.class
				classes[r] = state.class
			}
		}
	}
	return changed, entries
}
