package globalisel

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// walker is the state of selection's walk, which goes from each function's last instruction to its
// first so that an instruction is met after all its users.
type walker struct {
	cursor    mir.InstrID // the next instruction to visit
	original  mir.InstrID // the instructions from here on were added by selection
	otherwise mir.BlockID // where control goes if a branch at the cursor is not taken
	epochs    []uint32    // by instruction; equal within a block until memory may be written
	forward   []mir.Reg   // by register, the one that it is a copy of, or 0
	copies    []mir.InstrID
	orphans   []mir.InstrID
	failure   error                  // the first instruction that no rule selected
	origins   map[mir.InstrID]origin // of the generic instructions that rules have emitted
	physicals
}

// Select replaces every generic instruction of f by the target's, and removes dead code. It maps banks
// first unless f is Mapped. The function must have passed a mir.Verifier. After an error, which is a
// *mir.Error if an instruction is at fault, f is of no further use.
func (s *Selector) Select(f *mir.Function) error {
	if !f.Mapped {
		if err := s.MapBanks(f); err != nil {
			return err
		}
	}
	if err := s.begin(f); err != nil {
		return err
	}
	s.order.Compute(f)
	s.numberEpochs()
	s.forwardCopies()
	s.original, s.failure = mir.InstrID(len(f.Instrs)), nil
	clear(s.pooled)
	clear(s.origins)
	for _, b := range slices.Backward(s.order.Blocks) {
		if err := s.selectBlock(b); err != nil {
			return cmp.Or(s.failure, err)
		}
	}
	if s.failure != nil {
		return s.failure
	}
	for i := range f.Regs {
		if r := &f.Regs[i]; r.Class == 0 && (r.Def != 0 || r.Uses != 0) {
			if r.Class = s.classOf(mir.Reg(i)); r.Class == 0 {
				return s.noClass(r.Def, mir.Reg(i))
			}
		}
	}
	f.Selected = true
	return nil
}

// numberEpochs gives each instruction its epoch, and lists the copies between virtual registers.
func (s *Selector) numberEpochs() {
	f := s.f
	s.epochs, s.copies = slices.Grow(s.epochs[:0], len(f.Instrs))[:len(f.Instrs)], s.copies[:0]
	epochs, epoch := s.epochs, uint32(0)
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		epoch++
		for id := f.Blocks[b].First; id != 0; {
			in := &f.Instrs[id]
			epochs[id] = epoch
			if in.Op == mir.Copy {
				if f.Operands[in.First].Kind == mir.KindReg && f.Operands[in.First+1].Kind == mir.KindReg {
					s.copies = append(s.copies, id)
				}
			} else if s.hasEffects(in) {
				epoch++
			}
			id = in.Next
		}
	}
}

// hasEffects reports whether an instruction must stay, and must stay in order with loads.
func (s *Selector) hasEffects(in *mir.Instr) bool {
	p := s.props.Of(in.Op)
	return p&(mir.MayStore|mir.HasEffects|mir.Terminator) != 0 || p&mir.MayLoad != 0 && (in.NumMems != 1 || !s.f.Mems[in.Mem].IsSimple())
}

// forwardCopies removes the copies that change neither type, bank nor class, so that patterns see
// through them.
func (s *Selector) forwardCopies() {
	f := s.f
	if len(s.copies) == 0 {
		return
	}
	s.forward = reuse.Zeroed(s.forward, len(f.Regs))
	for _, id := range s.copies {
		ops := f.Ops(id)
		to, from := &f.Regs[ops[0].Index], &f.Regs[ops[1].Index]
		if len(ops) == 2 && ops[0].Sub|ops[1].Sub == 0 && ops[1].Flags&mir.Undef == 0 && to.Class == 0 && to.Type == from.Type && to.Bank == from.Bank {
			s.replace(ops[0].Reg(), ops[1].Reg())
			s.remove(id)
		}
	}
	s.applyReplacements()
}

// replace plans to have every use of old read r.
func (s *Selector) replace(old, r mir.Reg) {
	if r = s.resolve(r); r != old {
		s.forward[old] = r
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
	f := s.f
	for old, r := range s.forward {
		if r != 0 {
			r = s.resolve(r)
			s.forward[old] = r
			f.Regs[r].Uses += f.Regs[old].Uses
			f.Regs[old].Uses = 0
		}
	}
	for i := range f.Operands {
		if o := &f.Operands[i]; s.forward[o.Reg()] != 0 {
			o.Index, o.Flags = uint32(s.forward[o.Index]), o.Flags&^mir.Killed
		}
	}
}

func (s *Selector) selectBlock(b mir.BlockID) error {
	f := s.f
	s.otherwise = f.Blocks[b].Next
	s.liveOut(b)
	for s.cursor = f.Blocks[b].Last; s.cursor != 0; {
		id := s.cursor
		in := &f.Instrs[id]
		s.cursor = in.Prev
		generic := s.props.Of(in.Op)&mir.IsGeneric != 0
		switch {
		case in.NumDefs != 0 && s.isDead(in):
			s.erase(id)
		case generic:
			if id >= s.original && s.origins[id].depth > maxDecompositions {
				return s.tooDeep(id)
			}
			accept := s.pick(id)
			if accept == 0 {
				if s.failure = cmp.Or(s.failure, s.noRule(id)); s.observer == nil {
					return s.failure
				}
				continue
			}
			if in.Op == mir.GBr {
				s.otherwise = mir.BlockID(f.Operands[in.First].Index)
			}
			s.apply(id, accept)
		case id >= s.original:
		case in.Op == mir.Copy:
			if err := s.selectCopy(id); err != nil {
				return err
			}
		default:
			s.passOver(id)
		}
	}
	return nil
}

// passOver takes note of an instruction that was already the target's.
func (s *Selector) passOver(id mir.InstrID) {
	f := s.f
	s.track(id)
	d := s.mach.Desc(f.Instrs[id].Op)
	if d == nil {
		return
	}
	f.Frame |= d.Frame
	if ops := f.Ops(id); d.Props&mir.Terminator != 0 && len(ops) == 1 && ops[0].Kind == mir.KindBlock {
		s.otherwise = mir.BlockID(ops[0].Index)
	}
}

// classOf returns the class that a register has, or would get by default.
func (s *Selector) classOf(r mir.Reg) mir.ClassID {
	reg := &s.f.Regs[r]
	if reg.Class != 0 {
		return reg.Class
	}
	if reg.Bank == 1 && s.isOrdinary(reg.Type) {
		return s.ordinaryClass[reg.Type.Bits()]
	}
	return s.mach.DefaultClass(reg.Bank, reg.Type.Bits(), &s.f.Features)
}
