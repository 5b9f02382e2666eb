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
	instrs, regs, operands := s.f.Instrs, s.f.Regs, s.f.Operands
	s.allOrdinary = false
	var banks mir.BankID
	for i, ordinary := 0, s.ordinary; i < len(regs); i++ {
		r := &regs[i]
		banks |= r.Bank
		if width := table.WidthKey(r) - 1; (width >= 64 || ordinary>>(width&63)&1 == 0) && r.Type != 0 {
			return false
		}
	}
	if s.allOrdinary = true; banks > 1 {
		return false
	}
	leaves, banksOf := s.leavesFirst, s.banksOf
	for i := range instrs {
		in := &instrs[i]
		if int(in.Op) < len(leaves) && leaves[in.Op] {
			return false
		}
		if in.Op != mir.Copy {
			continue
		}
		to, from := &operands[in.First], &operands[in.First+1]
		if banksOf[to.Index&mask(to.Kind == mir.KindPhys)]|banksOf[from.Index&mask(from.Kind == mir.KindPhys)] > 1 {
			return false
		}
	}
	for i := range regs {
		regs[i].Bank = 1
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
			gains[int(regOf(&ops[i]))*s.banks] += cost
		}
	}
	return true
}

// operandsInFirst reports whether all registers of an instruction are in the first bank, as register 0 must be.
func operandsInFirst(f *mir.Function, id mir.InstrID) bool {
	var stray mir.BankID
	for ops, i := f.Ops(id), 0; i < len(ops); i++ {
		stray |= f.Regs[regOf(&ops[i])].Bank ^ 1
	}
	return stray == 0
}

// mask returns all ones if some condition holds, and otherwise 0. Go would branch to choose an index in any other way.
func mask(holds bool) uint32 { return -uint32(table.Int(holds)) }

// regOf is o.Reg without a branch.
func regOf(o *mir.Operand) uint32 { return o.Index & mask(o.Kind == mir.KindReg) }

// leavingFirst says by opcode whether an instruction may call for another bank than the first.
func leavingFirst(t *table.Table) []bool {
	leaves := make([]bool, len(t.Machine.Props()))
	for op, leaning := range t.Leanings {
		leaves[op] = leaning == table.Elsewhere && op != int(mir.Copy)
	}
	return leaves
}

var inFirstBank = table.Mapping{Banks: []mir.BankID{1}}
