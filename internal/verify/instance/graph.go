package instance

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// node is an instruction.
type node struct {
	op       mir.Opcode
	sig      *mir.Signature
	defs     int
	operands []*value // with the results
	same     *node    // the one that stands for it
	checks   checks

	least  int        // how many operands a check says that it has
	open   bool       // or more
	repeat *value     // what those are, if they are all one
	makers mir.Opcode // or what defines each
	holes  bool       // some of them can be undefined instead
	folded bool
	allows mir.Flags
	state  uint8
}

// value is an operand, or all that are one register.
type value struct {
	kind      mir.Kind
	name      string
	def       *node
	class     *class
	same      *value
	checks    checks
	intrinsic string
	called    bool // an abstract fragment takes it
	truth     bool // and says that it is 0 or 1
}

func (n *node) find() *node {
	for n.same != nil {
		n = n.same
	}
	return n
}

func (n *node) is(ops ...mir.Opcode) bool { return n != nil && slices.Contains(ops, n.op) }

func (n *node) operand(i int) *value {
	for n = n.find(); len(n.operands) <= i; {
		n.operands = append(n.operands, new(value))
	}
	return n.operands[i].find()
}

func (v *value) find() *value {
	for v.same != nil {
		v = v.same
	}
	return v
}

func (v *value) label() string { return cmp.Or(v.name, "$_") }

func (v *value) setKind(k mir.Kind) {
	require(v.kind == mir.KindNone || k == mir.KindNone || v.kind == k)
	v.kind = max(v.kind, k)
}

// unify makes two operands one. Two constants that are equal pass for one register too, and differ from it only in their uses.
func unify(v, w *value) {
	if v, w = v.find(), w.find(); v == w {
		return
	}
	v.setKind(w.kind)
	v.called, v.truth = v.called || w.called, v.truth || w.truth
	w.same, v.checks, v.name, v.intrinsic = v, append(v.checks, w.checks...), cmp.Or(v.name, w.name), cmp.Or(v.intrinsic, w.intrinsic)
	if v.def == nil || w.def == nil {
		v.def = cmp.Or(v.def, w.def)
		return
	}
	n, other := v.def.find(), w.def.find()
	if n == other {
		return
	}
	require(n.op == other.op && n.defs == other.defs)
	if n.open || other.open {
		semantics.Refuse("it compares two instructions that have any number of operands")
	}
	require(n.least == other.least)
	other.same, n.checks, n.folded = n, append(n.checks, other.checks...), n.folded || other.folded
	for i, o := range other.operands {
		unify(n.operand(i), o)
	}
}

// param returns what the signature says of an operand, counted with the results.
func (n *node) param(i int) (p mir.Param) {
	if i < n.defs {
		return n.sig.Result(i)
	} else if n.sig != nil {
		p, _ = n.sig.Param(i - n.defs)
	}
	return p
}
