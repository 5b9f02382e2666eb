package sccp

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// graph holds what the solver follows: edges, the inputs of phis, and uses. Its lists are linked by index, and
// element 0 of each array stands for none.
type graph struct {
	order  mir.Order
	blocks []block // by BlockID
	edges  []edge
	inputs []input
	uses   []use
	users  []int32 // by Reg, the head of a list in uses
	tick   int32

	firstInput []int32 // by the InstrID of a phi; its other inputs follow
}

type block struct {
	start, size int32       // its positions: one for each instruction, and one for its end
	out, outEnd int32       // the range of the edges that leave it
	in          int32       // the head of the list of the edges that enter it
	branches    mir.InstrID // the first of the generic branches that end it
	reached     bool

	// What one step knows of the block. It holds while tick is that of the graph.
	tick, edge int32
}

func (b *block) end() int32 { return b.start + b.size - 1 }

type edge struct {
	from, to    mir.BlockID
	nextIn      int32
	inputs      int32 // the head of the list of what it brings to phis
	lastPhi     mir.InstrID
	conditional bool // only the branches that end its block lead along it
	feasible    bool
}

// input is what one edge brings to one phi.
type input struct {
	phi                     mir.InstrID
	reg                     mir.Reg
	edge                    int32
	nextOnEdge, nextPending int32
	pending                 bool
}

// use is an instruction that reads a register or, for a phi, one of its inputs.
type use struct {
	instr       mir.InstrID
	input, next int32
}

// build makes the graph, and reports whether the function agrees with itself about its edges.
func (p *Pass) build() bool {
	f := p.f
	p.blocks, p.users, p.position = reuse.Zeroed(p.blocks, len(f.Blocks)), reuse.Zeroed(p.users, len(f.Regs)), reuse.Zeroed(p.position, len(f.Instrs))
	p.edges, p.inputs, p.uses = reuse.Zeroed(p.edges, 1), reuse.Zeroed(p.inputs, 1), reuse.Zeroed(p.uses, 1)
	p.firstInput = reuse.Zeroed(p.firstInput, len(f.Instrs))
	p.tick, p.spare = 0, 1
	for _, b := range p.order.Blocks {
		if !p.addEdges(b) {
			return false
		}
	}
	for _, b := range p.order.Blocks {
		if !p.addPhis(b) {
			return false
		}
	}
	return true
}

func (p *Pass) addEdges(b mir.BlockID) bool {
	f, blk := p.f, &p.blocks[b]
	p.tick++
	blk.out = int32(len(p.edges))
	for _, s := range f.Successors(b) {
		if to := &p.blocks[s]; to.tick != p.tick {
			p.edges = append(p.edges, edge{from: b, to: s, nextIn: to.in})
			to.in = int32(len(p.edges) - 1)
			to.tick, to.edge = p.tick, to.in
		}
	}
	blk.outEnd = int32(len(p.edges))
	agrees := true
	classify := func(s mir.BlockID, conditional bool) {
		if to := &p.blocks[s]; to.tick == p.tick {
			p.edges[to.edge].conditional = conditional
		} else {
			agrees = false
		}
	}
	id := f.Blocks[b].Last
	for ; p.isBranch(id) || p.props.Of(f.Instrs[id].Op)&mir.IsDebug != 0; id = f.Instrs[id].Prev {
		if p.isBranch(id) {
			blk.branches = id
		}
	}
	p.eachTarget(b, func(mir.Operand) (value, bool) { return value{}, false }, func(s mir.BlockID) { classify(s, true) })
	for ; id != 0; id = f.Instrs[id].Prev {
		if props := p.props.Of(f.Instrs[id].Op); props&mir.IsPhi != 0 || props&(mir.IsGeneric|mir.Terminator) == mir.IsGeneric {
			continue
		}
		for _, o := range f.Ops(id) {
			if o.Kind == mir.KindBlock {
				classify(mir.BlockID(o.Index), false)
			}
		}
	}
	return agrees
}

func (p *Pass) isPhi(id mir.InstrID) bool { return p.props.Of(p.f.Instrs[id].Op)&mir.IsPhi != 0 }

// isBranch reports whether id is a branch whose targets are known.
func (p *Pass) isBranch(id mir.InstrID) bool {
	op := p.f.Instrs[id].Op
	return op == mir.GBr || op == mir.GBrcond || op == mir.GBrjt && p.f.JumpTable(p.f.Ops(id)[1]) != nil
}

// markPredecessors gives each block that leads to b the edge by which it does, and returns their number.
func (p *Pass) markPredecessors(b mir.BlockID) (n int) {
	p.tick++
	for e := p.blocks[b].in; e != 0; e = p.edges[e].nextIn {
		from := &p.blocks[p.edges[e].from]
		from.tick, from.edge = p.tick, e
		n++
	}
	return n
}

func (p *Pass) addPhis(b mir.BlockID) bool {
	f, blk := p.f, &p.blocks[b]
	preds := p.markPredecessors(b)
	blk.start, blk.size = p.spare, 1
	for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
		blk.size++
		if p.isPhi(id) && !p.addInputs(id, preds) {
			return false
		}
	}
	p.spare += blk.size
	return true
}

// watch lists an instruction among the users of those of its operands that can still change.
func (p *Pass) watch(id mir.InstrID) {
	ops := p.f.Ops(id)
	for i := range ops {
		if o := &ops[i]; o.Kind == mir.KindReg && o.Flags&(mir.Def|mir.Debug) == 0 && !p.isFinal(o.Reg()) {
			p.addUse(o.Reg(), use{instr: id})
		}
	}
}

func (p *Pass) addUse(r mir.Reg, u use) {
	u.next, p.users[r] = p.users[r], int32(len(p.uses))
	p.uses = append(p.uses, u)
}

// addInputs reports whether a phi has an input from each of the marked predecessors, and from no other block.
func (p *Pass) addInputs(phi mir.InstrID, preds int) bool {
	ops := p.f.Ops(phi)
	if len(ops)%2 == 0 || p.f.Instrs[phi].NumDefs != 1 || ops[0].Kind != mir.KindReg {
		return false
	}
	p.firstInput[phi] = int32(len(p.inputs))
	for i := 1; i < len(ops); i += 2 {
		if ops[i].Kind != mir.KindReg || ops[i+1].Kind != mir.KindBlock || p.blocks[ops[i+1].Index].tick != p.tick {
			return false
		}
		at, n := p.blocks[ops[i+1].Index].edge, int32(len(p.inputs))
		e := &p.edges[at]
		p.inputs = append(p.inputs, input{phi: phi, reg: ops[i].Reg(), edge: at, nextOnEdge: e.inputs})
		p.addUse(ops[i].Reg(), use{instr: phi, input: n})
		if e.inputs = n; e.lastPhi != phi {
			e.lastPhi = phi
			preds--
		}
	}
	return preds == 0
}
