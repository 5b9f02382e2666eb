package expr

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// opcodes has, for each plain operation, its opcode for integers, for floats, and for integers with a flag of overflow.
var opcodes = [...]struct{ integer, float, signed, unsigned mir.Opcode }{
	opAdd:    {mir.GAdd, mir.GFadd, mir.GSaddo, mir.GUaddo},
	opSub:    {mir.GSub, mir.GFsub, mir.GSsubo, mir.GUsubo},
	opMul:    {mir.GMul, mir.GFmul, mir.GSmulo, mir.GUmulo},
	opDiv:    {float: mir.GFdiv},
	opBitAnd: {integer: mir.GAnd},
	opBitOr:  {integer: mir.GOr},
	opBitXor: {integer: mir.GXor},
}

func (g *builder) arithmetic(n *Node, f form) mir.Reg {
	x := g.operand(n.x, f)
	if n.y == nil {
		return g.unary(n.op, x)
	}
	y := g.operand(n.y, f)
	switch {
	case n.op == opMin:
		return g.choose(f, g.Compare(predicate(opLt, f), y.reg, x.reg), y.reg, x.reg)
	case n.op == opMax:
		return g.choose(f, g.Compare(predicate(opGt, f), y.reg, x.reg), y.reg, x.reg)
	case f.class == float:
		return g.Binary(opcodes[n.op].float, x.reg, y.reg)
	case n.op >= opDiv:
		return g.divide(n, x, y)
	}
	return g.integer(n.op, f, x.reg, y.reg)
}

func (g *builder) unary(o op, x value) mir.Reg {
	f := x.form
	switch {
	case o == opBitNot:
		return g.Binary(mir.GXor, x.reg, g.Constant(f.mir(), -1))
	case o == opNeg && f.class == float:
		return g.Value(mir.GFneg, f.mir(), x.reg.Use())
	case o == opNeg:
		return g.integer(opSub, f, g.Constant(f.mir(), 0), x.reg)
	case f.class == float:
		return g.Value(mir.GFabs, f.mir(), x.reg.Use())
	case f.class == unsigned:
		return x.reg
	case g.TrackOverflow:
		g.faultIf(g.Compare(mir.IntEQ, x.reg, g.least(f)), Fault{Kind: Overflow})
	}
	return g.Value(mir.GAbs, f.mir(), x.reg.Use())
}

func (g *builder) integer(o op, f form, x, y mir.Reg) mir.Reg {
	flagged := opcodes[o].unsigned
	if f.class == signed {
		flagged = opcodes[o].signed
	}
	if !g.TrackOverflow || flagged == 0 {
		return g.Binary(opcodes[o].integer, x, y)
	}
	r, overflow := g.flagged(flagged, f, x, y)
	g.faultIf(overflow, Fault{Kind: Overflow})
	return r
}

func (g *builder) flagged(op mir.Opcode, f form, x, y mir.Reg) (r, overflow mir.Reg) {
	r, overflow = g.NewReg(f.mir()), g.NewReg(mir.S1)
	g.Instr(op, r.Def(), overflow.Def(), x.Use(), y.Use())
	return r, overflow
}

// harmless reports whether n is a constant by which any integer can be divided.
func (n *Node) harmless() bool {
	v, small := n.small()
	return n.op == opConst && n.form.integer() && (!small || v != 0 && v != -1)
}

func (g *builder) divide(n *Node, x, y value) mir.Reg {
	f, t := x.form, x.form.mir()
	harmless := n.y.harmless() && n.y.fits(f)
	if !harmless {
		g.faultIf(g.is(y, mir.IntEQ, 0), Fault{Kind: DivisionByZero})
	}
	sign := f.class == signed
	if sign && (n.op == opDivNonNeg || n.op == opRemNonNeg) {
		g.faultIf(g.is(x, mir.IntSLT, 0), Fault{Kind: NegativeDividend})
		sign = !n.y.natural()
	}
	if k, ok := n.y.small(); ok && sign && n.op == opDivFloor && pow2.Is(k) {
		return g.Binary(mir.GAshr, x.reg, g.Constant(t, int64(bits.TrailingZeros64(uint64(k)))))
	}

	// The processor traps on the least integer over -1, so that divisor is replaced by 1, and the quotient negated.
	divisor, minusOne := y.reg, mir.Reg(0)
	if sign && !harmless && n.op < opDivNonNeg {
		minusOne = g.is(y, mir.IntEQ, -1)
		divisor = g.choose(f, minusOne, g.Constant(t, 1), y.reg)
	}
	quotient, remainder := mir.GUdiv, mir.GUrem
	if sign {
		quotient, remainder = mir.GSdiv, mir.GSrem
	}
	if n.op == opRem || n.op == opRemNonNeg {
		return g.Binary(remainder, x.reg, divisor)
	}
	q := g.Binary(quotient, x.reg, divisor)
	if minusOne != 0 {
		if g.TrackOverflow {
			g.faultIf(g.and(minusOne, g.Compare(mir.IntEQ, x.reg, g.least(f))), Fault{Kind: Overflow})
		}
		q = g.choose(f, minusOne, g.Binary(mir.GSub, g.Constant(t, 0), x.reg), q)
	}
	if n.op != opDivExact && (n.op != opDivFloor || !sign) {
		return q
	}
	inexact := g.Compare(mir.IntNE, g.Binary(mir.GMul, q, y.reg), x.reg)
	if n.op == opDivExact {
		g.faultIf(inexact, Fault{Kind: InexactDivision})
		return q
	}
	negative := g.is(value{reg: g.Binary(mir.GXor, x.reg, y.reg), form: f}, mir.IntSLT, 0)
	return g.Binary(mir.GSub, q, g.Value(mir.GZext, t, g.and(inexact, negative).Use()))
}

func (g *builder) shift(n *Node, f form) mir.Reg {
	x, count := g.operand(n.x, f).reg, g.value(n.y)
	mayBeNegative := count.form.class == signed && !n.y.natural()
	if count = g.saturate(count); mayBeNegative {
		g.faultIf(g.is(count, mir.IntSLT, 0), Fault{Kind: NegativeShift, Index: count.reg})
	}

	// MIR leaves a shift by the width or more undefined.
	last := int64(f.bits) - 1
	var amount, excessive mir.Reg
	if k, ok := n.y.small(); ok && k >= 0 && k <= last {
		amount = g.Constant(f.mir(), k)
	} else {
		excessive = g.is(count, mir.IntUGT, last)
		amount = g.resize(value{reg: g.choose(intForm, excessive, g.word(last), count.reg), form: intForm}, f)
	}
	right := mir.GLshr
	if f.class == signed && n.op != opUshr {
		right = mir.GAshr
	}
	op := right
	if n.op == opShl {
		op = mir.GShl
	}
	r := g.Binary(op, x, amount)
	if excessive != 0 && op != mir.GAshr {
		r = g.choose(f, excessive, g.Constant(f.mir(), 0), r)
	}
	if n.op == opShl && g.TrackOverflow {
		g.faultIf(g.Compare(mir.IntNE, g.Binary(right, r, amount), x), Fault{Kind: Overflow})
	}
	return r
}
