package vectors

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// recast does without a bitcast, or does it on types that are held. It returns 0 if there is no need or no way.
func (p *Pass) recast(id mir.InstrID) mir.Reg {
	to, x := p.typeAt(id, 0), p.reg(id, 1)
	from := p.typeOf(x)
	switch def, op := p.def(x); {
	case to == from:
		return x
	case op == mir.GImplicitDef:
		return p.undefined(to)
	case op == mir.GBitcast && (p.typeAt(def, 1) == to || !p.late && !to.IsBooleans() && !p.typeAt(def, 1).IsBooleans()):
		return p.cast(to, p.reg(def, 1))
	case !p.all(id, p.suits) || to.IsPointer() || from.IsPointer():
		return 0
	case !to.IsVector() || !from.IsVector():
		if p.all(id, p.holds) && to.Bits() <= wordBits {
			return 0
		}
		return p.scalarCast(id)
	case to.IsBooleans() || from.IsBooleans():
		return p.cast(to, p.cast(mir.Scalar(to.Bits()), x))
	case p.all(id, p.holds):
		return 0
	}
	return p.resizedCast(id)
}

// resizedCast does a bitcast between vectors on their halves, or padded.
func (p *Pass) resizedCast(id mir.InstrID) mir.Reg {
	to, x := p.typeAt(id, 0), p.reg(id, 1)
	bits, lane := to.Bits(), laneBits(p.typeOf(x))
	onBits := func(at, n int) mir.Reg { return p.cast(withLanes(to, n/laneBits(to)), p.part(x, at/lane, n/lane)) }
	switch wide := max(p.full, pow2.Ceil(bits)); {
	case wide/min(lane, laneBits(to)) > mir.MaxLanes:
	case wide > bits:
		return p.c.Value(mir.GExtractSubvector, to, onBits(0, wide).Use(), mir.Imm(0))
	case bits > p.full:
		return join(&p.c, onBits(0, bits/2), onBits(bits/2, bits/2))
	}
	return 0
}

// scalarCast does a bitcast between a vector and a scalar, as words that are the first lanes of a vector.
func (p *Pass) scalarCast(id mir.InstrID) mir.Reg {
	to, x := p.typeAt(id, 0), p.reg(id, 1)
	vector, _ := p.widestType(id)
	word := mir.Scalar(min(max(pow2.Ceil(to.Bits()), narrowestLane), wordBits))
	count := (to.Bits() + word.Bits() - 1) / word.Bits()
	wide := max(p.full, pow2.Ceil(count*word.Bits()))
	if vector.IsBooleans() {
		return p.maskCast(id, word)
	} else if !p.suits(word) || wide/laneBits(vector) > mir.MaxLanes {
		return 0
	}
	padded, words := withLanes(vector, wide/laneBits(vector)), make([]mir.Reg, wide/word.Bits())
	if !to.IsVector() {
		v := p.part(x, 0, padded.Lanes())
		if to.Bits()%word.Bits() != 0 {
			v = p.frozen(v)
		}
		v = p.cast(withLanes(word, len(words)), v)
		for i := range count {
			words[i] = p.extract(v, p.index(i))
		}
		if count > 1 {
			words[0] = p.c.Value(mir.GMergeValues, mir.Scalar(count*wordBits), uses(words[:count])...)
		}
		return p.c.Resize(mir.GAnyext, to, words[0])
	}
	if words[0] = p.c.Resize(mir.GAnyext, mir.Scalar(count*word.Bits()), x); count > 1 {
		copy(words, unmerge(&p.c, words[0], word))
	}
	for i := count; i < len(words); i++ {
		words[i] = p.undefined(word)
	}
	v := p.cast(padded, join(&p.c, words...))
	if padded == to {
		return v
	}
	return p.c.Value(mir.GExtractSubvector, to, v.Use(), mir.Imm(0))
}

// frozen keeps the undefined lanes of a vector from making poison of a word that they share with others.
func (p *Pass) frozen(v mir.Reg) mir.Reg {
	t := p.typeOf(v)
	if !p.selects(mir.GFreeze, withLanes(t, p.spanOf(t).least)) {
		return v
	}
	return p.c.Unary(mir.GFreeze, t, v)
}

// maskCast is scalarCast for booleans, which it pads until the rules can cast them.
func (p *Pass) maskCast(id mir.InstrID, word mir.Type) mir.Reg {
	to, x := p.typeAt(id, 0), p.reg(id, 1)
	for n := word.Bits(); n <= wordBits; n *= 2 {
		switch scalar, mask := mir.Scalar(n), mir.Vector(n, mir.S1); {
		case n <= to.Bits():
		case to.IsVector() && p.selectsCast(mask, scalar):
			return p.c.Value(mir.GExtractSubvector, to, p.cast(mask, p.c.Resize(mir.GAnyext, scalar, x)).Use(), mir.Imm(0))
		case !to.IsVector() && p.selectsCast(scalar, mask):
			return p.c.Resize(mir.GAnyext, to, p.cast(scalar, p.frozen(p.part(x, 0, n))))
		}
	}
	return 0
}
