package globalisel

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
)

// folder decides whether a load can move down to a root. An epoch is a run of instructions in a block of which none but
// the last may write memory. It is numbered backwards from a root, only as far as a load is asked for; roots come last
// first, so no instruction is numbered twice.
type folder struct {
	folds    bool     // a walk is under way
	epochs   []uint32 // by instruction, or 0
	epoch    uint32
	earliest mir.InstrID // of the epoch so far
}

func (s *Selector) beginFolding() { s.folds, s.epochs = true, s.epochs[:0] }

// canFold reports whether the load in a slot may be done at the root instead: it is done once, nothing
// else wants its value, and no instruction between them may write memory.
func (s *Selector) canFold(slot *table.Slot) bool {
	f, root := s.f, s.match.Slots[0].Instr
	if load := &f.Instrs[slot.Instr]; !s.folds || slot.Shared || load.Block != f.Instrs[root].Block || !f.Mems[load.Mem].IsSimple() {
		return false
	}
	if s.growEpochs(); s.epochs[root] == 0 || s.epochs[root] != s.epoch {
		s.epoch = max(1, s.epoch+1)
		s.epochs[root], s.earliest = s.epoch, root
	}
	for s.epochs[slot.Instr] != s.epoch {
		id := f.Instrs[s.earliest].Prev
		if id == 0 || s.hasEffects(&f.Instrs[id]) {
			return false
		}
		s.epochs[id], s.earliest = s.epoch, id
	}
	return true
}

// inheritEpoch lets a generic instruction that a rule has emitted fold the loads that the root could, unless what stands
// for the root may write memory.
func (s *Selector) inheritEpoch(id mir.InstrID) {
	if s.growEpochs(); !s.hasEffects(&s.f.Instrs[s.root]) {
		s.epochs[id] = s.epochs[s.root]
	}
}

func (s *Selector) growEpochs() {
	if more := len(s.f.Instrs) - len(s.epochs); more > 0 {
		s.epochs = append(s.epochs, make([]uint32, more)...)
	}
}

// hasEffects reports whether an instruction must stay, and must stay in order with loads.
func (s *Selector) hasEffects(in *mir.Instr) bool {
	p := s.props.Of(in.Op)
	return p&(mir.MayStore|mir.HasEffects|mir.Terminator) != 0 || p&mir.MayLoad != 0 && (in.NumMems != 1 || !s.f.Mems[in.Mem].IsSimple())
}
