package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// printer writes a match, with a fragment in the place of each body that one can stand for.
type printer struct {
	*builder
	text   strings.Builder
	listed []string // the names of leaves, in order of first appearance
}

// print returns the match, and adds the conditions that no fragment in it includes. It passes over the outermost uses of the root.
func (b *builder) print(skipped int) string {
	p := printer{builder: b}
	p.term(b.root, skipped)
	b.listed = p.listed
	return p.text.String()
}

// immediate returns the outermost use of a constant that is a type of immediate, or nil.
func (t *term) immediate() *use {
	for i, u := range t.uses {
		if t.kind == leaf && t.word == "imm" && u.fragment != nil && u.fragment.immediate {
			return &t.uses[i]
		}
	}
	return nil
}

// fold returns the index of the outermost use that can stand for a term, or one past the last.
func (t *term) fold(from int) int {
	for i := from; i < len(t.uses); i++ {
		u := &t.uses[i]
		if u == t.immediate() {
			return i
		}
		if u.fragment != nil && !u.fragment.immediate && !t.recast && u.fits(t) && hides(t, u.operands) {
			return i
		}
	}
	return len(t.uses)
}

// fits reports whether a term and its operands have the types that the fragment has by itself. In TableGen, a cast on an
// operand does not bind what is passed for it.
func (u *use) fits(t *term) bool {
	for i, typ := range u.fragment.types {
		v := t
		if i > 0 {
			v = u.operands[i-1]
		}
		if v == nil || i > 0 && v == t || typ != 0 && v.typ != typ && !v.bare {
			return false
		}
	}
	return true
}

// hides reports whether nothing needs to be said of the terms between a root and some operands.
func hides(t *term, operands []*term) bool {
	return len(t.results) == 0 && !slices.ContainsFunc(t.args, func(arg *term) bool {
		if slices.Contains(operands, arg) {
			return arg.hoisted
		}
		return arg.recast || arg.hoisted || arg.name != "" || arg.shown != "" || arg.class != nil || !hides(arg, operands) ||
			slices.ContainsFunc(arg.conditions, func(c condition) bool { return c.use == ofRule })
	})
}

func (p *printer) term(t *term, skipped int) {
	folded := t.fold(skipped)
	word, args, shown := t.word, t.args, t.shown
	if folded < len(t.uses) {
		f := t.uses[folded].fragment
		if word, args = f.name, nil; shown == f.shown {
			shown = ""
		}
		for _, i := range f.order {
			args = append(args, t.uses[folded].operands[i])
		}
		p.need(f.definition)
	}
	for _, c := range t.conditions {
		switch {
		case folded < len(t.uses) && c.use >= folded:
		case t == p.root && (t.kind == operation || t.name == ""):
			p.demand(strings.ReplaceAll(c.text, "(value)", "(root)"))
		default:
			p.demand(about(c.text, p.nameOf(t, cmp.Or(makers[t.word], t.word))))
		}
	}
	switch {
	case t.kind == operation || folded < len(t.uses) && !t.uses[folded].fragment.immediate:
		p.operation(t, word, shown, args)
	case t.kind == number && shown != "":
		p.text.WriteString("(constant:" + shown + " " + strconv.FormatInt(t.number, 10) + ")")
	case t.kind == number:
		p.text.WriteString(strconv.FormatInt(t.number, 10))
	case t.kind == leaf:
		p.leaf(t, cmp.Or(word, t.word), shown)
	default:
		p.text.WriteString(t.word)
	}
}

func (p *printer) operation(t *term, word, shown string, args []*term) {
	p.text.WriteString("(" + word)
	for i, r := range append([]*term{t}, t.results...) {
		if i > 0 {
			shown = r.shown
		}
		if shown != "" {
			p.text.WriteString(":" + shown)
		}
		// A name ends the description of a result. A call has as many results as are described.
		if r.name != "" || len(t.results) > 0 || shown == "" && isCall(word) && t.source != nil {
			p.text.WriteString(":$" + cmp.Or(r.name, "_"))
		}
	}
	separator := " "
	for _, arg := range args {
		p.text.WriteString(separator)
		p.term(arg, 0)
		separator = ", "
	}
	if t.repeat {
		p.text.WriteString(" ...")
	}
	p.text.WriteString(")")
}

func (p *printer) leaf(t *term, constraint, shown string) {
	if t.class != nil {
		constraint = t.class.Name
	}
	if t.literal && constraint == t.word || constraint == "block" || t.bare && constraint == "imm" && t.literal {
		constraint = ""
	}
	if shown == "" && t.name == "" && (constraint == "zeros" || constraint == "ones") {
		p.text.WriteString(constraint)
		return
	}
	for _, word := range []string{shown, constraint} {
		if word != "" {
			p.text.WriteString(word + ":")
		}
	}
	if p.text.WriteString("$" + cmp.Or(t.name, "_")); t.name != "" && !slices.Contains(p.listed, t.name) {
		p.listed = append(p.listed, t.name)
	}
}

// outline returns the opcodes, types and words of a match.
func outline(root *term) string {
	var text []byte
	for t := range root.all() {
		if text = append(text, ' '); t.kind == operation || t.kind == word {
			text = append(text, t.word...)
		}
		text = strconv.AppendUint(text, uint64(t.typ), 36)
		if t.kind == number && (t.loose || t.bare) {
			text = strconv.AppendInt(append(text, '='), t.number, 10)
		}
	}
	return string(text)
}
