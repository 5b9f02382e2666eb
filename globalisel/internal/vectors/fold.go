package vectors

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// isArtifact reports whether an opcode only moves lanes, and so may yet fold away.
func isArtifact(op mir.Opcode) bool {
	switch op {
	case mir.GImplicitDef, mir.GBitcast, mir.GBuildVector, mir.GSplatVector, mir.GConcatVectors, mir.GUnmergeValues,
		mir.GExtractSubvector, mir.GInsertSubvector, mir.GExtractVectorElt, mir.GInsertVectorElt:
		return true
	}
	return false
}

// fold is solve for an artifact. It leaves one whose types are held, or that hides nothing, unless it can do without.
func (p *Pass) fold(id mir.InstrID) bool {
	t, held := p.typeAt(id, 0), p.all(id, p.holds)
	switch p.f.Instrs[id].Op {
	case mir.GBuildVector:
		if p.typeAt(id, 1) != t.Elem() {
			return false
		} else if !slices.ContainsFunc(p.inputs(id), func(r mir.Reg) bool { return !p.isUndefined(r) }) {
			p.replace(id, p.undefined(t))
		}
	case mir.GSplatVector:
		p.replace(id, join(&p.c, slices.Repeat([]mir.Reg{p.c.Resize(mir.GAnyext, t.Elem(), p.reg(id, 1))}, t.Lanes())...))
	case mir.GConcatVectors:
		if piece := p.typeAt(id, 1); piece.Elem() != t.Elem() || !pow2.Is(piece.Lanes()) || !p.suits(t) {
			return false
		}
		p.try(id, p.rejoined)
	case mir.GUnmergeValues:
		return p.attempt(id, func() []mir.Reg { return p.unmerged(id) }) || held && t.Elem() == p.typeAt(id, int(p.f.Instrs[id].NumDefs)).Elem()
	case mir.GExtractSubvector:
		return p.foldExtractPiece(id)
	case mir.GInsertSubvector:
		return p.foldInsertPiece(id)
	case mir.GExtractVectorElt, mir.GInsertVectorElt:
		return p.foldElement(id, held)
	case mir.GBitcast:
		return p.try(id, p.recast) || held && max(t.Bits(), wordBits) == wordBits || held && t.IsVector() && p.typeAt(id, 1).IsVector()
	}
	return true
}

// rejoined returns the vector whose pieces a concatenation puts back together, or its first piece padded if only that
// is defined.
func (p *Pass) rejoined(id mir.InstrID) mir.Reg {
	pieces, t := p.inputs(id), p.typeAt(id, 0)
	if p.holds(t) && !slices.ContainsFunc(pieces[1:], func(r mir.Reg) bool { return !p.isUndefined(r) }) {
		return p.part(pieces[0], 0, t.Lanes())
	}
	from, op := p.def(pieces[0])
	if op != mir.GUnmergeValues || int(p.f.Instrs[from].NumDefs) != len(pieces) || p.typeAt(from, len(pieces)) != t {
		return 0
	}
	for i, r := range pieces {
		if r != p.reg(from, i) {
			return 0
		}
	}
	return p.reg(from, len(pieces))
}

// unmerged returns the results of a G_UNMERGE_VALUES, if they are lanes or if its operand shows them.
func (p *Pass) unmerged(id mir.InstrID) []mir.Reg {
	results, t := make([]mir.Reg, p.f.Instrs[id].NumDefs), p.typeAt(id, 0)
	whole, n, find := p.reg(id, len(results)), t.Lanes(), p.known
	if p.typeOf(whole).Elem() != t.Elem() || !pow2.Is(n) {
		return nil
	} else if n == 1 || !p.holds(t) && n < p.spanOf(t).least {
		find = p.part
	}
	for i := range results {
		if results[i] = find(whole, i*n, n); results[i] == 0 {
			return nil
		}
	}
	return results
}

func (p *Pass) foldExtractPiece(id mir.InstrID) bool {
	t, whole, at := p.typeAt(id, 0), p.reg(id, 1), p.imm(id, 2)
	n, from := t.Lanes(), p.typeOf(whole)
	switch {
	case !t.IsVector() || t.Elem() != from.Elem() || at < 0 || at > from.Lanes()-n || !p.suits(t):
		return false
	case at%n != 0 || at != 0 && !pow2.Is(n):
		return p.try(id, func(mir.InstrID) mir.Reg {
			return p.shuffled(whole, 0, maskOf(n, n, func(i int) int { return at + i }))
		})
	case at != 0 && !p.holds(t) && n < p.spanOf(t).least && p.holds(from):
		return p.try(id, func(mir.InstrID) mir.Reg { return p.known(whole, at, n) }) || p.try(id, p.movedDown)
	}
	p.try(id, func(mir.InstrID) mir.Reg { return p.known(whole, at, n) })
	return true
}

