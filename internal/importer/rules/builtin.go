package rules

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
)

// builtin translates an instruction that every target has.
func (b *builder) builtin(n *dag.Node, at place) operand {
	name, kids := n.Def.Name(), n.Kids
	switch {
	case name == "IMPLICIT_DEF" && len(kids) == 0:
		class := b.classFor(n, nil, at.class)
		return operand{text: call(classed(name, class)), class: class}
	case name == "COPY" && len(kids) == 1:
		from := b.operand(kids[0], at)
		if from.kind == physical {
			return operand{text: call(name, from.text), class: from.class}
		}
		if from = b.register(from); b.lowLevel(kids[0].Type()).Bits() != b.lowLevel(n.Type()).Bits() {
			class := b.classFor(n, nil, at.class, from.class)
			return operand{text: call("COPY_TO_REGCLASS", from.text, class.Name), class: class}
		}
		return from
	case name == "COPY_TO_REGCLASS" && len(kids) == 2:
		class := b.namedClass(kids[1])
		from := b.register(b.operand(kids[0], place{class: class}))
		return operand{text: call(name, from.text, class.Name), class: class}
	case name == "EXTRACT_SUBREG" && len(kids) == 2:
		return b.extract(n, at)
	case (name == "INSERT_SUBREG" || name == "SUBREG_TO_REG") && len(kids) == 3:
		return b.insert(n, at)
	case name == "REG_SEQUENCE" && len(kids)%2 == 1:
		class := b.namedClass(kids[0])
		var texts []string
		for pair := range slices.Chunk(kids[1:], 2) {
			index := b.index(pair[1])
			texts = append(texts, b.register(b.operand(pair[0], place{class: b.partClass(class, index, pair[0].Type())})).text, index.Name)
		}
		return operand{text: call(classed(name, class), texts...), class: class}
	}
	b.lack(Unsupported, "it emits one of LLVM's own pseudo-instructions", n.Def, name)
	for _, kid := range kids {
		b.operand(kid, place{})
	}
	return operand{}
}

func classed(name string, class *machine.Class) string { return name + ":" + class.Name }

// register returns an operand as a virtual register.
func (b *builder) register(o operand) operand {
	switch {
	case o.kind == physical && o.class != nil:
		return operand{text: call("COPY", o.text), class: o.class}
	case o.kind == physical || o.kind == constant || o.kind == yielded && o.term.yields != 1:
		b.misfit("it copies something that is in no register", "")
	}
	return o
}

const lostClass = "it needs a register class that is left out, or is in no bank"

func (b *builder) namedClass(n *dag.Node) *machine.Class {
	class := usable(b.Machine.Class(n.Def))
	if class == nil {
		b.unsupported(lostClass, n.String())
		return new(machine.Class)
	}
	return class
}

func (b *builder) index(n *dag.Node) *machine.SubReg {
	index := b.Machine.SubReg(n.Def)
	if index == nil || index.LeftOut != "" {
		b.unsupported("it needs a sub-register index that is computed or left out", n.String())
		return new(machine.SubReg)
	}
	return index
}

func (b *builder) extract(n *dag.Node, at place) operand {
	index := b.index(n.Kids[1])
	from := b.register(b.operand(n.Kids[0], place{}))
	whole := b.classFor(n.Kids[0], index, from.class)
	if t := from.term; t != nil && isRegister(t) && t.class == nil && whole.Bank != nil {
		t.class = whole
	}
	class := b.partClass(whole, index, n.Type())
	if class == nil {
		b.misfit(lostClass, index.Name)
		return operand{}
	}
	if at.class != nil && at.class.Bank == class.Bank && at.class.Bits == class.Bits && hasAll(at.class, parts(whole, index)) {
		class = at.class
	}
	return operand{text: call(classed(n.Def.Name(), class), from.text, index.Name), class: class}
}

