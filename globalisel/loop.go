package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// makeLoop gives what a rule emitted, after before and up to last, the block to which it branches back.
// What follows goes into a third block. The walk goes on in the first, so no instruction moves twice.
func (s *Selector) makeLoop(before, last mir.InstrID) {
	f, loop := s.f, s.loop
	head := f.Instrs[last].Block
	first := f.Blocks[head].First
	if before != 0 {
		first = f.Instrs[before].Next
	}
	tail := f.NewBlock(loop)
	f.MoveTail(head, f.Instrs[last].Next, tail)
	f.MoveTail(head, first, loop)
	f.SetSuccessors(loop, loop, tail)
	for _, r := range s.readFirst(tail) { // only the entry block may expect a value in a physical register
		in := s.holder(r)
		s.insertAt(s.root, head, 0, mir.Copy, 1, in.Def(), r.Operand(0))
		s.insertAt(s.root, tail, f.Blocks[tail].First, mir.Copy, 1, r.Operand(mir.Def), in.Use())
	}
	s.loop = 0
}

// readFirst returns the allocatable registers that a block reads before it writes them.
func (s *Selector) readFirst(b mir.BlockID) []mir.PhysReg {
	f := s.f
	var live []mir.PhysReg
	for id := f.Blocks[b].Last; id != 0; id = f.Instrs[id].Prev {
		for _, o := range f.Ops(id) {
			if o.Kind == mir.KindPhys && o.Flags&mir.Def != 0 {
				live = slices.DeleteFunc(live, func(r mir.PhysReg) bool { return s.overlap(r, mir.PhysReg(o.Index)) })
			}
		}
		for _, o := range f.Ops(id) {
			if r := mir.PhysReg(o.Index); o.Kind == mir.KindPhys && o.Flags&(mir.Def|mir.Undef) == 0 && s.banksOf[r] != 0 &&
				!s.mach.Registers[s.whole[r]].Reserved && !slices.Contains(live, r) {
				live = append(live, r)
			}
		}
	}
	return live
}
