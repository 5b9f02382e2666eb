package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/td/tablegen"
)

// formsKey is a node at some types.
type formsKey struct {
	record  *tablegen.Record
	generic bool
	types   [8]*machine.Type // of its result and its operands
}

func (b *builder) formsOf(m *mapping.Mapping, record *tablegen.Record, name string, n *dag.Node, operands []*dag.Node) []*mapping.Form {
	key := formsKey{record: record, generic: m == b.generic, types: [8]*machine.Type{n.Type()}}
	short := len(operands) < len(key.types)
	for i := 0; short && i < len(operands); i++ {
		key.types[i+1] = operands[i].Type()
	}
	forms, known := b.forms[key]
	if !known || !short {
		types := make([]mapping.Type, len(operands))
		for i, operand := range operands {
			types[i] = b.placeholders(operand.Type())
		}
		if forms = m.Node(name, b.placeholders(n.Type()), types); short {
			b.forms[key] = forms
		}
	}
	return forms
}

// mapped translates a node, or a fragment that is rooted at it, as the author's mapping says.
func (b *builder) mapped(record *tablegen.Record, n *dag.Node, operands []*dag.Node, at slot) *term {
	if b.pattern == nil || slices.Contains(operands, n) || slices.Contains(operands, nil) {
		b.unsupported("it has a mapped fragment that drops an operand, or is one", record.Name())
		return b.typed(leaf, "", n)
	}
	if n.Type() == nil || !n.Type().Scalable {
		if forms := b.formsOf(b.Mapping, record, record.Name(), n, operands); len(forms) > 0 {
			return b.instantiate(forms[b.choose(len(forms))], n, operands, at)
		}
	}
	b.lack(Node, record.Name(), record, "no entry of the mapping applies at its types")
	return b.unknown(n, operands)
}

// instance is one use of a form.
type instance struct {
	*builder
	form     *mapping.Form
	operands []*dag.Node
	own      map[string]*term // by the form's names
}

// instantiate returns the match of a form, with the operands in their places.
func (b *builder) instantiate(form *mapping.Form, n *dag.Node, operands []*dag.Node, at slot) *term {
	in := instance{b, form, operands, map[string]*term{}}
	t := in.term(form.Match, at)
	if in.operandOf(form.Match) != nil {
		b.transparent(t)
	} else if t.recast = true; t.kind != word && !t.bare {
		t.source, t.typ = n.Type(), cmp.Or(t.typ, b.typeOf(n.Type()))
	}
	var lets []mapping.Let
	for _, let := range form.Lets {
		if !in.shorten(let) {
			lets = append(lets, let)
		}
	}
	rename := func(text string) string {
		return mapping.Rename(text, func(name string) string {
			if name == "root" && at.root && t.kind == operation {
				return name
			} else if name == "root" {
				return b.nameOf(t, t.word)
			} else if own := in.own[name]; own != nil {
				return b.nameOf(own, name)
			}
			return name
		})
	}
	for _, let := range lets {
		in.compute(in.own[let.Name.Value], rename(let.Is.Value), in.operand(let.Name.Value))
	}
	for _, where := range form.Where {
		for _, part := range conjuncts(where.Value) {
			if isAboutRoot(part, in.own) {
				t.require(part, ofRule)
			} else {
				b.demand(rename(part))
			}
		}
	}
	for _, feature := range form.Requires {
		if !slices.Contains(b.requires, feature.Value) {
			b.requires = append(b.requires, feature.Value)
		}
	}
	return t
}

