package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/tomlout"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/td"
	"github.com/tblgen/tblgen/td/tablegen"
)

// fragment is a PatFrag that rules can name.
type fragment struct {
	name       string
	definition *Definition // nil for one of the prelude's
	immediate  bool
	order      []int      // for each of its operands here, the index of that in LLVM's
	types      []mir.Type // of its root and then of LLVM's operands, where it says
	shown      string     // the type that it gives its root
}

// meaning is a fragment of one alternative, written out far enough to tell whether another is the same.
type meaning struct {
	opcode     string // if it only restricts one, and has its operands
	match      string // otherwise, with numbers for names
	conditions []string
}

func (m meaning) equals(other meaning) bool {
	return m.opcode == other.opcode && m.match == other.match && includes(m.conditions, other.conditions) && includes(other.conditions, m.conditions)
}

func (c *context) meaningOf(match *model.Pattern, where []string) meaning {
	names := match.Names()
	var m meaning
	if len(match.Results) == 0 && len(names) == len(match.Args) && !slices.ContainsFunc(match.Args, func(p *model.Pattern) bool { return p.Kind != model.Named || p.Word != "" }) {
		var known bool
		if m, known = c.meanings[match.Word]; !known {
			m.opcode = match.Word
		}
	} else {
		m.match = match.String() + " "
		for i, name := range names {
			for _, end := range []string{",", ")"} {
				m.match = strings.ReplaceAll(m.match, "$"+name+end, fmt.Sprint("$", i, end))
			}
		}
	}
	m.conditions = slices.Clone(m.conditions)
	for _, text := range where {
		m.conditions = append(m.conditions, conjuncts(text)...)
	}
	return m
}

func (c *context) learnPrelude(prelude *td.Target, name string) {
	if _, known := c.meanings[name]; known || model.Of(prelude).Fragments[name] == nil {
		return
	}
	f := model.Of(prelude).Fragments[name][0]
	if f.Match.Word != name {
		c.learnPrelude(prelude, f.Match.Word)
	}
	var where []string
	for _, source := range f.Where {
		where = append(where, source.Text().Value)
	}
	c.meanings[name] = c.meaningOf(f.Match, where)
}

// keywords mean something in every pattern.
var keywords = strings.Fields("imm fimm mask block global frame pool splat zeros ones vimm any noreg")

// isTaken reports whether a word already means something in a pattern.
func (c *context) isTaken(word string) bool {
	_, isFragment := c.meanings[word]
	if isFragment || c.signatures[word] != nil || c.Machine.Taken(word) || slices.Contains(keywords, word) {
		return true
	}
	for _, complex := range c.Mapping.Complex {
		if complex.Fragment.Value == word {
			return true
		}
	}
	return wordType(strings.Replace(word, "p", "s", 1)) != 0 || word == "p0"
}

// defineFragments translates each PatFrag that means the same wherever it is used. One can only use those before it.
func (c *context) defineFragments() {
	records := slices.Concat(c.Records.DerivedFrom("PatFrags"), c.Records.DerivedFrom("PatFrag"))
	slices.SortFunc(records, func(a, b *tablegen.Record) int { return cmp.Compare(a.ID(), b.ID()) })
	b := newBuilder(c)
	for _, r := range slices.Compact(records) {
		if r.Anonymous() || !isIdentifier(r.Name()) || r.IsA("OutPatFrag") {
			continue
		}
		if bodies, fault := c.Patterns.Bodies(r); fault == nil && len(bodies) > 0 {
			b.define(r, bodies)
		}
	}
}

