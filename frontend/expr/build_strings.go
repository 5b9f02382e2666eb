package expr

import (
	"unicode/utf8"
	"unsafe"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// maxInline is the length of the longest string constant that is compared with no loop.
const maxInline = 128

func (g *builder) stringData(s string) mir.Reg {
	switch {
	case s == "":
		return g.Constant(address, 0)
	case g.StringData != nil:
		return g.StringData(g.Builder, s)
	}
	// Go does not move what is on the heap, and the string is there, or in the program, since a Node holds it.
	at := uintptr(unsafe.Pointer(unsafe.StringData(s)))
	return g.Value(mir.GInttoptr, address, g.word(int64(at)).Use())
}

// bytes loads some bytes from any address, as an s64.
func (g *builder) bytes(at mir.Reg, count int) mir.Reg {
	f := form{unsigned, uint8(8 * count)}
	r := g.NewReg(f.mir())
	g.Access(mir.GLoad, mir.Mem{Flags: mir.MemLoad, Bits: uint32(f.bits), Align: 1}, r.Def(), at.Use())
	return g.resize(value{reg: r, form: f}, intForm)
}

func (n *Node) inline() bool {
	return n.op == opConst && n.form.class == text && len(n.text) <= maxInline
}

func (g *builder) sameString(x, y *Node) flow {
	if x.inline() {
		x, y = y, x
	}
	s := g.value(x)
	if y.inline() {
		return g.spelled(s, y.text, len(y.text))
	}
	t := g.value(y)
	c := flow{rest: g.Compare(mir.IntEQ, s.length, t.length)}
	g.leave(&c, false)
	c.rest = g.sameBytes(s.reg, t.reg, s.length)
	return c
}

// spelled compares a string with constants of one length, given end to end. The last load overlaps the one before, so as not to
// pass the end.
func (g *builder) spelled(s value, constants string, length int) flow {
	c := flow{rest: g.Compare(mir.IntEQ, s.length, g.word(int64(length)))}
	if length == 0 {
		return c
	}
	g.leave(&c, false)
	size := min(wordSize, pow2.Floor(length))
	same := make([]mir.Reg, len(constants)/length)
	for next := 0; next < length; next += size {
		start := min(next, length-size)
		got := g.bytes(g.offset(s.reg, int64(start)), size)
		for k := range same {
			var want int64
			for i := range size {
				want |= int64(constants[k*length+start+i]) << (8 * i)
			}
			equal := g.Compare(mir.IntEQ, got, g.word(want))
			if next > 0 {
				equal = g.and(same[k], equal)
			}
			same[k] = equal
			g.spent++
		}
	}
	c.rest = same[0]
	for _, r := range same[1:] {
		c.rest = g.or(c.rest, r)
	}
	return c
}

// sameBytes compares whole words while there are any, and then single bytes.
func (g *builder) sameBytes(x, y, length mir.Reg) mir.Reg {
	var differ [2]mir.Edge
	var same [2]mir.Reg
	var heads [2]mir.BlockID
	i, no := g.word(0), g.Constant(mir.S1, 0)
	for k, size := range [...]int{wordSize, 1} {
		before, head, body, after := g.Block(), g.NewBlock(), g.NewBlock(), g.NewBlock()
		next := g.NewReg(mir.S64)
		g.Jump(head)
		g.SetBlock(head)
		i = g.Phi(mir.Edge{Value: i, From: before}, mir.Edge{Value: next, From: body})
		g.Instr(mir.GAdd, next.Def(), i.Use(), g.word(int64(size)).Use())
		g.Branch(g.Compare(mir.IntULE, next, length), body, after)
		g.SetBlock(body)
		same[k] = g.Compare(mir.IntEQ, g.bytes(g.Binary(mir.GPtrAdd, x, i), size), g.bytes(g.Binary(mir.GPtrAdd, y, i), size))
		heads[k], differ[k] = head, mir.Edge{Value: no, From: body}
		g.SetBlock(after)
	}
	end, join := mir.Edge{Value: g.Constant(mir.S1, 1), From: g.Block()}, g.NewBlock()
	g.Jump(join)
	for k, e := range differ {
		g.SetBlock(e.From)
		g.Branch(same[k], heads[k], join)
	}
	g.SetBlock(join)
	return g.Phi(differ[0], differ[1], end)
}

func (g *builder) runeCount(s value) mir.Reg {
	zero, before := g.word(0), g.Block()
	head, body, lead, tail, latch, done := g.NewBlock(), g.NewBlock(), g.NewBlock(), g.NewBlock(), g.NewBlock(), g.NewBlock()
	next, more := g.NewReg(mir.S64), g.NewReg(mir.S64)
	g.Jump(head)

	g.SetBlock(head)
	i := g.Phi(mir.Edge{Value: zero, From: before}, mir.Edge{Value: next, From: latch})
	count := g.Phi(mir.Edge{Value: zero, From: before}, mir.Edge{Value: more, From: latch})
	g.Branch(g.Compare(mir.IntULT, i, s.length), body, done)

	g.SetBlock(body)
	at, one := g.Binary(mir.GPtrAdd, s.reg, i), g.word(1)
	first := value{reg: g.bytes(at, 1), form: intForm}
	g.Branch(g.is(first, mir.IntULT, utf8.RuneSelf), latch, lead)

	g.SetBlock(lead)
	ifFirst := func(p mir.Predicate, k, then int64, otherwise mir.Reg) mir.Reg {
		return g.choose(intForm, g.is(first, p, k), g.word(then), otherwise)
	}
	within := func(x, low, high mir.Reg) mir.Reg {
		return g.and(g.Compare(mir.IntUGE, x, low), g.Compare(mir.IntULE, x, high))
	}
	extra := ifFirst(mir.IntULT, 0xE0, 1, ifFirst(mir.IntULT, 0xF0, 2, g.word(3)))
	whole := g.Compare(mir.IntULT, g.Binary(mir.GAdd, i, extra), s.length)
	g.Branch(g.and(whole, within(first.reg, g.word(0xC2), g.word(0xF4))), tail, latch)

	// The range of the second byte rules out long forms, surrogates and what lies beyond Unicode. A short rune has its last
	// byte tested again in place of those that it lacks.
	g.SetBlock(tail)
	low, high := g.word(0x80), g.word(0xBF)
	valid := within(g.bytes(g.offset(at, 1), 1),
		ifFirst(mir.IntEQ, 0xE0, 0xA0, ifFirst(mir.IntEQ, 0xF0, 0x90, low)),
		ifFirst(mir.IntEQ, 0xED, 0x9F, ifFirst(mir.IntEQ, 0xF4, 0x8F, high)))
	for _, place := range [...]mir.Reg{ifFirst(mir.IntULT, 0xE0, 1, g.word(2)), extra} {
		valid = g.and(valid, within(g.bytes(g.Binary(mir.GPtrAdd, at, place), 1), low, high))
	}
	size := g.choose(intForm, valid, g.Binary(mir.GAdd, extra, one), one)
	g.Jump(latch)

	g.SetBlock(latch)
	step := g.Phi(mir.Edge{Value: one, From: body}, mir.Edge{Value: one, From: lead}, mir.Edge{Value: size, From: tail})
	g.Instr(mir.GAdd, next.Def(), i.Use(), step.Use())
	g.Instr(mir.GAdd, more.Def(), count.Use(), one.Use())
	g.Jump(head)

	g.SetBlock(done)
	return count
}
