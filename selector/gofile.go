package selector

import (
	"bytes"
	"fmt"
	"go/format"
	"reflect"
	"runtime"
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/internal/jobs"
)

// goFile is Go source whose long lists are kept apart, laid out as gofmt leaves them. Formatting is slow, and
// then has only the outline to do.
type goFile struct {
	bytes.Buffer          // the outline
	lists        [][]byte // the lines that go in the place of each listMark, not indented
}

const listMark = "_,\n"

// source returns the whole file, formatted.
func (f *goFile) source() ([]byte, error) {
	outline, err := format.Source(f.Bytes())
	var src []byte
	lists := f.lists
	for line := range bytes.Lines(outline) {
		if string(bytes.TrimLeft(line, "\t")) != listMark {
			src = append(src, line...)
			continue
		}
		src = slices.Grow(src, 2*len(lists[0]))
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
				lines = append(appendLiteral(lines, value.Index(i), false), ",\n"...)
			}
			f.WriteString(value.Type().String())
			f.list(lines)
		} else {
			f.Write(appendLiteral(nil, value, true))
		}
		f.WriteString(",\n")
	}
}

// functions writes a field that holds a function of a match for each expression. Where their lines break is for
// gofmt to say, so they are formatted, in batches on all cores.
func (f *goFile) functions(field, result string, exprs []string) error {
	const head, tail, batchSize = "package p\n\nvar _ = T{\n", "}\n", 64
	batches := slices.Collect(slices.Chunk(exprs, batchSize))
	texts := make([][]byte, len(batches))
	err := jobs.Each(len(batches), jobs.Count(runtime.GOMAXPROCS(0), len(batches)), func(_, n int) error {
		src := []byte(head)
		for _, e := range batches[n] {
			src = fmt.Appendf(src, "func(m *table.Match) %s { return %s },\n", result, e)
		}
		src, err := format.Source(append(src, tail...))
		if err != nil {
			return err
		}
		for line := range bytes.Lines(src[len(head) : len(src)-len(tail)]) {
			texts[n] = append(texts[n], bytes.TrimPrefix(line, []byte("\t"))...)
		}
		return nil
	}, func(_ int, err error) error { return err })
	fmt.Fprintf(&f.Buffer, "%s: []func(*table.Match) %s", field, result)
	f.list(slices.Concat(texts...))
	f.WriteString(",\n")
	return err
}

// appendLiteral appends a value as Go, on one line.
func appendLiteral(b []byte, v reflect.Value, typed bool) []byte {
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
		for i := range v.NumField() {
			if value := v.Field(i); value.CanInterface() && !value.IsZero() {
				b = append(append(b, v.Type().Field(i).Name...), ": "...)
				b = append(appendLiteral(b, value, true), ", "...)
			}
		}
	} else {
		for i := range v.Len() {
			b = append(appendLiteral(b, v.Index(i), false), ", "...)
		}
	}
	return append(bytes.TrimSuffix(b, []byte(", ")), '}')
}
