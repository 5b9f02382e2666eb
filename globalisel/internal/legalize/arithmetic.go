package legalize

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

func (p *Pass) narrowSum(id mir.InstrID, bits int) string {
	in := p.f.Instrs[id]
	var carry mir.Reg
	if in.NumOps > 4 {
		carry = p.resize(mir.GZext, p.reg(id, 4), mir.S1)
	}
	first := int(in.NumDefs)
	pieces, carry := p.sum(in.Op, p.pieces(p.reg(id, first), bits), p.pieces(p.reg(id, first+1), bits), carry)
	if in.NumDefs == 1 {
		return p.replace(id, p.merge(pieces))
	}
	return p.replace(id, p.merge(pieces), carry)
}

// sum adds or subtracts pieces and a carry, which may be 0 for none. The second result is that of op, if it has one.
func (p *Pass) sum(op mir.Opcode, a, b []mir.Reg, carry mir.Reg) ([]mir.Reg, mir.Reg) {
	plain, first, next, signed := mir.GAdd, mir.GUaddo, mir.GUadde, mir.GSadde
	if subtracts(op) {
		plain, first, next, signed = mir.GSub, mir.GUsubo, mir.GUsube, mir.GSsube
	}
	out := make([]mir.Reg, len(a))
	for i := range out {
		switch last := i == len(out)-1; {
		case last && op == plain && carry == 0:
			out[i] = p.binary(op, a[i], b[i])
		case carry == 0 && op == plain && p.is(b[i], 0):
			out[i] = a[i]
		case carry == 0:
			out[i], carry = p.pair(first, a[i], b[i])
		case last && signedness(op) == mir.GSext:
			out[i], carry = p.pair(signed, a[i], b[i], carry)
		default:
			out[i], carry = p.pair(next, a[i], b[i], carry)
		}
	}
	return out, carry
}

// compare returns an s1.
func (p *Pass) compare(pred mir.Predicate, a, b []mir.Reg) mir.Reg {
	if pred == mir.IntEQ || pred == mir.IntNE {
		zero := p.like(a[0], 0)
		differ := zero
		for i := range a {
			differ = p.binary(mir.GOr, differ, p.binary(mir.GXor, a[i], b[i]))
		}
		return p.c.Compare(pred, differ, zero)
	}
	unsigned := mir.IntUGT + (pred-mir.IntUGT)%4
	// No low piece is less than 0 or greater than all ones, so there the higher ones decide.
	idle, strict := int64(0), pred
	if unsigned == mir.IntUGT || unsigned == mir.IntULE {
		idle = -1
	}
	if unsigned == mir.IntUGE || unsigned == mir.IntULE {
		strict--
	}
	for len(a) > 1 && p.is(b[0], idle) {
		a, b = a[1:], b[1:]
	}
	if len(a) == 1 {
		return p.c.Compare(pred, a[0], b[0])
	}
	last := len(a) - 1
	tie := p.binary(mir.GAnd, p.c.Compare(mir.IntEQ, a[last], b[last]), p.compare(unsigned, a[:last], b[:last]))
	return p.binary(mir.GOr, p.c.Compare(strict, a[last], b[last]), tie)
}

func (p *Pass) narrowProduct(id mir.InstrID, bits int) string {
	op, first := p.f.Instrs[id].Op, int(p.f.Instrs[id].NumDefs)
	if p.width(id, 0) > maxFactorPieces*bits {
		return tooManyPieces
	}
	a, b := p.pieces(p.reg(id, first), bits), p.pieces(p.reg(id, first+1), bits)
	n := len(a)
	if op == mir.GMul {
		if n == 2 && p.isSignOf(a[1], a[0]) && p.isSignOf(b[1], b[0]) {
			return p.replace(id, p.merge([]mir.Reg{p.c.Binary(mir.GMul, a[0], b[0]), p.c.Binary(mir.GSmulh, a[0], b[0])}))
		}
		return p.replace(id, p.merge(p.product(a, b, n)))
	}
	whole := p.product(a, b, 2*n)
	low, high, fill := whole[:n], whole[n:], p.like(a[0], 0)
	if signedness(op) == mir.GSext { // read without its sign, a negative factor adds the other one to the high half
		for _, factors := range [...][2][]mir.Reg{{a, b}, {b, a}} {
			excess, sign := slices.Clone(factors[1]), p.sign(factors[0][n-1])
			for i := range excess {
				excess[i] = p.binary(mir.GAnd, excess[i], sign)
			}
			high, _ = p.sum(mir.GSub, high, excess, 0)
		}
		fill = p.sign(low[n-1])
	}
	if first == 1 {
		return p.replace(id, p.merge(high))
	}
	return p.replace(id, p.merge(low), p.compare(mir.IntNE, high, slices.Repeat([]mir.Reg{fill}, n)))
}

