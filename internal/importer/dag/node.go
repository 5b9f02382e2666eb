package dag

import (
	"iter"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/importer/machine"
)

// Type returns the type of the first result, or nil if there is none.
func (n *Node) Type() *machine.Type {
	if len(n.Types) == 0 {
		return nil
	}
	return n.Types[0]
}

// Has reports whether an Op, Intrinsic or Complex has an SDNodeProperty, such as "SDNPHasChain".
// An intrinsic has SDNPCommutative and SDNPHasChain if its own properties amount to them.
func (n *Node) Has(property string) bool { return n.symbol != nil && n.symbol.has(property) }

// All yields the node and those below it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.visit(yield) }
}

func (n *Node) visit(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, kid := range n.Kids {
		if !kid.visit(yield) {
			return false
		}
	}
	return true
}

// String writes a tree with its types, and in angle brackets its fragments: (ld<load unindexedload>:i32 addr:iPTR:$p).
func (n *Node) String() string {
	var text strings.Builder
	n.write(&text)
	return text.String()
}

func (n *Node) write(text *strings.Builder) {
	operation := len(n.Kids) > 0 || n.Kind == Instruction
	if operation {
		text.WriteString("(")
	}
	text.WriteString(n.word())
	for i, use := range n.Uses {
		if i == 0 {
			text.WriteString("<")
		} else {
			text.WriteString(" ")
		}
		text.WriteString(use.Fragment.Record.Name())
	}
	if len(n.Uses) > 0 {
		text.WriteString(">")
	}
	for _, t := range n.Types {
		if t != nil {
			text.WriteString(":" + t.Name)
		}
	}
	if n.Name != "" {
		text.WriteString(":$" + n.Name)
	}
	for i, kid := range n.Kids {
		if i > 0 {
			text.WriteString(",")
		}
		text.WriteString(" ")
		kid.write(text)
	}
	if operation {
		text.WriteString(")")
	}
}

func (n *Node) word() string {
	switch {
	case n.Kind == Int:
		return strconv.FormatInt(n.Int, 10)
	case n.Def == nil:
		return "node"
	}
	return n.Def.Name()
}

// label names a node in a fault.
func (n *Node) label() string {
	if n.Name != "" {
		return n.word() + ":$" + n.Name
	}
	return n.word()
}

func (n *Node) is(kind Kind, name string) bool { return n.Kind == kind && n.Def.Name() == name }

// splat reports whether a node is a vector of all ones or all zeros.
func (n *Node) splat() bool { return n.is(Marker, "immAllOnesV") || n.is(Marker, "immAllZerosV") }

func (n *Node) predicated() bool {
	for _, use := range n.Uses {
		if use.Fragment.Predicated {
			return true
		}
	}
	return false
}
