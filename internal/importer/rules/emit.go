package rules

import (
	"slices"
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

// checkSupplied notes a register of the source that no instruction of the result reads.
func (b *builder) checkSupplied() {
	for key, t := range b.bound {
		if strings.HasPrefix(key, "%") && t.passed == 0 {
			b.misfit("it gives a value to a register that its instruction does not read", "")
		}
	}
}
