package td

import (
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tomlin"
)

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
