package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// A plan is the actions of a rule, with those of the alternatives that its fragments took, worked out as far as they
// can be without the instruction. No stack is left in it: each operand is a constant in the image of an instruction,
// is copied from the match, or is computed into a cell. A selector makes a plan when it first needs it.
type plan struct {
	key        uint64 // the address of an Accept and, above it, the index of the plan that leads here
	first, end uint32 // in planner.steps
	fired      int
	rule       uint32
	forks      bool // it has no steps, and leads to a plan for each alternative of the fragment at slot
	slot       uint8
	results    uint8 // how many of the root's results it defines
	frame      mir.FrameFlags
}

// step is an action with its operands in cells.
type step struct {
	op      bytecode.Op
	a       uint8 // of an Emit, how many results are explicit
	b       uint16
	frame   uint8 // of an Emit that has an access, the slot of that
	access  bool
	class   mir.ClassID
	pc      uint32 // of the words after its first
	word    uint32 // the first of those, the flags of an Emit, or where in planner.images the constant of a loadCell is
	cells   span   // its operands, of which the first becomes its result; those of an Emit are in planner.images
	patches span   // in planner.patches, the operands that come from elsewhere
}

// The steps that are no actions of the table take the numbers of checks.
const (
	loadCell   bytecode.Op = iota // put an operand into the cell
	loadMask                      // put the register mask of instruction b there
	narrowCell                    // put the register in the cell into a class, and copy it to physical register b unless that is 0
	becomePhi
)

type span struct{ first, end uint32 }

// patch says where one operand comes from.
type patch struct {
	from          source
	slot, operand uint8
	wrap          uint8 // how many high bits an immediate lacks
	class         mir.ClassID
	bank          mir.BankID // of the class
	at            uint32     // among the operands of the instruction, or the physical register that holds a result
	cell          uint32
}

type source uint8

const (
	fromMatch source = iota
	fromCell
	fromImage
	rootResult // it defines the root's result with the index in operand
	newResult  // it defines a new register, which goes into the cell

	// These are like the last two, but for a copy from a fixed register after the instruction.
	rootFixed
	newFixed
)

// planner holds a selector's plans. They lie side by side in the order of their first use, since reading a function
// drives the others out of the caches.
type planner struct {
	plans   []plan   // the first is none
	index   []uint32 // a hash table of plans that is at most half full; a Go map would take a tenth of selection's time
	steps   []step
	images  []mir.Operand
	patches []patch
	draft   draft
}

// placeOf returns the entry of the index that has the plan with a key, or that would.
func (p *planner) placeOf(key uint64) *uint32 {
	for i := key * 0x9E3779B97F4A7C15 >> 32; ; i++ {
		if at := &p.index[i&uint64(len(p.index)-1)]; p.plans[*at].key == key || *at == 0 {
			return at
		}
	}
}

// planFor returns the plan for a match that has reached an Accept. It is valid until the next call.
func (s *Selector) planFor(accept uint32) *plan {
	for key := uint64(accept); len(s.index) > 0; {
		i := *s.placeOf(key)
		if p := &s.plans[i]; p.forks {
			key = uint64(i)<<32 | uint64(s.match.Slots[p.slot].Accept)
		} else if i != 0 {
			return p
		} else {
			break
		}
	}
	return s.addPlan(accept)
}

func (s *Selector) addPlan(accept uint32) *plan {
	s.makeRoom()
	made, fragments := s.makePlan(accept)
	made.key = uint64(accept)
	for _, slot := range fragments {
		made.key = uint64(s.intern(plan{key: made.key, forks: true, slot: slot}))<<32 | uint64(s.match.Slots[slot].Accept)
	}
	i := s.intern(made)
	return &s.plans[i]
}

// intern returns the index of the plan with the key of another, which it adds if there is none.
func (p *planner) intern(other plan) uint32 {
	if 2*len(p.plans) >= len(p.index) {
		p.plans, p.index = append(p.plans, make([]plan, max(0, 1-len(p.plans)))...), make([]uint32, max(64, 4*len(p.index)))
		for i := 1; i < len(p.plans); i++ {
			*p.placeOf(p.plans[i].key) = uint32(i)
		}
	}
	at := p.placeOf(other.key)
	if *at == 0 {
		*at, p.plans = uint32(len(p.plans)), append(p.plans, other)
	}
	return *at
}

// makeRoom has the arrays grow faster than append would, which adds only a quarter.
func (p *planner) makeRoom() {
	p.plans, p.steps, p.images, p.patches = roomy(p.plans), roomy(p.steps), roomy(p.images), roomy(p.patches)
}

func roomy[T plan | step | mir.Operand | patch](s []T) []T {
	const usual = 32 // more than most plans need
	if cap(s)-len(s) >= usual {
		return s
	}
	return slices.Grow(s, 2*(usual+len(s)))
}
