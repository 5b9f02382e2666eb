package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
)

// The operands of a result: what the source matched, transforms of that, and instructions.

// operand is a translated part of a result.
type operand struct {
	text  string
	kind  operandKind
	class *machine.Class // of a register, if it is known
	term  *term          // if it is matched
}

type operandKind uint8

const (
	virtual operandKind = iota
	physical
	constant // or anything else that is no register
	either   // a constant of which the match has a register too
	yielded
	piece // one of the operands that a complex pattern yields, of a kind that only its fragment knows
)

func (b *builder) operand(n *dag.Node, at place) operand {
	b.mention(n.Def)
	switch {
	case n.Kind == dag.Instruction && b.Machine.Instruction(n.Def) != nil:
		return b.instruction(n, b.Machine.Instruction(n.Def))
	case n.Kind == dag.Instruction:
		o := b.builtin(n, at)
		b.note(o)
		return o
	case n.Kind == dag.Transform && len(n.Kids) == 1:
		return b.transformed(n)
	case n.Kind == dag.Int:
		return operand{text: strconv.FormatInt(n.Int, 10), kind: constant}
	case n.Kind == dag.Register:
		r := b.Machine.Register(n.Def)
		if r == nil || r.LeftOut != "" {
			b.unsupported("it names a register that is left out", n.Def.Name())
			return operand{kind: physical}
		}
		return operand{text: r.Name, kind: physical, class: usable(r.Class)}
	case n.Kind == dag.Marker && n.Def.Name() == "zero_reg":
		return operand{text: "noreg", kind: physical}
	case n.Kind == dag.Marker && n.Def.Name() == "undef_tied_input" && at.class != nil:
		return operand{text: "(IMPLICIT_DEF)", class: at.class}
	case n.Name != "":
		return b.matched(n.Name)
	}
	b.unsupported("its result has something that is no operand", n.String())
	return operand{}
}

// matched returns what the source binds to a name.
func (b *builder) matched(name string) operand {
	t := b.bound[name]
	switch {
	case t == nil || t.kind == word || t.predicate:
		b.misfit("its result needs an operand that generic MIR does not have", "$"+name)
		return operand{kind: either}
	case t.kind == share:
		return b.part(t, name)
	case t.kind == number && (t.bare || b.places[name].class == nil):
		return operand{text: strconv.FormatInt(t.number, 10), kind: constant}
	case t.is("jump_table") || t.is("block_addr"):
		t = t.args[0]
	}
	if t.name == "" && t.kind == operation {
		t.name = spell(name)
	}
	t.passed++
	o := operand{text: "$" + b.nameOf(t, name), term: t, class: t.class}
	switch {
	case t.yields > 0:
		o.kind = yielded
	case t.bare || t.literal:
		o.kind = constant
	case t.kind == leaf && (makers[t.word] != "" || t.word == "splat"):
		o.kind = either
	}
	return o
}

func (b *builder) transformed(n *dag.Node) operand {
	t := b.bound[n.Kids[0].Name]
	key := typedRecord{n.Def, n.Kids[0].Type(), t == nil || t.isConstant() || t.word == "fimm"}
	if t != nil && t.source != nil && (key.at == nil || !t.isConstant()) {
		key.at = t.source
	}
	// SelectionDAG needs a transform to make an operand of a stack object.
	if t != nil && t.word == "frame" && strings.Contains(n.Def.Field("XFormFunction").Text(), "getTargetFrameIndex(") {
		return b.operand(n.Kids[0], place{})
	}
	found := b.transform(key)
	if found.failure != "" {
		b.lack(Transform, n.Def.Name(), n.Def, found.failure)
	}
	if t != nil && t.kind == operation && t.node != nil && len(t.node.Kids) > 0 {
		return b.computed(n, b.aboutLast(found.text, t.node))
	}
	if t != nil && t.predicate {
		return b.computed(n, about(found.text, b.nameOf(t, "predicate")))
	}
	in := b.operand(n.Kids[0], place{immediate: true})
	if found.text == "value" {
		return in
	}
	argument := strings.TrimPrefix(in.text, "$")
	if t := in.term; in.kind == physical || in.kind == virtual || in.kind == yielded || in.kind == piece {
		b.misfit("it transforms something that is not matched as it is", n.Def.Name())
	} else if t != nil && (t.kind == computed || t.word == "splat") {
		argument = wrap(argument, b.lowLevel(key.at).Bits())
	}
	return b.computed(n, about(found.text, enclose(argument)))
}

// computed returns the let for the value of a transform.
func (b *builder) computed(n *dag.Node, expression string) operand {
	i := slices.IndexFunc(b.lets, func(let [2]string) bool { return let[1] == expression })
	if i < 0 {
		hint := n.Def.Name()
		if n.Def.Anonymous() {
			hint = "computed"
		}
		i, b.lets = len(b.lets), append(b.lets, [2]string{b.fresh(hint), expression})
	}
	return operand{text: "$" + b.lets[i][0], kind: constant}
}

