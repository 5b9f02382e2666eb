package td

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// splitHead splits a key such as "alu(name, op)". The names are nil if it has no parentheses.
func splitHead(head diag.Text) (name diag.Text, params []diag.Text) {
	open := strings.IndexByte(head.Value, '(')
	if open < 0 || !strings.HasSuffix(head.Value, ")") {
		return head, nil
	}
	params = []diag.Text{}
	for _, word := range strings.FieldsFunc(head.Value[open+1:len(head.Value)-1], func(r rune) bool { return r == ',' || r == ' ' }) {
		p := diag.Text{Value: word, Pos: head.Pos}
		if identifier(p, ""); slices.ContainsFunc(params, func(q diag.Text) bool { return q.Value == word }) {
			diag.Fail(head.Pos, "%q is in the parentheses twice", word)
		}
		params = append(params, p)
	}
	return head.Slice(0, open), params
}

// nameColumns turns "alu(name, op)" = [["ADD", "add"]] into alu = [{ name = "ADD", op = "add" }].
func nameColumns(e entry) entry {
	name, columns := splitHead(e.key)
	if columns == nil {
		return e
	}
	e.value.want(kindArray)
	list := &value{kind: kindArray, pos: e.value.pos}
	for _, row := range e.value.items {
		if row.want(kindArray); len(row.items) != len(columns) {
			diag.Fail(row.pos, "this row has %s, but %s has %s", diag.Count(len(row.items), "value"), e.key.Value, diag.Count(len(columns), "column"))
		}
		fields := &value{kind: kindTable, pos: row.pos}
		for i, column := range columns {
			fields.put(column, row.items[i])
		}
		list.items = append(list.items, fields)
	}
	return entry{name, list}
}

// rows returns the values that a variable of "for" takes. Each entry of a table is a row that is named by
// its key, and has the entry's fields, or else its value as the field "is".
func (v *value) rows() []*value {
	if v.kind != kindTable {
		return v.spread()
	}
	var rows []*value
	for _, e := range v.sorted() {
		row := &value{kind: kindTable, pos: e.key.Pos}
		row.put(diag.Text{Value: "name", Pos: e.key.Pos}, &value{kind: kindString, pos: e.key.Pos, text: e.key})
		if e.value.kind != kindTable {
			row.put(diag.Text{Value: "is", Pos: e.key.Pos}, e.value)
		}
		for _, field := range e.value.entries {
			if field.key.Value == "name" {
				diag.Fail(field.key.Pos, "this row is already named by its key, %q", e.key.Value)
			}
			row.put(field.key, field.value)
		}
		rows = append(rows, row)
	}
	return rows
}