// shorten declares a let. If that is only a number, or another name for a constant, it needs no line in the rule, and
// shorten reports true.
func (in instance) shorten(let mapping.Let) bool {
	name, text := let.Name.Value, strings.TrimSpace(let.Is.Value)
	operand, alias := in.operand(name), in.own[text]
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		in.own[name] = in.keep(term{kind: number, number: n, bare: true})
	} else if alias != nil && alias.kind == leaf && alias.isConstant() && operand != nil && !hasConditions(operand) && in.places[operand.Name] == (place{immediate: true}) {
		in.own[name] = alias
	} else if operand != nil && operand.Name != "" && in.bound[operand.Name] == nil {
		in.own[name] = in.keep(term{kind: computed, name: spell(operand.Name), bare: true})
		return false
	} else {
		in.own[name] = in.keep(term{kind: computed, name: in.fresh(name), bare: true})
		return false
	}
	if operand != nil {
		in.give(in.own[name], operand)
	}
	return true
}

// isAboutRoot reports whether a condition reads the root of a form, and none of its other names.
func isAboutRoot(text string, own map[string]*term) bool {
	root, other := false, false
	mapping.Rename(text, func(name string) string {
		root, other = root || name == "root", other || own[name] != nil
		return name
	})
	return root && !other
}

func (in instance) operand(name string) *dag.Node {
	if i := slices.Index(in.form.Operands, name); i >= 0 && name != "_" {
		return in.operands[i]
	}
	return nil
}

func (in instance) operandOf(p *model.Pattern) *dag.Node {
	if p.Kind != model.Named {
		return nil
	}
	return in.operand(p.Name)
}

func (in instance) term(p *model.Pattern, at slot) *term {
	switch p.Kind {
	case model.Integer:
		return in.keep(term{kind: number, number: p.Int, bare: at.isImmediate(), recast: true})
	case model.Word:
		if p.Word == "zeros" || p.Word == "ones" {
			return in.keep(term{kind: leaf, word: p.Word, recast: true})
		}
		return in.keep(term{kind: word, word: p.Word, bare: at.isImmediate(), recast: true})
	case model.Named:
		return in.leaf(p, at)
	}
	t := in.keep(term{word: p.Word, signature: in.signatureOf(p.Word), repeat: p.Repeat, recast: true})
	in.need(in.opcodes[p.Word])
	for i, r := range p.Results {
		result := t
		if i > 0 && (r.Name != "" || p.Results[i-1].Word != "") {
			result = in.keep(term{kind: leaf})
			t.results = append(t.results, result)
		}
		result.shown, result.typ = cmp.Or(r.Word, result.shown), cmp.Or(wordType(r.Word), result.typ)
		if r.Name != "" && r.Name != "_" {
			result.name, in.own[r.Name] = in.fresh(r.Name), result
		}
	}
	for i, arg := range p.Args {
		var param mir.Param
		if t.signature != nil {
			param, _ = t.signature.Param(i)
		}
		if param.Kind == mir.KindNone && !isCall(p.Word) {
			param = inRegister.param
		}
		t.args = append(t.args, in.term(arg, slot{param: param}))
	}
	return t
}

func (in instance) leaf(p *model.Pattern, at slot) *term {
	operand, first := in.operandOf(p), in.own[p.Name]
	t := in.keep(term{kind: leaf, bare: at.isImmediate(), recast: true})
	switch {
	case first != nil:
		if operand != nil && carriesLoad(first) {
			in.unsupported("it folds a load whose value generic MIR uses twice", "")
		}
		t.name, t.word, t.typ = in.nameOf(first, p.Name), leafWord(first), first.typ
	case operand != nil && p.Word == "splat":
		return in.splat(p.Name, operand)
	case operand != nil:
		t = in.source(operand, at)
		in.own[p.Name] = t
	case p.Name != "_":
		t.name, in.own[p.Name] = in.fresh(p.Name), t
	}
	switch typ := wordType(p.Word); {
	case p.Word == "" || p.Word == t.word || p.Word == "imm" && t.kind == number:
	case typ != 0 && t.typ != 0 && typ != t.typ:
		in.lack(Unsupported, "the mapping gives an operand another type than it has", nil, fmt.Sprintf("%s at %s", p, p.Pos.Short()))
	case typ != 0:
		t.typ = typ
	case t.kind == leaf && (t.word == "" || t.word == "imm"):
		t.word, t.class, t.recast = p.Word, nil, true
	default:
		in.lack(Unsupported, "the mapping asks something of an operand that this one cannot be", nil, fmt.Sprintf("%s at %s", p, p.Pos.Short()))
	}
	return t
}

