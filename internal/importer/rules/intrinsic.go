package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/td/tablegen"
)

func (b *builder) intrinsic(n *dag.Node) *term {
	if b.Mapping.HasNode(n.Def.Name()) {
		return b.mapped(n.Def, n, n.Kids, inRegister)
	}
	var stated []string
	var immediates []int
	for _, v := range n.Def.Field("IntrProperties").List() {
		if stated = append(stated, v.Def().Name()); v.Def().IsA("ImmArg") {
			immediates = append(immediates, int(v.Def().Field("ArgNo").Int())-1)
		}
	}
	opcode := "intrinsic"
	if slices.Contains(stated, "IntrConvergent") {
		opcode += "_convergent"
	}
	if !slices.Contains(stated, "IntrNoMem") || slices.Contains(stated, "IntrHasSideEffects") {
		opcode += "_w_side_effects"
	}
	name := cmp.Or(n.Def.Field("LLVMName").Text(), "llvm."+strings.ReplaceAll(strings.TrimPrefix(n.Def.Name(), "int_"), "_", "."))
	if slices.ContainsFunc(strings.Split(name, "."), func(part string) bool { return part == "" || !isIdentifier("a"+part) }) {
		b.unsupported("a pattern cannot spell the name of its intrinsic", name)
	}
	t := b.typed(operation, opcode, n)
	t.args = []*term{{kind: word, word: name, bare: true}}
	b.furtherResults(t, n)
	for i, kid := range n.Kids {
		vt := n.Def.Field("ParamTypes").At(i).Def().Field("VT").Def().Name()
		t.args = append(t.args, b.looseOperand(kid, slices.Contains(immediates, i), strings.HasPrefix(vt, "iPTR") || vt == "pAny"))
	}
	if isOverloaded(n.Def) {
		for part := range t.values() {
			if part.source != nil {
				b.overloads += "if"[count(part.source.Float):][:1]
			}
			if isForeignFloat(part) {
				b.unsupported(foreignFloat, part.source.Name)
			}
		}
	}
	return t
}

func isOverloaded(intrinsic *tablegen.Record) bool {
	return slices.ContainsFunc(slices.Concat(intrinsic.Field("RetTypes").List(), intrinsic.Field("ParamTypes").List()), func(v tablegen.Value) bool {
		return strings.HasSuffix(v.Def().Field("VT").Def().Name(), "Any")
	})
}

// dropAmbiguous leaves out the patterns of an overloaded intrinsic that select different instructions for integers and
// for floats, where generic MIR has one type for both.
func (t *Target) dropAmbiguous() {
	groups := map[string][]*Outcome{}
	for _, o := range t.Outcomes {
		if len(o.Rules) > 0 && o.Rules[0].overloads != "" {
			groups[o.Rules[0].outline] = append(groups[o.Rules[0].outline], o)
		}
	}
	for _, group := range groups {
		choices := map[string][]string{}
		for _, o := range group {
			r := o.Rules[0]
			for _, e := range r.emitted {
				choices[r.overloads] = append(choices[r.overloads], e.instruction.Name)
			}
		}
		if agree(choices) {
			continue
		}
		for _, o := range group {
			o.Rules, o.Lacks = nil, []Lack{{Kind: Unsupported, Name: "only the difference between integers and floats tells it from another pattern of its intrinsic"}}
		}
	}
}

// agree reports whether one of the lists has all that the others do.
func agree(lists map[string][]string) bool {
	for _, whole := range lists {
		all := true
		for _, list := range lists {
			all = all && includes(whole, list)
		}
		if all {
			return true
		}
	}
	return len(lists) == 0
}

func includes(whole, part []string) bool {
	return !slices.ContainsFunc(part, func(s string) bool { return !slices.Contains(whole, s) })
}
