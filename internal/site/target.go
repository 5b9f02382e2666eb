package site

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling/reference"
	"github.com/tblgen/tblgen/td"
)

// targetBuilder builds the pages of one target. They are all in one folder, and so name each other plainly.
type targetBuilder struct {
	*builder
	Target
	dir     string
	section *section

	sources   map[*diag.File]*source
	groups    []*group                 // the rules by opcode, then the combines
	fragments *group                   // all alternatives, by name
	ruleURLs  map[*model.Rule]string   // of rules, combines and alternatives
	instrURLs map[string]string        // by name
	wordURLs  map[string]string        // of what a constraint or an operation can name
	emitters  map[string][]*model.Rule // by instruction
	proofs    map[*model.Rule]*Proof
}

func (b *builder) newTarget(t Target) *targetBuilder {
	name := t.Machine.Name
	taken := func(dir string) bool {
		return dir == "assets" || !t.Builtin && slices.Contains(b.builtin, dir) || slices.ContainsFunc(b.sections, func(s *section) bool { return s.Links[0].URL == dir+"/index.html" })
	}
	first := "target-" + strings.ToLower(slug(name))
	if first[len("target-")] != '.' && !strings.Contains(name, ".") {
		first = first[len("target-"):]
	}
	dir := first
	for n := 2; taken(dir); n++ {
		dir, name = fmt.Sprint(first, "-", n), fmt.Sprintf("%s (%s)", t.Machine.Name, strings.TrimSuffix(t.Files[1].Name, "/"+td.RootFile))
	}
	tb := &targetBuilder{
		builder: b, Target: t, dir: dir, section: &section{Title: name}, sources: map[*diag.File]*source{},
		ruleURLs: map[*model.Rule]string{}, instrURLs: map[string]string{}, wordURLs: map[string]string{}, emitters: map[string][]*model.Rule{},
	}
	pages := []link{
		{"Overview", "index"}, {"Instructions", "instructions"}, {"Rules", "rules"}, {"Fragments", "fragments"}, {"Registers and banks", "registers"},
		{"Operands and opcodes", "operands"}, {"What is selected", "grid"}, {"Match table", "table"}, {"Coverage", "coverage"}, {"Proofs", "proofs"},
		{"Source", "source"},
	}
	for _, l := range pages {
		if (l.URL != "coverage" || t.Fired != nil) && (l.URL != "proofs" || t.Proofs != nil) {
			tb.section.Links = append(tb.section.Links, link{l.Text, dir + "/" + l.URL + ".html"})
		}
	}
	b.sections = append(b.sections, tb.section)
	tb.placeSources()
	tb.placeRules()
	tb.placeInstrs()
	tb.placeWords()
	tb.placeProofs()
	return tb
}

func (t *targetBuilder) build() {
	t.overview()
	t.sourcePages()
	t.instrPages()
	t.rulePages()
	t.registerPages()
	t.operandPage()
	t.gridPage()
	t.tablePages()
	if t.Fired != nil {
		t.coveragePages()
	}
	if t.Proofs != nil {
		t.proofPages()
	}
}

// add adds a page, which is under the entry of the navigation whose file starts its own.
func (t *targetBuilder) add(file, title string, c content) {
	first, _, _ := strings.Cut(strings.TrimSuffix(file, ".html"), "-")
	t.pages = append(t.pages, &page{
		Path: t.dir + "/" + file, Title: title + " · " + t.section.Title, Section: t.section, Here: t.dir + "/" + first + ".html", Content: c,
	})
}

// index lets search find something of the target.
func (t *targetBuilder) index(title, kind, url string, texts ...string) {
	t.entries = append(t.entries, entry{title, t.section.Title + " " + kind, t.dir + "/" + url, diag.Shorten(strings.Join(texts, " "), 300)})
}

func (t *targetBuilder) features(r mir.Requirement) (list []link) {
	for i, f := range slices.Concat(r.All, r.None) {
		name := t.Machine.Features[f].Name
		l := link{name, "index.html#feature-" + slug(name)}
		if i >= len(r.All) {
			l.Text = "no " + name
		}
		list = append(list, l)
	}
	return list
}

func (t *targetBuilder) ruleLink(r reference.Rule) link { return link{r.Name, t.ruleURLs[r.Rule]} }
