package td

import (
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tomlin"
)

var fastMathFlags = []string{"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"}

func (l *loader) readRule(f *form, record record) *model.Rule {
	rule := &model.Rule{Cost: -1, Prelude: record.level == preludeLevel}
	r := l.reader(f, record, &rule.Record)
	if f == fragmentForm {
		tomlin.Identifier(r.Get("name").Text, "")
	} else if rule.Name == "" || !strconv.CanBackquote(strings.ReplaceAll(rule.Name, "`", "")) {
		diag.Fail(rule.Pos, "the name of %s must be one line of text", f.what)
	}
	rule.Where, rule.Beats, rule.Precedence = r.where(), r.beats(), r.precedence()
	r.try(
		func() { rule.Requires = l.requirement(r.Get("requires")) },
		func() { rule.Cost = r.Get("cost").Int(0, maxCost, -1) },
		func() { rule.Frame = r.frame() },
		func() { rule.Unproved = r.Get("unproved").Reason() },
		func() { rule.Lanewise = r.Get("lanewise").Boolean(false) },
		func() {
			for _, item := range r.Get("inexact").List() {
				rule.Inexact |= mir.FlagNamed(fastMathFlags[tomlin.Choose(item.AsText(), "flag", fastMathFlags)])
			}
		},
		func() {
			if f != fragmentForm || r.Get("emit") == nil || r.Get("match") != nil {
				rule.Match = model.MustParsePattern(r.Need(f.what, "match").AsText())
			}
		},
		func() {
			if f != fragmentForm || r.Get("emit") != nil {
				rule.Emit = make([]*model.Pattern, 0, len(r.Need(f.what, "emit").List()))
			}
		},
		func() { rule.Lets = r.lets() },
	)
	r.each("emit", func(item *value) { rule.Emit = append(rule.Emit, model.MustParsePattern(item.Spelling())) })
	return rule
}

// readHole makes a rule without an emit for each pattern of a hole.
func (l *loader) readHole(record record) {
	var hole model.Rule
	r := l.reader(holeForm, record, &hole.Record)
	hole.Name, hole.Where = "this hole", r.where()
	r.try(func() { hole.Doc = r.Need(holeForm.what, "reason").Reason() }, func() { hole.Requires = l.requirement(r.Get("requires")) })
	if len(r.Get("match").List()) == 0 {
		if r.Get("requires") == nil && !hole.Faulty || r.Get("where") != nil {
			diag.Fail(r.Pos, `a hole needs a "match", unless all that it has is "requires" and "reason"`)
		}
		l.target.Holes = append(l.target.Holes, &hole)
	}
	r.each("match", func(item *value) {
		one := hole
		one.Match, one.Pos = model.MustParsePattern(item.AsText()), item.Pos
		l.target.Holes = append(l.target.Holes, &one)
	})
}
