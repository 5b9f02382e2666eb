package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// result is a result of the instruction being emitted that must be copied on afterwards.
type result struct {
	to   mir.Reg
	from mir.Operand
}

// emit adds the instruction of a step before the root or, if inPlace is set, turns the root into it. It adds the copies
// that its classes and fixed results need, and returns the instruction before which anything later must go.
func (s *Selector) emit(st *step, inPlace bool) mir.InstrID {
	f, id := s.f, s.root
	first := uint32(len(f.Operands))
	f.Operands = append(f.Operands, s.images[st.cells.first:st.cells.end]...)
	patches := s.patches[st.patches.first:st.patches.end]
	for ; len(patches) > 0 && patches[0].from < rootResult; patches = patches[1:] {
		p := &patches[0]
		from, to := s.operandOf(p), &f.Operands[first+p.at]
		switch *to = *from; from.Kind {
		case mir.KindReg:
			to.Flags = from.Flags & mir.Undef
			if r := &f.Regs[from.Index]; p.class == 0 || takeClass(r, p) {
				r.Uses++
			} else {
				s.constrainInput(first+p.at, p.class)
			}
		case mir.KindConst, mir.KindImm:
			to.Kind, to.Index, to.Imm = mir.KindImm, 0, from.Imm<<(p.wrap&63)>>(p.wrap&63)
		default:
			to.Flags = from.Flags & mir.Undef
		}
	}
	if !inPlace {
		root := &f.Instrs[id]
		var empty mir.Instr
		empty.First, empty.Pos, empty.Trailer = uint32(len(f.Operands)), root.Pos, root.Trailer
		id = f.Insert(&empty, root.Block, id)
	}
	for i := range patches {
		p := &patches[i]
		var r mir.Reg
		if p.from == rootResult {
			r = mir.Reg(f.Operands[s.match.Slots[0].Base+uint32(p.operand)].Index)
		}
		if r == 0 || !takeClass(&f.Regs[r], p) {
			if r = s.define(p); p.from >= rootFixed {
				continue
			}
		}
		f.Operands[first+p.at].Index, f.Regs[r].Def = uint32(r), id
	}
	if st.access {
		s.addAccessOf(st.frame)
	}
	in := &f.Instrs[id]
	in.Op, in.NumDefs, in.Flags, in.First, in.NumOps = mir.Opcode(st.b), uint16(st.a), mir.Flags(st.word), first, st.cells.end-st.cells.first
	in.Mem, in.NumMems, s.mem, s.numMems = s.mem, s.numMems, 0, 0
	next := in.Next
	if len(s.results) > 0 {
		s.copyResults(next)
	}
	return next
}

// operandOf returns the matched operand or the cell that a patch reads.
func (s *Selector) operandOf(p *patch) *mir.Operand {
	if p.from == fromCell {
		return &s.cells[p.cell]
	}
	return &s.f.Operands[s.match.Slots[p.slot].Base+uint32(p.operand)]
}

// takeClass is the usual case of narrow: the register has the class of a patch already, or only its bank. Which of the
// two is a matter of chance, so it does not branch on that.
func takeClass(r *mir.VReg, p *patch) bool {
	have, want := r.Class, p.class
	if have == 0 {
		have = want
	}
	if have != want || r.Bank != p.bank {
		return false
	}
	r.Class = want
	return true
}

// constrainInput puts the register of one of f.Operands into a class, and counts the use.
func (s *Selector) constrainInput(at uint32, class mir.ClassID) {
	o := s.f.Operands[at]
	s.constrain(&o, class)
	s.f.Operands[at] = o
	s.f.Regs[o.Index].Uses++
}

// define returns the register for a result, and notes the copies that must follow the instruction.
func (s *Selector) define(p *patch) mir.Reg {
	f, copies := s.f, len(s.results)
	var r mir.Reg
	if p.from == newResult || p.from == newFixed {
		r = f.NewReg(0, p.bank, p.class)
		s.cells[p.cell] = r.Use()
	} else if r = f.Operands[s.match.Slots[0].Base+uint32(p.operand)].Reg(); p.class != 0 && f.Regs[r].Class != p.class && !s.narrow(r, p.class) {
		near := f.NewReg(0, p.bank, p.class)
		s.results, r = append(s.results, result{r, near.Use()}), near
	}
	if p.from >= rootFixed {
		s.results = slices.Insert(s.results, copies, result{r, mir.PhysReg(p.at).Operand(0)})
	}
	return r
}

func (s *Selector) copyResults(before mir.InstrID) {
	for _, r := range s.results {
		s.insert(s.root, before, mir.Copy, r.to.Def(), r.from)
	}
	s.results = s.results[:0]
}

// narrow puts a register into a class, or into what that class has in common with its own, and reports
// whether it could.
func (s *Selector) narrow(r mir.Reg, class mir.ClassID) bool {
	reg := &s.f.Regs[r]
	if reg.Class != 0 {
		class = s.mach.CommonClass(reg.Class, class)
	} else if s.mach.Classes[class].Bank != reg.Bank {
		return false
	}
	if class != 0 {
		reg.Class = class
	}
	return class != 0
}

// constrain makes o a register of the given class, by a copy if need be.
func (s *Selector) constrain(o *mir.Operand, class mir.ClassID) {
	if class != 0 && o.Kind == mir.KindReg && s.f.Regs[o.Index].Class != class && !s.narrow(o.Reg(), class) {
		r := s.f.NewReg(0, s.mach.Classes[class].Bank, class)
		s.insert(s.root, s.root, mir.Copy, r.Def(), *o)
		*o = r.Use()
	}
}
