package mapping

import (
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// The keys of each kind of table.
var (
	fileKeys = []string{
		"format", "target", "optional", "pointer_size", "endian", "default_cpu", "hardware_mode", "own",
		"node", "complex", "transforms", "conditions", "predicates", "accessors", "skip", "registers", "classes", "pointer_classes", "banks", "lists",
	}
	nodeKeys     = []string{"name", "operands", "match", "where", "let", "requires", "for", "with", "if"}
	complexKeys  = []string{"name", "match", "where", "let", "emit", "requires", "fragment", "for", "with", "if"}
	classKeys    = []string{"narrow", "vectors", "masks", "clears", "requires"}
	registerKeys = []string{"reserved", "flags"}
)

// Parse reads a mapping. The error lists every fault that shows without the .td file.
func Parse(file *diag.File) (*Mapping, error) {
	m := &Mapping{Complex: map[string]*Complex{}, nodes: map[string][]*node{}}
	m.uses = map[string][]*Form{}
	m.try("", func() {
		root := tomlin.Parse(file)
		if root.Get("format") == nil {
			diag.Fail(root.Pos, "a mapping starts with format = %d", Format)
		}
		tomlin.CheckFormat(root, Format)
		m.only(root, "a mapping", fileKeys)
		m.readLists(root)
		m.readSettings(root)
		m.readMachine(root)
		m.readTables(root)
		m.records(root, "node", "a node", nodeKeys, m.readNode)
		m.records(root, "complex", "a complex pattern", complexKeys, m.readComplex)
	})
	return m, m.faults.Err()
}

func (m *Mapping) only(v *tomlin.Value, what string, keys []string) {
	v.Want(tomlin.Table)
	for _, e := range v.Entries {
		if !slices.Contains(keys, e.Key.Value) {
			m.faults.Add(tomlin.UnknownKey(e.Key, what, keys))
		}
	}
}

// each visits the entries of a top-level table by key.
func (m *Mapping) each(root *tomlin.Value, table string, visit func(key diag.Text, v *tomlin.Value)) {
	m.try("", func() {
		for _, e := range root.Get(table).Sorted() {
			m.try("", func() { visit(e.Key, e.Value) })
		}
	})
}

func (m *Mapping) readLists(root *tomlin.Value) {
	lists := map[string]*tomlin.Value{}
	m.each(root, "lists", func(key diag.Text, v *tomlin.Value) {
		e := tomlin.NameColumns(tomlin.Entry{Key: key, Value: v})
		lists[e.Key.Value] = e.Value
	})
	m.expander = tomlin.NewExpander(func(name diag.Text) *tomlin.Value {
		tomlin.Choose(name, "list", slices.Sorted(maps.Keys(lists)))
		return lists[name.Value]
	})
}

func (m *Mapping) readSettings(root *tomlin.Value) {
	for _, read := range []func(){
		func() { m.Target = root.Get("target").AsText() },
		func() { m.Optional = root.Get("optional").Boolean(false) },
		func() { m.PointerSize = root.Get("pointer_size").Int(8, 64, 0) },
		func() { m.DefaultCPU = root.Get("default_cpu").AsText() },
		func() { m.HardwareMode = root.Get("hardware_mode").AsText() },
		func() {
			if v := root.Get("endian"); v != nil {
				m.BigEndian = new(tomlin.Choose(v.AsText(), "byte order", []string{"little", "big"}) == 1)
			}
		},
		func() {
			for _, v := range root.Get("own").Spread() {
				m.Own.add(v.AsText(), true)
			}
		},
	} {
		m.try("", read)
	}
}

func (m *Mapping) readMachine(root *tomlin.Value) {
	m.each(root, "registers", func(key diag.Text, v *tomlin.Value) {
		m.only(v, "a register", registerKeys)
		r := Register{Reserved: v.Get("reserved").Boolean(false)}
		for _, flag := range v.Get("flags").List() {
			r.Flags = append(r.Flags, tomlin.Identifier(flag.AsText(), ""))
		}
		m.Registers.add(key, r)
	})
	m.each(root, "classes", func(key diag.Text, v *tomlin.Value) {
		m.only(v, "a class", classKeys)
		said := func(key string) *bool {
			if v.Get(key) == nil {
				return nil
			}
			return new(v.Get(key).Boolean(false))
		}
		c := Class{Vectors: said("vectors"), Masks: said("masks"), Clears: said("clears")}
		for _, width := range v.Get("narrow").Spread() {
			c.Narrow = append(c.Narrow, width.Int(1, 1<<16, 0))
		}
		for _, feature := range v.Get("requires").List() {
			c.Requires = append(c.Requires, feature.AsText())
		}
		m.Classes.add(key, c)
	})
	m.each(root, "pointer_classes", func(key diag.Text, v *tomlin.Value) { m.PointerClasses.add(key, v.AsText()) })
	m.each(root, "banks", func(key diag.Text, v *tomlin.Value) {
		tomlin.Identifier(key, "")
		bank := Bank{Name: key}
		for _, class := range v.List() {
			bank.Classes = append(bank.Classes, class.AsText())
		}
		if len(bank.Classes) == 0 {
			diag.Fail(v.Pos, "a bank needs at least one class")
		}
		m.Banks = append(m.Banks, bank)
	})
	slices.SortFunc(m.Banks, func(a, b Bank) int { return a.Name.Pos.Offset - b.Name.Pos.Offset })
}

func (m *Mapping) readTables(root *tomlin.Value) {
	expressions := func(table string, into *Table[*Expression]) {
		m.each(root, table, func(key diag.Text, v *tomlin.Value) {
			e := &Expression{text: v.Spelling()}
			if strings.Contains(e.text.Value, "{") {
				e.filled = map[Type]diag.Text{}
			} else {
				expression(e.text)
			}
			into.add(key, e)
		})
	}
	expressions("transforms", &m.Transforms)
	expressions("conditions", &m.Conditions)
	m.each(root, "predicates", func(key diag.Text, v *tomlin.Value) { m.Predicates.add(key, v.Spelling()) })
	m.each(root, "accessors", func(key diag.Text, v *tomlin.Value) {
		key.Value = AccessorKey(key.Value)
		m.Accessors.add(key, v.Spelling())
	})
	m.each(root, "skip", func(key diag.Text, v *tomlin.Value) { m.Skip.add(key, v.Reason()) })
}

// AccessorKey returns C++ text as it is looked up in Accessors: without blanks, or an empty "()" at its end.
func AccessorKey(text string) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(text), ""), "()")
}