func (b *builder) define(r *tablegen.Record, bodies []*dag.Node) {
	var alternatives []draft
	f := &fragment{name: r.Name()}
	for i, body := range bodies {
		order, ok := b.alternative(body)
		if !ok || i > 0 && !slices.Equal(order, f.order) || len(bodies) > 1 && b.hasOpenOperand() {
			return
		}
		f.order, f.shown, alternatives = order, b.root.shown, append(alternatives, b.draft)
	}
	f.types = []mir.Type{b.root.typ}
	for _, operand := range bodies[0].Uses[0].Operands {
		f.types = append(f.types, b.lowLevel(operand.Type()))
	}
	if f.immediate = b.root.kind == leaf && b.root.word == "imm"; f.immediate && (len(bodies) > 1 || !b.isImmediate()) {
		return
	}
	var own meaning
	if match, err := model.ParsePattern(textOf(b.match)); err == nil && !f.immediate && len(bodies) == 1 {
		own = b.meaningOf(match, b.where)
		if old, known := b.meanings[f.name]; known && old.equals(own) {
			b.fragments[r] = f
			return
		}
	}
	for b.isTaken(f.name) || f.name != r.Name() && b.Records.Def(f.name) != nil {
		f.name += "_"
	}
	f.definition = b.definition(r, f, alternatives)
	if b.definitions = append(b.definitions, f.definition); len(bodies) == 1 && len(r.Field("Fragments").List()) <= 1 {
		b.fragments[r] = f
	}
	b.meanings[f.name] = own
	if own.opcode == "" && own.match == "" {
		b.meanings[f.name] = meaning{match: f.name}
	}
}

// alternative translates one body of a fragment. It returns the order of its operands, and whether it could.
func (b *builder) alternative(body *dag.Node) (order []int, ok bool) {
	b.begin()
	if len(body.Uses) == 0 || slices.Contains(body.Uses[0].Operands, nil) {
		return nil, false
	}
	parameters := body.Uses[0].Fragment.Parameters
	for _, name := range parameters {
		b.names = append(b.names, spell(name))
	}
	b.root = b.source(body, inRegister)
	if b.root.kind == leaf && b.root.word == "imm" {
		return nil, len(b.lacks) == 0 && len(parameters) == 0
	}
	if b.root.kind != operation || b.root.hoisted {
		return nil, false
	}
	b.settleRoot()
	if b.checkTerms(); len(b.lacks) > 0 {
		return nil, false
	}
	b.annotate()
	b.match = b.print(1)
	for _, name := range b.listed {
		order = append(order, slices.IndexFunc(parameters, func(p string) bool { return spell(p) == name }))
	}
	return order, len(b.lacks) == 0 && len(order) == len(parameters) && !slices.Contains(order, -1)
}

// hasOpenOperand reports whether nothing says that some operand is a register. Alternatives must agree on that.
func (b *builder) hasOpenOperand() bool {
	for t := range b.root.all() {
		if t.loose && isRegister(t) && t.shown == "" {
			return true
		}
	}
	return false
}

// needsTypes is why a fragment is written out at each use.
const needsTypes = "it depends on its types"

// isImmediate reports whether the root is a constant of one width, with conditions on its value alone.
func (b *builder) isImmediate() bool {
	asked := b.asked(b.root)
	return len(asked) > 0 && b.root.typ != 0 && b.root.typ.Bits() <= 64 && !b.root.typ.IsVector() &&
		!mentions(asked, "root", "Use(", "isLocal(", "known", "signBits(", "bits(", "lanes(", "isConstant(")
}

func (b *builder) definition(r *tablegen.Record, f *fragment, alternatives []draft) *Definition {
	d := &Definition{Topic: "fragments", Name: f.name, Record: r, own: !isLLVMs(r)}
	var w tomlout.Writer
	if f.immediate {
		asked := b.asked(b.root)
		for i, text := range asked {
			if len(asked) > 1 && len(conjuncts(text+" && x")) == 1 {
				asked[i] = enclose(text)
			}
		}
		w.Table("immediates", f.name)
		w.Int("size", b.root.typ.Bits())
		w.Text("where", strings.Join(asked, " && "))
		d.Topic, alternatives = "immediates", nil
	}
	for i, a := range alternatives {
		if i > 0 {
			w.Blank()
		}
		w.Record("fragment")
		w.Text("name", f.name)
		w.Text("match", a.match)
		w.Texts("where", a.where)
		d.needs = append(d.needs, a.needs...)
	}
	d.Text = w.Take()
	return d
}

// isLLVMs reports whether a record comes from one of the files that every target includes.
func isLLVMs(r *tablegen.Record) bool {
	positions := r.Positions()
	return len(positions) > 0 && strings.Contains(filepath.ToSlash(positions[len(positions)-1].File), "llvm/Target/")
}
