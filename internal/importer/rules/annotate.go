package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/machine"
)

// group is the values that opcodes and names force to have one type. One annotation serves them all.
type group struct {
	parent  *group
	members []*term // parents first
	integer bool    // some operation on it takes no pointer
	pointer bool    // some operation on it takes only a pointer
	stored  bool    // it gives the width of a store, which a does must state
	count   bool    // it is a shift's count or a lane's index, whose width changes nothing
}

func (g *group) root() *group {
	for g.parent != nil {
		g = g.parent
	}
	return g
}

func join(a, b *term) {
	if x, y := a.group.root(), b.group.root(); x != y {
		y.parent, x.integer, x.pointer, x.count = x, x.integer || y.integer, x.pointer || y.pointer, x.count && y.count
	}
}

// annotate writes on the terms the fewest types and classes from which all their types follow.
func (b *builder) annotate() {
	var values []*term
	for t := range b.root.all() {
		if !t.bare {
			values = append(append(values, t), t.results...)
		}
	}
	groups := make([]group, len(values))
	for i, t := range values {
		t.group = &groups[i]
	}
	for i, t := range values {
		if t.kind == operation && t.signature != nil {
			connect(t)
		}
		if j := slices.IndexFunc(values[:i], func(other *term) bool { return other.name == t.name }); j >= 0 && t.name != "" {
			join(values[j], t)
		}
	}
	for _, t := range values {
		g := t.group.root()
		g.members = append(g.members, t)
	}
	for i := range groups {
		if len(groups[i].members) > 0 {
			b.annotateGroup(&groups[i])
		}
	}
}

// connect joins the values of an operation that its signature gives one type.
func connect(t *term) {
	var first [mir.PointerVar + 1]*term
	add := func(v *term, p mir.Param) {
		if v.group == nil {
			return
		}
		if v.literal {
			p = mir.Param{Kind: mir.KindReg}
		}
		g := v.group.root()
		g.integer, g.pointer = g.integer || !takesPointers(t, p), g.pointer || p.Kind == mir.KindReg && p.Var == mir.PointerVar
		g.stored = t.has(mir.MayStore)
		g.count = t.has(mir.Shift) && p.Var == 1 || p.Var == 2 && (t.word == "extract_vector_elt" || t.word == "insert_vector_elt")
		if p.Kind == mir.KindReg && first[p.Var] != nil && !v.literal || v.literal && t.signature.Results[0].Var == 0 {
			join(first[p.Var], v)
		} else if p.Kind == mir.KindReg && !v.literal {
			first[p.Var] = v
		}
	}
	if len(t.signature.Results) > 0 {
		add(t, t.signature.Result(0))
		for i, r := range t.results {
			add(r, t.signature.Result(i+1))
		}
	}
	for i, arg := range t.args {
		if p, ok := t.signature.Param(i); ok {
			add(arg, p)
		}
	}
	if t.word == "copy" && len(t.args) == 1 {
		join(t, t.args[0])
	}
}

func (b *builder) annotateGroup(g *group) {
	var typ mir.Type
	address := !g.integer
	for _, t := range g.members {
		if t.typ != 0 && typ != 0 && t.typ != typ && !g.pointer {
			b.unsupported("its types are not those that the generic opcode allows", fmt.Sprint(typeWord(typ), " and ", typeWord(t.typ)))
		}
		if typ = cmp.Or(typ, t.typ); t.typ != 0 {
			address = address && b.isAddress(t)
		}
	}
	pinned := b.showClasses(g, typ, address || g.pointer)
	defer b.showRegisters(g, typ)
	switch first := g.members[0]; {
	case pinned || typ == 0 || slices.ContainsFunc(g.members, func(t *term) bool { return wordType(t.shown) != 0 }):
	case g.pointer || first.literal || first.loose && first.address:
	case g.count && first.isConstant() && first.number >= 0:
		// It may be narrower or wider than in SelectionDAG, so it must read the same at any width.
		if first.kind == leaf && (first.name != "" || len(first.conditions) > 0) {
			first.require(naturalAt(typ.Bits()), ofRule)
		}
	case address && b.showAddress(g, typ):
	default:
		if i := slices.IndexFunc(g.members, func(t *term) bool { return t.kind == operation && t.shown == "" }); i >= 0 {
			first = g.members[i]
		}
		first.shown = typeWord(typ)
	}
}

// naturalAt is the condition that a constant is no less than 0, and no more than a signed number of some width can be.
func naturalAt(bits int) string {
	if bits >= 32 {
		return "value >= 0"
	}
	return fmt.Sprint("value in 0..", 1<<(bits-1)-1)
}

// showRegisters gives a type to each leaf that could otherwise be taken for an operand of another kind.
func (b *builder) showRegisters(g *group, typ mir.Type) {
	for _, t := range g.members {
		switch {
		case !t.loose || t.kind == operation || t.class != nil || t.shown != "" || t.yields > 0:
		case t.address:
			t.shown = "p0"
		case typ != 0:
			t.shown = typeWord(typ)
		case b.pattern == nil && t.word != "":
			b.unsupported(needsTypes, "")
		}
	}
}

// showClasses settles which leaves are written with their classes, and reports whether one of those gives the whole type.
func (b *builder) showClasses(g *group, typ mir.Type, address bool) (pinned bool) {
	for _, t := range g.members {
		if !isRegister(t) {
			t.class = nil
			pinned = pinned || t.immediate() != nil && len(g.members) == 1 && !g.stored
			continue
		}
		wanted := b.placeOf(t).class
		if t.class == nil && (address || t.address) {
			t.class = wanted
		}
		switch {
		case t.class == nil:
		case !holds(t.class, typ) || t.class.Masks && !typ.IsBooleans():
			t.class = nil
		case t.class.Bits == typ.Bits() && !typ.IsVector() && !t.class.Vectors:
			pinned = true
		case t.class.Bits == typ.Bits() && (address || t.address):
			if pinned = true; !g.pointer && !t.address {
				t.require("lanes(root) == 1", ofRule)
			}
		case wanted != nil && wanted.Bank == t.class.Bank && (t.class.Bits != typ.Bits() || t == g.members[0]):
			t.class = nil // the instruction that takes it gives the bank
		case t.class.Bits != typ.Bits():
			t.shown = typeWord(typ)
		}
	}
	return pinned
}

// showAddress gives a group a width in a way that pointers have too, and reports whether it could.
func (b *builder) showAddress(g *group, typ mir.Type) bool {
	first := g.members[0]
	var class *machine.Class
	if first == b.root && b.pattern != nil {
		class = b.resultClass()
	}
	switch {
	case class != nil && class.Bits == typ.Bits() && first.yields > 0 && !class.Vectors: // the instruction's result says it
	case class != nil && class.Bits == typ.Bits() && first.kind == operation:
		if first.shown = class.Name; class.Vectors {
			first.require("lanes(root) == 1", ofRule)
		}
	case first.kind == operation && !isCall(first.word) || isRegister(first) && b.pattern == nil:
		first.require(fmt.Sprintf("bits(root) == %d && lanes(root) == 1", typ.Bits()), ofRule)
	default:
		return false
	}
	return true
}
