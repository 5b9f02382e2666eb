package td

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/predicates"
)

// The limits of expansion.
const (
	maxExpansionDepth = 16
	maxExpandedBytes  = 64 << 20
)

// record is one entry of an array of tables, with its bases merged in and its placeholders filled.
type record struct {
	*value
	instance string
	level    int
}

// scope holds the variables that placeholders can name.
type scope struct {
	vars      map[string]*value
	templates []string          // the ones being expanded
	callers   map[string]*value // the variables of the uses around it, which only values can name
	level     int
	fixed     []string // the variables from "with", which do not tell expansions apart
}

// describe says which expansion a scope stands for.
func (s scope) describe() string {
	var pairs []string
	for _, name := range sortedKeys(s.vars) {
		switch text, ok := s.vars[name].scalar(); {
		case slices.Contains(s.fixed, name):
		case ok && !strings.Contains(text, "{"):
			pairs = append(pairs, name+" = "+cmp.Or(text, `""`))
		case s.vars[name].kind == kindTable:
			pairs = append(pairs, name+" from line "+strconv.Itoa(s.vars[name].pos.Line()))
		default:
			pairs = append(pairs, name+" = "+cmp.Or(text, "a list"))
		}
	}
	text := ""
	if len(s.templates) > 0 {
		text = "in template " + strings.Join(s.templates, ", in ") + " "
	}
	if len(pairs) > 0 {
		text += "with " + strings.Join(pairs, ", ")
	}
	return strings.TrimSpace(text)
}

// scalar returns what a value reads as inside a string. A table reads as its name.
func (v *value) scalar() (string, bool) {
	switch {
	case v == nil:
		return "", false
	case v.kind == kindTable:
		return v.get("name").scalar()
	case v.kind == kindInteger:
		return strconv.FormatInt(v.number, 10), true
	case v.kind == kindBoolean:
		return strconv.FormatBool(v.number != 0), true
	}
	return v.text.Value, v.kind == kindString
}

func (l *loader) expandAll() {
	for _, f := range l.files {
		l.expandRecords(f.value, scope{level: f.level})
	}
}

// expandRecords expands the records of a file or a template.
func (l *loader) expandRecords(container *value, s scope) {
	instance := s.describe()
	for _, kind := range recordKinds {
		array := container.get(kind)
		if array != nil && array.kind != kindArray {
			l.faults.List.Errorf(array.pos, "write [[%s]], with two brackets, before each %[1]s", kind)
			l.loseAll(array)
			continue
		}
		for _, item := range array.list() {
			var scopes []scope
			ok := l.try(instance, func() {
				item.want(kindTable)
				scopes = l.product(item.get("for"), s)
			})
			named := kind == "use" || kind == "register" || kind == "instruction" || kind == "fragment"
			if !ok && named {
				l.loseAll(item)
			}
			for _, inner := range scopes {
				if !l.try(inner.describe(), func() { l.expandOne(kind, item, inner) }) && named {
					l.loseInstance(item, inner)
				}
			}
		}
	}
}

// loseInstance is loseAll for one expansion, whose name may yet be known.
func (l *loader) loseInstance(item *value, s scope) {
	if name := item.get("name"); name == nil || diag.Catch(func() { l.faults.lose(l.fillText(name.text, s, 0).Value) }) != nil {
		l.loseAll(item)
	}
}

// product returns a scope for each combination of the values that "for" lists.
func (l *loader) product(loop *value, s scope) []scope {
	scopes := []scope{s}
	for _, e := range loop.sorted() {
		e = nameColumns(e)
		items := e.value
		if whole := l.wholePlaceholder(items, s, 0); whole != nil {
			items = whole
		}
		if items.kind == kindString && !strings.Contains(items.text.Value, "..") {
			items = l.lookup("lists", "list", l.fillText(items.text, s, 0))
		}
		values := items.rows()
		if len(values)*len(scopes) > l.budget {
			l.budget = 0
			diag.Fail(loop.pos, "the target has more than %d records when its templates are expanded", maxRecords)
		}
		var next []scope
		for _, outer := range scopes {
			for _, v := range values {
				next = append(next, outer.with(identifier(e.key, ""), v))
			}
		}
		scopes = next
	}
	return scopes
}

