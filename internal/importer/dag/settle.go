package dag

import (
	"slices"

	"github.com/tblgen/tblgen/internal/importer/machine"
)

// settle solves the constraints of a pattern's trees and returns them finished, or leaves a fault.
func (b *builder) settle(source, result *Node) (_, _ *Node) {
	b.solve()
	if b.borrow(); !b.consistent() || !b.determined(source) {
		return nil, nil
	}
	// Between two instructions only the register class matters, so any of its types will do.
	for b.chooseWithin(result) {
	}
	if !b.consistent() || !b.determined(result) {
		return nil, nil
	}
	b.assign(source, nil)
	b.assign(result, nil)
	source = b.elide(source)
	for n := range source.All() {
		b.checkNumber(n)
		b.checkOrder(n)
	}
	for n := range result.All() {
		b.checkNumber(n)
	}
	return source, b.promote(result)
}

// promote makes a node of each transform that a fragment in a result implies. It keeps the type of its operand.
func (b *builder) promote(n *Node) *Node {
	for i, kid := range n.Kids {
		n.Kids[i] = b.promote(kid)
	}
	if n.transform() == nil {
		return n
	}
	outer := b.transformed(n.transform(), n)
	outer.Types = n.Types
	return outer
}

func (b *builder) consistent() bool {
	if c := b.conflict; c != nil {
		b.fail(Contradictory, "no type fits %s: it is %s, and must be %s", c.owner.label(), b.universe.describe(&c.had), b.universe.describe(&c.wanted))
	}
	return b.fault == nil
}

func (b *builder) determined(tree *Node) bool {
	for n := range tree.All() {
		for i := range int(n.results) {
			if x := b.find(n.value(i)); !x.constrained {
				b.fail(Ambiguous, "nothing gives %s a type", n.label())
			} else if !x.settled() {
				b.fail(Ambiguous, "%s may be %s", n.label(), b.universe.describe(&x.domain))
			}
		}
	}
	return b.fault == nil
}

// chooseWithin settles the innermost instruction that is still open, and reports whether there was one.
func (b *builder) chooseWithin(n *Node) bool {
	if slices.ContainsFunc(n.Kids, b.chooseWithin) {
		return true
	}
	for i := 0; n.Kind == Instruction && i < int(n.results); i++ {
		if b.choose(n.value(i)) {
			return true
		}
	}
	return false
}

// assign writes the solver's types into a tree. A value that has no one type gets that of open, if it is not nil.
func (b *builder) assign(n *Node, open []*machine.Type) {
	for i := range int(n.results) {
		types := b.universe.resolve(&b.find(n.value(i)).domain)
		if types == nil {
			types = open
		}
		if types == nil {
			n.Types = append(n.Types, nil)
		} else if i == 0 {
			n.Types = types
		} else {
			n.Types = append(n.Types, types[0])
		}
	}
	for _, kid := range n.Kids {
		b.assign(kid, open)
	}
	for _, input := range n.Inputs {
		for i := 0; input.Default && i < len(input.Nodes); i++ {
			b.assign(input.Nodes[i], b.universe.none)
		}
	}
}

// elide removes the bitconverts that change nothing, which patterns written for many types at once are full of.
func (b *builder) elide(n *Node) *Node {
	for i, kid := range n.Kids {
		n.Kids[i] = b.elide(kid)
	}
	for _, use := range n.Uses {
		for i, operand := range use.Operands {
			if operand.elided {
				use.Operands[i] = operand.Kids[0]
			}
		}
	}
	if !n.is(Op, "bitconvert") || n.Name != "" || len(n.Kids) != 1 || n.Type() == nil || n.Type() != n.Kids[0].Type() {
		return n
	}
	// A fragment of which nothing is left but its operand goes too.
	kid := n.Kids[0]
	var uses []Use
	for _, use := range n.Uses {
		if !slices.Contains(use.Operands, kid) {
			uses = append(uses, use)
		} else if use.Fragment.Predicated {
			return n
		}
	}
	if uses != nil {
		kid.Uses = append(uses, kid.Uses...)
	}
	n.elided = true
	return kid
}

func (b *builder) checkNumber(n *Node) {
	if n.Kind != Int {
		return
	}
	// The number may be written signed or unsigned.
	if width := n.Type().Bits; width > 0 && width < 64 && n.Int>>width != 0 && n.Int>>(width-1) != -1 {
		b.fail(Contradictory, "%d does not fit in %s", n.Int, n.Type().Name)
	}
}

// checkOrder finds a constant that comes before another operand of a commutative operation. The DAG never has one.
func (b *builder) checkOrder(n *Node) {
	constant := func(n *Node) bool { return n.Kind == Int || n.is(Op, "imm") || n.splat() }
	if n.Kind != Complex && len(n.Kids) > 1 && !constant(n.Kids[len(n.Kids)-1]) && slices.ContainsFunc(n.Kids, constant) && n.Has("SDNPCommutative") {
		b.fail(Unmatchable, "%s is commutative, and its constant is not its last operand", n.word())
	}
}
