package booleans

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// Choosing the widths that need the fewest conversions is a multiway cut, which is hard. So each web starts at the one width
// that suits it best, and then values change theirs one at a time while that pays.

// sweeps bounds how often each value is tried.
const sweeps = 4

func (p *Pass) chooseWidths() {
	for _, t := range p.work {
		p.noteWidths(t)
	}
	p.chooseUniformly()
	for _, t := range p.work {
		if p.isFree(t) {
			p.follow(t, 1)
		}
	}
	for range sweeps {
		changed := false
		for _, t := range p.work {
			changed = p.isFree(t) && p.improve(t) || changed
		}
		if !changed {
			break
		}
	}
}

func (p *Pass) isFree(t task) bool { return t.role <= makes && p.values[p.f.Ops(t.id)[0].Reg()].free }

// noteWidths records the widths that an instruction gives and wants.
func (p *Pass) noteWidths(t task) {
	in, ops := &p.f.Instrs[t.id], p.f.Ops(t.id)
	for r := range p.variables(ops[:in.NumDefs]) {
		switch v := &p.values[r]; {
		case t.role == passes:
			v.width = p.passedType(p.lanesIn(r)).Elem().Bits()
		case t.role >= foreign:
			v.width = 1
		case p.inMasks(r) && t.role == moves:
			v.width = p.bridge(p.lanesIn(r))
		case p.inMasks(r):
			v.width = 1
		case t.role == tests:
			v.width = p.typeOf(ops[len(ops)-1].Reg()).Elem().Bits()
		default:
			v.free = true
		}
	}
	for r := range p.variables(ops[in.NumDefs:]) {
		switch v := &p.values[r]; {
		case t.role <= moves:
			v.followed = true
		case t.role == widens || t.role == guards:
			v.wants[widthIndex(p.typeOf(ops[0].Reg()).Elem().Bits())]++
		case t.role == passes:
			v.wants[widthIndex(p.passedType(p.lanesIn(r)).Elem().Bits())]++
		}
	}
}

// registers returns how many so many lanes of a width fill.
func (p *Pass) registers(lanes, width int) int { return (lanes*width + p.widest - 1) / p.widest }

func (p *Pass) conversionCost(lanes, from, to int) int {
	if from == to {
		return 0
	}
	steps := widthIndex(max(from, to)) - widthIndex(min(from, to))
	return (6 + 2*steps) * p.registers(lanes, max(from, to))
}

// cost returns that of making a value at a width, and of converting it for its users.
func (p *Pass) cost(r mir.Reg, width int) (cost int) {
	v, n := &p.values[r], p.lanesIn(r)
	if v.free {
		if cost = 4 * p.registers(n, width); n*width < p.narrowest {
			cost++
		}
	}
	for i, users := range v.wants {
		if users > 0 {
			cost += p.conversionCost(n, width, widths[i])
		}
	}
	return cost
}

func (p *Pass) chooseUniformly() {
	costs := map[mir.Reg][len(widths)]int{}
	for i := range p.values {
		r, v := mir.Reg(i), &p.values[i]
		if !v.free && !v.followed {
			continue
		}
		sums := costs[p.root(r)]
		for i, width := range widths {
			if v.free {
				sums[i] += p.cost(r, width)
			} else if v.wants[i] == 0 {
				sums[i] += p.conversionCost(p.lanesIn(r), v.width, width)
			}
		}
		costs[p.root(r)] = sums
	}
	for i := range p.values {
		if v := &p.values[i]; v.free {
			sums := costs[p.root(mir.Reg(i))]
			v.width = widths[slices.Index(sums[:], slices.Min(sums[:]))]
		}
	}
}

// follow counts an instruction among those that want its operands at its own width, or takes it out of the count.
func (p *Pass) follow(t task, by int32) {
	ops := p.f.Ops(t.id)
	for r := range p.variables(ops[p.f.Instrs[t.id].NumDefs:]) {
		p.values[r].wants[widthIndex(p.values[ops[0].Reg()].width)] += by
	}
}

// improve gives the results of an instruction the width that costs least, and reports whether that is a new one.
func (p *Pass) improve(t task) bool {
	ops := p.f.Ops(t.id)
	try := func(width int) (cost int) {
		p.follow(t, -1)
		for r := range p.variables(ops[:p.f.Instrs[t.id].NumDefs]) {
			p.values[r].width = width
		}
		p.follow(t, 1)
		for r := range p.variables(ops) {
			cost += p.cost(r, p.values[r].width)
		}
		return cost
	}
	old := p.values[ops[0].Reg()].width
	best, least := old, try(old)
	for _, width := range widths {
		if cost := try(width); cost < least {
			best, least = width, cost
		}
	}
	try(best)
	return best != old
}
