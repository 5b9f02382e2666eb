package dag

import (
	"slices"

	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/td/tablegen"
)

// TableGen types the alternatives of a record together, so one may lean on another: an overloaded intrinsic takes
// the types that its operands have beside it, under a node with a strict profile. Few do, so each alternative is
// typed alone first.

// A place is where a node is written, whichever alternative it ends up in: as an operand in the use of a fragment.
// The zero place is the root.
type place struct {
	call  tablegen.Value
	index int
}

type placed struct {
	place
	node *Node
}

// agreed has the type that each place has in all the alternatives that were typed, and nil where they differ.
func agreed(nodes []placed) map[place]*machine.Type {
	types := map[place]*machine.Type{}
	for _, p := range nodes {
		if t, seen := types[p.place]; !seen {
			types[p.place] = p.node.Type()
		} else if t != p.node.Type() {
			types[p.place] = nil
		}
	}
	return types
}

// borrow gives the open values of this alternative the types that they have in the others.
func (b *builder) borrow() {
	if b.siblings == nil {
		return
	}
	for _, p := range b.places {
		if t := b.siblings[p.place]; t != nil && p.node.results > 0 && !b.find(p.node.variable).settled() {
			b.restrict(p.node.variable, b.universe.of(t))
		}
	}
	b.solve()
}

func anyAmbiguous(patterns []*Pattern) bool {
	return slices.ContainsFunc(patterns, func(p *Pattern) bool { return p.Fault != nil && p.Fault.Kind == Ambiguous })
}
