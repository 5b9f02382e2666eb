package instance

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/spelling"
)

// A flag only lets the source give more, so the hardest instance has none but those that the rule asks for. The exception is a rule
// that uses an inner result whose poison the source would have stopped.

// flags returns those of an instruction that the rule asks for.
func (in *Instance) flags(n *node) mir.Flags {
	flags := n.allows
	for i := range spelling.Flags {
		if fact := table.FactFlag + table.Fact(i); in.hardest(n, fact, []int{0, 1}) == 1 {
			flags |= 1 << i
		}
	}
	return flags
}

// poisonFlags are the flags that can make the result of an opcode poison.
var poisonFlags = map[mir.Opcode]string{
	mir.GAdd: "nuw nsw", mir.GSub: "nuw nsw", mir.GMul: "nuw nsw", mir.GShl: "nuw nsw", mir.GTrunc: "nuw nsw", mir.GPtrAdd: "nuw nusw",
	mir.GLshr: "exact", mir.GAshr: "exact", mir.GUdiv: "exact", mir.GSdiv: "exact", mir.GOr: "disjoint", mir.GZext: "nneg",
	mir.GUitofp: "nneg", mir.GIcmp: "samesign",
}

// flagged chooses at most one more flag, among the instructions whose poison need not reach the root. One is enough: poison in the
// target comes from some one flag, and the others could only excuse it.
func (in *Instance) flagged() map[*node]mir.Flags {
	choices, seen := []map[*node]mir.Flags{nil}, map[*node]bool{}
	var visit func(n *node, stopped bool)
	visit = func(n *node, stopped bool) {
		if was, ok := seen[n]; ok && (was || !stopped) {
			return
		}
		if seen[n] = stopped; stopped {
			names := poisonFlags[n.op]
			if n.op != mir.GFconstant && (isFloat(n, 0) || n.op == mir.GFcmp) {
				names += " nnan ninf"
			}
			for name := range strings.FieldsSeq(names) {
				choices = append(choices, map[*node]mir.Flags{n: mir.FlagNamed(name)})
			}
		}
		for i := n.defs; i < len(n.operands); i++ {
			if def := n.operand(i).def; def != nil {
				visit(def.find(), stopped || n.op == mir.GSelect && i > 1 || n.is(mir.GFreeze, mir.GShuffleVector, mir.GInsertVectorElt, mir.GExtractVectorElt))
			}
		}
	}
	visit(in.shape.root, false)
	return pick(in.wheels, choices)
}
