package td

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/wildcard"
)

// leaveOut removes the records of an extended target that "without" names.
func (l *loader) leaveOut() {
	for _, f := range l.files {
		for _, item := range f.Get("without").List() {
			l.try("", func() {
				name, found := item.AsText(), false
				var names []string
				for _, kind := range []string{"rule", "instruction", "combine"} {
					l.records[kind] = slices.DeleteFunc(l.records[kind], func(r record) bool {
						own, _ := r.Get("name").Scalar()
						if r.level <= f.level {
							return false
						}
						goes := wildcard.Match(name.Value, own)
						if goes && kind == "instruction" {
							l.target.LeftOut[own] = name.Pos
						}
						if goes && kind != "combine" {
							l.noteThinned(cmp.Or(r.Get("match"), r.Get("does")))
						}
						names, found = append(names, own), found || goes
						return goes
					})
				}
				if !found {
					diag.Throw(diag.Unknown(name.Pos, "inherited rule or instruction", name.Value, slices.Values(names)))
				}
			})
		}
	}
}

func (l *loader) noteThinned(match *value) {
	if match == nil {
		return
	} else if p, err := model.ParsePattern(match.Text); err == nil { // what is left out may have a fault
		l.target.Thinned = append(l.target.Thinned, p)
	}
}

// refuseHiding reports each name in an extending target that inherited patterns would take for another thing
// of that name. It would change what their rules match.
func (l *loader) refuseHiding() {
	type thing struct {
		kind  string
		level int
	}
	things, deepest := map[string]thing{}, 0
	for _, f := range l.files {
		if f.level != preludeLevel {
			deepest = max(deepest, f.level)
		}
	}
	if deepest == 0 {
		return
	}
	for name := range l.target.Machine.OpNames() {
		if generic, ok := strings.CutPrefix(name, "G_"); ok {
			things[strings.ToLower(generic)] = thing{"opcodes", preludeLevel}
		}
	}
	type definition struct {
		thing
		name *diag.Text
	}
	all := make([]definition, 0, len(l.records["instruction"])+len(l.records["register"])+1024)
	for _, table := range []string{"immediates", "enums", "maps", "operands", "classes", "banks", "opcodes"} {
		for i, e := range l.tables[table].Entries {
			all = append(all, definition{thing{table, l.levels[e.Value]}, &l.tables[table].Entries[i].Key})
			if table == "opcodes" {
				delete(things, e.Key.Value)
			}
		}
	}
	for _, kind := range []string{"register", "instruction", "fragment"} {
		plural := kind + "s"
		for _, r := range l.records[kind] {
			if name := r.Get("name"); name != nil {
				all = append(all, definition{thing{plural, r.level}, &name.Text})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b definition) int { return b.level - a.level })
	for _, d := range all {
		old, taken := things[d.name.Value]
		if taken && d.level < min(deepest, old.level) && (old.kind != d.kind || old.level == preludeLevel) && (d.kind != "registers" || old.kind != "opcodes") {
			l.faults.List.Errorf(d.name.Pos, "%q is among the inherited %s, so this would change the inherited rules; give it another name", d.name.Value, old.kind)
			l.faults.Machine = true
		} else if !taken || d.level < old.level {
			things[d.name.Value] = d.thing
		}
	}
}