func (s scope) with(name string, v *value) scope {
	vars := map[string]*value{}
	maps.Copy(vars, s.vars)
	vars[name] = v
	s.vars = vars
	return s
}

func (l *loader) expandOne(kind string, item *value, s scope) {
	if l.budget--; l.budget < 0 {
		diag.Fail(item.pos, "the target has more than %d records when its templates are expanded", maxRecords)
	}
	if kind != "use" {
		for _, e := range item.get("with").sorted() {
			if s.vars[e.key.Value] != nil {
				diag.Fail(e.key.Pos, "%q is already a variable here", e.key.Value)
			}
			s = s.with(identifier(e.key, ""), e.value)
			s.fixed = append(slices.Clip(s.fixed), e.key.Value)
		}
	}
	if cond := item.get("if"); cond != nil && !l.holds(l.fillText(cond.string(), s, 0)) {
		return
	}
	merged := &value{kind: kindTable, pos: item.pos, entries: make([]entry, 0, len(item.entries))}
	l.inherit(merged, item, s, 0)
	if kind == "use" {
		l.use(merged, s)
	} else {
		l.records[kind] = append(l.records[kind], record{merged, s.describe(), s.level})
	}
}

// holds evaluates the "if" of a record.
func (l *loader) holds(text diag.Text) bool {
	if verdict, known := l.verdicts[text.Value]; known {
		return verdict
	}
	e, err := new(predicates.Env).Condition(parseSource(text))
	if err != nil {
		diag.Throw(err)
	}
	v, ok := e.Constant()
	if !ok {
		diag.Fail(text.Pos, "this condition is undefined")
	}
	l.verdicts[text.Value] = v != 0
	return v != 0
}

// inherit adds to merged the keys of from, and then those of its bases, that it lacks.
func (l *loader) inherit(merged, from *value, s scope, depth int) {
	if l.spend(64, from.pos); depth > maxExpansionDepth {
		diag.Fail(from.pos, "these bases extend each other in a cycle, or over %d deep", maxExpansionDepth)
	}
	from.want(kindTable)
	for _, e := range from.entries {
		control := e.key.Value == "for" || e.key.Value == "if" || e.key.Value == "with" && merged.get("template") == nil && from.get("template") == nil
		switch old := merged.get(e.key.Value); {
		case control && depth > 0:
			diag.Fail(e.key.Pos, "a base cannot have %q; put it in the record that extends the base", e.key.Value)
		case control || e.key.Value == "extends":
		case old == nil:
			merged.put(e.key, l.fill(e.value, s, 0))
		case old.kind == kindTable && e.value.kind == kindTable:
			for _, inner := range e.value.entries {
				if old.get(inner.key.Value) == nil {
					old.put(inner.key, l.fill(inner.value, s, 0))
				}
			}
		}
	}
	if bases := from.get("extends"); bases != nil {
		for _, name := range l.fill(bases, s, 0).list() {
			l.inherit(merged, l.lookup("bases", "base", name.string()), s, depth+1)
		}
	}
}

func (l *loader) use(item *value, outer scope) {
	l.only(outer.describe(), item, useForm)
	name := item.need("a use", "template").string()
	template := l.lookup("templates", "template", name)
	if !l.only("", template, templateForm) {
		l.faults.lose("*")
	}
	if slices.Contains(outer.templates, name.Value) || len(outer.templates) >= maxExpansionDepth {
		diag.Fail(name.Pos, "template %q uses itself, or templates are over %d deep", name.Value, maxExpansionDepth)
	}
	inner := scope{templates: append([]string{name.Value}, outer.templates...), level: outer.level, callers: map[string]*value{}}
	maps.Copy(inner.callers, outer.callers)
	maps.Copy(inner.callers, outer.vars)
	var params []string
	for _, p := range template.get("params").list() {
		param := p.string().Value
		v := item.get("with").get(param)
		if v == nil {
			v = outer.vars[param]
		}
		if v == nil {
			diag.Fail(name.Pos, `template %q needs %q; give it under "with" or "for"`, name.Value, param)
		}
		inner, params = inner.with(param, v), append(params, param)
	}
	for _, e := range item.get("with").sorted() {
		choose(e.key, "parameter", params)
	}
	l.expandRecords(template, inner)
}
