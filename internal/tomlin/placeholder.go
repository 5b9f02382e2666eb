package tomlin

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

var placeholder = regexp.MustCompile(`^\{([A-Za-z_]\w*)((?:\.\w+)*)(?: ?([-+*/]) ?([1-9]\d{0,8}|[A-Za-z_]\w*(?:\.\w+)*)|:(\w+))?\}`)

// placeholderAt returns the groups of the placeholder with which a text starts, or nil. A template has the same ones
// each time that it is expanded.
func (x *Expander) placeholderAt(text string) []string {
	end := 1
	for end < len(text) && text[end] != '{' && text[end] != '}' {
		end++
	}
	if end == len(text) || text[end] == '{' {
		return nil
	}
	groups, known := x.placeholders[text[:end+1]]
	if !known {
		groups = placeholder.FindStringSubmatch(text[:end+1])
		x.placeholders[text[:end+1]] = groups
	}
	return groups
}

// resolve returns the value of a placeholder, given as the groups of its match.
func (x *Expander) resolve(groups []string, at diag.Pos, s Scope, depth int) *Value {
	v := s.Get(groups[1])
	if v == nil && depth > 0 {
		v = s.around(groups[1])
	}
	if v == nil {
		diag.Fail(at, `nothing under "for", "with" or "params" is named %q%s`, groups[1], diag.Suggest(groups[1], s.Names()))
	}
	for path := strings.TrimPrefix(groups[2], "."); path != ""; {
		var field string
		field, path, _ = strings.Cut(path, ".")
		if v.Get(field) == nil {
			var fields []string
			for _, e := range v.Entries {
				fields = append(fields, e.Key.Value)
			}
			diag.Fail(at, "the value at %s has no field %q%s", v.Pos, field, diag.Suggest(field, slices.Values(fields)))
		}
		v = v.Get(field)
	}
	if groups[3] == "" && groups[5] == "" {
		return v
	}
	text, isScalar := v.Scalar()
	if groups[5] != "" && isScalar {
		change := []func(string) string{strings.ToUpper, strings.ToLower}[Choose(diag.Text{Value: groups[5], Pos: at}, "change of case", []string{"upper", "lower"})]
		filled := x.fillString(diag.Text{Value: text, Pos: v.Pos}, s, depth+1)
		return &Value{Kind: String, Pos: v.Pos, Text: diag.Text{Value: change(strings.ReplaceAll(filled, "{", "{{")), Pos: v.Pos}}
	}
	if groups[3] == "" {
		return v
	}
	n, err := ParseInt(text)
	if err != nil {
		diag.Fail(at, "%q is not an integer", text)
	}
	y, err := ParseInt(groups[4])
	if err != nil {
		other := "{" + groups[4] + "}"
		text = x.fillString(diag.Text{Value: other, Pos: at}, s, depth)
		if y, err = ParseInt(text); err != nil || y == 0 && groups[3] == "/" {
			diag.Fail(at, "%s is %q, which cannot follow %s", other, text, groups[3])
		}
	}
	return &Value{Kind: Integer, Pos: v.Pos, Number: [...]int64{n + y, n - y, n * y, n / cmp.Or(y, 1)}[strings.Index("+-*/", groups[3])]}
}

// wholePlaceholder returns the array, table or boolean for which a string of one placeholder stands, perhaps by way of others.
func (x *Expander) wholePlaceholder(v *Value, s Scope, depth int) *Value {
	if text := v.Text.Value; strings.HasPrefix(text, "{") {
		if groups := x.placeholderAt(text); groups != nil && groups[0] == text {
			switch r := x.resolve(groups, v.Text.Pos, s, depth); {
			case r.Kind == Array || r.Kind == Boolean || r.Kind == Table && r.Get("name") == nil:
				return r
			case r.Kind == String && depth < MaxDepth:
				return x.wholePlaceholder(r, s, depth+1)
			}
		}
	}
	return nil
}

