// Package sccp is sparse conditional constant propagation over generic MIR, with copies in the lattice.
//
// Every value is top (not yet reached), a constant, a copy of another register, or bottom, which is a copy of
// itself. The solver always takes the earliest piece of work, in an order in which definitions come before
// their uses. So whatever it compares is up to date, and a disagreement that sends a value to bottom, where it
// stays, is never a passing one. A value changes a bounded number of times, which makes the pass linear.
package sccp

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
)

// Folder simplifies an instruction that has one result, and an operand that is no constant. It is shown the
// instruction, or a scratch copy in no block whose operands are the registers that the real ones are copies of, or are
// defined by scratch constants. It returns one of those operands, or a KindImm that is then wrapped to the result's width.
// The scratch instructions and registers are gone when it returns, and their numbers are used again.
type Folder func(f *mir.Function, id mir.InstrID) (mir.Operand, bool)

// Pass propagates constants and copies. The zero Pass is ready to use. It reuses its arrays, and belongs to one
// goroutine.
type Pass struct {
	// Settled says that the Folder makes nothing of any instruction as it stands.
	Settled bool
	// Folded says so too, and that no instruction on constants is left that could be evaluated.
	Folded bool

	f     *mir.Function
	props mir.PropTable
	fold  Folder

	graph
	probe
	values   []value // by Reg
	slots    []slot  // by position
	position []int32 // by InstrID; 0 until its block is reached
	spare    int32   // the first position that no block has
	queue    queue

	in, out   []arith.Value
	fallen    []mir.Reg
	doubted   []mir.InstrID // those that may be dead
	isDoubted []bool        // by InstrID
	counts    []uint32      // by Reg, its uses by those
	stack     []mir.InstrID
}

// Run replaces the values of f that are constants or copies, folds branches, and removes what is then
// unreachable or unused. f must pass mir.Verifier. It is left alone if its branches, successors and phis
// disagree about its edges. fold may be nil.
func (p *Pass) Run(f *mir.Function, fold Folder) {
	p.f, p.props, p.fold = f, f.Machine.Props(), fold
	if f.Entry == 0 {
		return
	}
	p.order.Compute(f)
	if p.Folded && p.isBarren() {
		if p.removeDead() {
			f.DropDebugUses()
		}
		return
	}
	if !p.build() {
		return
	}
	p.solve()
	p.pruneBlocks()
	p.replaceValues()
	p.removeDead()
	p.pruneJumpTables()
	f.DropDebugUses()
}
