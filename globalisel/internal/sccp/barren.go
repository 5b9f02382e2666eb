package sccp

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// Code that has been through an optimizer seldom has anything left to find, and that is shown in a fraction of the time
// that solving takes. If nothing folds as it stands, the first finding in reverse postorder can only be a phi at the head of
// a loop, which keeps the value that it enters with. So those phis are assumed to, and only branches and phis are evaluated,
// round after round, until each has met another value. A mistake here can cost an optimization, but never makes wrong code.

const (
	maxRounds = 8
	maxDemand = 64 // how many instructions deep a value is followed
)

// probe is the state of isBarren.
type probe struct {
	places   []place       // by BlockID
	standing []mir.InstrID // the phis that are assumed
	rounds   []uint8       // by Reg: the round for which its value holds, or final
	round    uint8
}

const final = 255

type place struct {
	rank           int32       // in reverse postorder
	round          uint8       // the latest that reached it
	taken, untaken mir.BlockID // where its branch is known to lead in that round, and known not to
}

// isBarren reports whether solving would find no constant, no copy and no edge that is never taken.
func (p *Pass) isBarren() bool {
	f := p.f
	if p.order.Reachable < len(p.order.Blocks) {
		return false
	}
	p.places, p.standing = reuse.Zeroed(p.places, len(f.Blocks)), p.standing[:0]
	for i, b := range p.order.Blocks {
		p.places[b].rank = int32(i)
	}
	if p.foldsAsItStands() {
		return false
	} else if len(p.standing) == 0 {
		return true
	}
	p.rounds, p.users = reuse.Zeroed(p.rounds, len(f.Regs)), reuse.Zeroed(p.users, len(f.Regs))
	p.values = slices.Grow(p.values[:0], len(f.Regs))[:len(f.Regs)]
	p.values[0] = value{}
	for p.round = 1; p.round <= maxRounds; p.round++ {
		p.goRound()
		before := len(p.standing)
		// All are compared before any falls, as in checkInputs.
		p.fallen = p.fallen[:0]
		p.standing = slices.DeleteFunc(p.standing, p.falls)
		for _, r := range p.fallen {
			p.values[r], p.rounds[r] = value{copyOf: r}, final
		}
		if len(p.standing) == 0 || len(p.standing) == before {
			break
		}
	}
	return len(p.standing) == 0
}

// foldsAsItStands looks for what combines leave to this pass. It also lists the phis that need to be assumed.
func (p *Pass) foldsAsItStands() bool {
	f, tables := p.f, 0
	for id := range f.Instrs {
		in := &f.Instrs[id]
		if !leftToSolver[min(in.Op, mir.FirstTarget)] || in.Block == 0 {
			continue
		}
		switch ops := f.Ops(mir.InstrID(id)); in.Op {
		case mir.GPhi:
			if len(ops)%2 == 0 || !p.surveyPhi(mir.InstrID(id)) {
				return true
			}
		case mir.GBrcond:
			if p.literal(ops[0].Reg()) != nil {
				return true
			}
		case mir.GBrjt:
			if tables++; p.literal(ops[2].Reg()) != nil {
				return true
			}
		case mir.GSelect:
			if p.literal(ops[1].Reg()) != nil || p.sameAsTheyStand(ops[2].Reg(), ops[3].Reg()) {
				return true
			}
		default:
			return true
		}
	}
	return tables != len(f.JumpTables)
}

var leftToSolver = [mir.FirstTarget + 1]bool{mir.GPhi: true, mir.GBrcond: true, mir.GBrjt: true, mir.GSelect: true, mir.Copy: true, mir.Phi: true}

// literal returns the operand of the constant that defines r, or nil.
func (p *Pass) literal(r mir.Reg) *mir.Operand {
	if in := &p.f.Instrs[p.f.Regs[r].Def]; in.Op == mir.GConstant || in.Op == mir.GFconstant {
		return &p.f.Operands[in.First+1]
	}
	return nil
}

func (p *Pass) sameAsTheyStand(x, y mir.Reg) bool {
	a, b := p.literal(x), p.literal(y)
	return x == y || a != nil && b != nil && a.Imm == b.Imm
}

// surveyPhi reports whether a phi has two values, or goes round a loop and so may come to have.
func (p *Pass) surveyPhi(id mir.InstrID) bool {
	ops, rank := p.f.Ops(id), p.places[p.f.Instrs[id].Block].rank
	var first mir.Reg
	loops := false
	for i := 1; i < len(ops); i += 2 {
		switch r := ops[i].Reg(); {
		case ops[i+1].Kind != mir.KindBlock:
			return false
		case p.places[ops[i+1].Index].rank >= rank:
			loops = true
		case first == 0:
			first = r
		case !p.sameAsTheyStand(first, r):
			return true
		}
	}
	if loops {
		p.standing = append(p.standing, id)
	}
	return loops
}

