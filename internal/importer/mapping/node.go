package mapping

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// node is one expansion of a [[node]]. The placeholders that name types are filled at each use.
type node struct {
	name     diag.Text
	item     *tomlin.Value
	scope    tomlin.Scope
	operands []string
	fixed    *Form   // if it names no type
	made     []*Form // or else one for each use
}

// state is what changes as a Mapping is used.
type state struct {
	lock     sync.Mutex
	expander *tomlin.Expander
	uses     map[string][]*Form
	faults   diag.List
}

// HasNode reports whether any [[node]] has that name.
func (m *Mapping) HasNode(name string) bool { return len(m.nodes[name]) > 0 }

// Node returns the alternatives for a node whose result and operands have the given types. One that is at fault is
// left out, and noted in Faults.
func (m *Mapping) Node(name string, root Type, operands []Type) []*Form {
	if !m.HasNode(name) {
		return nil
	}
	key := fmt.Sprint(name, root, operands)
	m.lock.Lock()
	defer m.lock.Unlock()
	forms, known := m.uses[key]
	if known {
		return forms
	}
	for _, n := range m.nodes[name] {
		m.try("", func() {
			if form := m.instantiate(n, root, operands); form != nil {
				forms = append(forms, form)
			}
		})
	}
	m.uses[key] = forms
	return forms
}

func (m *Mapping) instantiate(n *node, root Type, operands []Type) (form *Form) {
	if len(operands) != len(n.operands) {
		if m.Optional || slices.ContainsFunc(m.nodes[n.name.Value], func(other *node) bool { return len(other.operands) == len(operands) }) {
			return nil
		}
		diag.Fail(n.name.Pos, `%s has %s, but "operands" names %d`, n.name.Value, diag.Count(len(operands), "operand"), len(n.operands))
	}
	if n.fixed != nil {
		return n.fixed
	}
	s := n.scope.With("root", root.value(n.item.Pos))
	for i, name := range n.operands {
		s = s.With(name, operands[i].value(n.item.Pos))
	}
	m.try(s.Describe(), func() {
		if cond := n.item.Get("if"); cond == nil || m.expander.Holds(m.expander.FillText(cond.Spelling(), s, 0)) {
			form = m.nodeForm(n, s)
			n.made = append(n.made, form)
		}
	})
	return form
}

// value returns the table that placeholders see.
func (t Type) value(at diag.Pos) *tomlin.Value {
	lanes := max(1, t.Lanes)
	name := fmt.Sprint("s", t.Bits/lanes)
	if lanes > 1 {
		name = fmt.Sprint("v", lanes, name)
	}
	v := &tomlin.Value{Kind: tomlin.Table, Pos: at}
	for _, field := range [][2]string{
		{"name", name}, {"llvm", t.LLVM}, {"bits", fmt.Sprint(t.Bits)}, {"lanes", fmt.Sprint(lanes)}, {"lane", fmt.Sprint(t.Bits / lanes)},
		{"vector", fmt.Sprint(t.Lanes > 0)}, {"float", fmt.Sprint(t.Float)},
	} {
		v.Put(diag.Text{Value: field[0], Pos: at}, &tomlin.Value{Kind: tomlin.String, Pos: at, Text: diag.Text{Value: field[1], Pos: at}})
	}
	return v
}

var (
	braced = regexp.MustCompile(`\{[^{}]*\}`)
	// A variable starts a placeholder or follows its operator.
	variable = regexp.MustCompile(`[-{+*/] ?([A-Za-z_]\w*)`)
)

// namesType reports whether a placeholder anywhere in v names the root or an operand.
func namesType(v *tomlin.Value, operands []string) bool {
	if v == nil {
		return false
	}
	for _, placeholder := range braced.FindAllString(v.Text.Value, -1) {
		for _, groups := range variable.FindAllStringSubmatch(placeholder, -1) {
			if groups[1] == "root" || slices.Contains(operands, groups[1]) {
				return true
			}
		}
	}
	return slices.ContainsFunc(v.Items, func(item *tomlin.Value) bool { return namesType(item, operands) }) ||
		slices.ContainsFunc(v.Entries, func(e tomlin.Entry) bool { return namesType(e.Value, operands) })
}

func (m *Mapping) nodeForm(n *node, s tomlin.Scope) *Form {
	form := m.form(n.item, "a node", s)
	form.Operands = n.operands
	var bound []string
	names(form.Match, &bound)
	for _, name := range n.operands {
		if name != "_" && !slices.Contains(bound, name) && !slices.ContainsFunc(form.Lets, func(l Let) bool { return l.Name.Value == name }) {
			diag.Fail(form.Match.Pos, `neither "match" nor "let" gives the operand %q; if it does not matter, name it "_"`, name)
		}
	}
	return form
}

func names(p *model.Pattern, into *[]string) {
	if p.Name != "" {
		*into = append(*into, p.Name)
	}
	for _, part := range slices.Concat(p.Results, p.Args) {
		names(part, into)
	}
}

// form reads the keys that nodes and complex patterns share.
func (m *Mapping) form(item *tomlin.Value, what string, s tomlin.Scope) *Form {
	filled := func(key string) *tomlin.Value {
		if v := item.Get(key); v != nil {
			return m.expander.Fill(v, s, 0)
		}
		return nil
	}
	item.Need(what, "match")
	form := &Form{Pos: item.Pos, Instance: s.Describe(), Match: pattern(filled("match").AsText())}
	for _, v := range filled("where").List() {
		form.Where = append(form.Where, expression(v.Spelling()))
	}
	for _, e := range filled("let").Sorted() {
		tomlin.Identifier(e.Key, "")
		form.Lets = append(form.Lets, Let{e.Key, expression(e.Value.Spelling())})
	}
	for _, v := range filled("emit").List() {
		form.Emit = append(form.Emit, pattern(v.Spelling()))
	}
	for _, v := range filled("requires").List() {
		form.Requires = append(form.Requires, v.AsText())
	}
	return form
}

func pattern(text diag.Text) *model.Pattern {
	p, err := model.ParsePattern(text)
	if err != nil {
		diag.Throw(err)
	}
	return p
}

func expression(text diag.Text) diag.Text {
	if _, err := predicates.Parse(text); err != nil {
		diag.Throw(err)
	}
	return text
}

// try runs work, and notes the fault at which it stops.
func (m *Mapping) try(instance string, work func()) {
	if err := diag.Catch(work); err != nil && err != diag.Reported {
		m.faults.Add(err.In(instance))
	}
}

// Faults returns what has been found wrong so far. Some faults show only at the types of a use.
func (m *Mapping) Faults() *diag.List { return &m.faults }

// Suspects returns all that has been made so far of the entries for a record. A transform or a condition comes as a form that uses it.
func (m *Mapping) Suspects(name string) (forms []*Form) {
	for _, n := range m.nodes[name] {
		if n.fixed != nil {
			forms = append(forms, n.fixed)
		}
		forms = append(forms, slices.SortedFunc(slices.Values(n.made), func(a, b *Form) int { return strings.Compare(a.Instance, b.Instance) })...)
	}
	for _, table := range []*Table[*Expression]{&m.Transforms, &m.Conditions} {
		if e, ok := table.Get(name); ok {
			forms = append(forms, e.forms(table == &m.Conditions)...)
		}
	}
	return forms
}

// NodeNames returns where each node is first named.
func (m *Mapping) NodeNames() []diag.Text {
	var list []diag.Text
	for _, nodes := range m.nodes {
		list = append(list, nodes[0].name)
	}
	slices.SortFunc(list, func(a, b diag.Text) int { return strings.Compare(a.Value, b.Value) })
	return list
}
