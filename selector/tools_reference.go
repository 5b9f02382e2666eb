package selector

import (
	"slices"
	"strings"
	"sync"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling/reference"
)

// Reference is for "tblgen docs". It analyses the rules, and returns all that the site shows.
func (p tools) Reference() *reference.Target {
	c := p.compiler
	c.analyseRules()
	out := &reference.Target{Target: c.t, Compiled: p.table.Machine, Warnings: c.errs.Sorted()}
	var listing sync.WaitGroup
	defer listing.Wait()
	listing.Go(func() { out.Table = slices.AppendSeq(make([]reference.Line, 0, 3*len(p.marks)), c.lines()) })
	out.Grid = c.grid()
	variants := map[*model.Rule][]*candidate{}
	for _, v := range c.candidates {
		variants[v.rule] = append(variants[v.rule], v)
	}
	emits := map[*fragment][]string{}
	for _, rule := range c.rules {
		r := reference.Rule{Rule: rule, Derived: c.isDerived(rule)}
		for i, v := range variants[rule] {
			needs := *c.requirements.items[v.features()]
			if r.Emits = union(r.Emits, c.emitted(v, emits)); i == 0 {
				r.Opcode, r.Needs = c.patternName(v.family), needs
			}
			r.Cover, r.Cost = v.cover, v.cost // of the last, which is the most general
			r.Needs = mir.Requirement{All: common(r.Needs.All, needs.All), None: common(r.Needs.None, needs.None)}
		}
		out.Rules = append(out.Rules, r)
	}
	return out
}

func common[T comparable](a, b []T) []T {
	return slices.DeleteFunc(slices.Clone(a), func(x T) bool { return !slices.Contains(b, x) })
}

// patternName returns the name of an opcode as patterns write it.
func (c *compiler) patternName(op mir.Opcode) string {
	return strings.ToLower(strings.TrimPrefix(c.m.OpName(op), "G_"))
}

// emitted returns the instructions that a candidate, or a fragment that it calls, can emit.
func (c *compiler) emitted(v *candidate, known map[*fragment][]string) (names []string) {
	for _, a := range v.actions {
		if d := c.table.Machine.Desc(mir.Opcode(a.words[0] >> 16)); bytecode.Op(a.words[0]) == bytecode.Emit && d != nil {
			names = append(names, d.Name)
		}
	}
	for _, y := range v.from.calls {
		if _, done := known[y.callee]; !done {
			var all []string
			for _, alt := range y.callee.variants {
				all = append(all, c.emitted(alt, known)...)
			}
			known[y.callee] = union(all, nil)
		}
		if y.uses > 0 {
			names = append(names, known[y.callee]...)
		}
	}
	return names
}
