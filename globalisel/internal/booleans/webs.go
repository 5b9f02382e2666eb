package booleans

import (
	"iter"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// A web is the boolean vectors that instructions tie together. Constants are in none, since each user has its own made.

func (p *Pass) webOf(r mir.Reg) *value {
	return &p.values[p.root(r)]
}

func (p *Pass) root(r mir.Reg) mir.Reg {
	for p.values[r].web != 0 {
		up := p.values[r].web
		if above := p.values[up].web; above != 0 {
			p.values[r].web = above
		}
		r = up
	}
	return r
}

func (p *Pass) inMasks(r mir.Reg) bool { return !p.webOf(r).wide }

// variables yields the boolean vectors among some operands, other than constants.
func (p *Pass) variables(ops []mir.Operand) iter.Seq[mir.Reg] {
	return func(yield func(mir.Reg) bool) {
		for _, o := range ops {
			if r := o.Reg(); p.isBooleans(r) && !p.values[r].constant && !yield(r) {
				return
			}
		}
	}
}

// findWebs joins the values, and finds out which webs cannot be masks.
func (p *Pass) findWebs() {
	for _, t := range p.work {
		if t.role == makes {
			r := p.f.Ops(t.id)[0].Reg()
			p.values[r].constant = p.constantLanes(r) != nil
		}
	}
	for _, t := range p.work {
		var first mir.Reg
		for r := range p.variables(p.f.Ops(t.id)) {
			if root := p.root(r); first == 0 || t.role > makes {
				first = root
			} else if root != first {
				p.values[root].web = first
			}
		}
	}
	for _, t := range p.work {
		in, ops := &p.f.Instrs[t.id], p.f.Ops(t.id)
		for r := range p.variables(ops[:in.NumDefs]) {
			web, n := p.webOf(r), p.lanesIn(r)
			web.wide = web.wide || t.role == opaque || !p.selectsHalved(mir.GAnd, vector(n, 1), 0) || p.bridge(n) == 0
			web.loose = web.loose || t.role == moves && p.leavesUndefined(in.Op, ops)
			p.values[r].byLane = t.role == opaque
		}
		if in.Op == mir.GSelect && t.role == widens && !p.values[ops[1].Reg()].constant {
			web := p.webOf(ops[1].Reg())
			web.wide = web.wide || !p.selectsByMask(p.typeOf(ops[0].Reg()))
		} else if in.Op != mir.GTrunc && t.role == tests {
			web := p.webOf(ops[0].Reg())
			web.wide = web.wide || !p.comparesToMask(in.Op, p.typeOf(ops[2].Reg()))
		}
	}
}

func (p *Pass) leavesUndefined(op mir.Opcode, ops []mir.Operand) bool {
	return op == mir.GInsertVectorElt || op == mir.GShuffleVector && slices.Contains(p.f.Mask(ops[3]), mir.UndefinedLane)
}

// integers returns t with integers for pointers.
func integers(t mir.Type) mir.Type { return vector(t.Lanes(), t.Elem().Bits()) }

// padded returns the integers in which a vector is worked on: a short one is filled up to the narrowest register.
func (p *Pass) padded(t mir.Type) mir.Type {
	return vector(max(t.Lanes(), p.narrowest/t.Elem().Bits()), t.Elem().Bits())
}

func (p *Pass) selectsByMask(t mir.Type) bool {
	t = p.padded(t)
	return p.selectsHalved(mir.GSelect, t, vector(t.Lanes(), 1))
}

// comparesToMask takes the floats that can be added for those that can be compared, since the rules are asked about one
// predicate only.
func (p *Pass) comparesToMask(op mir.Opcode, t mir.Type) bool {
	t = p.padded(t)
	return p.selectsHalved(mir.GIcmp, vector(t.Lanes(), 1), t) && (op == mir.GIcmp || p.selectsHalved(mir.GFadd, t, 0))
}