// splat matches, as a vector's lanes, what SelectionDAG has as one number.
func (in instance) splat(name string, operand *dag.Node) *term {
	t := in.keep(term{kind: leaf, word: "splat", recast: true})
	if operand.Name != "" && in.bound[operand.Name] == nil && !hasConditions(operand) {
		t.name = spell(operand.Name)
	}
	in.own[name] = t
	lanes := in.nameOf(t, name)
	bits := in.lowLevel(operand.Type()).Bits()
	if bits > 0 && bits < 64 {
		in.demand(fmt.Sprintf("%s in %d..%d", lanes, int64(-1)<<(bits-1), int64(1)<<bits-1))
	}
	value := in.keep(term{kind: computed, name: lanes, bare: true})
	if hasConditions(operand) {
		value.name = in.fresh(cmp.Or(operand.Name, name))
		in.lets = append(in.lets, [2]string{value.name, wrap(lanes, bits)})
	}
	in.give(value, operand)
	return t
}

func hasConditions(n *dag.Node) bool {
	return slices.ContainsFunc(n.Uses, func(u dag.Use) bool { return u.Fragment.Predicated })
}

// wrap returns an expression for the low bits of another, read as signed.
func wrap(expression string, bits int) string {
	if bits <= 0 || bits >= 64 {
		return expression
	}
	return fmt.Sprintf("bitshr(bitshl(%s, %d), %[2]d)", expression, 64-bits)
}

// compute adds a let. If it gives an operand, it is what the pattern sees there.
func (in instance) compute(t *term, expression string, operand *dag.Node) {
	if operand != nil && hasConditions(operand) {
		expression = wrap(expression, in.lowLevel(operand.Type()).Bits())
	}
	if in.lets = append(in.lets, [2]string{t.name, expression}); operand != nil {
		in.give(t, operand)
	}
}

// give matches a computed number against an operand.
func (in instance) give(value *term, operand *dag.Node) {
	if operand.Kind == dag.Op && len(operand.Kids) > 0 || operand.Kind == dag.Value && in.Machine.Class(operand.Def) != nil {
		in.unsupported("the mapping computes a number where it has a value", operand.String())
		in.source(operand, slot{unknown: true})
		return
	}
	seen, bits := in.node(operand, slot{param: mir.Param{Kind: mir.KindImm}}), in.lowLevel(operand.Type()).Bits()
	if value.kind == number && bits > 0 && bits < 64 {
		value.number = mir.SignExtend(value.number, bits)
	}
	in.applyUses(seen, operand, operand.Uses)
	for _, c := range seen.conditions {
		in.demand(about(c.text, in.nameOf(value, "")))
	}
	switch {
	case seen.kind == number && value.kind == number:
		if seen.number != value.number {
			in.unsupported("the mapping has no form for one of its constants", strconv.FormatInt(seen.number, 10))
		}
	case seen.kind == number && seen.number < 0:
		in.demand(fmt.Sprintf("%s == %d", wrap(value.name, bits), seen.number))
	case seen.kind == number:
		in.demand(fmt.Sprintf("%s == %d", value.name, seen.number))
	case seen.word != "imm":
		in.unsupported("the mapping computes a number where it has a value", operand.String())
	}
	if operand.Name != "" {
		in.bind(operand.Name, value)
	}
}

// about returns a term's condition, or a transform, as one about something else.
func about(text, subject string) string {
	return mapping.Rename(text, func(name string) string {
		if name == "root" || name == "value" {
			return subject
		}
		return name
	})
}
