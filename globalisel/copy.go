package globalisel

import "github.com/tblgen/tblgen/globalisel/mir"

// selectCopy selects a COPY. Most stay as they are. One between banks takes a rule if there is one, and
// one with a physical register of another width goes through a sub-register.
func (s *Selector) selectCopy(id mir.InstrID) error {
	f := s.f
	ops := f.Ops(id)
	s.track(id)
	switch to, from := &ops[0], &ops[1]; {
	case to.Sub|from.Sub != 0:
	case to.Kind == mir.KindReg && from.Kind == mir.KindReg:
		s.copyAcross(id)
	case to.Kind == mir.KindReg && from.Kind == mir.KindPhys:
		return s.copyPhysical(id, 0)
	case to.Kind == mir.KindPhys && from.Kind == mir.KindReg:
		return s.copyPhysical(id, 1)
	}
	return nil
}

// copyAcross applies a rule to a copy between virtual registers, if it has one.
func (s *Selector) copyAcross(id mir.InstrID) {
	f := s.f
	if ops := f.Ops(id); f.Regs[ops[0].Index].Bank != f.Regs[ops[1].Index].Bank {
		if accept := s.pick(id); accept != 0 {
			s.apply(id, accept)
		}
	}
}

// copyPhysical selects a copy between a physical register and the virtual one at the given operand.
func (s *Selector) copyPhysical(id mir.InstrID, side int) error {
	f, m := s.f, s.mach
	ops := f.Ops(id)
	r, phys := ops[side].Reg(), mir.PhysReg(ops[1-side].Index)
	reg, bank := &f.Regs[r], s.banksOf[phys]
	if reg.Type == 0 || bank == 0 || reg.Bank == bank && reg.Type.Bits() == m.Registers[phys].Bits {
		return nil
	}
	class := m.DefaultClass(bank, reg.Type.Bits(), &f.Features)
	if class == 0 || reg.Type.Bits() > m.Registers[phys].Bits {
		return f.Errorf(id, "%s is %s, which $%s cannot hold%s", f.RegName(r), reg.Type, m.Registers[phys].Name, s.lacking(bank, reg.Type.Bits()))
	}
	if reg.Bank != bank { // cross banks in a copy of its own, which a rule can take
		near := f.NewReg(reg.Type, bank, 0)
		f.SetReg(id, side, near)
		if side == 0 {
			s.copyAcross(s.insert(id, f.Instrs[id].Next, mir.Copy, r.Def(), near.Use()))
		} else {
			s.copyAcross(s.insert(id, id, mir.Copy, near.Def(), r.Use()))
		}
		r = near
	}
	if s.members[int(class)*len(m.Registers)+int(phys)] {
		return nil
	}
	for _, sub := range m.Registers[phys].Subs {
		if m.SubRegs[sub.Index].Offset != 0 || !s.members[int(class)*len(m.Registers)+int(sub.Reg)] {
			continue
		}
		if side == 0 {
			f.Ops(id)[1].Index = uint32(sub.Reg)
			return nil
		}
		whole := m.DefaultClass(bank, m.Registers[phys].Bits, &f.Features)
		if whole = m.ClassWithSub(whole, sub.Index); whole != 0 {
			undefined, widened := f.NewReg(0, bank, whole), f.NewReg(0, bank, whole)
			s.insert(id, id, mir.ImplicitDef, undefined.Def())
			s.insert(id, id, mir.InsertSubreg, widened.Def(), undefined.Use(), r.Use(), mir.Operand{Kind: mir.KindSubReg, Sub: sub.Index})
			f.SetReg(id, 1, widened)
		}
		break
	}
	return nil
}

// insert adds an instruction with one result to the block of like, whose position it takes.
func (s *Selector) insert(like, before mir.InstrID, op mir.Opcode, operands ...mir.Operand) mir.InstrID {
	return s.insertAt(like, s.f.Instrs[like].Block, before, op, 1, operands...)
}

func (s *Selector) insertAt(like mir.InstrID, block mir.BlockID, before mir.InstrID, op mir.Opcode, results int, operands ...mir.Operand) mir.InstrID {
	f := s.f
	in := mir.Instr{Op: op, NumDefs: uint16(results), First: uint32(len(f.Operands)), Pos: f.Instrs[like].Pos}
	f.Operands = append(f.Operands, operands...)
	return f.Insert(&in, block, before)
}