// goRound finds the blocks that are reached, and the values of their phis, if those that stand keep their first.
func (p *Pass) goRound() {
	f := p.f
	// Before the first of those all is as it stands, and after the last edge back to one nothing matters.
	from, to := int32(len(p.order.Blocks)), int32(0)
	for _, id := range p.standing {
		from = min(from, p.places[f.Instrs[id].Block].rank)
		for ops := f.Ops(id)[1:]; len(ops) > 1; ops = ops[2:] {
			if ops[1].Kind == mir.KindBlock {
				to = max(to, p.places[ops[1].Index].rank)
			}
		}
	}
	for _, b := range p.order.Blocks[:from] {
		p.places[b].taken, p.places[b].untaken = 0, 0
		p.places[b].round = p.round
		p.reachSuccessors(b)
	}
	p.places[p.f.Entry].round = p.round
	for _, b := range p.order.Blocks[from : to+1] {
		at := &p.places[b]
		if at.taken, at.untaken = 0, 0; at.round != p.round {
			continue
		}
		for id := f.Blocks[b].First; f.Instrs[id].Op == mir.GPhi; id = f.Instrs[id].Next {
			p.enter(id)
		}
		branch := f.Blocks[b].Last
		if f.Instrs[branch].Op == mir.GBr {
			branch = f.Instrs[branch].Prev
		}
		if f.Instrs[branch].Op != mir.GBr && p.isBranch(branch) {
			known := func(o mir.Operand) (value, bool) {
				v := p.demand(o.Reg(), maxDemand)
				return *v, v.constant
			}
			if to, decided := p.decide(branch, known); to != 0 {
				at.taken = to
			} else if decided {
				at.untaken = mir.BlockID(f.Ops(branch)[1].Index)
			}
		}
		p.reachSuccessors(b)
	}
}

func (p *Pass) reachSuccessors(b mir.BlockID) {
	for _, to := range p.f.Successors(b) {
		if p.leads(b, to) {
			p.places[to].round = p.round
		}
	}
}

func (p *Pass) leads(from, to mir.BlockID) bool {
	at := &p.places[from]
	return at.round == p.round && at.untaken != to && (at.taken == 0 || at.taken == to)
}

// enter gives a phi the value that it has by the edges from before it.
func (p *Pass) enter(phi mir.InstrID) {
	ops, b := p.f.Ops(phi), p.f.Instrs[phi].Block
	r := ops[0].Reg()
	if p.rounds[r] == final {
		return
	}
	var v value
	for i := 1; i+1 < len(ops) && ops[i+1].Kind == mir.KindBlock; i += 2 {
		if from := mir.BlockID(ops[i+1].Index); p.places[from].rank >= p.places[b].rank || !p.leads(from, b) {
			continue
		} else if in := p.demand(ops[i].Reg(), maxDemand); v.isTop() {
			v = *in
		} else if !v.equals(*in) {
			p.values[r], p.rounds[r] = value{copyOf: r}, final
			return
		}
	}
	p.values[r], p.rounds[r] = v, p.round
}

// falls reports whether a phi has another value by an edge back to it, and then notes it in p.fallen.
func (p *Pass) falls(phi mir.InstrID) bool {
	ops, b := p.f.Ops(phi), p.f.Instrs[phi].Block
	r := ops[0].Reg()
	for i := 1; i < len(ops) && p.rounds[r] == p.round; i += 2 {
		if from := mir.BlockID(ops[i+1].Index); p.places[from].rank >= p.places[b].rank && p.leads(from, b) && !p.demand(ops[i].Reg(), maxDemand).equals(p.values[r]) {
			p.fallen = append(p.fallen, r)
			return true
		}
	}
	return p.rounds[r] == final
}

// demand returns the value of a register in this round.
func (p *Pass) demand(r mir.Reg, depth int) *value {
	v := &p.values[r]
	if p.rounds[r] >= p.round {
		return v
	}
	id := p.f.Regs[r].Def
	in := &p.f.Instrs[id]
	*v, p.rounds[r] = value{}, p.round
	v.copyOf = r
	if depth == 0 || in.NumDefs != 1 || p.props.Of(in.Op)&(impure|mir.IsPhi|mir.IsGeneric) != mir.IsGeneric {
		p.rounds[r] = final
		return v
	}
	ops, settled := p.f.Ops(id), true
	for i := 1; i < len(ops); i++ {
		if x := ops[i].Reg(); x != 0 {
			p.demand(x, depth-1)
			settled = settled && p.rounds[x] == final
		}
	}
	if !settled || p.literal(r) != nil {
		v.copyOf = 0
		p.evaluate(id)
	}
	if settled {
		p.rounds[r] = final
	}
	return v
}
