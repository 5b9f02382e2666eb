package vectors

import (
	"github.com/tblgen/tblgen/globalisel/internal/scalarize"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// reduce does a reduction that may take its lanes in any order, by folding one half onto the other.
func (p *Pass) reduce(id mir.InstrID) mir.Reg {
	in := p.f.Instrs[id]
	op := scalarize.Reduces(in.Op)
	if op == 0 || in.NumOps != 2 || p.typeAt(id, 1).IsBooleans() || p.typeAt(id, 0) != p.typeAt(id, 1).Elem() {
		return 0
	}
	combine := func(a, b mir.Reg) mir.Reg {
		r := p.c.Binary(op, a, b)
		p.f.Instrs[p.f.Regs[r].Def].Flags = in.Flags
		return r
	}
	again := func(v mir.Reg) mir.Reg {
		if t := p.typeOf(v); t.IsVector() {
			return p.like(id, []mir.Type{t.Elem()}, []mir.Operand{v.Use()})[0]
		}
		return v
	}
	v := p.reg(id, 1)
	n, least := p.typeOf(v).Lanes(), p.spanOf(p.typeOf(v)).least
	switch half := pow2.Ceil(n) / 2; {
	case n == 2 && !p.selects(op, withLanes(p.typeOf(v), least)):
		return 0
	case !pow2.Is(n):
		return combine(again(p.part(v, 0, half)), again(p.part(p.part(v, half, half), 0, n-half)))
	case n > least:
		return again(combine(p.part(v, 0, half), p.part(v, half, half)))
	}
	v = p.part(v, 0, least)
	for half := n / 2; half > 0; half /= 2 {
		v = combine(v, p.shuffled(v, 0, maskOf(least, half, func(i int) int { return half + i })))
	}
	return p.part(v, 0, 1)
}

// signBits gathers the signs of each half of a vector, or of more lanes than it has.
func (p *Pass) signBits(id mir.InstrID) mir.Reg {
	t, v := p.typeAt(id, 0), p.reg(id, 1)
	n, least := p.typeOf(v).Lanes(), p.spanOf(p.typeOf(v)).least
	signs := func(at, n int) mir.Reg {
		return p.c.Resize(mir.GZext, t, p.c.Unary(mir.GSignBits, mir.Scalar(max(32, n)), p.part(v, at, n)))
	}
	switch {
	case t.IsVector() || n > min(t.Bits(), wordBits):
		return 0
	case n < least || !pow2.Is(n):
		return p.c.Binary(mir.GAnd, signs(0, max(least, pow2.Ceil(n))), p.c.Constant(t, 1<<n-1))
	case n > least:
		return p.c.Binary(mir.GOr, signs(0, n/2), p.c.Binary(mir.GShl, signs(n/2, n/2), p.c.Constant(t, int64(n/2))))
	}
	return 0
}
