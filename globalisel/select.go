package globalisel

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// walker is the state of selection's walk, which goes from each function's last instruction to its
// first so that an instruction is met after all its users.
type walker struct {
	cursor    mir.InstrID // the next instruction to visit
	original  mir.InstrID // the instructions from here on were added by selection
	otherwise mir.BlockID // where control goes if a branch at the cursor is not taken
	orphans   []mir.InstrID
	failure   error                  // the first instruction that no rule selected
	origins   map[mir.InstrID]origin // of the generic instructions that rules have emitted
	physicals
	folder
	forwarder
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
	s.beginFolding()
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
	for regs, i := f.Regs, 1; i < len(regs); i++ {
		r := &regs[i]
		lacking := uint32(r.Def) | r.Uses
		if r.Class != 0 {
			lacking = 0
		}
		if lacking == 0 { // one branch, where two would go either way
			continue
		}
		if r.Class = s.classOf(mir.Reg(i)); r.Class == 0 {
			return s.noClass(r.Def, mir.Reg(i))
		}
	}
	f.Selected = true
	return nil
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
		case in.NumDefs != 0 && isUnread(f, &f.Operands[in.First]) && s.isDead(in):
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
