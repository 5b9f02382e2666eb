package vectors

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/pow2"
)

// maxInserts is how long a chain of inserts is searched for a lane.
const maxInserts = 128

// partKey names some lanes of a vector, for a block, or for wherever the vector can be used if that is 0.
type partKey struct {
	r     mir.Reg
	at, n int
	block mir.BlockID
}

// remembered returns the part for a key, which it makes unless it is still there.
func (p *Pass) remembered(key partKey, build func() mir.Reg) mir.Reg {
	if r := p.parts[key]; p.f.Regs[r].Def != 0 && !p.comesLater(r, key.r) {
		return p.resolve(r)
	}
	r := build()
	p.parts[key] = r
	return r
}

// comesLater reports whether a part of a vector lies after the cursor. Both then are among the parts that follow the
// vector's definition, or start the block.
func (p *Pass) comesLater(part, whole mir.Reg) bool {
	f := p.f
	for id := f.Instrs[f.Regs[part].Def].Prev; id != 0 && id != f.Regs[whole].Def; id = f.Instrs[id].Prev {
		if id == p.c.Before {
			return true
		}
	}
	return false
}

// part returns n lanes of r from at on, which is a multiple of n; one is a scalar. Lanes past the end of r may hold
// anything. n is a power of two, or else r is being cut short.
func (p *Pass) part(r mir.Reg, at, n int) mir.Reg {
	r = p.resolve(r)
	if found := p.known(r, at, n); found != 0 {
		return found
	}
	t := p.typeOf(r)
	lanes, least, key := t.Lanes(), p.spanOf(t).least, partKey{r, at, n, p.c.Block}
	switch {
	case n > least && lanes < least:
		return p.part(p.part(r, 0, least), 0, n)
	case lanes == 1:
		return p.insert(p.undefined(withLanes(t, n)), r, p.index(0))
	case n > lanes:
		return p.remembered(key, func() mir.Reg {
			c, padded := p.early(r), withLanes(t, n)
			return c.Value(mir.GInsertSubvector, padded, c.Value(mir.GImplicitDef, padded).Use(), r.Use(), mir.Imm(0))
		})
	case lanes > least && pow2.Is(n) && p.holds(t) && (n > 1 || !t.IsBooleans()):
		return p.part(p.half(r, 2*at/lanes), at%(lanes/2), n)
	case n == 1:
		return p.extract(r, p.index(at))
	}
	return p.remembered(key, func() mir.Reg {
		c := p.early(r)
		return c.Value(mir.GExtractSubvector, withLanes(t, n), r.Use(), mir.Imm(int64(at)))
	})
}

// half returns the low (0) or the high (1) half of a vector.
func (p *Pass) half(r mir.Reg, which int) mir.Reg {
	t := p.typeOf(r)
	n := t.Lanes() / 2
	return p.remembered(partKey{r, which * n, n, p.c.Block}, func() mir.Reg {
		c := p.early(r)
		halves := unmerge(&c, r, withLanes(t, n))
		p.parts[partKey{r, (1 - which) * n, n, p.c.Block}] = halves[1-which]
		return halves[which]
	})
}

// lanesOf returns the lanes of a vector, each as a scalar.
func (p *Pass) lanesOf(r mir.Reg) []mir.Reg {
	lanes := make([]mir.Reg, p.typeOf(r).Lanes())
	for i := range lanes {
		lanes[i] = p.part(r, i, 1)
	}
	return lanes
}

// known is part, if what defines r makes it needless to take r apart or pad it. Otherwise it returns 0.
func (p *Pass) known(r mir.Reg, at, n int) mir.Reg {
	t := p.typeOf(r)
	id, op := p.def(r)
	switch lanes := t.Lanes(); {
	case at == 0 && n == lanes:
		return r
	case at >= lanes || op == mir.GImplicitDef:
		return p.undefined(withLanes(t, n))
	case !t.IsVector() || !pow2.Is(n) && op != mir.GBuildVector:
		return 0
	}
	switch op {
	case mir.GBuildVector:
		return p.ofBuild(id, at, n)
	case mir.GConcatVectors:
		return p.ofConcat(id, at, n)
	case mir.GExtractSubvector:
		return p.ofPiece(r, p.reg(id, 1), p.imm(id, 2), at, n)
	case mir.GUnmergeValues:
		results := int(p.f.Instrs[id].NumDefs)
		if whole := p.reg(id, results); p.typeOf(whole).Elem() == t.Elem() {
			return p.ofPiece(r, whole, t.Lanes()*slices.Index(p.f.Ops(id)[:results], r.Def()), at, n)
		}
	case mir.GInsertSubvector:
		return p.ofInsertedPiece(id, at, n)
	case mir.GInsertVectorElt:
		if n == 1 {
			return p.insertedLane(r, at)
		}
	case mir.GBitcast:
		return p.ofCast(t, p.reg(id, 1), at, n)
	}
	return 0
}

