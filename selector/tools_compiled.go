package selector

import (
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// Compiled is for "tblgen verify". It returns the rules as the table has them.
func (p tools) Compiled() *compiled.Program {
	c := p.compiler
	x := exporter{fragments: map[*fragment]*compiled.Fragment{}, accepts: map[*candidate][]uint32{}}
	for _, m := range c.marks {
		if v := m.candidate; v != nil && !v.offer {
			x.accepts[v] = append(x.accepts[v], m.at)
		}
	}
	out := &compiled.Program{Target: c.t, Table: p.table, Values: p.values.items}
	for _, name := range slices.Sorted(maps.Keys(c.fragments)) {
		if f := c.fragments[name]; len(f.variants) > 0 {
			out.Fragments = append(out.Fragments, x.fragment(f))
		}
	}
	for _, rule := range c.rules {
		out.Rules = append(out.Rules, &compiled.Rule{Rule: rule, Derived: c.isDerived(rule)})
	}
	for _, rule := range c.t.Combines {
		out.Combines = append(out.Combines, &compiled.Rule{Rule: rule, Kind: compiled.Combine})
	}
	for i, z := range c.t.Legalizations {
		out.Legalizations = append(out.Legalizations, &compiled.Rule{Rule: &z.Rule, Kind: compiled.Legalization, Legalization: z, Remedy: p.table.Remedies[i]})
	}
	for _, v := range c.candidates {
		x.add(out.Rules[v.index], v)
	}
	for _, v := range c.combines {
		x.add(out.Combines[v.index], v)
	}
	for _, v := range c.remedies {
		x.add(out.Legalizations[v.index], v)
	}
	return out
}

// isDerived reports whether a rule is made from a does.
func (c *compiler) isDerived(rule *model.Rule) bool {
	return c.instrs[rule.Name] != nil && c.instrs[rule.Name].Pos == rule.Pos
}

// exporter turns candidates into plain data.
type exporter struct {
	fragments map[*fragment]*compiled.Fragment
	accepts   map[*candidate][]uint32
}

func (x *exporter) fragment(f *fragment) *compiled.Fragment {
	if out := x.fragments[f]; out != nil {
		return out
	}
	out := &compiled.Fragment{Name: f.name, Yields: f.hasEmit()}
	x.fragments[f] = out
	for _, alt := range f.alternatives {
		out.Alternatives = append(out.Alternatives, &compiled.Rule{Rule: alt, Kind: compiled.Alternative, Fragment: out})
	}
	for _, v := range f.variants {
		out.Candidates = append(out.Candidates, x.add(out.Alternatives[slices.Index(f.alternatives, v.rule)], v))
	}
	return out
}

func (x *exporter) add(rule *compiled.Rule, v *candidate) *compiled.Candidate {
	out := &compiled.Candidate{Rule: rule, Accepts: x.accepts[v], Lanewise: v.from.lanewise, Steps: make([]compiled.Step, len(v.steps))}
	for i, s := range v.steps {
		out.Steps[i] = compiled.Step{Op: s.op, A: s.a, Ref: s.ref, Keys: s.keys, Low: s.low, High: s.high, Arg: s.arg, Expr: s.expr, Assumed: s.assumed}
		if s.callee != nil {
			out.Steps[i].Callee = x.fragment(s.callee)
		}
	}
	for _, a := range v.actions {
		out.Actions = append(out.Actions, a.words...)
		if op := bytecode.Op(a.words[0]); op == bytecode.Generic {
			out.Generic = true
		} else if op == bytecode.Allows {
			if out.Allows == nil {
				out.Allows = map[uint8]mir.Flags{}
			}
			out.Allows[uint8(a.words[0]>>8)] |= mir.Flags(a.words[1])
		}
	}
	for _, o := range v.from.values {
		switch {
		case !strings.HasPrefix(o.name, "$"):
		case o.width != nil:
			out.Names = append(out.Names, compiled.Name{Name: o.name, Ref: o.reg})
		case o.kind != mir.KindNone:
			out.Names = append(out.Names, compiled.Name{Name: o.name, Ref: o.imm})
		}
	}
	rule.Candidates = append(rule.Candidates, out)
	return out
}
