package site

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling/reference"
)

// cardsPerPage is how many rules or instructions a page shows.
const cardsPerPage = 60

// group is some rules that share their pages.
type group struct {
	paging
	title, kind string
	rules       []reference.Rule
	ids         []string
}

// indexPage is links, each with a count or a range beside it.
type indexPage struct {
	Title, About string
	Entries      []indexEntry
	Pager        []link
}

type indexEntry struct {
	link
	Note string
}

func (p indexPage) write(m *markup) { m.template("index", p) }

func (t *targetBuilder) placeRules() {
	byOpcode := map[string]*group{}
	for _, r := range t.Rules {
		if byOpcode[r.Opcode] == nil {
			byOpcode[r.Opcode] = &group{paging: paging{stem: "rules-" + cmp.Or(r.Opcode, "that-never-match")}, title: cmp.Or(r.Opcode, "never matching"), kind: "rule"}
		}
		byOpcode[r.Opcode].rules = append(byOpcode[r.Opcode].rules, r)
		for _, name := range r.Emits {
			t.emitters[name] = append(t.emitters[name], r.Rule)
		}
	}
	for _, opcode := range slices.Sorted(maps.Keys(byOpcode)) {
		t.groups = append(t.groups, byOpcode[opcode])
	}
	combines := &group{paging: paging{stem: "rules-that-combine"}, title: "combines", kind: "combine"}
	for _, r := range t.Combines {
		combines.rules = append(combines.rules, reference.Rule{Rule: r, Needs: r.Requires})
	}
	if len(combines.rules) > 0 {
		t.groups = append(t.groups, combines)
	}
	t.fragments = &group{paging: paging{stem: "fragments-all"}, title: "Fragments", kind: "fragment"}
	for _, prelude := range []bool{false, true} {
		for _, name := range slices.Sorted(maps.Keys(t.Fragments)) {
			for _, alt := range t.Fragments[name] {
				if alt.Prelude == prelude {
					t.fragments.rules = append(t.fragments.rules, reference.Rule{Rule: alt, Needs: alt.Requires})
				}
			}
		}
	}
	for _, g := range append(slices.Clone(t.groups), t.fragments) {
		g.size, g.total = cardsPerPage, len(g.rules)
		seen := map[string]int{}
		for i, r := range g.rules {
			id := g.kind + "-" + slug(r.Name)
			if seen[r.Name]++; seen[r.Name] > 1 {
				id += fmt.Sprint("~", seen[r.Name])
			} else if g == t.fragments {
				t.wordURLs[r.Name] = g.url(i, id)
			}
			g.ids, t.ruleURLs[r.Rule] = append(g.ids, id), g.url(i, id)
		}
	}
}

func (t *targetBuilder) rulePages() {
	rules := indexPage{Title: "Rules", About: "By the opcode at the root of their patterns. An instruction's own meaning makes a rule of its name."}
	for _, g := range t.groups {
		rules.Entries = append(rules.Entries, indexEntry{link{g.title, g.file(0)}, fmt.Sprint(g.total)})
		t.groupPages(g, "Rules: "+g.title, link{"All rules", "rules.html"})
		t.index(g.title, "rules", g.file(0), diag.Count(g.total, g.kind))
	}
	t.add("rules.html", "Rules", rules)

	var names []indexEntry
	for _, r := range t.fragments.rules {
		if n := len(t.Fragments[r.Name]); r.Rule == t.Fragments[r.Name][0] {
			names = append(names, indexEntry{t.ruleLink(r), map[bool]string{true: fmt.Sprint(n)}[n > 1]})
		}
	}
	pages := paging{"fragments", 2000, len(names)}
	for n := range pages.count() {
		from, to := pages.bounds(n)
		t.add(pages.file(n), "Fragments", indexPage{"Fragments", "Named patterns, with the number of their alternatives. The prelude's come last.", names[from:to], pages.pager(n)})
	}
	t.groupPages(t.fragments, "Fragments", link{"All fragments", "fragments.html"})
}

func (t *targetBuilder) groupPages(g *group, title string, up link) {
	for n := range g.count() {
		p := cardsPage{Title: title, Up: up, Pager: g.pager(n)}
		for i, to := g.bounds(n); i < to; i++ {
			p.Cards = append(p.Cards, t.ruleCard(g, i))
		}
		t.add(g.file(n), title, p)
	}
}

func (t *targetBuilder) newCard(id string, r model.Record) card {
	return card{ID: id, Name: r.Name, Doc: r.Doc, Source: t.sourceLink(r.Pos), Instance: r.Instance, Quote: t.quoteAt(r.Pos)}
}

func (t *targetBuilder) ruleCard(g *group, i int) card {
	r := g.rules[i]
	c := t.newCard(g.ids[i], r.Record)
	c.badge("feature", t.features(r.Needs)...)
	if r.Opcode != "" {
		c.badge("", plain(fmt.Sprint("covers ", r.Cover), fmt.Sprint("costs ", r.Cost))...)
	}
	if r.AddedComplexity != 0 {
		c.badge("", link{Text: fmt.Sprint("added complexity ", r.AddedComplexity)})
	}
	if r.Rank != 0 {
		c.badge("", link{Text: fmt.Sprint("rank ", r.Rank)})
	}
	if n := t.Fired[r.Name]; t.Fired != nil && g.kind == "rule" && n > 0 {
		c.badge("good", link{Text: "fired " + diag.Count(n, "time")})
	} else if t.Fired != nil && g.kind == "rule" {
		c.badge("bad", link{Text: "never fired"})
	}
	t.showProof(&c, r.Rule)
	var texts []string
	for _, s := range []side{{"match", t.sketches(r.Match)}, {"emit", t.sketches(r.Emit...)}} {
		if len(s.Trees) > 0 {
			c.Sides = append(c.Sides, s)
		}
		var patterns []string
		for _, tree := range s.Trees {
			patterns = append(patterns, tree.pattern.String())
		}
		if patterns != nil {
			texts = append(texts, strings.Join(patterns, ", "))
		}
	}
	var where, lets, beats []string
	for _, src := range r.Where {
		where = append(where, src.Text().Value)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Lets)) {
		lets = append(lets, name+" = "+r.Lets[name].Text().Value)
	}
	for _, name := range r.Beats {
		beats = append(beats, name.Value)
	}
	c.Fields.texts("Where", where...)
	c.Fields.texts("Let", lets...)
	c.Fields.texts("Beats", beats...)
	c.Fields.texts("Inexact; needs", r.Inexact.Names()...)
	var emits []link
	for _, name := range r.Emits[:min(len(r.Emits), mostLinks)] {
		emits = append(emits, link{name, t.instrURLs[name]})
	}
	if len(r.Emits) > mostLinks {
		emits = append(emits, link{Text: fmt.Sprintf("and %d more", len(r.Emits)-mostLinks)})
	}
	c.Fields.links(map[bool]string{false: "Can emit", true: "Meaning of"}[r.Derived && len(emits) == 1], emits...)
	if g != t.fragments || r.Rule == t.Fragments[r.Name][0] { // the other alternatives follow it
		t.index(r.Name, g.kind, t.ruleURLs[r.Rule], strings.Join(texts, " → "), strings.Join(where, " "), r.Doc)
	}
	return c
}