// records visits each expansion of each table in [[kind]].
func (m *Mapping) records(root *tomlin.Value, kind, what string, keys []string, read func(item *tomlin.Value, s tomlin.Scope)) {
	array := root.Get(kind)
	if array != nil && array.Kind != tomlin.Array {
		m.faults.Errorf(array.Pos, "write [[%s]], with two brackets, before each %[1]s", kind)
		return
	}
	for _, item := range array.List() {
		m.try("", func() {
			m.only(item, what, keys)
			item.Need(what, "name")
			for _, s := range m.expander.Product(item.Get("for"), tomlin.Scope{}) {
				m.try(s.Describe(), func() {
					m.expander.Count(item.Pos)
					read(item, s.Fix(item.Get("with")))
				})
			}
		})
	}
}

func (m *Mapping) readNode(item *tomlin.Value, s tomlin.Scope) {
	n := node{item: item, scope: s}
	if operands := item.Get("operands"); operands != nil {
		for _, v := range m.expander.Fill(operands, s, 0).List() {
			name := tomlin.Identifier(v.AsText(), "")
			if name != "_" && (name == "root" || s.Get(name) != nil || slices.Contains(n.operands, name)) {
				diag.Fail(v.Pos, "%q already names something here; give this operand another name", name)
			}
			n.operands = append(n.operands, name)
		}
	}
	item.Need("a node", "match")
	typedVars := slices.ContainsFunc(slices.Collect(s.Names()), func(name string) bool { return namesType(s.Get(name), n.operands) })
	if cond := item.Get("if"); cond != nil && !typedVars && !namesType(cond, n.operands) && !m.expander.Holds(m.expander.FillText(cond.Spelling(), s, 0)) {
		return
	}
	if !typedVars && !namesType(item, n.operands) {
		n.fixed = m.nodeForm(&n, s)
	}
	for _, name := range m.expander.Fill(item.Get("name"), s, 0).List() {
		n.name = name.AsText()
		m.nodes[n.name.Value] = append(m.nodes[n.name.Value], new(n))
	}
}

func (m *Mapping) readComplex(item *tomlin.Value, s tomlin.Scope) {
	if cond := item.Get("if"); cond != nil && !m.expander.Holds(m.expander.FillText(cond.Spelling(), s, 0)) {
		return
	}
	for _, v := range m.expander.Fill(item.Get("name"), s, 0).List() {
		name, fragment := v.AsText(), item.Get("fragment")
		c := m.Complex[name.Value]
		if c != nil && (fragment != nil || c.Forms == nil) {
			diag.Fail(name.Pos, `%s is already mapped at line %d; only entries without "fragment" can be alternatives`, name.Value, c.Name.Pos.Line())
		}
		if fragment != nil {
			for _, key := range []string{"match", "where", "let", "emit", "requires"} {
				if other := item.Get(key); other != nil {
					diag.Fail(other.Pos, `an entry with "fragment" cannot have %q; put that in the fragment`, key)
				}
			}
			c = &Complex{Name: name, Fragment: m.expander.FillText(fragment.AsText(), s, 0)}
			tomlin.Identifier(c.Fragment, "")
			m.Complex[name.Value] = c
			continue
		}
		item.Need("a complex pattern", "match")
		item.Need("a complex pattern", "emit")
		form := m.form(item, "a complex pattern", s)
		if c == nil {
			tomlin.Identifier(name, "")
			c = &Complex{Name: name, Fragment: name}
			m.Complex[name.Value] = c
		}
		c.Forms = append(c.Forms, form)
	}
}
