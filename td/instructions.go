package td

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/tomlin"
)

func (l *loader) readInstr(record record) *model.Instr {
	in := new(model.Instr)
	r := l.reader(instrForm, record, &in.Record)
	if tomlin.Identifier(r.Get("name").Text, ""); strings.HasPrefix(in.Name, "G_") || l.target.Machine.Opcode(in.Name) != 0 || slices.Contains(spelling.Flags, in.Name) {
		diag.Fail(in.Pos, "an instruction's name cannot start with G_, be built in, or be a flag of MIR")
	}
	in.Where, in.Lets, in.Beats, in.Precedence = r.where(), r.lets(), r.beats(), r.precedence()
	r.try(
		func() { in.Outs = model.ParseOperandList(r.Get("outs").AsText()) },
		func() { in.Ins = model.ParseOperandList(r.Get("ins").AsText()) },
		func() { in.Defs = l.registerList(r.Get("defs")) },
		func() { in.Uses = l.registerList(r.Get("uses")) },
		func() { in.Does = does(r.Get("does")) },
		func() { in.Sets = meanings(r.Get("sets")) },
		func() { in.Defaults = meanings(r.Get("defaults")) },
		func() { in.Selects = r.Get("selects").Boolean(true) },
		func() { in.Requires = l.requirement(r.Get("requires")) },
		func() { in.Cost = r.Get("cost").Int(0, maxCost, 1) },
		func() { in.Flags = mir.Flags(r.Get("flags").Bits("flag", spelling.Flags)) },
		func() { in.Frame = r.frame() },
		func() { in.Asm = r.Get("asm").AsText() },
		func() { in.Encoding = r.Get("encoding").AsText() },
		func() { in.Expansion = r.expansion() },
		func() { in.Ordering = r.ordering() },
		func() { in.Otherwise = optionalPattern(r.Get("otherwise")) },
		func() {
			if clears := r.Get("clears"); clears != nil {
				in.Clears = new(clears.Boolean(false))
			}
		},
		func() {
			if in.Align = r.Get("align").Int(1, model.MaxBits, 1); in.Align&(in.Align-1) != 0 {
				diag.Fail(r.Get("align").Pos, "an alignment must be a power of two")
			}
		},
		func() {
			if mask := r.Get("preserves"); mask != nil {
				in.Preserves = tomlin.Identifier(mask.AsText(), "")
			}
		},
		func() {
			for _, e := range r.Get("tied").Sorted() {
				in.Tied = append(in.Tied, model.Tie{Out: e.Key, In: e.Value.AsText()})
			}
		},
	)
	in.Opaque = r.Get("properties") != nil
	r.each("properties", func(item *value) {
		in.Props |= []mir.Props{mir.MayLoad, mir.MayStore, mir.HasEffects, mir.Terminator, mir.WritesEarly, mir.Returns | mir.Terminator}[tomlin.Choose(item.AsText(), "property", instrProperties)]
	})
	return in
}

var expandsKey = key{"expands", either(someNames, namesOf(namesOf(someNames))),
	"The instructions and labels that it becomes once registers are allocated, or a table of those for each value of one operand."}

func (r reader) expansion() *model.Expansion {
	v := r.Get("expands")
	if v == nil {
		return nil
	}
	if r.Get("encoding") != nil {
		diag.Fail(v.Pos, "an instruction that expands is never encoded; give it expands or an encoding, not both")
	}
	if v.Kind != tomlin.Table {
		return &model.Expansion{Cases: []model.ExpansionCase{{Steps: steps(v)}}}
	}
	if len(v.Entries) != 1 || len(v.Entries[0].Value.Entries) == 0 {
		diag.Fail(v.Pos, "a table of expansions names one operand, and gives the steps for each of its values, as in expands.cc = { eq = […], ne = […] }")
	}
	x := &model.Expansion{By: v.Entries[0].Key}
	for _, e := range v.Entries[0].Value.Sorted() {
		x.Cases = append(x.Cases, model.ExpansionCase{Value: model.MustParsePattern(e.Key), Steps: steps(e.Value)})
	}
	return x
}

func steps(v *value) (list []model.Step) {
	for _, item := range v.List() {
		text := item.AsText()
		if name, isLabel := strings.CutSuffix(text.Value, ":"); isLabel {
			label := text.Slice(0, len(name))
			tomlin.Identifier(label, "")
			list = append(list, model.Step{Label: label})
			continue
		}
		p := model.MustParsePattern(text)
		if p.Kind != model.Operation || p.Results != nil || p.Repeat {
			diag.Fail(p.Pos, `a step is a label, as in "done:", or one instruction with its results first, as in "(ADD $dst, $a, $b)"`)
		}
		list = append(list, model.Step{Instr: p})
	}
	return list
}