// isSignOf reports whether high is known to be the sign of low.
func (p *Pass) isSignOf(high, low mir.Reg) bool {
	if c, ok := p.constant(low); ok {
		return p.is(high, c>>63)
	}
	id, op := p.def(p.resolve(high))
	return op == mir.GAshr && p.source(id, 1) == p.resolve(low) && p.is(p.reg(id, 2), int64(p.bits(low)-1))
}

// product returns the low n pieces of an unsigned product, by long multiplication.
func (p *Pass) product(a, b []mir.Reg, n int) []mir.Reg {
	zero := p.like(a[0], 0)
	out := slices.Repeat([]mir.Reg{zero}, n)
	for i := range a {
		carry := zero
		for j := range min(len(b), n-i) {
			low := p.binary(mir.GMul, a[i], b[j])
			if i+j == n-1 {
				out[i+j] = p.binary(mir.GAdd, p.binary(mir.GAdd, out[i+j], low), carry)
				break
			}
			// A product of two pieces with two more added still fits into two.
			high := p.binary(mir.GUmulh, a[i], b[j])
			low, high = p.accumulate(low, high, out[i+j])
			out[i+j], carry = p.accumulate(low, high, carry)
		}
		if i+len(b) < n {
			out[i+len(b)] = carry
		}
	}
	return out
}

// accumulate adds a piece to a number of two.
func (p *Pass) accumulate(low, high, piece mir.Reg) (mir.Reg, mir.Reg) {
	if p.is(piece, 0) || p.is(low, 0) {
		return p.binary(mir.GAdd, low, piece), high
	}
	sum, _ := p.sum(mir.GAdd, []mir.Reg{low, high}, []mir.Reg{piece, p.like(piece, 0)}, 0)
	return sum[0], sum[1]
}

// divide replaces a division by a loop that finds a bit of the quotient at a time, in the same type.
func (p *Pass) divide(id mir.InstrID) string {
	f, c := p.f, &p.c
	op, first := f.Instrs[id].Op, int(f.Instrs[id].NumDefs)
	a, b := p.reg(id, first), p.reg(id, first+1)
	t, word := p.typeOf(a), mir.Scalar(p.word)
	zero := c.Constant(t, 0)
	aSign, bSign := zero, zero
	if op == mir.GSdiv || op == mir.GSrem || op == mir.GSdivrem {
		aSign, bSign = p.sign(a), p.sign(b)
	}
	negateIf := func(v, sign mir.Reg) mir.Reg { return p.binary(mir.GSub, p.binary(mir.GXor, v, sign), sign) }
	a, b = negateIf(a, aSign), negateIf(b, bSign)
	steps := c.Constant(word, int64(t.Bits()))

	cursor.Shorten(f, id)
	head := c.Block
	loop := f.NewBlock(head)
	tail := f.NewBlock(loop)
	f.MoveTail(head, id, tail)
	f.Blocks[tail].Likely, f.Blocks[head].Likely = f.Blocks[head].Likely, 0
	f.Blocks[loop].Cold, f.Blocks[tail].Cold = f.Blocks[head].Cold, f.Blocks[head].Cold
	f.SetSuccessors(head, loop)
	f.SetSuccessors(loop, loop, tail)
	c.Before = 0
	c.Instr(mir.GBr, 0, loop.Operand())

	c.Block = loop
	carried := func(start mir.Reg) (now, next mir.Reg) {
		next = f.NewReg(p.typeOf(start), 0, 0)
		return c.Value(mir.GPhi, p.typeOf(start), start.Use(), head.Operand(), next.Use(), loop.Operand()), next
	}
	// The dividend leaves q at the top as the quotient comes in at the bottom.
	q, quotient := carried(a)
	r, remainder := carried(zero)
	left, fewer := carried(steps)
	r = c.Binary(mir.GOr, p.shift(mir.GShl, r, 1), p.shift(mir.GLshr, q, t.Bits()-1))
	fits := c.Compare(mir.IntUGE, r, b)
	p.define(remainder, c.Select(fits, c.Binary(mir.GSub, r, b), r))
	p.define(quotient, c.Binary(mir.GOr, p.shift(mir.GShl, q, 1), c.Unary(mir.GZext, t, fits)))
	p.define(fewer, c.Binary(mir.GAdd, left, c.Constant(word, -1)))
	c.Instr(mir.GBrcond, 0, c.Compare(mir.IntNE, fewer, c.Constant(word, 0)).Use(), loop.Operand())
	c.Instr(mir.GBr, 0, tail.Operand())

	p.at(id)
	quotient, remainder = negateIf(quotient, p.binary(mir.GXor, aSign, bSign)), negateIf(remainder, aSign)
	switch op {
	case mir.GUdiv, mir.GSdiv:
		return p.replace(id, quotient)
	case mir.GUrem, mir.GSrem:
		return p.replace(id, remainder)
	}
	return p.replace(id, quotient, remainder)
}
