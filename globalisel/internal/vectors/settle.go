package vectors

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/internal/scalarize"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// settle makes legal an artifact that has neither folded nor died. Each way leads to simpler artifacts than the one
// that it replaces, and the last is through the stack.
func (p *Pass) settle(id mir.InstrID) error {
	op := p.f.Instrs[id].Op
	if !isArtifact(op) || !p.holds(p.typeAt(id, 0)) { // that dies once its users are settled
		return nil
	}
	p.search = search{}
	p.forward(id)
	if p.lower(id, true) || op == mir.GUnmergeValues && p.hasDeadResult(id) && p.directly(id, p.asExtracts) ||
		p.legal(id) || p.lower(id, false) || p.simplify(id) ||
		p.all(id, p.holds) && p.attempt(id, func() []mir.Reg { return p.throughStack(id) }) {
		return nil
	}
	if op == mir.GBuildVector || op == mir.GExtractVectorElt && p.isConstant(p.reg(id, 2)) {
		t, _ := p.widestType(id)
		return p.f.Errorf(id, "no rule selects %s on %s, and it cannot go through memory", p.f.OpName(op), t)
	}
	return p.byLanes(id)
}

// directly is attempt for a way that pays only if all that it makes is legal as it is.
func (p *Pass) directly(id mir.InstrID, build func(mir.InstrID) []mir.Reg) bool {
	return p.attemptWith(id, func() []mir.Reg { return build(id) }, p.legal)
}

func (p *Pass) simplify(id mir.InstrID) bool {
	t, _ := p.widestType(id)
	switch op := p.f.Instrs[id].Op; {
	case op == mir.GUnmergeValues:
		return p.directly(id, p.asExtracts)
	case t.IsBooleans():
		return p.try(id, p.throughInteger)
	case op == mir.GBuildVector:
		return p.directly(id, p.broadcast) || p.try(id, p.resizedBuild) || p.directly(id, p.asInserts)
	case op == mir.GConcatVectors:
		return p.try(id, p.inPairs)
	case op == mir.GExtractSubvector && p.typeAt(id, 0).Lanes() < p.spanOf(t).least:
		return p.try(id, p.movedDown)
	case op == mir.GExtractSubvector:
		return p.directly(id, p.asUnmerge)
	case op == mir.GInsertSubvector && (p.imm(id, 3) != 0 || !p.isUndefined(p.reg(id, 1))):
		return p.try(id, p.blendedIn)
	case op == mir.GInsertSubvector:
		return p.try(id, p.paddedByWay)
	case op == mir.GExtractVectorElt || op == mir.GInsertVectorElt:
		return p.try(id, p.resizedElement)
	case op == mir.GBitcast && p.typeAt(id, 0).IsVector() && p.typeAt(id, 1).IsVector():
		return p.try(id, p.resizedCast)
	case op == mir.GBitcast:
		return p.try(id, p.scalarCast)
	}
	return false
}

func (p *Pass) hasDeadResult(id mir.InstrID) bool {
	return slices.ContainsFunc(p.f.Ops(id)[:p.f.Instrs[id].NumDefs], func(o mir.Operand) bool { return p.f.Regs[o.Index].Uses == 0 })
}

// asExtracts takes out one by one those results of an unmerge that have a use.
func (p *Pass) asExtracts(id mir.InstrID) []mir.Reg {
	results, t := make([]mir.Reg, p.f.Instrs[id].NumDefs), p.typeAt(id, 0)
	for i := range results {
		if p.f.Regs[p.reg(id, i)].Uses != 0 {
			results[i] = p.c.Value(mir.GExtractSubvector, t, p.reg(id, len(results)).Use(), mir.Imm(int64(i*t.Lanes())))
		}
	}
	return results
}

func (p *Pass) asUnmerge(id mir.InstrID) []mir.Reg {
	t := p.typeAt(id, 0)
	return only(unmerge(&p.c, p.reg(id, 1), t)[p.imm(id, 2)/t.Lanes()])
}

// broadcast builds a splat by a shuffle of its first lane.
func (p *Pass) broadcast(id mir.InstrID) []mir.Reg {
	t, lanes := p.typeAt(id, 0), p.inputs(id)
	if slices.ContainsFunc(lanes, func(r mir.Reg) bool { return r != lanes[0] }) {
		return nil
	}
	return only(p.shuffled(p.insert(p.undefined(t), lanes[0], p.index(0)), 0, make([]int32, len(lanes))))
}

