package globalisel

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// A plan is the actions of a rule, with those of the alternatives that its fragments took, worked out as far as they
// can be without the instruction. No stack is left in it: each operand is a constant in the image of an instruction,
// is copied from the match, or is computed into a cell. A selector makes a plan when it first needs it.
type plan struct {
	key        uint64 // the number of the plan that leads here, or 0, above the address of an Accept; 0 if there is no plan
	first, end uint32 // in planner.steps
	fired      int
	rule       uint32
	number     uint32 // if it is not 0, the plan depends on the alternative of the fragment at slot, and has no steps
	slot       uint8
	results    uint8 // how many of the root's results it defines
	frame      mir.FrameFlags
}

// step is an action with its operands in cells.
type step struct {
	op    bytecode.Op
	a     uint8
	b     uint16
	frame uint8
	class mir.ClassID
	pc    uint32 // of the words after its first
	word  uint32 // the first of those, which spares a visit to the code
	cells span   // its operands, of which the first becomes its result

	image   span // in planner.images, the operands of an Emit, or the constant that is loaded
	patches span // in planner.patches, the operands that differ from that
	numDefs uint16
	flags   mir.Flags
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

// planner holds a selector's plans.
type planner struct {
	plans   []plan // a hash table that is at most half full; a Go map would take a tenth of selection's time
	planned uint32
	shift   uint8 // that leaves an index of a hash
	steps   []step
	images  []mir.Operand
	patches []patch
	draft   draft
}

// placeOf returns the place of the plan with a key, or where it would go.
func (p *planner) placeOf(key uint64) *plan {
	for i := key * 0x9E3779B97F4A7C15 >> (p.shift & 63); ; i = (i + 1) & uint64(len(p.plans)-1) {
		if at := &p.plans[i]; at.key == key || at.key == 0 {
			return at
		}
	}
}

// planFor returns the plan for a match that has reached an Accept. It is valid until the next call.
func (s *Selector) planFor(accept uint32) *plan {
	for key := uint64(accept); len(s.plans) > 0; {
		p := s.placeOf(key)
		if p.number != 0 {
			key = uint64(p.number)<<32 | uint64(s.match.Slots[p.slot].Accept)
		} else if p.key != 0 {
			return p
		} else {
			break
		}
	}
	return s.addPlan(accept)
}

func (s *Selector) addPlan(accept uint32) *plan {
	made, fragments := s.makePlan(accept)
	s.reservePlans(len(fragments) + 1)
	made.key = uint64(accept)
	for _, slot := range fragments {
		p := s.placeOf(made.key)
		if p.key == 0 {
			s.planned++
			*p = plan{key: made.key, number: s.planned, slot: slot}
		}
		made.key = uint64(p.number)<<32 | uint64(s.match.Slots[slot].Accept)
	}
	p := s.placeOf(made.key)
	*p = made
	s.planned++
	return p
}

func (p *planner) reservePlans(more int) {
	need := 2 * (uint(p.planned) + uint(more))
	if need <= uint(len(p.plans)) {
		return
	}
	old, size := p.plans, max(6, bits.Len(need)+1)
	p.plans, p.shift = make([]plan, 1<<size), uint8(64-size)
	for i := range old {
		if old[i].key != 0 {
			*p.placeOf(old[i].key) = old[i]
		}
	}
}
