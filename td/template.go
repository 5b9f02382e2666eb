package td

import (
	"maps"
	"regexp"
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
	prelude  bool
}

// scope holds the variables that placeholders can name.
type scope struct {
	vars      map[string]*value
	templates []string // the ones being expanded
	prelude   bool
}

// describe says which expansion a scope stands for.
func (s scope) describe() string {
	var pairs []string
	for _, name := range sortedKeys(s.vars) {
		if text, ok := s.vars[name].scalar(); ok && !strings.Contains(text, "{") {
			pairs = append(pairs, name+" = "+text)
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
	for i, file := range l.files {
		l.expandRecords(file, scope{prelude: i == 0})
	}
}

// expandRecords expands the records of a file or a template.
func (l *loader) expandRecords(container *value, s scope) {
	for _, kind := range recordKinds {
		array := container.get(kind)
		if array != nil && array.kind != kindArray {
			l.errs.Errorf(array.pos, "write [[%s]], with two brackets, before each %[1]s", kind)
			continue
		}
		for _, item := range array.list() {
			l.try(s.describe(), func() {
				item.want(kindTable)
				for _, inner := range l.product(item.get("for"), s) {
					l.try(inner.describe(), func() { l.expandOne(kind, item, inner) })
				}
			})
		}
	}
}

// product returns a scope for each combination of the values that "for" lists.
func (l *loader) product(loop *value, s scope) []scope {
	scopes := []scope{s}
	for _, e := range loop.sorted() {
		items := e.value
		if whole := l.wholePlaceholder(items, s); whole != nil {
			items = whole
		}
		if items.kind == kindString && !strings.Contains(items.text.Value, "..") {
			items = l.lookup("lists", "list", l.fillText(items.text, s, 0))
		}
		values := items.spread()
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
	if cond := item.get("if"); cond != nil && !holds(l.fillText(cond.string(), s, 0)) {
		return
	}
	merged := &value{kind: kindTable, pos: item.pos}
	l.inherit(merged, item, s, 0)
	if kind == "use" {
		l.use(merged, s)
	} else {
		l.records[kind] = append(l.records[kind], record{merged, s.describe(), s.prelude})
	}
}

// holds evaluates the "if" of a record.
func holds(text diag.Text) bool {
	e, err := new(predicates.Env).Condition(parseSource(text))
	if err != nil {
		diag.Throw(err)
	}
	v, ok := e.Constant()
	if !ok {
		diag.Fail(text.Pos, "this condition is undefined")
	}
	return v != 0
}

// inherit adds to merged the keys of from, and then those of its bases, that it lacks.
func (l *loader) inherit(merged, from *value, s scope, depth int) {
	if l.bytes -= 64; depth > maxExpansionDepth || l.bytes < 0 {
		diag.Fail(from.pos, "these bases extend each other in a cycle, or over %d deep", maxExpansionDepth)
	}
	from.want(kindTable)
	for _, e := range from.entries {
		control := e.key.Value == "for" || e.key.Value == "if"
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
	item.only("a use", "template", "with", "for", "if")
	name := item.need("a use", "template").string()
	template := l.lookup("templates", "template", name)
	template.only("a template", append([]string{"params", "doc"}, recordKinds...)...)
	if slices.Contains(outer.templates, name.Value) || len(outer.templates) >= maxExpansionDepth {
		diag.Fail(name.Pos, "template %q uses itself, or templates are over %d deep", name.Value, maxExpansionDepth)
	}
	inner := scope{templates: append([]string{name.Value}, outer.templates...)}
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

var placeholder = regexp.MustCompile(`^\{([A-Za-z_]\w*)((?:\.\w+)*)(?: ?([-+*/]) ?([1-9]\d{0,8}))?\}`)

// resolve returns the value of a placeholder, given as the groups of its match.
func (l *loader) resolve(groups []string, at diag.Pos, s scope) *value {
	v := s.vars[groups[1]]
	if v == nil {
		diag.Fail(at, `nothing under "for" or "params" is named %q%s`, groups[1], diag.Suggest(groups[1], maps.Keys(s.vars)))
	}
	for _, field := range strings.Split(groups[2], ".")[1:] {
		if v.get(field) == nil {
			var fields []string
			for _, e := range v.entries {
				fields = append(fields, e.key.Value)
			}
			diag.Fail(at, "the value at %s has no field %q%s", v.pos, field, diag.Suggest(field, slices.Values(fields)))
		}
		v = v.get(field)
	}
	if groups[3] == "" {
		return v
	}
	text, _ := v.scalar()
	x, err := parseInt(text)
	if err != nil {
		diag.Fail(at, "%q is not an integer", text)
	}
	y, _ := parseInt(groups[4])
	return &value{kind: kindInteger, pos: v.pos, number: map[string]int64{"+": x + y, "-": x - y, "*": x * y, "/": x / y}[groups[3]]}
}

// wholePlaceholder returns the array, table or boolean for which a string of one placeholder stands.
func (l *loader) wholePlaceholder(v *value, s scope) *value {
	if text := v.text.Value; strings.HasPrefix(text, "{") {
		if groups := placeholder.FindStringSubmatch(text); groups != nil && groups[0] == text {
			if r := l.resolve(groups, v.text.Pos, s); r.kind == kindArray || r.kind == kindBoolean || r.kind == kindTable && r.get("name") == nil {
				return r
			}
		}
	}
	return nil
}

// fill returns a copy of v with its placeholders filled.
func (l *loader) fill(v *value, s scope, depth int) *value {
	if l.bytes -= 16; l.bytes < 0 {
		diag.Fail(v.pos, "templates make more than %d MiB of text", maxExpandedBytes>>20)
	}
	if whole := l.wholePlaceholder(v, s); whole != nil && depth < maxExpansionDepth {
		return l.fill(whole, s, depth+1)
	}
	out := &value{kind: v.kind, pos: v.pos, number: v.number, text: l.fillText(v.text, s, depth)}
	for _, item := range v.items {
		if filled := l.fill(item, s, depth); filled.kind == kindArray && item.kind == kindString {
			out.items = append(out.items, filled.items...)
		} else {
			out.items = append(out.items, filled)
		}
	}
	for _, e := range v.entries {
		out.put(e.key, l.fill(e.value, s, depth))
	}
	return out
}

// fillText fills the placeholders of a string. What they bring in points at them, and "{{" is a brace.
func (l *loader) fillText(t diag.Text, s scope, depth int) diag.Text {
	if !strings.Contains(t.Value, "{") {
		return t
	}
	if depth >= maxExpansionDepth {
		diag.Fail(t.Pos, "this placeholder stands for itself")
	}
	var text []byte
	var offsets []int32
	for i := 0; i < len(t.Value); {
		piece, width := t.Value[i:i+1], 1
		if strings.HasPrefix(t.Value[i:], "{{") {
			width = 2
		} else if piece == "{" {
			if groups := placeholder.FindStringSubmatch(t.Value[i:]); groups != nil {
				v := l.resolve(groups, t.At(i), s)
				scalar, ok := v.scalar()
				if !ok {
					diag.Fail(t.At(i), "%s is %s without a name, which cannot go into a string", groups[0], v.kind)
				}
				piece, width = l.fillText(diag.Text{Value: scalar, Pos: v.pos}, s, depth+1).Value, len(groups[0])
			}
		}
		if l.bytes -= 1 + len(piece); l.bytes < 0 {
			diag.Fail(t.Pos, "templates make more than %d MiB of text", maxExpandedBytes>>20)
		}
		for range len(piece) {
			offsets = append(offsets, int32(t.At(i).Offset))
		}
		text = append(text, piece...)
		i += width
	}
	return diag.Text{Value: string(text), Pos: t.Pos, Offsets: append(offsets, int32(t.At(len(t.Value)).Offset))}
}
