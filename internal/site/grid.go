package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/tooling/reference"
)

type gridPage struct {
	Columns []string
	Rows    []gridRow
	Holes   []holeView
}

func (p gridPage) write(m *markup) { m.template("grid", p) }

type gridRow struct {
	link
	ID    string
	Cells []gridCell
}

type gridCell struct {
	Kind, Mark, URL, Title string
	Features               []string
	Notes                  []string
}

// holeView is one hole of an opcode, at the types at which it has the same reasons.
type holeView struct {
	ID, Opcode string
	Types      []string
	Declared   bool
	Heading    string
	Example    string
	Reasons    []reason
}

type reason struct {
	Text   string
	Source link
}

func columnName(t mir.Type) string {
	switch {
	case t == 0:
		return "no type"
	case t.IsVector():
		return fmt.Sprint("v", t.Bits())
	}
	return t.String()
}

func (t *targetBuilder) gridPage() {
	var types []mir.Type
	for _, r := range t.Grid {
		for _, c := range r.Cells {
			types = append(types, c.Type)
		}
	}
	place := func(t mir.Type) int {
		return slices.Index([]bool{t != 0 && !t.IsPointer() && !t.IsVector(), t.IsPointer(), t.IsVector(), true}, true)
	}
	slices.SortFunc(types, func(a, b mir.Type) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a.Bits(), b.Bits()))
	})
	types = slices.Compact(types)
	var p gridPage
	for _, typ := range types {
		p.Columns = append(p.Columns, columnName(typ))
	}
	for _, r := range t.Grid {
		first, _, _ := strings.Cut(t.ruleURLs[r.Cells[0].First], "#")
		if slices.ContainsFunc(t.groups, func(g *group) bool { return g.title == r.Opcode && g.kind == "rule" }) {
			first = "rules-" + r.Opcode + ".html"
		}
		out := gridRow{link{r.Opcode, first}, "opcode-" + slug(r.Opcode), make([]gridCell, len(types))}
		for _, c := range r.Cells {
			cell := gridCell{Kind: "always", Mark: "✓", URL: t.ruleURLs[c.First], Title: r.Opcode + " on " + columnName(c.Type) + " is selected", Features: c.Needs}
			if len(c.Needs) > 0 {
				cell.Kind, cell.Mark, cell.Title = "needs", "", cell.Title+" with "+strings.Join(c.Needs, " and ")
			}
			if len(c.Example) > 0 {
				cell.Kind, cell.Mark, cell.URL, cell.Title = "declared", "◐", "#"+t.addHole(&p, r, c), cell.Title+", but for a declared hole"
				if !c.Declared {
					cell.Kind, cell.Mark, cell.Title = "hole", "!", strings.Replace(cell.Title, "a declared hole", "a hole that is not declared", 1)
				}
			}
			for _, way := range c.Instead {
				cell.Notes = append(cell.Notes, map[bool]string{true: "or ", false: "with "}[len(c.Needs) > 0]+way)
			}
			for _, way := range c.Partly {
				cell.Notes = append(cell.Notes, "some "+map[bool]string{true: "with " + way, false: "on every CPU"}[way != ""])
			}
			if len(c.Only) > 0 {
				cell.Notes = append(cell.Notes, "only "+strings.Join(c.Only, ", "))
			}
			cell.Title = strings.Join(append([]string{cell.Title}, cell.Notes...), "; ")
			if len(c.Optional) > 0 {
				cell.Title += "; some rules use " + strings.Join(c.Optional, ", ")
			}
			out.Cells[slices.Index(types, c.Type)] = cell
		}
		p.Rows = append(p.Rows, out)
	}
	t.add("grid.html", "What is selected", p)
	for _, h := range p.Holes {
		var texts []string
		for _, r := range h.Reasons {
			texts = append(texts, r.Text)
		}
		t.index(h.Opcode+" on "+strings.Join(h.Types, ", "), "hole", "grid.html#"+h.ID, texts...)
	}
}

// addHole lists the hole of a cell, and returns its id.
func (t *targetBuilder) addHole(p *gridPage, r reference.Row, c reference.Cell) string {
	h := holeView{ID: fmt.Sprint("hole-", len(p.Holes)+1), Opcode: r.Opcode, Declared: c.Declared, Heading: c.Example[0]}
	for _, line := range c.Example[1:] {
		h.Example += strings.TrimSpace(line) + "\n"
	}
	for _, hole := range c.Holes {
		if !slices.ContainsFunc(h.Reasons, func(r reason) bool { return r.Text == hole.Doc }) {
			h.Reasons = append(h.Reasons, reason{hole.Doc, t.sourceLink(hole.Pos)})
		}
	}
	i := slices.IndexFunc(p.Holes, func(old holeView) bool {
		return old.Opcode == h.Opcode && old.Declared == h.Declared && slices.Equal(old.Reasons, h.Reasons)
	})
	if i < 0 {
		i, p.Holes = len(p.Holes), append(p.Holes, h)
	}
	p.Holes[i].Types = append(p.Holes[i].Types, columnName(c.Type))
	return p.Holes[i].ID
}
