package main

import (
	"errors"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/asmtext"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/td"
)

// checkEncodings adds the faults that a target's back end finds in its instructions, if this command has that back end.
func checkEncodings(t *td.Target, m *mir.Machine, found *diag.List) {
	build := backends[m.Backend]
	if build == nil {
		return
	}
	backend, err := build(m)
	if err != nil {
		found.Errorf(model.Of(t).Files[min(1, len(model.Of(t).Files)-1)].At(0), "%v", err)
		return
	}
	for _, in := range model.Of(t).Instrs {
		err := backend.Encoder.Check(m.Opcode(in.Name))
		if fault, ok := errors.AsType[*asmtext.Fault](err); ok {
			text, pos := map[string]diag.Text{"asm": in.Asm, "encoding": in.Encoding}[fault.Key], in.Pos
			if text.Value != "" {
				pos = text.At(fault.Offset)
			}
			found.Add(diag.Errorf(pos, "%s", fault.Message).In(in.Instance))
		} else if err != nil {
			found.Add(diag.Errorf(in.Pos, "%v", err).In(in.Instance))
		}
	}
}