func (b *builder) insert(n *dag.Node, at place) operand {
	index := b.index(n.Kids[2])
	part := b.register(b.operand(n.Kids[1], place{}))
	near := at.class
	if n.Def.Name() == "INSERT_SUBREG" {
		near = cmp.Or(b.classOf(n.Kids[0]), near)
	}
	class := b.classFor(n, index, near, part.class)
	if t := part.term; t != nil && isRegister(t) && t.class == nil {
		t.class = b.partClass(class, index, t.source)
	}
	first := b.operand(n.Kids[0], place{class: class})
	if n.Def.Name() == "INSERT_SUBREG" {
		first = b.register(first)
		if t := first.term; t != nil && isRegister(t) && t.class == nil && class.Bank != nil {
			t.class = class
		}
	} else if first.kind != constant {
		b.misfit("its result has something that is no operand", n.Kids[0].String())
	}
	return operand{text: call(classed(n.Def.Name(), class), first.text, part.text, index.Name), class: class}
}

// classFor returns a class for the value of a node, whose registers have a part at some index unless that is nil.
// It is the first hint if that will do, and otherwise in the bank of a hint if it can be.
func (b *builder) classFor(n *dag.Node, index *machine.SubReg, hints ...*machine.Class) *machine.Class {
	key := classKey{typ: n.Type(), index: index, near: cmp.Or(hints...)}
	key.wanted = key.near == hints[0]
	class := b.bestClass(key)
	if class == nil {
		b.misfit(lostClass, n.String())
		return new(machine.Class)
	}
	return class
}

// classKey is a question about classes.
type classKey struct {
	typ    *machine.Type
	index  *machine.SubReg
	near   *machine.Class
	wanted bool // near is best, if it will do
	part   bool // it asks for the class of the parts of near
}

func (b *builder) bestClass(key classKey) *machine.Class {
	best, known := b.classes[key]
	if known {
		return best
	}
	typ := b.lowLevel(key.typ)
	var inner []*machine.Register
	if key.part {
		inner = parts(key.near, key.index)
	}
	var top []int
	for _, c := range b.Machine.Classes {
		if usable(c) == nil || typ != 0 && !holds(c, typ) || c != key.near && !c.Allocatable {
			continue
		}
		// A bank's default goes before a larger class, which may hold odd registers.
		first := slices.IndexFunc(c.Bank.Classes, func(other *machine.Class) bool { return other.Bits == c.Bits })
		score := []int{
			count(c == key.near && key.wanted), count(key.near != nil && c.Bank == key.near.Bank), count(slices.Contains(c.Types, key.typ)),
			count(key.near == nil && key.index == nil && slices.Index(c.Types, key.typ) == 0), // it is a home of that type
			count(c.Bits == typ.Bits()), count(first >= 0 && c.Bank.Classes[first] == c), len(c.Members),
		}
		if key.part {
			held := len(slices.DeleteFunc(slices.Clone(inner), func(r *machine.Register) bool { return !slices.Contains(r.Classes, c) }))
			if score = []int{count(c.Bits == typ.Bits()), count(c.Vectors || c.Masks || !typ.IsVector()), held, -len(c.Members)}; held == 0 {
				continue
			}
		} else if typ == 0 && score[0] == 0 || key.index != nil && len(parts(c, key.index)) < len(c.Members) {
			continue
		}
		if slices.Compare(score, top) > 0 {
			best, top = c, score
		}
	}
	b.classes[key] = best
	return best
}

// partClass returns the class that holds a type and has the most of the parts of a class at an index, or nil.
func (b *builder) partClass(whole *machine.Class, index *machine.SubReg, typ *machine.Type) *machine.Class {
	return b.bestClass(classKey{typ: typ, index: index, near: whole, part: true})
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// parts returns what the registers of a class have at an index.
func parts(class *machine.Class, index *machine.SubReg) []*machine.Register {
	var list []*machine.Register
	for _, r := range class.Members {
		if i := slices.IndexFunc(r.Subs, func(s machine.Sub) bool { return s.Index == index }); i >= 0 {
			list = append(list, r.Subs[i].Register)
		}
	}
	return list
}

func hasAll(class *machine.Class, registers []*machine.Register) bool {
	return !slices.ContainsFunc(registers, func(r *machine.Register) bool { return !slices.Contains(r.Classes, class) })
}
