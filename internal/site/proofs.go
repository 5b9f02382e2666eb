package site

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// Proof is what "tblgen verify" found of a rule.
type Proof struct {
	Rule    *model.Rule
	Kind    string // the row that counts it
	Verdict string // one of verdicts, or "" if the results have nothing on the rule as it is now
	Reason  string
}

const notVerified = "not verified"

// verdicts go from the worst to the best.
var verdicts = []string{"wrong", "not checked", "tested", notVerified, "proved"}

func (p *Proof) verdict() string { return cmp.Or(p.Verdict, notVerified) }

func (t *targetBuilder) placeProofs() {
	t.proofs = map[*model.Rule]*Proof{}
	for i := range t.Proofs {
		t.proofs[t.Proofs[i].Rule] = &t.Proofs[i]
	}
}

func (t *targetBuilder) showProof(c *card, r *model.Rule) {
	p := t.proofs[r]
	if p == nil {
		return
	}
	c.badge(map[string]string{"proved": "good", "wrong": "bad"}[p.Verdict], link{p.verdict(), "proofs.html"})
	if p.Reason != "" {
		c.Fields.links("Not proved", plain(p.Reason)...)
	}
}

func (t *targetBuilder) proofPages() {
	summary := listing{ID: "summary", Title: "Verdicts", Columns: []string{"Kind", "Proved", "Tested", "Wrong", "Not checked", "Not verified"}}
	var kinds []string
	var open []Proof
	counts := map[[2]string]int{}
	for _, p := range t.Proofs {
		if counts[[2]string{p.Kind, p.verdict()}]++; !slices.Contains(kinds, p.Kind) {
			kinds = append(kinds, p.Kind)
		}
		if p.Verdict != "proved" && p.Verdict != "" {
			open = append(open, p)
		}
	}
	slices.Sort(kinds)
	for _, kind := range kinds {
		count := func(verdict string) []link { return plain(fmt.Sprint(counts[[2]string{kind, verdict}])) }
		summary.add("", plain(kind), count("proved"), count("tested"), count("wrong"), count("not checked"), count(notVerified))
	}
	slices.SortStableFunc(open, func(a, b Proof) int { return slices.Index(verdicts, a.Verdict) - slices.Index(verdicts, b.Verdict) })
	pages := paging{"proofs", 500, len(open)}
	for n := range pages.count() {
		p := listingsPage{
			Title: "Proofs", Listings: []listing{summary}, Pager: pages.pager(n),
			About: "What tblgen verify found. A rule that it left out, or whose meaning has changed since, is not verified.",
		}
		list := listing{ID: "open", Title: "What is not proved", Columns: []string{"Rule", "Verdict", "Reason", "Source"}}
		from, to := pages.bounds(n)
		for _, o := range open[from:to] {
			list.add("", []link{{o.Rule.Name, t.ruleURLs[o.Rule]}}, plain(o.Verdict), plain(diag.Shorten(o.Reason, 300)), []link{t.sourceLink(o.Rule.Pos)})
		}
		if len(list.Rows) > 0 {
			p.Listings = append(p.Listings, list)
		}
		t.add(pages.file(n), "Proofs", p)
	}
	t.index("Proofs", "proofs", "proofs.html")
}
