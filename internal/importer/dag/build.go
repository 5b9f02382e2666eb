package dag

import (
	"slices"

	"github.com/tblgen/tblgen/td/tablegen"
)

// build makes the trees of the current alternative, and ties their types together.
func (b *builder) build(d *draft) (source, result *Node) {
	source = b.expand(d.source.value, d.source.name, nil)
	if b.fault != nil || b.vacant {
		return nil, nil
	}
	b.bind(source, b.inSource)
	b.places = append(b.places, placed{node: source})
	b.inResult = true
	if d.instruction != nil {
		result = b.ownResult(d)
	} else {
		chosen := b.chosen
		if result = b.expand(d.result, "", nil); b.chosen > chosen {
			b.chosen = chosen
			b.fail(Malformed, "its result uses a fragment with several alternatives")
		}
	}
	if b.vacant {
		b.vacant = false
		b.fail(Malformed, "its result uses a fragment with no alternatives")
	}
	if b.fault != nil {
		return nil, nil
	}
	b.bind(result, b.inOutput)
	if d.instruction != nil {
		b.checkInputs(source)
	}
	for n := range result.All() {
		origin := b.inSource[n.Name]
		switch {
		case n.Name == "":
		case origin == nil:
			b.fail(Malformed, "$%s is in the result but not in the source", n.Name)
		case n == result && n.Kind == Value && (n.Def.IsA("RegisterClass") || n.Def.IsA("RegisterOperand")):
			// A result that is only a register may see it as another type: that is how a bitcast costs nothing.
		case n.results > 0 && origin.results > 0:
			b.follow(origin.variable, n.variable)
		}
	}
	b.alike(source, result)
	return source, result
}

// checkInputs finds a name in an instruction's pattern that the instruction would not be given.
func (b *builder) checkInputs(source *Node) {
	for n := range source.All() {
		if n.Name != "" && b.inOutput[n.Name] == nil && !n.is(Marker, "srcvalue") {
			b.fail(Malformed, "$%s is in the pattern but not in ins", n.Name)
		}
	}
}

// bind gives the nodes of one name one type.
func (b *builder) bind(tree *Node, first map[string]*Node) {
	for n := range tree.All() {
		if n.Name == "" {
			continue
		} else if other := first[n.Name]; other == nil {
			first[n.Name] = n
		} else {
			b.alike(other, n)
		}
	}
}

// alike gives two nodes the same types, as far as both have results.
func (b *builder) alike(x, y *Node) {
	for i := range int32(min(x.results, y.results)) {
		b.equate(x.variable+i, y.variable+i)
	}
}

// ownResult is the result of an instruction's own pattern: the instruction, with the operands that the pattern names.
func (b *builder) ownResult(d *draft) *Node {
	sym := d.instruction
	if sym.fault != "" {
		return b.malformed("%s", sym.fault)
	}
	n := b.node(Instruction, sym, sym.results)
	for _, place := range d.destinations {
		if out := b.expand(place.value, place.name, nil); out.Kind != Value {
			return b.malformed("set writes %s, which is not a register", out.label())
		} else if i := slices.Index(sym.outs, out.Name); i >= 0 {
			b.equate(n.value(i), out.variable)
		}
	}
	n.Kids, n.Inputs = b.pointers.take(len(sym.ins))[:0], b.inputs.take(len(sym.ins))
	for i := range sym.ins {
		in, input := &sym.ins[i], &n.Inputs[i]
		input.Name = in.name
		origin := b.inSource[in.name]
		if origin == nil && in.hasDefault {
			input.Nodes, input.Default = b.defaults(in), true
			continue
		} else if origin == nil {
			return b.malformed("the operand $%s is not in the pattern", in.name)
		}
		kid := b.reference(origin)
		if transform := origin.transform(); transform != nil {
			kid = b.transformed(transform, kid)
		}
		if kid.results == 0 {
			return b.malformed("%s has no result, and cannot be an operand", kid.label())
		}
		n.Kids = append(n.Kids, kid)
		input.Nodes = slices.Clip(n.Kids[len(n.Kids)-1:])
		if kid.width() < len(in.parts) {
			b.restrict(kid.variable, in.parts[0])
		} else {
			b.restrict(kid.variable, in.types)
		}
	}
	b.post(n, n.value)
	return n
}

// reference is the node of a result that stands for a named node of the source.
func (b *builder) reference(origin *Node) *Node {
	n := b.node(origin.Kind, origin.symbol, int(origin.results))
	n.Name = origin.Name
	return n
}

// transform is the SDNodeXForm of the innermost fragment. That of a fragment which only calls another has no effect.
func (n *Node) transform() *tablegen.Record {
	if len(n.Uses) == 0 {
		return nil
	}
	return n.Uses[len(n.Uses)-1].Fragment.Transform
}

func (b *builder) transformed(transform *tablegen.Record, kid *Node) *Node {
	n := b.node(Transform, b.symbol(transform), 1)
	n.Kids = b.pointers.take(1)
	n.Kids[0] = kid
	return n
}
