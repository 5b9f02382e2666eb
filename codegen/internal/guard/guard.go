// Package guard makes generic MIR safe to run inside a Go process. What the processor would trap on is tested for first,
// and loops and calls use up fuel; either way the code goes back to Go with an Event.
//
// It runs before the optimizer, which may take it that none of these things happens.
package guard

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/reuse"
)

const (
	nilPage = 4096 // an address below this counts as nil
	// A function that is no longer than this, and calls none, uses fuel only in its loops.
	shortFunction = 64
)

// Pass guards one function at a time, and reuses its arrays.
type Pass struct {
	f         *mir.Function
	sp        mir.PhysReg
	order     mir.Order
	dominance mir.Dominance
	rank      []int         // by block, its place in order
	tested    []mir.BlockID // by pointer, where it was last compared with nil
	checks    []check
	exits     [reasons]mir.BlockID
	last      mir.BlockID
	cost      int64 // of a turn of a loop, or of a call: the most instructions that can run before the next
}

// check is a test that is to stand before an instruction.
type check struct {
	before mir.InstrID
	reason Reason
	fails  mir.Reg // or 0, if the test is of the stack or the fuel
}

// Run guards f, whose machine has the given stack pointer.
func (p *Pass) Run(f *mir.Function, sp mir.PhysReg) {
	p.f, p.sp, p.checks, p.exits, p.cost = f, sp, p.checks[:0], [reasons]mir.BlockID{}, int64(len(f.Instrs))
	p.order.Compute(f)
	p.dominance.Compute(f)
	p.rank, p.tested = reuse.Zeroed(p.rank, len(f.Blocks)), reuse.Zeroed(p.tested, len(f.Regs))
	for i, b := range p.order.Blocks {
		p.rank[b] = i + 1
	}
	for p.last = f.Entry; f.Blocks[p.last].Next != 0; {
		p.last = f.Blocks[p.last].Next
	}
	reachable := p.order.Blocks[:p.order.Reachable]
	for _, b := range reachable {
		p.close(b)
	}
	p.markLoops(reachable)
	for _, b := range reachable {
		p.survey(b)
	}
	// Backwards, each split moves only the instructions up to the next.
	for _, c := range slices.Backward(p.checks) {
		p.insert(c)
	}
}

// close gives every block a terminator, before which a check can stand.
func (p *Pass) close(b mir.BlockID) {
	f := p.f
	if f.Machine.Props().Of(f.Instrs[f.Blocks[b].Last].Op)&mir.Terminator != 0 {
		return
	}
	if f.Blocks[b].NumSuccs == 0 {
		f.SetSuccessors(b, p.exit(Unreachable))
	}
	c := cursor.Cursor{F: f, Block: b}
	c.Instr(mir.GBr, 0, f.Successors(b)[0].Operand())
}

// markLoops negates the rank of each block that an edge leads back to. Every cycle has one.
func (p *Pass) markLoops(blocks []mir.BlockID) {
	for i, b := range blocks {
		for _, to := range p.f.Successors(b) {
			if int(to) < len(p.rank) && p.rank[to] > 0 && p.rank[to] <= i+1 {
				p.rank[to] = -p.rank[to]
			}
		}
	}
}

// survey computes the conditions that a block needs, and notes where each is to be tested.
func (p *Pass) survey(b mir.BlockID) {
	f := p.f
	first, fuel := cursor.AfterPhis(f, b).Before, p.rank[b] < 0
	if b == f.Entry {
		if f.Instrs[first].Op == mir.GArguments {
			first = f.Instrs[first].Next
		}
		// The limit leaves room for the frame of any callee, so only callers test it.
		calls := slices.ContainsFunc(f.Instrs, func(in mir.Instr) bool { return in.Op == mir.GCall && in.Block != 0 && int(in.Block) < len(p.rank) })
		if fuel = fuel || calls || p.cost > shortFunction; calls {
			p.checks = append(p.checks, check{before: first, reason: StackOverflow})
		}
	}
	if fuel {
		p.checks = append(p.checks, check{before: first, reason: OutOfFuel})
	}
	for id := first; id != 0; id = f.Instrs[id].Next {
		p.instruction(id)
	}
}

func (p *Pass) insert(k check) {
	f := p.f
	c := cursor.Before(f, k.before)
	if k.reason == OutOfFuel {
		at := c.Offset(Context(&c, p.sp), fuelAt)
		left := c.Binary(mir.GSub, c.Load(mir.S64, at, 8), c.Constant(mir.S64, p.cost))
		c.Store(left, at, 8)
		k.fails = c.Compare(mir.IntSLT, left, c.Constant(mir.S64, 0))
	} else if k.fails == 0 {
		k.fails = c.Compare(mir.IntSLT, p.room(&c), c.Constant(mir.S64, 0))
	}
	head := c.Block
	rest := f.NewBlock(head)
	if f.MoveTail(head, k.before, rest); p.last == head {
		p.last = rest
	}
	var slow mir.BlockID
	if k.reason != OutOfFuel {
		slow = p.exit(k.reason)
	} else {
		refuel := p.leave(OutOfFuel)
		refuel.Instr(mir.GBr, 0, rest.Operand())
		slow = refuel.Block
		f.SetSuccessors(slow, rest)
	}
	c.Before = 0
	c.Instr(mir.GBrcond, 0, k.fails.Use(), slow.Operand())
	c.Instr(mir.GBr, 0, rest.Operand())
	f.SetSuccessors(head, slow, rest)
	f.Blocks[head].Likely, f.Blocks[head].Guessed = rest, false
}

// room adds the instructions that find how far the stack pointer is above its limit.
func (p *Pass) room(c *cursor.Cursor) mir.Reg {
	limit := c.Load(mir.S64, c.Offset(Context(c, p.sp), limitAt), 8)
	return c.Binary(mir.GSub, c.Value(mir.Copy, mir.S64, p.sp.Operand(0)), limit)
}

// exit returns the block that ends the call for a reason.
func (p *Pass) exit(r Reason) mir.BlockID {
	if p.exits[r] == 0 {
		p.exits[r] = p.leave(r).Block
	}
	return p.exits[r]
}

// leave adds a block that goes back to Go, and returns its end.
func (p *Pass) leave(r Reason) cursor.Cursor {
	p.last = p.f.NewBlock(p.last)
	p.f.Blocks[p.last].Cold = true
	c := cursor.Cursor{F: p.f, Block: p.last}
	Leave(&c, Context(&c, p.sp), NewEvent(r, int(p.f.Global)))
	return c
}
