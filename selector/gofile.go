package selector

import (
	"bytes"
	"fmt"
	"go/format"
	"reflect"
	"slices"
	"strconv"
)

// goFile is Go source whose long lists are kept apart, laid out as gofmt leaves them. Formatting is slow, and
// then has only the outline to do.
type goFile struct {
	bytes.Buffer                           // the outline
	lists        [][]byte                  // the lines that go in the place of each listMark, not indented
	names        map[reflect.Type][]string // of the fields of structs, which package reflect is slow to give
}

const listMark = "_,\n"

// source returns the whole file, formatted, with room for some more bytes.
func (f *goFile) source(room int) ([]byte, error) {
	outline, err := format.Source(f.Bytes())
	for _, lines := range f.lists {
		room += len(lines) + 3*bytes.Count(lines, []byte("\n"))
	}
	src := make([]byte, 0, len(outline)+room)
	lists := f.lists
	for line := range bytes.Lines(outline) {
		if string(bytes.TrimLeft(line, "\t")) != listMark {
			src = append(src, line...)
			continue
		}
		for item := range bytes.Lines(lists[0]) {
			src = append(append(src, line[:len(line)-len(listMark)]...), item...)
		}
		lists = lists[1:]
	}
	return src, err
}

// list writes the braces of a composite literal, with some lines between them.
func (f *goFile) list(lines []byte) {
	if f.WriteString("{\n"); len(lines) > 0 {
		f.WriteString(listMark)
		f.lists = append(f.lists, lines)
	}
	f.WriteString("}")
}

// fields writes the exported fields of a struct that are not zero, with a line for each and for each item of a slice.
func (f *goFile) fields(v reflect.Value) {
	for field, value := range v.Fields() {
		if !field.IsExported() || value.IsZero() {
			continue
		}
		if f.WriteString(field.Name + ": "); value.Kind() == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8 {
			var lines []byte
			for i := range value.Len() {
				lines = append(f.appendLiteral(grown(lines, 1024), value.Index(i), false), ",\n"...)
			}
			f.WriteString(value.Type().String())
			f.list(lines)
		} else {
			f.Write(f.appendLiteral(nil, value, true))
		}
		f.WriteString(",\n")
	}
}

// functions writes a field that holds a function of a match for each expression.
func (f *goFile) functions(field, result string, exprs []string) {
	var lines []byte
	for _, e := range exprs {
		lines = append(appendFunction(grown(lines, 2*len(e)), "func(m *table.Match) "+result, "return "+e, 0), ",\n"...)
	}
	fmt.Fprintf(&f.Buffer, "%s: []func(*table.Match) %s", field, result)
	f.list(lines)
	f.WriteString(",\n")
}

// grown makes room for about n more bytes. It doubles, where append would add only a quarter.
func grown(b []byte, n int) []byte {
	if cap(b)-len(b) < n {
		return slices.Grow(b, n+len(b))
	}
	return b
}

// appendLiteral appends a value as Go, on one line.
func (f *goFile) appendLiteral(b []byte, v reflect.Value, typed bool) []byte {
	switch {
	case v.Kind() == reflect.String:
		return strconv.AppendQuote(b, v.String())
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(b, v.Bool())
	case v.CanInt():
		return strconv.AppendInt(b, v.Int(), 10)
	case v.CanUint():
		return strconv.AppendUint(b, v.Uint(), 10)
	case typed:
		b = append(b, v.Type().String()...)
	}
	b = append(b, '{')
	if v.Kind() == reflect.Struct {
		for i, name := range f.fieldNames(v.Type()) {
			if value := v.Field(i); value.CanInterface() && !value.IsZero() {
				b = append(append(b, name...), ": "...)
				b = append(f.appendLiteral(b, value, true), ", "...)
			}
		}
	} else {
		for i := range v.Len() {
			b = append(f.appendLiteral(b, v.Index(i), false), ", "...)
		}
	}
	return append(bytes.TrimSuffix(b, []byte(", ")), '}')
}

func (f *goFile) fieldNames(t reflect.Type) []string {
	names, known := f.names[t]
	if !known {
		for field := range t.Fields() {
			names = append(names, field.Name)
		}
		f.names[t] = names
	}
	return names
}
