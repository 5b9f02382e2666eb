package selector

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
)

// uses collects the words and features that the rules, instructions, combines and holes reach.
type uses struct {
	*compiler
	words map[string]bool
	asked map[string]bool // features
	given []bool          // by class, whether some register has it
}

func (u *uses) pattern(p *model.Pattern) {
	if p == nil {
		return
	}
	if !u.words[p.Word] {
		u.words[p.Word] = true
		for _, alt := range u.t.Fragments[p.Word] {
			u.rule(alt)
		}
		if imm := u.t.Immediates[p.Word]; imm != nil && imm.Where != nil {
			u.conditions(imm.Where)
		}
	}
	u.patterns(p.Results)
	u.patterns(p.Args)
}

func (u *uses) patterns(list []*model.Pattern) {
	for _, p := range list {
		u.pattern(p)
	}
}

func (u *uses) rule(r *model.Rule) {
	u.pattern(r.Match)
	u.patterns(r.Emit)
	u.conditions(r.Where...)
	for _, src := range r.Lets {
		u.conditions(src)
	}
	u.requires(r.Requires)
}

func (u *uses) conditions(list ...*predicates.Source) {
	for _, src := range list {
		for _, name := range src.Strings() {
			u.asked[name] = true
		}
	}
}

func (u *uses) requires(r mir.Requirement) {
	for _, f := range slices.Concat(r.All, r.None) {
		u.asked[u.m.Features[f].Name] = true
	}
}

func (u *uses) meanings(list []model.Meaning) {
	for _, m := range list {
		u.pattern(m.Is)
	}
}

// classes notes the classes that a candidate gives to registers, which it need not have named.
func (u *uses) classes(v *candidate) {
	for _, a := range v.actions {
		switch bytecode.Op(a.words[0]) {
		case bytecode.Constrain:
			u.given[a.words[0]>>16] = true
		case bytecode.Emit:
			for _, dest := range a.words[2:] {
				u.given[dest>>16] = true
			}
		}
	}
}

func (c *compiler) collectUses() *uses {
	t, u := c.t, &uses{c, map[string]bool{}, map[string]bool{}, make([]bool, len(c.m.Classes))}
	for _, r := range slices.Concat(t.Rules, t.Combines, t.Holes) {
		u.rule(r)
	}
	for _, z := range t.Legalizations {
		if !z.Library {
			u.rule(&z.Rule)
		}
	}
	for _, in := range t.Instrs {
		u.patterns(in.Outs)
		u.patterns(in.Ins)
		u.conditions(in.Where...)
		u.requires(in.Requires)
		u.meanings(slices.Concat(in.Does, in.Sets, in.Defaults))
		for _, d := range [...][]mir.OperandDesc{c.instrs[in.Name].desc.Outs, c.instrs[in.Name].desc.Ins} {
			for _, o := range d {
				u.given[o.Class] = true
			}
		}
		for _, r := range in.Defs {
			u.given[c.m.ClassOf(r)] = true
		}
	}
	for _, op := range t.Opcodes {
		u.meanings(op.Does)
	}
	for _, enum := range t.Enums {
		for _, v := range enum.Values {
			u.pattern(v.Does)
		}
	}
	for _, named := range t.Conditions {
		u.conditions(named.Body)
	}
	for _, class := range c.m.Classes {
		u.requires(class.Requires)
	}
	for _, v := range c.candidates {
		u.classes(v)
	}
	for name, f := range c.fragments {
		for i := 0; i < len(f.variants) && u.words[name]; i++ {
			u.classes(f.variants[i])
		}
	}
	return u
}

func (c *compiler) findUnused() {
	u := c.collectUses()
	report := func(what string, r model.Record, used bool) {
		if !used && !r.Inherited && r.Unused == "" {
			c.warn(unused, r, "nothing uses the %s %s", what, r.Name).Note(`remove it, or say why it is there with unused = "…"`)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.fragments)) {
		alternatives := c.t.Fragments[name]
		report("fragment", alternatives[0].Record, u.words[name] || slices.ContainsFunc(alternatives, func(r *model.Rule) bool { return r.Unused != "" }))
	}
	for i, class := range c.t.Classes[1:] {
		report("class", class, u.words[class.Name] || u.given[i+1])
	}
	// A feature also decides something if adding it adds one that is asked for, or removing it removes one.
	for i, f := range c.m.Features {
		report("feature", c.t.Features[i], u.asked[f.Name] ||
			slices.ContainsFunc(f.Implies, func(g uint16) bool { return u.asked[c.m.Features[g].Name] }) ||
			slices.ContainsFunc(c.m.Features, func(g mir.Feature) bool { return u.asked[g.Name] && slices.Contains(g.Implies, uint16(i)) }))
	}
	for _, r := range c.rules {
		for _, name := range r.Beats {
			if !c.settled[name.Pos] && !r.Inherited && !c.cutShort {
				c.warn(unused, model.Record{Pos: name.Pos, Instance: r.Instance}, "%s never ties with %s, so this decides nothing", r.Name, name.Value).
					Note("beats orders only rules that overlap, cover as much and cost the same")
			}
		}
	}
}
