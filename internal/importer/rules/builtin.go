package rules

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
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
		return b.register(from)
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
			texts = append(texts, b.register(b.operand(pair[0], place{class: partClass(class, index, b.lowLevel(pair[0].Type()))})).text, index.Name)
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
	case o.kind == physical || o.kind == constant || o.kind == yielded && (o.term.kind == share || o.term.yields != 1):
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
	class := partClass(whole, index, b.lowLevel(n.Type()))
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
		t.class = partClass(class, index, t.typ)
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
// It keeps near the first hint that allows it.
func (b *builder) classFor(n *dag.Node, index *machine.SubReg, hints ...*machine.Class) *machine.Class {
	typ := b.lowLevel(n.Type())
	fits := func(c *machine.Class) bool {
		return c != nil && (typ == 0 || holds(c, typ)) && (index == nil || len(parts(c, index)) == len(c.Members))
	}
	for _, hint := range hints[:1] {
		if fits(hint) {
			return hint
		}
	}
	key := classKey{n.Type(), index, nil}
	if i := slices.IndexFunc(hints, func(c *machine.Class) bool { return c != nil }); i >= 0 {
		key.bank = hints[i].Bank
	}
	best, known := b.classes[key]
	if !known {
		// A class of the right bank is best, then one that lists the type, and then the largest.
		score := func(c *machine.Class) []int {
			return []int{count(c.Bank == key.bank), count(slices.Contains(c.Types, key.typ)), count(c.Bits == typ.Bits()), len(c.Members)}
		}
		for _, c := range b.Machine.Classes {
			if typ != 0 && usable(c) != nil && c.Allocatable && fits(c) && (best == nil || slices.Compare(score(c), score(best)) > 0) {
				best = c
			}
		}
		b.classes[key] = best
	}
	if best == nil {
		b.misfit(lostClass, n.String())
		return new(machine.Class)
	}
	return best
}

// classKey is a question to classFor.
type classKey struct {
	typ   *machine.Type
	index *machine.SubReg
	bank  *machine.Bank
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

// partClass returns the class that holds a type and has the most of the parts of a class at an index, or nil.
func partClass(whole *machine.Class, index *machine.SubReg, typ mir.Type) (best *machine.Class) {
	votes := map[*machine.Class]int{}
	score := func(c *machine.Class) []int {
		return []int{count(c.Bits == typ.Bits()), count(c.Vectors || c.Masks || !typ.IsVector()), votes[c], -len(c.Members)}
	}
	registers := parts(whole, index)
	for _, r := range registers {
		for _, c := range r.Classes {
			votes[c]++
		}
	}
	for _, r := range registers {
		for _, c := range r.Classes {
			if usable(c) != nil && c.Allocatable && (typ == 0 || holds(c, typ)) && c != best && (best == nil || slices.Compare(score(c), score(best)) > 0) {
				best = c
			}
		}
	}
	return best
}
