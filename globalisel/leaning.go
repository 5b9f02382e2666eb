package globalisel

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
)

// isOrdinary reports whether a value is one of those of which the table's leanings speak.
func (s *Selector) isOrdinary(t mir.Type) bool { return s.ordinary>>(t.Shape()-1)&1 != 0 }

// allInFirstBank maps a function in which nothing calls for another bank than the first, as is so for
// most, and reports whether f is one. Then the first mappings need no repair, so both modes take them.
func (s *Selector) allInFirstBank() bool {
	f, leanings := s.f, s.table.Leanings
	s.allOrdinary = false
	var highest mir.BankID
	for i := range f.Regs {
		r := &f.Regs[i]
		if highest = max(highest, r.Bank); r.Type != 0 && !s.isOrdinary(r.Type) {
			return false
		}
	}
	if s.allOrdinary = true; highest > 1 {
		return false
	}
	for i := range f.Instrs {
		in := &f.Instrs[i]
		if in.Op == mir.Copy {
			for _, o := range f.Operands[in.First:][:2] {
				if o.Kind == mir.KindPhys && s.banksOf[o.Index] > 1 {
					return false
				}
			}
		} else if int(in.Op) < len(leanings) && leanings[in.Op] == table.Elsewhere {
			return false
		}
	}
	for i := range f.Regs {
		f.Regs[i].Bank = 1
	}
	return true
}

// staysInFirst reports whether an ordinary instruction has no use for a choice of banks. A pointer has
// none where pointer arithmetic has only the first.
func (s *Selector) staysInFirst(op mir.Opcode, ops []mir.Operand) bool {
	if leaning := s.table.Leanings[op]; leaning != table.PrefersFirst {
		return leaning == table.OnlyFirst
	}
	if len(ops) == 0 || ops[0].Kind != mir.KindReg || s.table.Leanings[mir.GPtrAdd] != table.OnlyFirst {
		return false
	}
	r := &s.f.Regs[ops[0].Index]
	return r.Type.IsPointer() && r.Bank <= 1
}

// surveyFirst handles an instruction that takes the first bank, if its operands are ordinary.
func (s *Selector) surveyFirst(ops []mir.Operand, results int) bool {
	regs := s.f.Regs
	for i := 0; !s.allOrdinary && i < len(ops); i++ {
		if ops[i].Kind == mir.KindReg && !s.isOrdinary(regs[ops[i].Index].Type) {
			return false
		}
	}
	for i := range ops[:results] {
		r := &regs[ops[i].Index]
		r.Bank = max(r.Bank, 1)
	}
	if s.Mode == Greedy {
		gains, cost := s.gains[1:], int32(s.mach.Banks[1].CopyCost)
		for i := results; i < len(ops); i++ {
			gains[int(ops[i].Reg())*s.banks] += cost
		}
	}
	return true
}

var inFirstBank = table.Mapping{Banks: []mir.BankID{1}}
