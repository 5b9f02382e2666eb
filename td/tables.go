package td

import (
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// The named tables of all files are merged into one of each kind, in which no name is defined twice.

// collect merges the settings and named tables of all files.
func (l *loader) collect() {
	for _, name := range append(slices.Clone(namedTables), "") {
		l.tables[name] = &value{Kind: tomlin.Table}
	}
	whole := l.faults.List.Len() == 0
	root := l.files[min(1, len(l.files)-1)]
	slices.SortStableFunc(l.files, func(a, b file) int { return b.level - a.level }) // what is inherited comes first
	for _, f := range l.files {
		for _, e := range f.Entries {
			switch key := e.Key.Value; {
			case key == "format":
				if l.tables[""].Get(key) == nil {
					l.tables[""].Put(e.Key, e.Value)
				}
			case slices.Contains(settings, key):
				if old := l.tables[""].Get(key); old != nil && l.levels[old] > f.level {
					*old, l.levels[old] = *e.Value, f.level
				} else {
					l.add("", e, f.level)
				}
			case slices.Contains(namedTables, key):
				l.tryFile(func() {
					for _, item := range e.Value.Sorted() {
						l.try("", func() { l.add(key, item, f.level) })
					}
				})
			case !slices.Contains(fileForm.names(), key):
				l.faults.List.Add(tomlin.UnknownKey(e.Key, fileForm.what, fileForm.names()))
				l.loseUnder(e)
				whole = false
			}
		}
	}
	if top := l.tables[""]; l.folder && whole && (top.Get("format") == nil || top.Get("name") == nil) {
		diag.Fail(root.Pos, `a target starts with format = %d and name = "…"`, Format)
	}
}

// loseUnder notes the names under a misspelt top-level key.
func (l *loader) loseUnder(e entry) {
	for _, item := range e.Value.Items {
		l.loseAll(item)
	}
	for _, inner := range e.Value.Entries {
		name, _, _ := strings.Cut(inner.Key.Value, "(")
		l.faults.Lose(name)
	}
	if diag.Suggest(e.Key.Value, slices.Values([]string{"include", "extends", "banks"})) != "" {
		l.faults.Lose("*")
	}
}

func (l *loader) add(table string, e entry, level int) {
	if table == "lists" {
		name, _, _ := strings.Cut(e.Key.Value, "(")
		l.faults.Guard(name, func() { e = tomlin.NameColumns(e) })
	}
	if old := l.tables[table].Get(e.Key.Value); old != nil {
		l.faults.List.Errorf(e.Key.Pos, "%q is already defined at %s", e.Key.Value, old.Pos)
	} else {
		l.tables[table].Put(e.Key, e.Value)
		l.levels[e.Value] = level
	}
}

// each visits the entries of a named table by key. An entry whose visit fails is lost.
func (l *loader) each(table string, visit func(key diag.Text, v *value)) {
	for _, e := range l.tables[table].Sorted() {
		name, _, _ := strings.Cut(e.Key.Value, "(")
		l.try("", func() { l.faults.Guard(name, func() { visit(e.Key, e.Value) }) })
	}
}

// entryRecord returns what every entry of a named table has.
func (l *loader) entryRecord(name diag.Text, v *value) model.Record {
	r := model.Record{Name: name.Value, Pos: name.Pos, Inherited: l.levels[v] > 0}
	l.try("", func() { r.Doc = v.Get("doc").AsText().Value }, func() { r.Unused = v.Get("unused").Reason() })
	return r
}

// lookup returns an entry of a named table.
func (l *loader) lookup(table, what string, name diag.Text) *value {
	v := l.tables[table].Get(name.Value)
	if v == nil {
		tomlin.Choose(name, what, l.keys(table))
	}
	return v
}

func (l *loader) keys(table string) []string {
	var names []string
	for _, e := range l.tables[table].Sorted() {
		names = append(names, e.Key.Value)
	}
	return names
}

func sortedKeys[V comparable](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
