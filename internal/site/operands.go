package site

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/model"
)

// placeWords gives each type of operand, class, bank and declared opcode its URL. Fragments have theirs.
func (t *targetBuilder) placeWords() {
	var opcodes, classes []string
	for _, op := range t.Opcodes {
		opcodes = append(opcodes, op.Name)
	}
	for _, c := range t.Machine.Classes[1:] {
		classes = append(classes, c.Name)
	}
	for _, bank := range t.Machine.Banks[1:] {
		t.wordURLs[bank.Name] = "registers.html#bank-" + slug(bank.Name)
	}
	for _, kind := range []struct {
		url   string
		names []string
	}{
		{"operands.html#map-", slices.Collect(maps.Keys(t.Maps))}, {"operands.html#enum-", slices.Collect(maps.Keys(t.Enums))},
		{"operands.html#opcode-", opcodes}, {"registers.html#class-", classes},
	} {
		for _, name := range kind.names {
			if t.Fragments[name] == nil {
				t.wordURLs[name] = kind.url + slug(name)
			}
		}
	}
	for i, name := range slices.Sorted(maps.Keys(t.Immediates)) {
		t.wordURLs[name] = t.immediatePaging().url(i, "immediate-"+slug(name))
	}
}

func (t *targetBuilder) immediatePaging() paging { return paging{"operands", 1000, len(t.Immediates)} }

func (t *targetBuilder) operandPage() {
	immediates := listing{ID: "immediates", Title: "Immediates", Columns: []string{"Type", "Bits", "Condition", "About"}}
	enums := listing{ID: "enums", Title: "Enums", Columns: []string{"Enum", "Values"}}
	mappings := listing{ID: "maps", Title: "Maps", About: "A map turns a compare's predicate into a value of an enum.", Columns: []string{"Map", "Entries"}}
	conditions := listing{ID: "conditions", Title: "Conditions", Columns: []string{"Condition", "Holds if"}}
	opcodes := listing{ID: "opcodes", Title: "Generic opcodes of its own", Columns: []string{"Opcode", "Signature", "Does", "About"}}
	add := func(to *listing, kind, name string, cells ...[]link) {
		to.add(kind+"-"+slug(name), append([][]link{plain(name)}, cells...)...)
		var texts []string
		for _, l := range slices.Concat(cells...) {
			texts = append(texts, l.Text)
		}
		url := "operands.html#" + kind + "-" + slug(name)
		if to == &immediates {
			url = t.immediatePaging().url(len(to.Rows)-1, kind+"-"+slug(name))
		}
		t.index(name, kind, url, texts...)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Immediates)) {
		imm, where := t.Immediates[name], ""
		if imm.Where != nil {
			where = imm.Where.Text().Value
		}
		add(&immediates, "immediate", name, plain(fmt.Sprint(imm.Bits)), plain(where), plain(imm.Doc))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Enums)) {
		var values []string
		for _, v := range t.Enums[name].Values {
			if values = append(values, fmt.Sprint(v.Name, " = ", v.Value)); v.Does != nil {
				values[len(values)-1] += ": " + v.Does.String()
			}
		}
		add(&enums, "enum", name, plain(values...))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Maps)) {
		var entries []string
		for _, e := range t.Maps[name].Entries {
			entries = append(entries, e.From.Value+" → "+e.To.Value)
		}
		add(&mappings, "map", name, plain(entries...))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Conditions)) {
		add(&conditions, "condition", name, plain(t.Conditions[name].Body.Text().Value))
		conditions.Rows[len(conditions.Rows)-1].Cells[0] = plain(name + "(" + strings.Join(t.Conditions[name].Params, ", ") + ")")
	}
	for _, op := range t.Opcodes {
		add(&opcodes, "opcode", op.Name, plain(op.Signature), plain(meaningTexts(op.Does)...), plain(op.Doc))
	}
	pages, others := t.immediatePaging(), []listing{enums, mappings, conditions, opcodes}
	for n := range pages.count() {
		some := immediates
		from, to := pages.bounds(n)
		some.Rows = some.Rows[from:to]
		t.add(pages.file(n), "Operands and opcodes", listingsPage{
			Title: "Operands and opcodes", About: "The types that an operand can have beside classes and fragments, and what else patterns and conditions can name.",
			Listings: append([]listing{some}, others...), Pager: pages.pager(n),
		})
		others = nil
	}
}

func meaningTexts(list []model.Meaning) (texts []string) {
	for _, m := range list {
		texts = append(texts, strings.TrimPrefix(m.Name.Value+" = "+m.Is.String(), " = "))
	}
	return texts
}