// resizedBuild builds a short vector padded, and a wide one in halves.
func (p *Pass) resizedBuild(id mir.InstrID) mir.Reg {
	t, lanes := p.typeAt(id, 0), p.inputs(id)
	switch n, least := len(lanes), p.spanOf(t).least; {
	case n < least:
		filler := lanes[0]
		if slices.ContainsFunc(lanes, func(r mir.Reg) bool { return r != filler }) {
			filler = p.undefined(t.Elem())
		}
		padded := join(&p.c, append(lanes, slices.Repeat([]mir.Reg{filler}, least-n)...)...)
		return p.c.Value(mir.GExtractSubvector, t, padded.Use(), mir.Imm(0))
	case n > least:
		low := join(&p.c, lanes[:n/2]...)
		if slices.Equal(lanes[:n/2], lanes[n/2:]) {
			return join(&p.c, low, low)
		}
		return join(&p.c, low, join(&p.c, lanes[n/2:]...))
	}
	return 0
}

func (p *Pass) asInserts(id mir.InstrID) []mir.Reg {
	v := p.undefined(p.typeAt(id, 0))
	for i, x := range p.inputs(id) {
		if !p.isUndefined(x) {
			v = p.insert(v, x, p.index(i))
		}
	}
	return only(v)
}

// inPairs concatenates two pieces at a time, and short ones by shuffles.
func (p *Pass) inPairs(id mir.InstrID) mir.Reg {
	t, pieces := p.typeAt(id, 0), p.inputs(id)
	switch n, least := t.Lanes(), p.spanOf(t).least; {
	case n <= least:
		return p.trimmed(p.sideBySide(pieces, least), t)
	case len(pieces) > 2:
		return join(&p.c, join(&p.c, pieces[:len(pieces)/2]...), join(&p.c, pieces[len(pieces)/2:]...))
	}
	return 0
}

// sideBySide returns a vector of so many lanes that starts with some short pieces.
func (p *Pass) sideBySide(pieces []mir.Reg, lanes int) mir.Reg {
	half := len(pieces) / 2
	if half == 0 {
		return p.part(pieces[0], 0, lanes)
	}
	low, high, n := p.sideBySide(pieces[:half], lanes), p.sideBySide(pieces[half:], lanes), half*p.typeOf(pieces[0]).Lanes()
	if p.isUndefined(high) {
		return low
	}
	return p.shuffled(low, high, maskOf(lanes, 2*n, func(i int) int { return i%n + i/n*lanes }))
}

// paddedByWay pads a short vector by way of one that is just not short.
func (p *Pass) paddedByWay(id mir.InstrID) mir.Reg {
	t, piece := p.typeAt(id, 0), p.reg(id, 2)
	switch least := p.spanOf(t).least; {
	case t.Lanes() < least:
		return p.c.Value(mir.GExtractSubvector, t, p.part(piece, 0, least).Use(), mir.Imm(0))
	case t.Lanes() > least && p.typeOf(piece).Lanes() < least:
		return p.part(piece, 0, t.Lanes())
	}
	return 0
}

// throughInteger does an artifact on booleans, which memory cannot hold one by one, as the bits of an integer.
func (p *Pass) throughInteger(id mir.InstrID) mir.Reg {
	t := p.typeAt(id, 0)
	bits := mir.Scalar(t.Bits())
	switch p.f.Instrs[id].Op {
	case mir.GBuildVector:
		return p.cast(t, scalarize.Cast(p.c, p.inputs(id), bits, 1)[0])
	case mir.GBitcast:
		return p.scalarCast(id)
	case mir.GExtractVectorElt:
		all := mir.Scalar(p.typeAt(id, 1).Bits())
		return p.c.Unary(mir.GTrunc, t, p.c.Binary(mir.GLshr, p.cast(all, p.reg(id, 1)), p.c.Resize(mir.GZext, all, p.reg(id, 2))))
	case mir.GExtractSubvector:
		if all := mir.Scalar(p.typeAt(id, 1).Bits()); p.imm(id, 2) != 0 {
			return p.cast(t, p.c.Unary(mir.GTrunc, bits, p.c.Binary(mir.GLshr, p.cast(all, p.reg(id, 1)), p.c.Constant(all, int64(p.imm(id, 2))))))
		}
	case mir.GConcatVectors:
		pieces := p.inputs(id)
		for i, r := range pieces {
			pieces[i] = p.cast(mir.Scalar(p.typeOf(r).Bits()), p.frozen(r))
		}
		return p.cast(t, scalarize.Cast(p.c, pieces, bits, 1)[0])
	}
	return 0
}
