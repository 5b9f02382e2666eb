package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// repair gives the i'th operand of an instruction a register of its own in the wanted bank, and copies
// between the two.
func (s *Selector) repair(id mir.InstrID, i int, want mir.BankID) {
	f := s.f
	in, o := f.Instrs[id], f.Ops(id)[i]
	old, phi := o.Reg(), s.props.Of(in.Op)&mir.IsPhi != 0
	shared := s.Mode == Greedy && !phi && o.Flags&mir.Def == 0
	if shared {
		if len(s.repairs) <= int(old) {
			s.repairs = append(s.repairs, make([]repair, len(f.Regs)-len(s.repairs))...)
		}
		if r := s.repairs[old]; r.block == in.Block && f.Regs[r.copy].Bank == want {
			f.SetReg(id, i, r.copy)
			return
		}
	}
	r := f.NewReg(f.Regs[old].Type, want, 0)
	f.SetReg(id, i, r)
	switch {
	case o.Flags&mir.Def != 0:
		s.insert(id, s.after(id), mir.Copy, old.Def(), r.Use())
	case phi:
		from := mir.BlockID(f.Ops(id)[i+1].Index)
		s.insertAt(id, from, s.firstTerminator(from), mir.Copy, 1, r.Def(), old.Use())
	default:
		s.insert(id, id, mir.Copy, r.Def(), old.Use())
	}
	if shared {
		s.repairs[old] = repair{in.Block, r}
	}
}

// after returns the first place after an instruction where one that is no phi can go. It remembers the
// place after the phis of a block, which may be many.
func (s *Selector) after(id mir.InstrID) mir.InstrID {
	f := s.f
	if s.props.Of(f.Instrs[id].Op)&mir.IsPhi == 0 {
		return f.Instrs[id].Next
	}
	if last := &f.Instrs[min(int(s.lastPhi), len(f.Instrs)-1)]; last.Block == f.Instrs[id].Block && s.props.Of(last.Op)&mir.IsPhi != 0 {
		id = mir.InstrID(min(int(s.lastPhi), len(f.Instrs)-1))
	}
	for s.props.Of(f.Instrs[f.Instrs[id].Next].Op)&mir.IsPhi != 0 {
		id = f.Instrs[id].Next
	}
	s.lastPhi = id
	return f.Instrs[id].Next
}

// firstTerminator returns the first of the instructions that end a block, or 0.
func (s *Selector) firstTerminator(b mir.BlockID) mir.InstrID {
	var first mir.InstrID
	for id := s.f.Blocks[b].Last; id != 0; id = s.f.Instrs[id].Prev {
		in := &s.f.Instrs[id]
		branches := in.Op >= mir.FirstUnknown && slices.ContainsFunc(s.f.Ops(id), func(o mir.Operand) bool { return o.Kind == mir.KindBlock })
		if s.props.Of(in.Op)&mir.Terminator == 0 && !branches {
			break
		}
		first = id
	}
	return first
}
