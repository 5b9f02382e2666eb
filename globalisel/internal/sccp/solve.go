package sccp

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// slot is the work at one position: an instruction, or the end of a block.
type slot struct {
	instr   mir.InstrID
	ends    mir.BlockID
	fresh   bool  // it is the first of a run of instructions that are no phis and have never been evaluated
	pending int32 // the head of the list of the inputs to check here
}

func (p *Pass) solve() {
	p.values, p.slots = reuse.Zeroed(p.values, len(p.f.Regs)), reuse.Zeroed(p.slots, int(p.spare))
	p.queue.reset(2 * int(p.spare))
	p.reach(p.f.Entry, 0)
	for at := p.queue.take(); at != 0; at = p.queue.take() {
		switch s := p.slots[at]; {
		case s.fresh:
			p.sweep(at)
		case s.ends != 0:
			p.leave(s.ends)
			p.checkInputs(at)
		case p.isPhi(s.instr):
			p.assume(s.instr)
			p.checkInputs(at)
		default:
			p.evaluate(s.instr)
		}
	}
}

// reach queues a block, which is first entered from another.
func (p *Pass) reach(b, from mir.BlockID) {
	blk := &p.blocks[b]
	blk.reached = true
	// A loop with two entries may be entered against reverse postorder. Its blocks then move to the end, so that
	// each still comes after the one that it takes its values from.
	if p.blocks[from].start > blk.start {
		blk.start = p.spare
		p.spare += blk.size
		p.slots = append(p.slots, make([]slot, blk.size)...)
	}
	at, inRun := blk.start, false
	for id := p.f.Blocks[b].First; id != 0; id = p.f.Instrs[id].Next {
		p.slots[at].instr, p.position[id] = id, at
		if phi := p.isPhi(id); phi || !inRun {
			p.slots[at].fresh, inRun = !phi, !phi
			p.queue.add(at)
		}
		at++
	}
	p.slots[at].ends = b
	p.queue.add(at)
}

// sweep evaluates a run of instructions for the first time. No earlier work can come of that, so it needs no queue.
func (p *Pass) sweep(at int32) {
	f := p.f
	for p.slots[at].fresh = false; p.slots[at].ends == 0 && !p.isPhi(p.slots[at].instr); at++ {
		id := p.slots[at].instr
		in := &f.Instrs[id]
		switch props := p.props.Of(in.Op); {
		case props&mir.IsGeneric != 0 && props&(impure&^mir.Terminator) != 0:
			for _, o := range f.Operands[in.First:][:in.NumDefs] {
				p.set(o.Reg(), value{})
			}
		case props&mir.IsGeneric != 0 && in.NumDefs == 0:
			p.watch(id)
		default:
			if p.evaluate(id); in.NumDefs != 1 || !p.isBottom(f.Operands[in.First].Reg()) {
				p.watch(id)
			}
		}
	}
}

// leave finds the feasible edges out of b.
func (p *Pass) leave(b mir.BlockID) {
	p.tick++
	p.eachTarget(b, p.constant, func(to mir.BlockID) { p.blocks[to].tick = p.tick })
	for i := p.blocks[b].out; i < p.blocks[b].outEnd; i++ {
		e := &p.edges[i]
		if e.feasible || e.conditional && p.blocks[e.to].tick != p.tick {
			continue
		}
		first := !p.blocks[e.to].reached
		if e.feasible = true; first {
			p.reach(e.to, b)
		}
		for n := e.inputs; n != 0; n = p.inputs[n].nextOnEdge {
			if in := &p.inputs[n]; first {
				p.values[p.f.Ops(in.phi)[0].Index].source = in.reg
			}
			p.schedule(n)
		}
	}
}

// schedule has an input compared with its phi, at whichever of the phi and the end of its edge's block comes
// later. Only there are both up to date.
func (p *Pass) schedule(n int32) {
	in := &p.inputs[n]
	if e := &p.edges[in.edge]; e.feasible && !in.pending {
		at := max(p.position[in.phi], p.blocks[e.from].end())
		in.pending, in.nextPending, p.slots[at].pending = true, p.slots[at].pending, n
		p.queue.add(at)
	}
}

// assume gives a phi the value that comes by the first feasible edge, until another input says otherwise.
func (p *Pass) assume(phi mir.InstrID) {
	ops := p.f.Ops(phi)
	r := ops[0].Reg()
	v := p.values[p.values[r].source]
	if p.values[r].isTop() && (p.f.Instrs[phi].Op != mir.GPhi || !whole(ops)) {
		v = value{}
	}
	if p.set(r, v) && !p.isBottom(r) {
		for i := range int32(len(ops) / 2) {
			p.schedule(p.firstInput[phi] + i)
		}
	}
}

// checkInputs sends to bottom each phi that differs from an input that is pending at a position.
func (p *Pass) checkInputs(at int32) {
	// All are compared before any falls, since what follows from a fall is not yet up to date.
	p.fallen = p.fallen[:0]
	for n := p.slots[at].pending; n != 0; n = p.inputs[n].nextPending {
		in := &p.inputs[n]
		in.pending = false
		if r := p.f.Ops(in.phi)[0].Reg(); !p.values[r].equals(p.values[in.reg]) {
			p.fallen = append(p.fallen, r)
		}
	}
	p.slots[at].pending = 0
	for _, r := range p.fallen {
		p.set(r, value{})
	}
}

// notify queues what reads r.
func (p *Pass) notify(r mir.Reg) {
	for n := p.users[r]; n != 0; n = p.uses[n].next {
		u := &p.uses[n]
		switch in := &p.f.Instrs[u.instr]; {
		case p.position[u.instr] == 0:
		case u.input != 0:
			// The first edge's input comes before its phi, so this also has the phi assume anew.
			p.schedule(u.input)
		case in.Op == mir.GBrcond || in.Op == mir.GBrjt:
			p.queue.add(p.blocks[in.Block].end())
		default:
			p.queue.add(p.position[u.instr])
		}
	}
}
