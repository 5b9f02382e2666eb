package td

import (
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// Expansion is what a pseudo-instruction becomes once registers are allocated.
type Expansion struct {
	By    diag.Text // the operand whose value chooses among the cases, or "" if there is only one
	Cases []ExpansionCase
}

// ExpansionCase is the steps for one value of an operand.
type ExpansionCase struct {
	Value *Pattern // or nil
	Steps []Step
}

// Step is an instruction, or else a label.
type Step struct {
	Instr *Pattern
	Label diag.Text
}

var expandsKey = key{"expands", either(someNames, namesOf(namesOf(someNames))),
	"The instructions and labels that it becomes once registers are allocated, or a table of those for each value of one operand."}

func (r reader) expansion() *Expansion {
	v := r.Get("expands")
	if v == nil {
		return nil
	}
	if r.Get("encoding") != nil {
		diag.Fail(v.Pos, "an instruction that expands is never encoded; give it expands or an encoding, not both")
	}
	if v.Kind != tomlin.Table {
		return &Expansion{Cases: []ExpansionCase{{Steps: steps(v)}}}
	}
	if len(v.Entries) != 1 || len(v.Entries[0].Value.Entries) == 0 {
		diag.Fail(v.Pos, "a table of expansions names one operand, and gives the steps for each of its values, as in expands.cc = { eq = […], ne = […] }")
	}
	x := &Expansion{By: v.Entries[0].Key}
	for _, e := range v.Entries[0].Value.Sorted() {
		x.Cases = append(x.Cases, ExpansionCase{parsePattern(e.Key), steps(e.Value)})
	}
	return x
}

func steps(v *value) (list []Step) {
	for _, item := range v.List() {
		text := item.AsText()
		if name, isLabel := strings.CutSuffix(text.Value, ":"); isLabel {
			label := text.Slice(0, len(name))
			tomlin.Identifier(label, "")
			list = append(list, Step{Label: label})
			continue
		}
		p := parsePattern(text)
		if p.Kind != Operation || p.Results != nil || p.Repeat {
			diag.Fail(p.Pos, `a step is a label, as in "done:", or one instruction with its results first, as in "(ADD $dst, $a, $b)"`)
		}
		list = append(list, Step{Instr: p})
	}
	return list
}
