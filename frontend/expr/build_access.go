package expr

import (
	"math"

	"github.com/tblgen/tblgen/globalisel/mir"
)

func (g *builder) offset(base mir.Reg, bytes int64) mir.Reg {
	if bytes == 0 {
		return base
	}
	return g.Binary(mir.GPtrAdd, base, g.word(bytes))
}

// part is like offset, but gives one register for one place, by which its load is known again.
func (g *builder) part(base mir.Reg, bytes uint64) mir.Reg {
	if bytes == 0 {
		return base
	}
	return g.once(fact{pointer: base, step: uint32(opOffset), detail: bytes}, func() value { return value{reg: g.offset(base, int64(bytes))} }).reg
}

func (g *builder) load(f form, at mir.Reg) (r, length mir.Reg) {
	switch {
	case f.sequence():
		return g.Load(address, at), g.Load(mir.S64, g.offset(at, wordSize))
	case f == boolForm:
		return g.Compare(mir.IntNE, g.Load(mir.S8, at), g.Constant(mir.S8, 0)), 0
	case f.bits == 128: // Go aligns it only to a word
		return g.Value(mir.GMergeValues, f.mir(), g.Load(mir.S64, at).Use(), g.Load(mir.S64, g.offset(at, wordSize)).Use()), 0
	case f.scalar():
		return g.Load(f.mir(), at), 0
	}
	return at, 0
}

func (g *builder) access(n *Node) mir.Reg {
	x := g.value(n.x)
	switch n.op {
	case opLen:
		return g.length(n.x, x)
	case opRuneCount:
		return g.runeCount(x)
	case opOffset:
		return g.part(x.reg, n.low)
	case opElement:
		return g.element(n, x)
	case opStride:
		return g.stride(n, x)
	case opNonNil:
		g.once(notNil(x.reg), func() value {
			g.faultIf(g.is(x, mir.IntEQ, 0), Fault{Kind: NilPointer})
			return x
		})
	}
	return x.reg
}

func (g *builder) length(n *Node, v value) mir.Reg {
	if n.form.sequence() {
		return v.length
	}
	return g.word(int64(n.typ.Len()))
}

func (g *builder) element(n *Node, x value) mir.Reg {
	if inArray(n.x, n.y) {
		return g.part(x.reg, n.y.low*n.low)
	}
	i, length := g.saturate(g.value(n.y)).reg, g.length(n.x, x)
	g.faultIf(g.Compare(mir.IntUGE, i, length), Fault{Kind: IndexOutOfRange, Index: i, Length: length})
	if n.low != 1 {
		i = g.Binary(mir.GMul, i, g.word(int64(n.low)))
	}
	return g.Binary(mir.GPtrAdd, x.reg, i)
}

// stride saturates, since a place that wrapped round could pass the last test.
func (g *builder) stride(n *Node, place value) mir.Reg {
	size, i := g.saturate(g.value(n.y)), g.saturate(g.value(n.z))
	outside := g.or(g.is(i, mir.IntSLT, 0), g.Compare(mir.IntSGE, i.reg, size.reg))
	g.faultIf(outside, Fault{Kind: IndexOutOfRange, Index: i.reg, Length: size.reg})
	if n.x.op == opConst {
		return i.reg
	}
	row, tooMany := g.flagged(mir.GSmulo, intForm, place.reg, size.reg)
	sum, tooFar := g.flagged(mir.GSaddo, intForm, row, i.reg)
	return g.choose(intForm, g.or(tooMany, tooFar), g.word(math.MaxInt64), sum)
}
