package globalisel

import "github.com/tblgen/tblgen/globalisel/mir"

// An instruction is removed as soon as it loses its last user, which keeps the use counts that patterns ask about exact.

func isUnread(f *mir.Function, o *mir.Operand) bool {
	return o.Kind == mir.KindReg && f.Regs[o.Index].Uses == 0
}

// isDead reports whether nothing would miss an instruction that has results.
func (s *Selector) isDead(in *mir.Instr) bool {
	f := s.f
	ops := f.Operands[in.First : in.First+in.NumOps]
	if !isUnread(f, &ops[0]) {
		return false
	}
	if s.props.Of(in.Op)&mir.IsGeneric != 0 {
		ops = ops[:in.NumDefs]
	}
	for i := 1; i < len(ops); i++ {
		if o := &ops[i]; o.Flags&(mir.Def|mir.Dead) == mir.Def && !isUnread(f, o) {
			return false
		}
	}
	return !s.hasEffects(in)
}

// erase removes an instruction, and every instruction that only it kept alive.
func (s *Selector) erase(id mir.InstrID) {
	s.unlink(id, &s.f.Instrs[id])
	s.release(id, s.f.Ops(id))
}

// release gives up operands that an instruction had, and removes every instruction that only they kept alive.
func (s *Selector) release(id mir.InstrID, ops []mir.Operand) {
	const impure = mir.MayLoad | mir.MayStore | mir.HasEffects | mir.Terminator
	f, orphans := s.f, s.orphans[:0]
	regs := f.Regs
	for {
		for i := range ops {
			o := &ops[i]
			if o.Kind != mir.KindReg {
				continue
			}
			if r := &regs[o.Index]; o.Flags&(mir.Def|mir.Debug) == 0 {
				if r.Uses--; r.Uses == 0 {
					orphans = append(orphans, r.Def)
				}
			} else if r.Def == id {
				r.Def = 0
			}
		}
		for {
			if len(orphans) == 0 {
				if cap(orphans) > cap(s.orphans) {
					s.orphans = orphans
				}
				return
			}
			id, orphans = orphans[len(orphans)-1], orphans[:len(orphans)-1]
			in := &f.Instrs[id]
			if in.Block != 0 && (in.NumDefs == 1 && s.props.Of(in.Op)&(mir.IsGeneric|impure) == mir.IsGeneric || s.isDead(in)) {
				s.unlink(id, in)
				ops = f.Operands[in.First : in.First+in.NumOps]
				break
			}
		}
	}
}

// unlink takes an instruction out of its block, and out of the way of the walk.
func (s *Selector) unlink(id mir.InstrID, in *mir.Instr) {
	instrs, b, prev, next, cursor := s.f.Instrs, &s.f.Blocks[in.Block], in.Prev, in.Next, s.cursor
	if id == cursor {
		cursor = prev
	}
	before, after := &instrs[prev].Next, &instrs[next].Prev
	if prev == 0 {
		before = &b.First
	}
	if next == 0 {
		after = &b.Last
	}
	*before, *after, in.Block, s.cursor = next, prev, 0, cursor
}

// remove removes just one instruction.
func (s *Selector) remove(id mir.InstrID) { s.orphans = s.f.Remove(id, s.orphans[:0]) }
