package td

import (
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// The loader's words for what package tomlin reads.
type (
	value = tomlin.Value
	entry = tomlin.Entry
)

// scope is where a record is expanded.
type scope struct {
	tomlin.Scope
	level int
}

// record is one entry of an array of tables, with its bases merged in and its placeholders filled.
type record struct {
	*value
	instance string
	level    int
}

func (l *loader) expandAll() {
	if l.expandInParallel() {
		return
	}
	for _, f := range l.files {
		l.expandRecords(f.value, scope{level: f.level})
	}
}

// expandRecords expands the records of a file or a template.
func (l *loader) expandRecords(container *value, s scope) {
	instance := s.Describe()
	for _, kind := range recordKinds {
		array := container.Get(kind)
		if array != nil && array.Kind != tomlin.Array {
			l.faults.List.Errorf(array.Pos, "write [[%s]], with two brackets, before each %[1]s", kind)
			l.loseAll(array)
			continue
		}
		for _, item := range array.List() {
			var scopes []tomlin.Scope
			ok := l.try(instance, func() {
				item.Want(tomlin.Table)
				scopes = l.expander.Product(item.Get("for"), s.Scope)
			})
			named := kind == "use" || kind == "register" || kind == "instruction" || kind == "fragment"
			if !ok && named {
				l.loseAll(item)
			}
			for _, inner := range scopes {
				if err := diag.Catch(func() { l.expandOne(kind, item, scope{inner, s.level}) }); err != nil {
					if l.report(inner.Describe(), err); named {
						l.loseInstance(item, inner)
					}
				}
			}
		}
	}
}

// loseInstance is loseAll for one expansion, whose name may yet be known.
func (l *loader) loseInstance(item *value, s tomlin.Scope) {
	if name := item.Get("name"); name == nil || diag.Catch(func() { l.faults.Lose(l.expander.FillText(name.Text, s, 0).Value) }) != nil {
		l.loseAll(item)
	}
}

func (l *loader) expandOne(kind string, item *value, s scope) {
	if l.expander.Count(item.Pos); kind != "use" {
		s.Scope = s.Fix(item.Get("with"))
	}
	if cond := item.Get("if"); cond != nil && !l.expander.Holds(l.expander.FillText(cond.AsText(), s.Scope, 0)) {
		return
	}
	var merged *value
	if slices.ContainsFunc(item.Entries, func(e entry) bool { return isTemplateKey(e.Key.Value) }) {
		merged = &value{Kind: tomlin.Table, Pos: item.Pos, Entries: make([]entry, 0, len(item.Entries))}
		l.inherit(merged, item, s, 0)
	} else {
		merged = l.expander.Fill(item, s.Scope, 0)
	}
	if kind == "use" {
		l.use(merged, s)
	} else {
		l.records[kind] = append(l.records[kind], record{merged, s.Describe(), s.level})
	}
}

func isTemplateKey(name string) bool {
	return slices.ContainsFunc(templateKeys, func(k key) bool { return k.name == name })
}

// inherit adds to merged the keys of from, and then those of its bases, that it lacks.
func (l *loader) inherit(merged, from *value, s scope, depth int) {
	if l.expander.Spend(64, from.Pos); depth > tomlin.MaxDepth {
		diag.Fail(from.Pos, "these bases extend each other in a cycle, or over %d deep", tomlin.MaxDepth)
	}
	from.Want(tomlin.Table)
	for _, e := range from.Entries {
		control := e.Key.Value == "for" || e.Key.Value == "if" || e.Key.Value == "with" && merged.Get("template") == nil && from.Get("template") == nil
		switch old := merged.Get(e.Key.Value); {
		case control && depth > 0:
			diag.Fail(e.Key.Pos, "a base cannot have %q; put it in the record that extends the base", e.Key.Value)
		case control || e.Key.Value == "extends":
		case old == nil:
			filled := l.expander.Fill(e.Value, s.Scope, 0)
			if filled.Kind == tomlin.Table && (depth > 0 || from.Get("extends") != nil) {
				filled = filled.Clone() // a base may add to it
			}
			merged.Put(e.Key, filled)
		case old.Kind == tomlin.Table && e.Value.Kind == tomlin.Table:
			for _, inner := range e.Value.Entries {
				if old.Get(inner.Key.Value) == nil {
					old.Put(inner.Key, l.expander.Fill(inner.Value, s.Scope, 0))
				}
			}
		}
	}
	if bases := from.Get("extends"); bases != nil {
		for _, name := range l.expander.Fill(bases, s.Scope, 0).List() {
			l.inherit(merged, l.lookup("bases", "base", name.AsText()), s, depth+1)
		}
	}
}

func (l *loader) use(item *value, outer scope) {
	l.only(outer.Describe(), item, useForm)
	name := item.Need("a use", "template").AsText()
	template := l.lookup("templates", "template", name)
	if !l.only("", template, templateForm) {
		l.faults.Lose("*")
	}
	inner := outer.Enter(name)
	var params []string
	for _, p := range template.Get("params").List() {
		param := p.AsText().Value
		v := item.Get("with").Get(param)
		if v == nil {
			v = outer.Get(param)
		}
		if v == nil {
			diag.Fail(name.Pos, `template %q needs %q; give it under "with" or "for"`, name.Value, param)
		}
		inner, params = inner.With(param, v), append(params, param)
	}
	for _, e := range item.Get("with").Sorted() {
		tomlin.Choose(e.Key, "parameter", params)
	}
	l.expandRecords(template, scope{inner, outer.level})
}
