package vectors

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// isLanewise reports whether each lane of the results of an opcode follows from the same lane of its operands.
func isLanewise(op mir.Opcode, props mir.Props) bool {
	switch {
	case op >= mir.GMergeValues, props&(mir.IsGeneric|mir.MayLoad|mir.MayStore|mir.IsPhi) != mir.IsGeneric:
		return false
	}
	return op != mir.GBitcast && op != mir.GConstant && op != mir.GFconstant && (props&mir.HasEffects == 0 || isStrict(op))
}

func isStrict(op mir.Opcode) bool { return op >= mir.GStrictFadd && op <= mir.GStrictFldexp }

func isDivision(op mir.Opcode) bool {
	return op >= mir.GSdiv && op <= mir.GUdivrem || op >= mir.GSdivfix && op <= mir.GUdivfixsat
}

// isMisshapen reports whether the operands of a lane-wise instruction differ in their number of lanes, as when a
// record for scalars has met a vector.
func (p *Pass) isMisshapen(id mir.InstrID) bool {
	op := p.f.Instrs[id].Op
	if !isLanewise(op, p.f.Machine.Props().Of(op)) {
		return false
	}
	for i, o := range p.f.Ops(id) {
		t := p.typeOf(o.Reg())
		mayBeScalar := op == mir.GSelect && i == 1 || op == mir.GFpowi && i == 2
		if t != 0 && t.Lanes() != p.typeAt(id, 0).Lanes() && (t.IsVector() || !mayBeScalar) {
			return true
		}
	}
	return false
}

// widestType returns the widest of an instruction's vectors, and whether the others are as wide or are booleans.
func (p *Pass) widestType(id mir.InstrID) (widest mir.Type, uniform bool) {
	for _, o := range p.f.Ops(id) {
		if t := p.typeOf(o.Reg()); t.IsVector() && t.Bits() > widest.Bits() {
			widest = t
		}
	}
	return widest, p.all(id, func(t mir.Type) bool { return t.Bits() == widest.Bits() || t.IsBooleans() })
}

// lanewise solves an instruction that works lane by lane and is not legal.
func (p *Pass) lanewise(id mir.InstrID) bool {
	t, uniform := p.widestType(id)
	n, s := t.Lanes(), p.spanOf(t)
	halve := func() bool {
		return n > s.least && t.Bits() > p.floor && p.attempt(id, func() []mir.Reg { return p.halved(id) })
	}
	switch {
	case p.try(id, p.divideByConstant):
		return true
	case n < s.least || !pow2.Is(n):
		return p.attempt(id, func() []mir.Reg { return p.padded(id, max(s.least, pow2.Ceil(n))) }) || p.lower(id, false)
	case !uniform:
		return p.lower(id, false) || p.convert(id, halve)
	case n > s.most:
		return halve()
	case t.IsBooleans():
		return p.lower(id, false)
	}
	// If what a record makes would have to be halved, it is better to halve first: the halves may be legal.
	floor := p.floor
	if n > s.least {
		p.floor = max(floor, t.Bits())
	}
	lowered := p.lower(id, false) || p.try(id, p.throughMask)
	p.floor = floor
	return lowered || halve()
}

// onLanes repeats an instruction on n lanes from at on, with operands that choose gives.
func (p *Pass) onLanes(id mir.InstrID, n int, choose func(i int, r mir.Reg) mir.Reg) []mir.Reg {
	ops, results := slices.Clone(p.f.Ops(id)), make([]mir.Type, p.f.Instrs[id].NumDefs)
	for i, o := range ops {
		if t := p.typeOf(o.Reg()); i < len(results) {
			results[i] = withLanes(t, n)
		} else if t.IsVector() {
			ops[i] = choose(i, o.Reg()).Use()
		}
	}
	return p.like(id, results, ops[len(results):])
}

func (p *Pass) halved(id mir.InstrID) []mir.Reg {
	n := p.typeAt(id, 0).Lanes() / 2
	if n < 2 {
		return nil
	}
	low := p.onLanes(id, n, func(_ int, r mir.Reg) mir.Reg { return p.part(r, 0, n) })
	high := p.onLanes(id, n, func(_ int, r mir.Reg) mir.Reg { return p.part(r, n, n) })
	p.notePart(id, low[0], 0)
	p.notePart(id, high[0], n)
	for i := range low {
		low[i] = join(&p.c, low[i], high[i])
	}
	return low
}

// padded does an instruction on n lanes, of which the last hold anything, or 1 in a divisor.
func (p *Pass) padded(id mir.InstrID, n int) []mir.Reg {
	in, lanes := p.f.Instrs[id], p.typeAt(id, 0).Lanes()
	if isStrict(in.Op) || n > mir.MaxLanes { // any lane could raise an exception
		return nil
	}
	results := p.onLanes(id, n, func(i int, r mir.Reg) mir.Reg {
		if r = p.part(r, 0, n); !isDivision(in.Op) || i != int(in.NumDefs)+1 {
			return r
		}
		return p.shuffled(r, p.splat(p.typeOf(r), 1), maskOf(n, n, func(i int) int { return i + n*min(1, i/lanes) }))
	})
	for i, r := range results {
		results[i] = p.part(r, 0, lanes)
	}
	return results
}

// throughMask does a lane-wide compare or select with a vector of booleans, for a target that has only those at
// some widths.
func (p *Pass) throughMask(id mir.InstrID) mir.Reg {
	t := p.typeAt(id, 0)
	mask := withLaneBits(t, 1)
	if !p.holds(mask) {
		return 0
	}
	switch op := p.f.Instrs[id].Op; {
	case (op == mir.GIcmp || op == mir.GFcmp) && t != mask:
		return p.c.Select(p.like(id, []mir.Type{mask}, p.f.Ops(id)[1:])[0], p.splat(t, -1), p.splat(t, 0))
	case op == mir.GSelect && p.typeAt(id, 1) == t:
		set := p.c.Value(mir.GIcmp, mask, mir.IntSLT.Operand(), p.reg(id, 1).Use(), p.splat(t, 0).Use())
		return p.c.Select(set, p.reg(id, 2), p.reg(id, 3))
	}
	return 0
}
