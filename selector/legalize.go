package selector

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// typeNames are the names of the types of a signature, by mir.Param.Var.
const typeNames = "xyz"

// compileLegalizations makes a remedy and its candidates of each legalize record.
func (c *compiler) compileLegalizations() {
	for _, z := range c.t.Legalizations {
		rule, m := &z.Rule, declaring
		if z.Remedy == table.Lower {
			m = lowering
		}
		if z.Match.Kind == model.Word && !c.tryNames(model.Record{Instance: z.Instance}, func() { rule = c.spellOut(rule) }, func(*names) {}) {
			continue
		}
		c.tryRule(rule, m, func() {
			remedy := table.Remedy{Kind: z.Remedy, Bits: z.Bits, Source: z.Pos.Short()}
			if z.Remedy == table.Library {
				remedy.Text = "&" + z.Function
			} else if z.Var.Value != "" {
				remedy.Var = uint8(strings.Index(typeNames, z.Var.Value))
			}
			variants := c.possible
			if z.Library { // a target may have no use for it, as for one about pointers of another size
				variants = c.own.variants
			}
			for _, v := range variants(rule, m, nil) {
				checkRemedy(v, z, remedy.Var)
				v.index, v.always, c.remedies = uint32(len(c.table.Remedies)), z.Always, append(c.remedies, v)
			}
			c.table.Remedies = append(c.table.Remedies, remedy)
		})
	}
}

// spellOut returns a rule whose match is a lone opcode, with a pattern in its place that takes any operands and names
// one of each type.
func (c *compiler) spellOut(rule *model.Rule) *model.Rule {
	word := rule.Match
	p := &model.Pattern{Pos: word.Pos, Kind: model.Operation, Word: word.Word, Bare: true}
	if c.fragments[p.Word] != nil && c.m.Opcode("G_"+strings.ToUpper(p.Word)) == 0 {
		diag.Fail(p.Pos, "%s is a fragment, and only an opcode can stand alone; write it as a pattern, with its operands", p.Word)
	}
	s := c.m.Signature(c.opcodes(p)[0])
	if s.MoreResults || len(rule.Emit) > 0 {
		diag.Fail(p.Pos, "write %s as a pattern here, with names for its operands and results", p.Word)
	}
	var named [mir.PointerVar]bool
	leaf := func(param mir.Param) *model.Pattern {
		o := &model.Pattern{Pos: p.Pos, Kind: model.Named, Name: "_"}
		if param.Kind == mir.KindReg && param.Var != mir.PointerVar && !named[param.Var] {
			o.Name, named[param.Var] = typeNames[param.Var:][:1], true
		}
		return o
	}
	for _, param := range s.Results {
		p.Results = append(p.Results, leaf(param))
	}
	for _, param := range s.Params[:len(s.Params)-max(0, s.Repeat-1)] {
		p.Args = append(p.Args, leaf(param))
	}
	spelt := *rule
	spelt.Match, p.Repeat = p, s.Repeat > 0
	return &spelt
}

func checkRemedy(v *candidate, z *model.Legalization, typeVar uint8) {
	root := v.from.root
	switch {
	case root.sig.Props&mir.IsGeneric == 0 || !beforeBanks(v):
		diag.Fail(z.Match.Pos, "a legalize record applies before registers have banks, so its match can name no class, bank or copy, "+
			"no fragment with alternatives, and no load under its root")
	case z.Remedy == table.Lower && root.sig.Props&(mir.MayLoad|mir.MayStore) != 0:
		diag.Fail(z.Match.Pos, "emit can only compute, so it cannot take the place of an access; use widen, narrow, call or expand")
	case z.Var.Value != "" && !slices.Contains(slices.Concat(root.sig.Results, root.sig.Params), mir.Param{Kind: mir.KindReg, Var: typeVar}):
		diag.Fail(z.Var.Pos, "the signature of %s has no type %s", z.Match.Word, z.Var.Value)
	}
}

// beforeBanks reports whether a candidate's checks can run on a function that has no banks yet.
func beforeBanks(v *candidate) bool {
	return !slices.ContainsFunc(v.steps, func(s *step) bool { return s.op == bytecode.Shape || s.op == bytecode.Call || s.op == bytecode.Fold })
}

// legalizerSections adds the code that says what is legal, and what is to be done with the rest. The holes come
// last, to give their reasons for what nothing helps.
func (a *assembler) legalizerSections() {
	if len(a.remedies) == 0 {
		return
	}
	var always, otherwise []*candidate
	for _, v := range a.remedies {
		if v.always {
			always = append(always, v)
		} else {
			otherwise = append(otherwise, v)
		}
	}
	refuse := func(hole *model.Rule, steps []*step) {
		otherwise = append(otherwise, &candidate{rule: hole, steps: steps, index: uint32(len(a.table.Remedies))})
		a.table.Remedies = append(a.table.Remedies, table.Remedy{Kind: table.Refusal, Text: hole.Doc, Source: hole.Pos.Short()})
	}
	for _, v := range a.holes {
		if beforeBanks(v) {
			refuse(v.rule, v.steps)
		}
	}
	for _, hole := range a.t.Holes {
		if hole.Match == nil {
			refuse(hole, []*step{{op: bytecode.Features, ref: a.requirement(hole.Requires)}})
		}
	}
	a.table.Always = a.section("Legalizing, even what is legal", always)
	legal := a.sure(a.candidates, map[*fragment]*fragment{})
	for _, v := range legal {
		mayOverride := func(u *candidate) bool { return overlaps(u.steps[0].keys, v.steps[0].keys) && !a.byTypes(u) }
		if a.byTypes(v) && !slices.ContainsFunc(always, mayOverride) {
			v.index = bytecode.ByTypes
		}
	}
	a.table.Legal = a.section("What is legal", legal)
	a.table.Otherwise = a.section("Legalizing what is not", otherwise)
}
