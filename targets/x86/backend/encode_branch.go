package backend

import "github.com/tblgen/tblgen/globalisel/mir"

// isBranch reports whether a form is only an opcode and a distance, and whether the operands suit it.
func (form *form) isBranch(ops []mir.Operand) bool {
	return form.branch && ops[form.immediates[0].index].Kind == mir.KindBlock && (!form.condition.present || isCondition(&ops[form.condition.index]))
}

func (e *encoder) BranchSize(f *mir.Function, id mir.InstrID, distance int64) (size int, reach int64) {
	s, ops := e.syntax(f.Instrs[id].Op), f.Ops(id)
	for form := &s.form; form != nil && len(ops) >= int(s.operands); form = form.longer {
		width := 8 * int(form.immediates[0].bytes)
		if d := distance - int64(form.size); form.isBranch(ops) && d == mir.SignExtend(d, width) {
			return int(form.size), 1<<(width-1) - int64(form.size)
		}
	}
	return 0, 0
}

func (e *encoder) EncodeBranch(b []byte, f *mir.Function, id mir.InstrID, distance int64) {
	form, ops := &e.syntax(f.Instrs[id].Op).form, f.Ops(id)
	for int(form.size) != len(b) || !form.isBranch(ops) {
		if form = form.longer; form == nil {
			return
		}
	}
	n := 0
	for _, r := range [...]*run{&form.prefixes, &form.opcode} {
		for _, c := range r.bytes[:r.n] {
			b[n], n = c, n+1
		}
	}
	if form.condition.present {
		b[n-1] += uint8(ops[form.condition.index].Imm)
	}
	for distance -= int64(len(b)); n < len(b); n, distance = n+1, distance>>8 {
		b[n] = byte(distance)
	}
}