func (p *Pass) ofBuild(id mir.InstrID, at, n int) mir.Reg {
	r := p.reg(id, 0)
	if n == 1 {
		return p.reg(id, 1+at)
	} else if p.late && p.holds(p.typeOf(r)) {
		return 0
	}
	lanes := p.typeOf(r).Lanes()
	var list []mir.Reg
	for i := at; i < min(at+n, lanes); i++ {
		list = append(list, p.reg(id, 1+i))
	}
	isSplat := !slices.ContainsFunc(list, func(x mir.Reg) bool { return x != list[0] })
	if isSplat && at >= n && !slices.ContainsFunc(p.f.Ops(id)[1:][:n], func(o mir.Operand) bool { return p.resolve(o.Reg()) != list[0] }) {
		at = 0 // the parts of a splat are one
	}
	return p.remembered(partKey{r, at, n, 0}, func() mir.Reg {
		c, filler := cursor.After(p.f, id), list[0]
		if !isSplat && len(list) < n {
			filler = c.Value(mir.GImplicitDef, p.typeOf(filler))
		}
		built := join(&c, append(list, slices.Repeat([]mir.Reg{filler}, n-len(list))...)...)
		p.notePart(id, built, at)
		return built
	})
}

func (p *Pass) ofConcat(id mir.InstrID, at, n int) mir.Reg {
	t, count := p.typeAt(id, 1), int(p.f.Instrs[id].NumOps)-1
	each := t.Lanes()
	switch first := at / each; {
	case at%each%n == 0 && (at%each+n <= each || first == count-1):
		return p.part(p.reg(id, 1+first), at%each, n)
	case !pow2.Is(each), at == 0 && n > each*count && p.holds(p.typeAt(id, 0)):
		return 0
	}
	return p.remembered(partKey{p.reg(id, 0), at, n, 0}, func() mir.Reg {
		c, pieces := cursor.After(p.f, id), make([]mir.Reg, n/each)
		for i := range pieces {
			if at/each+i < count {
				pieces[i] = p.reg(id, 1+at/each+i)
			} else {
				pieces[i] = c.Value(mir.GImplicitDef, t)
			}
		}
		return join(&c, pieces...)
	})
}

// ofPiece is known for r, which is the lanes of whole from offset on.
func (p *Pass) ofPiece(r, whole mir.Reg, offset, at, n int) mir.Reg {
	t := p.typeOf(whole)
	switch {
	case (offset+at)%n != 0:
		return 0
	case n > p.typeOf(r).Lanes() || !p.holds(p.typeOf(r)) || t.Lanes() <= p.spanOf(t).least && !t.IsBooleans():
		return p.part(whole, offset+at, n)
	}
	return p.known(whole, offset+at, n)
}

func (p *Pass) ofInsertedPiece(id mir.InstrID, at, n int) mir.Reg {
	base, piece, offset := p.reg(id, 1), p.reg(id, 2), p.imm(id, 3)
	end, inner := offset+p.typeOf(piece).Lanes(), p.known
	if !p.holds(p.typeOf(base)) || !p.holds(p.typeOf(piece)) && n < p.typeOf(base).Lanes() {
		inner = p.part
	}
	switch {
	case at >= end || at+n <= offset:
		return p.part(base, at, n)
	case at >= offset && (at-offset)%n == 0 && (at+n <= end || p.isUndefined(base)):
		return inner(piece, at-offset, n)
	}
	return 0
}

// insertedLane returns the lane of a chain of inserts, if that puts it there or starts from a vector that shows it.
func (p *Pass) insertedLane(r mir.Reg, lane int) mir.Reg {
	for range maxInserts {
		id, op := p.def(r)
		if op != mir.GInsertVectorElt {
			return p.known(r, lane, 1)
		}
		if i, ok := p.laneOf(id); !ok {
			break
		} else if i == lane {
			return p.reg(id, 2)
		}
		r = p.reg(id, 1)
	}
	return 0
}

// ofCast is known for a bitcast to type t.
func (p *Pass) ofCast(t mir.Type, from mir.Reg, at, n int) mir.Reg {
	lane, other := laneBits(t), laneBits(p.typeOf(from))
	if n == 1 || !p.typeOf(from).IsVector() || min(lane, other) == 1 || n*lane%other != 0 || n*lane == other {
		return 0
	}
	if !p.selectsCast(withLanes(t, n), withLanes(p.typeOf(from), n*lane/other)) {
		return 0
	}
	found := p.known(from, at*lane/other, n*lane/other)
	if found == 0 {
		return 0
	}
	c := p.early(found)
	return c.Unary(mir.GBitcast, withLanes(t, n), found)
}

func (p *Pass) selectsCast(to, from mir.Type) bool {
	return p.holds(to) && p.holds(from) && p.rules.Selects(mir.GBitcast, [3]mir.Type{to, from})
}
