package rules

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/internal/importer/dag"
)

// complex translates a ComplexPattern, for which a fragment stands.
func (b *builder) complex(n *dag.Node, at slot) *term {
	t := b.typed(leaf, "", n)
	if c := b.Mapping.Complex[n.Def.Name()]; c != nil {
		t.word = c.Fragment.Value
	} else {
		t.word = n.Def.Name()
		b.lack(Complex, n.Def.Name(), n.Def, "")
	}
	if t.recast = true; at.isImmediate() {
		b.unsupported("it has a complex pattern where generic MIR has no register", n.Def.Name())
	}
	// One record may serve both sizes of pointer, as an instruction that loads an address shows.
	if vt := n.Type(); at.root && vt != nil && vt.Bits != 0 && vt.Bits != b.Machine.PointerBits && n.Def.Field("Ty").Def().Name() == "iPTR" {
		b.lack(Impossible, "it is for another size of pointer", nil, vt.Name)
	}
	t.yields = int(n.Def.Field("NumOperands").Int())
	t.parts = len(n.Kids)
	// LLVM asks nothing of the parts. It only names them, and two uses with the same names are one value.
	var earlier *term
	for i, part := range n.Kids {
		first := b.bound[part.Name]
		if i == 0 && first != nil && first.kind == share && first.args[0].word == t.word {
			earlier = first.args[0]
			t.name = b.nameOf(earlier, "parts")
		}
		switch {
		case len(part.Kids) > 0 || (first != nil) != (earlier != nil) || first != nil && (first.kind != share || first.args[0] != earlier || first.number != int64(i)):
			b.unsupported(scattered, n.Def.Name())
		case part.Name != "" && first == nil:
			b.bound[part.Name] = b.keep(term{kind: share, args: []*term{t}, number: int64(i)})
		}
	}
	return t
}

const scattered = "it gives the parts of a complex pattern the names of other things"

// wholeFrom returns the complex pattern whose parts an instruction takes in order from one of its inputs on, or nil.
func (b *builder) wholeFrom(instruction, input *dag.Node) *term {
	first := b.bound[input.Name]
	if first == nil || first.kind != share || first.number != 0 || input.Kind == dag.Transform {
		return nil
	}
	var nodes []*dag.Node
	for _, in := range instruction.Inputs {
		nodes = append(nodes, in.Nodes...)
	}
	whole, nodes := first.args[0], nodes[slices.Index(nodes, input):]
	for i := range whole.parts {
		if i == len(nodes) || nodes[i].Kind == dag.Transform {
			return nil
		}
		if t := b.bound[nodes[i].Name]; t == nil || t.kind != share || t.args[0] != whole || t.number != int64(i) {
			return nil
		}
	}
	return whole
}

// part returns one part of a complex pattern by itself.
func (b *builder) part(t *term, name string) operand {
	whole := t.args[0]
	if whole.parts != whole.yields {
		b.unsupported("it takes apart a complex pattern that has more operands than names", whole.word)
		return operand{kind: piece}
	}
	if len(whole.pieces) == 0 {
		whole.pieces = make([]string, whole.parts)
		b.nameOf(whole, "parts")
	}
	whole.pieces[t.number] = spell(name)
	return operand{text: "$" + spell(name), kind: piece}
}

// nameParts starts emit by naming the parts that it takes one by one.
func (b *builder) nameParts() {
	for t := range b.root.all() {
		for i, name := range t.pieces {
			t.pieces[i] = cmp.Or(name, "_")
		}
		if len(t.pieces) > 0 {
			b.emit = slices.Insert(b.emit, 0, withResults(call("OPERANDS", "$"+t.name), t.pieces...))
		}
	}
}
