// Package regalloc gives the virtual registers of a selected function physical ones.
//
// It is a linear scan that follows a plan. Copies vanish as the function is read, since a copy is only another name
// for a value. Values that phis and tied operands connect, and that are never live together, form a web. The plan
// gives the webs, the most used first, a home: a register that no other web has while this one is live. The scan then
// walks the blocks once and keeps each value at home where it can. Where it cannot, it moves or evicts the value,
// which splits its range just there. Each loop is planned anew as the scan reaches it, by what happens inside. Last,
// moves on the edges reconcile the blocks.
//
// The plan is only advice: the code is right whatever it says. The invariant is the scan's. A live value is in at
// most one register, and unless it is dirty there, it is also in the slot of its web or can be made again.
package regalloc

import (
	"github.com/tblgen/tblgen/codegen/internal/flow"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// Options say what an Allocator may use.
type Options struct {
	Reserved []mir.PhysReg // whole registers, beyond those that the machine reserves
	Jump     mir.Opcode    // ends the block that splits an edge

	// Folds, if set, reports whether an instruction has a form that reads the given operand from memory. The allocator
	// may then leave a spill slot, at least as wide, in the place of one such operand; the caller gives it that form.
	Folds func(f *mir.Function, id mir.InstrID, operand int) bool
}

// Allocator allocates one function at a time, and reuses its arrays. The zero Allocator is ready to use.
type Allocator struct {
	f   *mir.Function
	o   Options
	err error

	machine
	usable    mask
	preserved mask // by this function, for its caller
	written   mask
	seen      mask // the registers that it reads without having written them

	graph
	code
	liveness
	coalescing
	history
	planning
	scanning
	joining
	resolving
	shuffling
	spilling
}

// Run allocates f, which g describes. It may add blocks, and it empties those that cannot be reached. After an error f
// is of no use.
func (a *Allocator) Run(f *mir.Function, g *flow.Graph, o Options) error {
	a.f, a.o, a.err, a.written, a.seen = f, o, nil, 0, 0
	if a.m != f.Machine {
		if err := a.describe(f); err != nil {
			return err
		}
	}
	a.usable, a.preserved = a.all, 0
	for _, r := range o.Reserved {
		a.usable &^= a.physicals[r].bit
	}
	if f.Convention < len(a.survivors) {
		a.preserved = a.survivors[f.Convention] & a.usable
	}
	a.buildGraph(g)
	for _, pass := range [...]func(*Allocator){
		(*Allocator).read, (*Allocator).findRanges, (*Allocator).markSteps, (*Allocator).coalesce, (*Allocator).listEvents,
		(*Allocator).scan, (*Allocator).resolve,
	} {
		if pass(a); a.err != nil {
			return a.err
		}
	}
	return nil
}

// Writes reports whether the last function writes some part of a register. What only its calls destroy does not count,
// nor what is reserved.
func (a *Allocator) Writes(r mir.PhysReg) bool { return a.physicals[r].bit&a.written&a.usable != 0 }

// Used returns the whole registers that the last function names, but for reserved ones. It holds until the next call.
func (a *Allocator) Used() []mir.PhysReg {
	a.list = a.list[:0]
	for set := (a.written | a.seen) & a.usable; set != 0; set &= set - 1 {
		a.list = append(a.list, a.wholes[set.first()])
	}
	return a.list
}

// HasPseudos reports whether the last function has an instruction with an expansion.
func (a *Allocator) HasPseudos() bool { return a.pseudos }

// Framed yields, once each, the instructions of the last function that may name a stack object: those that did or were
// given a slot, and all that have been added since it was read. That saves a walk over the rest.
func (a *Allocator) Framed(yield func(mir.InstrID) bool) {
	f := a.f
	for _, id := range a.framed {
		if f.Instrs[id].Block != 0 && !yield(id) {
			return
		}
	}
	for id := a.firstAdded; int(id) < len(f.Instrs); id++ {
		if f.Instrs[id].Block != 0 && !yield(id) {
			return
		}
	}
}

// fail records the first error.
func (a *Allocator) fail(id mir.InstrID, message string) {
	if a.err == nil {
		a.err = a.f.Errorf(id, "cannot allocate registers for %s: %s", a.f.OpName(a.f.Instrs[id].Op), message)
	}
}
