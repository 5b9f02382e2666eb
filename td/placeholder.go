package td

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

var placeholder = regexp.MustCompile(`^\{([A-Za-z_]\w*)((?:\.\w+)*)(?: ?([-+*/]) ?([1-9]\d{0,8}|[A-Za-z_]\w*(?:\.\w+)*)|:(\w+))?\}`)

// placeholderAt returns the groups of the placeholder with which a text starts, or nil. A template has the same ones
// each time that it is expanded.
func (l *loader) placeholderAt(text string) []string {
	end := 1 + strings.IndexAny(text[1:], "{}")
	if end == 0 || text[end] == '{' {
		return nil
	}
	groups, known := l.placeholders[text[:end+1]]
	if !known {
		groups = placeholder.FindStringSubmatch(text[:end+1])
		l.placeholders[text[:end+1]] = groups
	}
	return groups
}

// resolve returns the value of a placeholder, given as the groups of its match.
func (l *loader) resolve(groups []string, at diag.Pos, s scope, depth int) *value {
	v := s.vars[groups[1]]
	if v == nil && depth > 0 {
		v = s.callers[groups[1]]
	}
	if v == nil {
		diag.Fail(at, `nothing under "for", "with" or "params" is named %q%s`, groups[1], diag.Suggest(groups[1], maps.Keys(s.vars)))
	}
	for field := range strings.FieldsFuncSeq(groups[2], func(r rune) bool { return r == '.' }) {
		if v.get(field) == nil {
			var fields []string
			for _, e := range v.entries {
				fields = append(fields, e.key.Value)
			}
			diag.Fail(at, "the value at %s has no field %q%s", v.pos, field, diag.Suggest(field, slices.Values(fields)))
		}
		v = v.get(field)
	}
	text, isScalar := v.scalar()
	if groups[5] != "" && isScalar {
		change := []func(string) string{strings.ToUpper, strings.ToLower}[choose(diag.Text{Value: groups[5], Pos: at}, "change of case", []string{"upper", "lower"})]
		filled := l.fillText(diag.Text{Value: text, Pos: v.pos}, s, depth+1).Value
		return &value{kind: kindString, pos: v.pos, text: diag.Text{Value: change(strings.ReplaceAll(filled, "{", "{{")), Pos: v.pos}}
	}
	if groups[3] == "" {
		return v
	}
	x, err := parseInt(text)
	if err != nil {
		diag.Fail(at, "%q is not an integer", text)
	}
	y, err := parseInt(groups[4])
	if err != nil {
		other := "{" + groups[4] + "}"
		text = l.fillText(diag.Text{Value: other, Pos: at}, s, depth).Value
		if y, err = parseInt(text); err != nil || y == 0 && groups[3] == "/" {
			diag.Fail(at, "%s is %q, which cannot follow %s", other, text, groups[3])
		}
	}
	return &value{kind: kindInteger, pos: v.pos, number: map[string]int64{"+": x + y, "-": x - y, "*": x * y, "/": x / cmp.Or(y, 1)}[groups[3]]}
}

// wholePlaceholder returns the array, table or boolean for which a string of one placeholder stands.
func (l *loader) wholePlaceholder(v *value, s scope, depth int) *value {
	if text := v.text.Value; strings.HasPrefix(text, "{") {
		if groups := l.placeholderAt(text); groups != nil && groups[0] == text {
			if r := l.resolve(groups, v.text.Pos, s, depth); r.kind == kindArray || r.kind == kindBoolean || r.kind == kindTable && r.get("name") == nil {
				return r
			}
		}
	}
	return nil
}

// spend counts text that a template makes. Only the first to go over the limit is reported.
func (l *loader) spend(bytes int, at diag.Pos) {
	if l.bytes < 0 {
		diag.Throw(diag.Reported)
	} else if l.bytes -= bytes; l.bytes < 0 {
		diag.Fail(at, "templates make more than %d MiB of text", maxExpandedBytes>>20)
	}
}

// fill returns a copy of v with its placeholders filled.
func (l *loader) fill(v *value, s scope, depth int) *value {
	l.spend(16, v.pos)
	if whole := l.wholePlaceholder(v, s, depth); whole != nil && depth < maxExpansionDepth {
		return l.fill(whole, s, depth+1)
	}
	out := &value{kind: v.kind, pos: v.pos, number: v.number, text: l.fillText(v.text, s, depth)}
	out.items, out.entries = slices.Grow(out.items, len(v.items)), slices.Grow(out.entries, len(v.entries))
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
	text, offsets := make([]byte, 0, 256), make([]int32, 0, 256) // on the stack, and copied once their size is known
	for i := 0; i < len(t.Value); {
		piece, width := t.Value[i:i+1], 1
		if strings.HasPrefix(t.Value[i:], "{{") {
			width = 2
		} else if piece == "{" {
			if groups := l.placeholderAt(t.Value[i:]); groups != nil {
				v := l.resolve(groups, t.At(i), s, depth)
				scalar, ok := v.scalar()
				if !ok {
					diag.Fail(t.At(i), "%s is %s without a name, which cannot go into a string", groups[0], v.kind)
				}
				piece, width = l.fillText(diag.Text{Value: scalar, Pos: v.pos}, s, depth+1).Value, len(groups[0])
			}
		}
		l.spend(1+len(piece), t.Pos)
		at := int32(t.At(i).Offset)
		for range len(piece) {
			offsets = append(offsets, at)
		}
		text = append(text, piece...)
		i += width
	}
	return diag.Text{Value: string(text), Pos: t.Pos, Offsets: slices.Concat(offsets, []int32{int32(t.At(len(t.Value)).Offset)})}
}
