package rules

import (
	"fmt"
	"path/filepath"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/tomlout"
)

// write gives the rules their texts, and keeps the definitions that they name or that are the target's own.
func (t *Target) write(c *context) {
	needed := map[*Definition]bool{}
	need := func(list []*Definition) {
		for _, d := range list {
			needed[d] = true
		}
	}
	for _, o := range t.Outcomes {
		for _, r := range o.Rules {
			need(r.needs)
			at := o.Pattern.Position
			r.comment = fmt.Sprintf("%s:%d", filepath.Base(at.File), at.Line)
			if d := t.described[r.Name]; d == nil || d.rule != r || !d.instruction.Meaning.Selects {
				r.Text = r.text()
			}
		}
	}
	for _, d := range c.definitions {
		if d.own {
			need(append(d.needs, d))
		}
	}
	for _, d := range c.definitions {
		if needed[d] {
			t.Definitions = append(t.Definitions, d)
		}
	}
}

func (r *Rule) text() string {
	var w tomlout.Writer
	w.Comment(r.comment)
	w.Record("rule")
	w.Text("name", r.Name)
	w.Texts("requires", r.requires)
	w.Text("match", r.match)
	w.Texts("where", r.where)
	w.Pairs("let", r.lets)
	w.Texts("emit", r.emit)
	w.Int("added_complexity", r.added)
	w.Int("cost", r.ownCost)
	w.Int("rank", r.position)
	return w.Take()
}

func textOf(s string) diag.Text { return diag.Text{Value: s} }
