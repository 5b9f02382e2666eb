// Package guard makes generic MIR safe to run inside a Go process. What the processor would trap on is tested for first,
// and loops and calls use up fuel; either way the code goes back to Go with an Event.
//
// It runs before the optimizer, which may take it that none of these things happens.
package guard

import (
	"slices"

	"github.com/tblgen/tblgen/codegen/internal/flow"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/reuse"
)

// NilPage is the least address that does not count as nil.
const NilPage = 4096

// Pass guards one function at a time, and reuses its arrays.
type Pass struct {
	f         *mir.Function
	sp        mir.PhysReg
	graph     flow.Graph
	dominance mir.Dominance
	blocks    []block
	tested    []mir.BlockID // by pointer, where it was last compared with nil
	checks    []check
	exits     [reasons]mir.BlockID
	last      mir.BlockID
	calls     bool
	// The block before a loop, for as long as nothing that can be seen has happened since, so that a test can stand there instead.
	preheader mir.BlockID
}

// block is what is known of one before any is split.
type block struct {
	size, start  int64 // its instructions, and the price of the blocks before it
	price, turns int64
	calls        bool
	predecessors []mir.BlockID // only if it has turns
}

// check is a test that is to stand before an instruction.
type check struct {
	before mir.InstrID
	reason Reason
	fails  mir.Reg // of fuel, it says when to pay; if it is 0, always
	price  int64
}

// Run guards f, whose machine has the given stack pointer.
func (p *Pass) Run(f *mir.Function, sp mir.PhysReg) {
	p.f, p.sp, p.checks, p.exits, p.calls = f, sp, p.checks[:0], [reasons]mir.BlockID{}, false
	for p.last = f.Entry; f.Blocks[p.last].Next != 0; {
		p.last = f.Blocks[p.last].Next
	}
	p.graph.Compute(f)
	p.dominance.Compute(f)
	p.blocks, p.tested = append(p.blocks[:0], make([]block, len(f.Blocks))...), reuse.Zeroed(p.tested, len(f.Regs))
	total := p.price()
	p.listPredecessors()
	for _, b := range p.graph.Order {
		p.close(b)
	}
	for _, b := range p.graph.Order {
		p.survey(b, total)
	}
	// Backwards, each split moves only the instructions up to the next.
	for _, c := range slices.Backward(p.checks) {
		switch {
		case c.reason != OutOfFuel:
			p.branch(c.before, c.fails, p.exit(c.reason))
		case c.fails != 0:
			p.pay(p.detour(c.before, c.fails), c.price)
		default:
			p.pay(c.before, c.price)
		}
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

// survey computes the conditions that a block needs, and notes where each is to be tested.
func (p *Pass) survey(b mir.BlockID, total int64) {
	f := p.f
	first, price := cursor.AfterPhis(f, b).Before, p.blocks[b].price
	if b == f.Entry {
		first = p.gatherArguments()
		if p.calls || total > shortFunction {
			price = total
		}
		if p.calls { // the limit leaves room for the frame of any callee, so only callers test it
			c := cursor.Before(f, first)
			p.failIf(&c, StackOverflow, compare(&c, mir.IntSLT, p.room(&c), 0))
		}
	}
	if p.blocks[b].turns > 0 {
		p.checks = append(p.checks, check{first, OutOfFuel, p.count(b), stint})
	} else if price > 0 {
		p.checks = append(p.checks, check{first, OutOfFuel, 0, price})
	}
	p.preheader = p.preheaderOf(b)
	for id := first; id != 0; id = f.Instrs[id].Next {
		if p.instruction(id); f.Machine.Props().Of(f.Instrs[id].Op)&(mir.MayStore|mir.HasEffects) != 0 {
			p.preheader = 0
		}
	}
	p.preheader = 0
}

// preheaderOf returns the one block that leads into a loop that counts, if it leads nowhere else.
func (p *Pass) preheaderOf(header mir.BlockID) (found mir.BlockID) {
	for _, b := range p.blocks[header].predecessors {
		if p.graph.Loop[b] == header {
			continue
		} else if found != 0 || p.f.Blocks[b].NumSuccs != 1 || p.f.Instrs[p.f.Blocks[b].Last].Op != mir.GBr {
			return 0
		}
		found = b
	}
	return found
}

// gatherArguments moves the copies from registers that bring arguments to the top of the entry block, since a visit to Go
// would lose those. It returns the first instruction after them.
func (p *Pass) gatherArguments() mir.InstrID {
	f := p.f
	first := f.Blocks[f.Entry].First
	if f.Instrs[first].Op == mir.GArguments {
		first = f.Instrs[first].Next
	}
	writes := func(o mir.Operand) bool { return o.Kind == mir.KindPhys && o.Flags&mir.Def != 0 }
	var next mir.InstrID
	for id := first; id != 0 && !isCall(f, id) && !slices.ContainsFunc(f.Ops(id), writes); id = next {
		next = f.Instrs[id].Next
		switch ops := f.Ops(id); {
		case f.Instrs[id].Op != mir.Copy || ops[1].Kind != mir.KindPhys:
		case id == first:
			first = next
		default:
			to, from, c := ops[0], ops[1], cursor.Before(f, first)
			f.Remove(id, nil)
			c.Instr(mir.Copy, 1, to, from)
		}
	}
	return first
}

// branch splits a block before an instruction, to go to a cold block instead if a condition holds. It returns the second half.
func (p *Pass) branch(before mir.InstrID, condition mir.Reg, cold mir.BlockID) mir.BlockID {
	f, c := p.f, cursor.Before(p.f, before)
	head := c.Block
	rest := f.NewBlock(head)
	if f.MoveTail(head, before, rest); p.last == head {
		p.last = rest
	}
	c.Before = 0
	c.Instr(mir.GBrcond, 0, condition.Use(), cold.Operand())
	c.Instr(mir.GBr, 0, rest.Operand())
	f.SetSuccessors(head, cold, rest)
	f.Blocks[head].Likely, f.Blocks[head].Guessed = rest, false
	return rest
}

// room adds the instructions that find how far the stack pointer is above its limit.
func (p *Pass) room(c *cursor.Cursor) mir.Reg {
	limit := c.Load(mir.S64, c.Offset(Context(c, p.sp), limitAt), 8)
	return c.Binary(mir.GSub, c.Value(mir.Copy, mir.S64, p.sp.Operand(0)), limit)
}

// exit returns the block that ends the call for a reason.
func (p *Pass) exit(r Reason) mir.BlockID {
	if p.exits[r] == 0 {
		c := p.coldBlock()
		p.leave(&c, r)
		p.exits[r] = c.Block
	}
	return p.exits[r]
}

func (p *Pass) coldBlock() cursor.Cursor {
	p.last = p.f.NewBlock(p.last)
	p.f.Blocks[p.last].Cold = true
	return cursor.Cursor{F: p.f, Block: p.last}
}

func (p *Pass) leave(c *cursor.Cursor, r Reason) {
	Leave(c, Context(c, p.sp), NewEvent(r, int(p.f.Global)))
}
