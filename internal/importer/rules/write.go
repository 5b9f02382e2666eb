package rules

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/tomlout"
	"github.com/tblgen/tblgen/td/tablegen"
)

// write gives the rules their texts, and keeps the definitions that they name or that are the target's own.
func (t *Target) write(c *context) {
	needed := map[*Definition]bool{}
	need := func(list []*Definition) {
		for _, d := range list {
			needed[d] = true
		}
	}
	var w tomlout.Writer
	for _, o := range t.Outcomes {
		for _, r := range o.Rules {
			need(r.needs)
			r.record = o.Pattern.Record
			if d := t.described[r.Name]; d == nil || d.rule != r || !d.instruction.Meaning.Selects {
				r.Text = r.text(&w)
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

func (r *Rule) text(w *tomlout.Writer) string {
	w.Comment(origin(r.record))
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

// origin says where a record is written, and which defm made it.
func origin(r *tablegen.Record) string {
	var places []string
	positions := r.Positions()
	for i, at := range positions {
		if i == 0 || i == len(positions)-1 {
			places = append(places, filepath.Base(at.File)+":"+strconv.Itoa(at.Line))
		}
	}
	return strings.Join(places, ", from ")
}

func textOf(s string) diag.Text { return diag.Text{Value: s} }
