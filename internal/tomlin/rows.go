package tomlin

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// SplitHead splits a key such as "alu(name, op)". The names are nil if it has no parentheses.
func SplitHead(head diag.Text) (name diag.Text, params []diag.Text) {
	open := strings.IndexByte(head.Value, '(')
	if open < 0 || !strings.HasSuffix(head.Value, ")") {
		return head, nil
	}
	params = []diag.Text{}
	for _, word := range strings.FieldsFunc(head.Value[open+1:len(head.Value)-1], func(r rune) bool { return r == ',' || r == ' ' }) {
		p := diag.Text{Value: word, Pos: head.Pos}
		if Identifier(p, ""); slices.ContainsFunc(params, func(q diag.Text) bool { return q.Value == word }) {
			diag.Fail(head.Pos, "%q is in the parentheses twice", word)
		}
		params = append(params, p)
	}
	return head.Slice(0, open), params
}

// NameColumns turns "alu(name, op)" = [["ADD", "add"]] into alu = [{ name = "ADD", op = "add" }].
func NameColumns(e Entry) Entry {
	name, columns := SplitHead(e.Key)
	if columns == nil {
		return e
	}
	e.Value.Want(Array)
	list := &Value{Kind: Array, Pos: e.Value.Pos}
	for _, row := range e.Value.Items {
		if row.Want(Array); len(row.Items) != len(columns) {
			diag.Fail(row.Pos, "this row has %s, but %s has %s", diag.Count(len(row.Items), "value"), e.Key.Value, diag.Count(len(columns), "column"))
		}
		fields := &Value{Kind: Table, Pos: row.Pos}
		for i, column := range columns {
			fields.Put(column, row.Items[i])
		}
		list.Items = append(list.Items, fields)
	}
	return Entry{name, list}
}

// Rows returns the values that a variable of "for" takes. Each entry of a table is a row that is named by
// its key, and has the entry's fields, or else its value as the field "is".
func (v *Value) Rows() []*Value {
	if v.Kind != Table {
		return v.Spread()
	}
	var rows []*Value
	for _, e := range v.Sorted() {
		row := &Value{Kind: Table, Pos: e.Key.Pos}
		row.Put(diag.Text{Value: "name", Pos: e.Key.Pos}, &Value{Kind: String, Pos: e.Key.Pos, Text: e.Key})
		if e.Value.Kind != Table {
			row.Put(diag.Text{Value: "is", Pos: e.Key.Pos}, e.Value)
		}
		for _, field := range e.Value.Entries {
			if field.Key.Value == "name" {
				diag.Fail(field.Key.Pos, "this row is already named by its key, %q", e.Key.Value)
			}
			row.Put(field.Key, field.Value)
		}
		rows = append(rows, row)
	}
	return rows
}