func (b *builder) instruction(n *dag.Node, in *machine.Instruction) operand {
	if in.LeftOut != "" {
		b.lack(Unsupported, "its instruction is left out", in.Record, in.Name+": "+in.LeftOut)
	}
	e := emission{instruction: in, operands: make([]string, len(in.Ins))}
	var texts []string
	given, passed := 0, 0
	b.inputs(n, in, func(i int, node *dag.Node, part *machine.Part) {
		if passed > 0 {
			passed--
			return
		}
		var o operand
		if whole := b.wholeFrom(n, node); whole != nil {
			o, passed = operand{text: "$" + b.nameOf(whole, "parts"), kind: yielded, term: whole}, whole.parts-1
		} else {
			o = b.operand(node, placeOf(part))
		}
		if given++; o.kind == yielded {
			given += o.term.yields - 1
		}
		if texts = append(texts, b.fit(o, part, node)); i < len(in.Ins) {
			e.note(i, o, len(n.Inputs[i].Nodes))
		}
	})
	for _, o := range in.Ins {
		given -= len(o.Parts)
	}
	if given != 0 {
		b.unsupported("its instruction is given a variable number of operands", in.Name)
	}
	texts = append(texts, b.fixed(in)...)
	result := operand{text: call(in.Name, texts...), class: b.classOf(n)}
	if b.note(result) {
		b.emitted, b.cost = append(b.emitted, e), b.cost+1
		// LLVM counts an instruction that C++ expands as eleven.
		b.weight += 1 + 10*count(in.Record.Field("usesCustomInserter").Bool())
		b.size += int(in.Record.Field("CodeSize").Int())
	}
	if n != b.pattern.Result && b.classOf(n) == nil {
		b.unsupported("it passes on the result of an instruction that has none in a class", in.Name)
	}
	return result
}

// note records what fills an operand, which is one of so many nodes.
func (e *emission) note(i int, o operand, nodes int) {
	if nodes == 1 {
		e.operands[i] = o.text
	}
	if own := e.instruction.Ins[i]; o.kind == yielded && o.term.yields == len(own.Parts) {
		if e.operands[i] = o.text; e.fragments == nil {
			e.fragments = map[string]string{}
		}
		e.fragments[own.Name] = o.term.word
	}
}

// fixed returns the values for the registers that an instruction reads.
func (b *builder) fixed(in *machine.Instruction) (texts []string) {
	for _, r := range in.Fixed {
		if t := b.bound[registerKey(r)]; t != nil {
			t.passed++
			texts = append(texts, "$"+t.name)
		} else if slices.Contains(b.supplied[in], r) || b.isGlued() {
			b.unsupported("its instruction reads a register to which it gives no value", r.Name)
		}
	}
	return texts
}

// isGlued reports whether the source takes something through glue, which generic MIR does not show.
func (b *builder) isGlued() bool {
	for n := range b.pattern.Source.All() {
		if (n.Has("SDNPInGlue") || n.Has("SDNPOptInGlue")) && b.equivalents[n.Def] == nil {
			return true
		}
	}
	return false
}

const constantForRegister = "it puts a constant into an operand that takes a register"

// fit returns an operand in a form that its place takes.
func (b *builder) fit(o operand, part *machine.Part, n *dag.Node) string {
	switch {
	case part == nil || o.kind == yielded || o.kind == piece || o.kind == physical:
	case part.Class == nil && o.kind == virtual:
		b.misfit("it puts a register into an operand that has no class", part.Record.Name())
	case part.Class == nil:
	case o.kind == constant && (n.Kind == dag.Int || n.Kind == dag.Transform && o.term == nil):
		b.unsupported(constantForRegister, part.Record.Name())
	case o.kind == constant && (o.term == nil || o.term.word != "frame"):
		b.misfit(constantForRegister, part.Record.Name())
	case o.term != nil && o.term.typ != 0 && o.term.word != "frame" && !holds(part.Class, o.term.typ),
		o.term == nil && o.class != nil && o.class.Bits != part.Class.Bits:
		if typ := b.lowLevel(n.Type()); typ == 0 || !holds(part.Class, typ) {
			b.misfit("it puts a value into a class that does not hold its type", part.Class.Name)
		}
		return call("COPY_TO_REGCLASS", o.text, part.Class.Name)
	}
	return o.text
}

func call(name string, operands ...string) string {
	if len(operands) == 0 {
		return "(" + name + ")"
	}
	return "(" + name + " " + strings.Join(operands, ", ") + ")"
}