// Spend counts text that a template makes. Only the first to go over the limit is reported.
func (x *Expander) Spend(bytes int, at diag.Pos) {
	if x.bytes < 0 {
		diag.Throw(diag.Reported)
	} else if x.bytes -= bytes; x.bytes < 0 {
		diag.Fail(at, "templates make more than %d MiB of text", maxExpandedBytes>>20)
	}
}

// Fill returns v with its placeholders filled. What has none is not copied, so the result must not be changed.
func (x *Expander) Fill(v *Value, s Scope, depth int) *Value {
	x.Spend(16, v.Pos)
	if v.Kind == String && strings.Contains(v.Text.Value, "{") {
		if whole := x.wholePlaceholder(v, s, depth); whole != nil && depth < MaxDepth {
			return x.Fill(whole, s, depth+1)
		}
		return &Value{Kind: String, Pos: v.Pos, Text: x.FillText(v.Text, s, depth)}
	}
	out := v
	for i, item := range v.Items {
		filled := x.Fill(item, s, depth)
		if out == v && filled != item {
			out = &Value{Kind: Array, Pos: v.Pos, Items: append(make([]*Value, 0, len(v.Items)), v.Items[:i]...)}
		}
		if filled.Kind == Array && item.Kind == String {
			out.Items = append(out.Items, filled.Items...)
		} else if out != v {
			out.Items = append(out.Items, filled)
		}
	}
	for i, e := range v.Entries {
		if filled := x.Fill(e.Value, s, depth); filled != e.Value {
			if out == v {
				out = v.Clone()
			}
			out.Entries[i].Value = filled
		}
	}
	return out
}

// FillText fills the placeholders of a string. What they bring in points at them, and "{{" is a brace.
func (x *Expander) FillText(t diag.Text, s Scope, depth int) diag.Text {
	if !strings.Contains(t.Value, "{") {
		return t
	}
	offsets := make([]int32, 0, 256) // these two are on the stack, and copied once their size is known
	text := make([]byte, 0, 256)
	x.pieces(t, s, depth, func(piece string, at int, literal bool) {
		text = append(text, piece...)
		switch offset := int32(t.At(at).Offset); {
		case !literal:
			for range len(piece) {
				offsets = append(offsets, offset)
			}
		case t.Offsets != nil:
			offsets = append(offsets, t.Offsets[at:][:len(piece)]...)
		default:
			for i := range len(piece) {
				offsets = append(offsets, offset+int32(i))
			}
		}
	})
	return diag.Text{Value: string(text), Pos: t.Pos, Offsets: slices.Concat(offsets, []int32{int32(t.At(len(t.Value)).Offset)})}
}

// fillString is FillText for text whose positions nothing will ask for.
func (x *Expander) fillString(t diag.Text, s Scope, depth int) string {
	if !strings.Contains(t.Value, "{") {
		return t.Value
	}
	text := make([]byte, 0, 256)
	x.pieces(t, s, depth, func(piece string, _ int, _ bool) { text = append(text, piece...) })
	return string(text)
}

// pieces gives add each run of literal text, and what each placeholder stands for, with where it starts in t.
func (x *Expander) pieces(t diag.Text, s Scope, depth int, add func(piece string, at int, literal bool)) {
	if depth >= MaxDepth {
		diag.Fail(t.Pos, "this placeholder stands for itself")
	}
	for i := 0; i < len(t.Value); {
		rest := t.Value[i:]
		if literal, _, _ := strings.Cut(rest, "{"); literal != "" {
			x.Spend(2*len(literal), t.Pos)
			add(literal, i, true)
			i += len(literal)
			continue
		}
		piece, width := "{", 1
		if strings.HasPrefix(rest, "{{") {
			width = 2
		} else if groups := x.placeholderAt(rest); groups != nil {
			v := x.resolve(groups, t.At(i), s, depth)
			scalar, ok := v.Scalar()
			if !ok {
				diag.Fail(t.At(i), "%s is %s without a name, which cannot go into a string", groups[0], v.Kind)
			}
			piece, width = x.fillString(diag.Text{Value: scalar, Pos: v.Pos}, s, depth+1), len(groups[0])
		}
		x.Spend(8+len(piece), t.Pos) // even one that gives no text takes time
		add(piece, i, false)
		i += width
	}
}
