package globalisel

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// forwarder replaces registers by others. MIR has no lists of uses, so it gathers the replacements and then makes one
// pass over all operands.
type forwarder struct {
	forward  []mir.Reg // by register, the one that takes its place, or 0
	replaced []mir.Reg
	copies   []mir.InstrID
}

// listCopies returns the COPYs of the function, with any that have been removed. It does not branch on them.
func (s *Selector) listCopies() []mir.InstrID {
	instrs, n := s.f.Instrs, 0
	s.copies = reuse.Sized(s.copies, len(instrs))
	copies := s.copies
	for i := range instrs {
		if copies[n] = mir.InstrID(i); instrs[i].Op == mir.Copy {
			n++
		}
	}
	return copies[:n]
}

// forwardCopies removes the copies that change neither type, bank nor class, so that patterns see
// through them.
func (s *Selector) forwardCopies() {
	f := s.f
	for _, id := range s.listCopies() {
		ops := f.Ops(id)
		if ops[0].Kind^mir.KindReg|(ops[1].Kind^mir.KindReg) != 0 || f.Instrs[id].Block == 0 {
			continue
		}
		to, from := &f.Regs[ops[0].Index], &f.Regs[ops[1].Index]
		if len(ops) == 2 && ops[0].Sub|ops[1].Sub == 0 && ops[1].Flags&mir.Undef == 0 && to.Class == 0 && to.Type == from.Type && to.Bank == from.Bank {
			s.replace(ops[0].Reg(), ops[1].Reg())
			s.remove(id)
		}
	}
	s.applyReplacements()
}

// replace plans to have every use of old read r. No register may be added until applyReplacements.
func (s *Selector) replace(old, r mir.Reg) {
	if len(s.replaced) == 0 {
		s.forward = reuse.Zeroed(s.forward, len(s.f.Regs))
	}
	if r = s.resolve(r); r != old {
		s.forward[old], s.replaced = r, append(s.replaced, old)
	}
}

func (s *Selector) resolve(r mir.Reg) mir.Reg {
	for s.forward[r] != 0 {
		if far := s.forward[s.forward[r]]; far != 0 {
			s.forward[r] = far
		}
		r = s.forward[r]
	}
	return r
}

func (s *Selector) applyReplacements() {
	if len(s.replaced) == 0 {
		return
	}
	regs, operands, forward := s.f.Regs, s.f.Operands, s.forward
	for _, old := range s.replaced {
		r := s.resolve(old)
		forward[old] = r
		regs[r].Uses += regs[old].Uses
		regs[old].Uses = 0
	}
	s.replaced = s.replaced[:0]
	for i := range operands {
		// The kind is asked last, since it cannot be predicted.
		if o := &operands[i]; int(o.Index) < len(forward) && forward[o.Index] != 0 && o.Kind == mir.KindReg {
			o.Index, o.Flags = uint32(forward[o.Index]), o.Flags&^mir.Killed
		}
	}
}
