package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
)

// place is what a result wants of an operand.
type place struct {
	class     *machine.Class
	immediate bool
}

// emission is an instruction of the target in an emit.
type emission struct {
	instruction *machine.Instruction
	operands    []string          // as written, for each of Ins
	fragments   map[string]string // by the names of the operands that a complex pattern fills alone
}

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

func placeOf(part *machine.Part) place {
	if part == nil {
		return place{}
	}
	return place{usable(part.Class), part.Class == nil && part.Record.Name() != "unknown" && !part.Record.IsA("RegisterClass")}
}

// inputs calls visit for each node that an instruction is given, with the index of its operand and its first part.
func (b *builder) inputs(n *dag.Node, in *machine.Instruction, visit func(i int, node *dag.Node, part *machine.Part)) {
	for i, input := range n.Inputs {
		for j, node := range input.Nodes {
			var part *machine.Part
			if i < len(in.Ins) && j < len(in.Ins[i].Parts) {
				part = &in.Ins[i].Parts[j]
			}
			visit(i, node, part)
		}
	}
}

// survey finds where a result puts each name.
func (b *builder) survey(n *dag.Node, at place) {
	switch in := b.Machine.Instruction(n.Def); {
	case n.Kind == dag.Transform:
		for _, kid := range n.Kids {
			b.survey(kid, place{immediate: true})
		}
	case n.Kind == dag.Instruction && in != nil:
		b.inputs(n, in, func(_ int, node *dag.Node, part *machine.Part) { b.survey(node, placeOf(part)) })
	case n.Kind == dag.Instruction:
		for _, kid := range n.Kids {
			b.survey(kid, place{})
		}
	case n.Name != "" && b.places[n.Name] == place{}:
		b.places[n.Name] = at
	}
}

func (b *builder) placeOf(t *term) place {
	return b.places[strings.TrimSuffix(t.name, "_")]
}

// resultClass returns the class in which the result leaves the root's value, or nil if it does not say.
func (b *builder) resultClass() *machine.Class { return b.classOf(b.pattern.Result) }

func (b *builder) classOf(n *dag.Node) *machine.Class {
	in := b.Machine.Instruction(n.Def)
	switch {
	case n.Kind == dag.Value:
		return usable(b.Machine.Class(n.Def))
	case n.Kind != dag.Instruction:
	case in != nil && len(in.Outs) > 0 && len(in.Outs[0].Parts) > 0:
		return usable(in.Outs[0].Parts[0].Class)
	case in != nil && len(in.Defs) > 0:
		return usable(in.Defs[0].Class)
	case in == nil:
		if i := slices.IndexFunc(n.Kids, func(kid *dag.Node) bool { return kid.Kind == dag.Class }); i >= 0 {
			return usable(b.Machine.Class(n.Kids[i].Def))
		}
	}
	return nil
}

// emitAll translates the result.
func (b *builder) emitAll() {
	p := b.pattern
	b.family = b.root.word
	if b.root.signature != nil {
		b.family = b.root.signature.Name
	}
	results := b.bindResults()
	top := b.operand(p.Result, place{})
	switch b.emit = []string{top.text}; {
	case len(results) > 0:
		b.emit[0] = withResults(top.text, results...)
	case top.kind == physical:
		b.emit[0] = call("COPY", top.text)
	case top.kind == constant || top.kind == either && top.term == b.root || top.term != nil && top.term.literal:
		b.misfit("its result is no instruction", "")
	}
	if class := b.resultClass(); class != nil && results == nil && p.Result.Kind == dag.Instruction && b.root.typ != 0 && !holds(class, b.root.typ) && b.defines() {
		b.misfit("its result is in a class that does not hold its type", class.Name)
	}
	b.shareRepeats()
	b.nameParts()
	for t := range b.root.all() {
		if t.passed > 0 && t.kind == operation && (t == b.root || carriesLoad(t)) {
			b.misfit("its result uses a value that it also replaces", "$"+t.name)
		}
	}
}

// withResults returns the pattern of an instruction with names for its results.
func withResults(pattern string, names ...string) string {
	end := strings.IndexAny(pattern, " )")
	return pattern[:end] + ":$" + strings.Join(names, ":$") + pattern[end:]
}

// shareRepeats emits only once what the result has several times, as SelectionDAG does.
func (b *builder) shareRepeats() {
	if len(b.written) < 3 || len(b.lacks) > 0 {
		return
	}
	slices.SortStableFunc(b.written, func(x, y string) int { return len(y) - len(x) })
	for _, text := range b.written {
		uses := 0
		for _, statement := range b.emit {
			uses += strings.Count(statement, text)
		}
		if uses < 2 || strings.HasPrefix(text, "(IMPLICIT_DEF") {
			continue
		}
		name := b.fresh("shared")
		for i := range b.emit {
			b.emit[i] = strings.ReplaceAll(b.emit[i], text, "$"+name)
		}
		b.emit = slices.Insert(b.emit, 0, withResults(text, name))
	}
}

// note records an instruction of the result, and reports whether it is the first like it.
func (b *builder) note(o operand) bool {
	first := o.term == nil && strings.HasPrefix(o.text, "(") && !slices.Contains(b.written, o.text)
	if first {
		b.written = append(b.written, o.text)
	}
	return first
}

func carriesLoad(t *term) bool {
	return t.has(mir.MayLoad) || slices.ContainsFunc(t.args, carriesLoad)
}

// defines reports whether the root has a value that the result must give.
func (b *builder) defines() bool {
	return b.root.source != nil && (b.root.signature == nil || len(b.root.signature.Results) > 0) && !slices.Contains(b.asked(b.root), "hasNoUse(root)")
}

// bindResults returns the names to write after the top instruction, or nil if its first result is simply the root's.
func (b *builder) bindResults() []string {
	p, in := b.pattern, b.Machine.Instruction(b.pattern.Result.Def)
	values := append([]*term{b.root}, b.root.results...)
	if !b.defines() && (b.root.source == nil || in != nil && len(in.Outs) == 0) {
		return nil
	}
	if in == nil || p.Result.Kind != dag.Instruction {
		if len(values) > 1 {
			b.misfit(moreResults, "")
		}
		return nil
	}
	var names []string
	for i, value := range values {
		at := i
		if i < len(p.Outputs) && p.Outputs[i].Register != nil {
			if at = slices.Index(in.Defs, b.Machine.Register(p.Outputs[i].Register)); at >= 0 {
				at += len(in.Outs)
			}
		} else if i < len(p.Outputs) {
			at = slices.IndexFunc(in.Outs, func(o *machine.Operand) bool { return o.Name == p.Outputs[i].Name })
		}
		switch {
		case at < 0 || at >= len(in.Outs)+len(in.Defs):
			b.unsupported(moreResults, "")
			return nil
		case at >= len(in.Outs) && usable(in.Defs[at-len(in.Outs)].Class) == nil:
			b.unsupported(usesFlags, in.Defs[at-len(in.Outs)].Name)
			return nil
		case at == 0 && len(values) == 1:
			return nil
		}
		for len(names) <= at {
			names = append(names, "_")
		}
		names[at] = b.nameOf(value, "result")
	}
	return names
}

const moreResults = "its source has more results than its instruction"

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

// checkSupplied notes a register of the source that no instruction of the result reads.
func (b *builder) checkSupplied() {
	for key, t := range b.bound {
		if strings.HasPrefix(key, "%") && t.passed == 0 {
			b.misfit("it gives a value to a register that its instruction does not read", "")
		}
	}
}