// movedDown takes a short piece of a vector from the start of a shuffle.
func (p *Pass) movedDown(id mir.InstrID) mir.Reg {
	t, at := p.typeAt(id, 0), p.imm(id, 2)
	n, least := t.Lanes(), p.spanOf(t).least
	v := p.part(p.reg(id, 1), at-at%least, least)
	if at%least != 0 {
		v = p.shuffled(v, 0, maskOf(least, n, func(i int) int { return at%least + i }))
	} else if v == p.reg(id, 1) {
		return 0
	}
	return p.c.Value(mir.GExtractSubvector, t, v.Use(), mir.Imm(0))
}

func (p *Pass) foldInsertPiece(id mir.InstrID) bool {
	t, base, piece, at := p.typeAt(id, 0), p.reg(id, 1), p.reg(id, 2), p.imm(id, 3)
	n, lanes := t.Lanes(), p.typeOf(piece).Lanes()
	switch {
	case !p.typeOf(piece).IsVector() || t.Elem() != p.typeOf(piece).Elem() || at < 0 || at > n-lanes || !p.suits(t):
		return false
	case at == 0 && p.isUndefined(base):
		p.try(id, func(mir.InstrID) mir.Reg { return p.known(piece, 0, n) })
		return true
	case p.all(id, p.holds) && at%lanes == 0:
		return true
	}
	return p.try(id, p.blendedIn)
}

// blendedIn does a G_INSERT_SUBVECTOR by a shuffle.
func (p *Pass) blendedIn(id mir.InstrID) mir.Reg {
	n, lanes, at := p.typeAt(id, 0).Lanes(), p.typeAt(id, 2).Lanes(), p.imm(id, 3)
	wide := pow2.Ceil(n)
	return p.shuffled(p.part(p.reg(id, 1), 0, wide), p.part(p.reg(id, 2), 0, wide), maskOf(n, n, func(i int) int {
		if i >= at && i < at+lanes {
			return wide + i - at
		}
		return i
	}))
}

// laneOf returns the constant index of an insert or an extract, which is -1 if it is out of range.
func (p *Pass) laneOf(id mir.InstrID) (lane int, known bool) {
	index := p.reg(id, int(p.f.Instrs[id].NumOps)-1)
	v, known := p.constant(index)
	if bits := p.typeOf(index).Bits(); bits < wordBits {
		v &= 1<<bits - 1
	}
	if v < 0 || v >= int64(p.typeAt(id, 1).Lanes()) {
		v = -1
	}
	return int(v), known
}

func (p *Pass) foldElement(id mir.InstrID, held bool) bool {
	v, extracts := p.reg(id, 1), p.f.Instrs[id].Op == mir.GExtractVectorElt
	t := p.typeOf(v)
	lane, known := p.laneOf(id)
	switch {
	case !t.IsVector() || extracts && p.typeAt(id, 0) != t.Elem() || !extracts && p.typeAt(id, 2) != t.Elem():
		return false
	case known && lane < 0:
		p.replace(id, p.undefined(p.typeAt(id, 0)))
		return true
	case known && extracts && p.try(id, func(mir.InstrID) mir.Reg { return p.known(v, lane, 1) }), held:
		return true
	}
	return p.suits(t) && (p.try(id, p.resizedElement) || p.attempt(id, func() []mir.Reg { return p.throughStack(id) }))
}

// resizedElement does an insert or an extract on a vector that is padded, or on the half that has its lane.
func (p *Pass) resizedElement(id mir.InstrID) mir.Reg {
	v, extracts := p.reg(id, 1), p.f.Instrs[id].Op == mir.GExtractVectorElt
	n, least := p.typeOf(v).Lanes(), p.spanOf(p.typeOf(v)).least
	lane, known := p.laneOf(id)
	switch wide := max(least, pow2.Ceil(n)); {
	case wide > mir.MaxLanes:
	case wide > n && extracts:
		return p.extract(p.part(v, 0, wide), p.reg(id, 2))
	case wide > n:
		padded := p.insert(p.part(v, 0, wide), p.reg(id, 2), p.reg(id, 3))
		return p.c.Value(mir.GExtractSubvector, p.typeOf(v), padded.Use(), mir.Imm(0))
	case !known || n == least:
	case extracts:
		return p.extract(p.part(v, lane-lane%(n/2), n/2), p.index(lane%(n/2)))
	default:
		halves := []mir.Reg{p.part(v, 0, n/2), p.part(v, n/2, n/2)}
		halves[2*lane/n] = p.insert(halves[2*lane/n], p.reg(id, 2), p.index(lane%(n/2)))
		return join(&p.c, halves...)
	}
	return 0
}
