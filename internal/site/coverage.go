package site

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/internal/tooling/reference"
)

type coveragePage struct {
	Fired, Total int
	Unknown      int // rules in the statistics that the target does not have
	Groups       []share
	Listing      listing
	Pager        []link
}

func (p coveragePage) write(m *markup) { m.template("coverage", p) }

// share is how many of an opcode's rules fired.
type share struct {
	link
	Fired, Total int
}

func (t *targetBuilder) coveragePages() {
	all := coveragePage{Total: len(t.Rules), Unknown: len(t.Fired)}
	for _, g := range t.groups {
		s := share{link: link{g.title, g.file(0)}, Total: g.total}
		for _, r := range g.rules {
			if n, known := t.Fired[r.Name]; known && g.kind == "rule" {
				s.Fired, all.Unknown = s.Fired+min(n, 1), all.Unknown-1
			}
		}
		if all.Fired += s.Fired; g.kind == "rule" {
			all.Groups = append(all.Groups, s)
		}
	}
	rules := slices.SortedStableFunc(slices.Values(t.Rules), func(a, b reference.Rule) int { return cmp.Compare(t.Fired[b.Name], t.Fired[a.Name]) })
	pages := paging{"coverage", 1000, len(rules)}
	for n := range pages.count() {
		p := all
		p.Pager, p.Listing = pages.pager(n), listing{ID: "rules", Title: "Rules, by how often they fired", Columns: []string{"Rule", "Fired", "Source"}}
		if n > 0 {
			p.Groups = nil
		}
		from, to := pages.bounds(n)
		for _, r := range rules[from:to] {
			p.Listing.add("", []link{t.ruleLink(r)}, plain(map[bool]string{false: "never", true: fmt.Sprint(t.Fired[r.Name])}[t.Fired[r.Name] > 0]), []link{t.sourceLink(r.Pos)})
		}
		t.add(pages.file(n), "Coverage", p)
	}
	t.index("Coverage", "coverage", "coverage.html")
}
