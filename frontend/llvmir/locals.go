package llvmir

import (
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// operand is a value. For a structure or array, r is where its registers start in body.parts.
type operand struct {
	t *typ
	r mir.Reg
}

// local is a value or a block with a name or a number.
type local struct {
	t     *typ        // nil until it is used or defined
	r     mir.Reg     // as for an operand; a block's BlockID; 0 if only phis have asked for it so far
	block mir.BlockID // that defines it, or 0
	at    uint32      // of its first use, if that comes before its definition
}

// use is a place that a local's definition must dominate.
type use struct {
	local, at uint32
	block     mir.BlockID
	early     bool // it comes before the definition, so the two cannot share a block
}

// names finds the index in body.locals of a name, or 0.
type names struct {
	numbers []uint32
	words   map[string]uint32
	limit   int64 // a greater number goes in words, so that memory stays in proportion to the text
	next    int64 // the number of the next local that has no name
}

func (n *names) reset(limit int) {
	const cheapToClear = 1 << 10
	if n.words == nil || len(n.words) > cheapToClear {
		n.words = map[string]uint32{}
	}
	clear(n.words)
	n.numbers, n.limit, n.next = n.numbers[:0], int64(limit), 0
}

func (b *body) newLocal() uint32 {
	b.locals = append(b.locals, local{})
	return uint32(len(b.locals) - 1)
}

func (b *body) namedLocal(name string) uint32 {
	i := b.names.words[name]
	if i == 0 {
		i = b.newLocal()
		b.names.words[name] = i
	}
	return i
}

func (b *body) numberedLocal(n int64) uint32 {
	if n > b.names.limit {
		return b.namedLocal(numbered + strconv.FormatInt(n, 10))
	}
	numbers := b.names.numbers
	if n >= int64(len(numbers)) {
		const step = 64
		numbers = slices.Grow(numbers, int(n)+step-len(numbers))[:n+step]
		clear(numbers[len(b.names.numbers):])
		b.names.numbers = numbers
	}
	if numbers[n] == 0 {
		numbers[n] = b.newLocal()
	}
	return numbers[n]
}

// lookUp reads the name that starts at i, after any sigil. The number is -1 unless the name is one.
func (b *body) lookUp(i int) (slot uint32, number int64) {
	n, end := b.digits(i)
	if end == i || end-i > maxDigits || classes[b.byteAt(end)]&nameChar != 0 || b.text[i] == '0' && end > i+1 {
		return b.namedLocal(b.name(i)), -1
	}
	b.moveTo(end)
	return b.numberedLocal(n), n
}

// declareLocal reads the name of what is about to be defined.
func (b *body) declareLocal(i int) uint32 {
	at := b.at
	slot, number := b.lookUp(i)
	if number >= 0 {
		if number < b.names.next && b.locals[slot].block == 0 {
			b.failf(at, "numbers must rise, and the next is %d or more", b.names.next)
		}
		b.names.next = number + 1
	}
	if b.locals[slot].block != 0 {
		b.failf(at, "%s is defined twice", shorten(b.spelling(at)))
	}
	return slot
}

func (b *body) unnamedLocal() uint32 {
	b.names.next++
	return b.numberedLocal(b.names.next - 1)
}

func (b *body) define(slot uint32, x operand, at int) {
	l := &b.locals[slot]
	if l.t != x.t {
		if l.t != nil {
			b.mismatch(int(l.at), x.t, l.t)
		}
		l.t = x.t
	}
	l.r, l.block, l.at = x.r, b.block, uint32(at)
}

func (b *body) mismatch(at int, is, wanted *typ) {
	b.failf(at, "%s is of type %s, not %s", shorten(b.spelling(at)), is, wanted)
}

// nameResult defines a local as the value of an instruction, which made the registers from first on.
func (b *body) nameResult(slot uint32, x operand, first mir.Reg, at int) {
	if b.locals[slot].r != 0 {
		x = b.fulfil(slot, x, first)
	}
	b.define(slot, x, at)
}

// fulfil puts a value in the registers that earlier uses were promised, and returns the value there.
func (b *body) fulfil(slot uint32, x operand, first mir.Reg) operand {
	f, promised := b.f, operand{x.t, b.locals[slot].r}
	if b.locals[slot].t != x.t {
		return x
	}
	if !b.pastPhis {
		b.phis[len(b.phis)-1].result = promised
		return promised
	}
	if last := f.Blocks[b.out.Block].Last; x.t.low != 0 && x.r >= first && last != 0 && b.block != f.Entry && f.Regs[x.r].Def == last {
		f.SetReg(last, slices.Index(f.Ops(last), x.r.Def()), promised.r)
		return promised
	}
	for i := range x.t.leaves {
		b.out.Instr(mir.Copy, 1, b.part(promised, i).Def(), b.part(x, i).Use())
	}
	return promised
}

// mention reads "%name", which must be of type t.
func (b *body) mention(t *typ) uint32 {
	at := b.at
	slot, _ := b.lookUp(at + 1)
	b.expectLocal(slot, t, at)
	return slot
}

func (b *body) expectLocal(slot uint32, t *typ, at int) {
	if l := &b.locals[slot]; l.t == nil {
		l.t, l.at = t, uint32(at)
	} else if l.t != t {
		b.mismatch(at, l.t, t)
	}
}

// value reads a value of a type that registers can hold.
func (b *body) value(t *typ) operand {
	if b.ch != '%' {
		return b.constant(t)
	}
	at := b.at
	if b.depth > 0 {
		b.failf(at, "a constant cannot depend on %s", shorten(b.spelling(at)))
	}
	slot := b.mention(t)
	l := &b.locals[slot]
	if l.block != b.block && l.block != b.f.Entry {
		b.uses = append(b.uses, use{slot, uint32(at), b.block, l.block == 0})
		if l.r == 0 {
			l.r = b.fresh(t).r
		}
	}
	return operand{t, l.r}
}

// operand reads a type and a value.
func (b *body) operand() operand { return b.value(b.valueType()) }

// typed reads the type t and a value.
func (b *body) typed(t *typ) mir.Reg {
	b.expectType(t)
	return b.value(t).r
}

// part returns the i'th register of a value.
func (b *body) part(x operand, i int) mir.Reg {
	if x.t.low != 0 {
		return x.r
	}
	return b.parts[int(x.r)+i]
}

// push puts the registers of a value on the stack.
func (b *body) push(x operand) {
	if x.t.low != 0 {
		b.stack = append(b.stack, x.r)
	} else {
		b.stack = append(b.stack, b.parts[x.r:][:x.t.leaves]...)
	}
}

// pop takes the registers of a value off the stack.
func (b *body) pop(t *typ) operand {
	mark := len(b.stack) - t.leaves
	x := operand{t, mir.Reg(len(b.parts))}
	if t.low != 0 {
		x.r = b.stack[mark]
	} else {
		b.parts = append(b.parts, b.stack[mark:]...)
	}
	b.stack = b.stack[:mark]
	return x
}

// leavesOf returns a list that holds until the next call.
func (b *body) leavesOf(t *typ) []leaf {
	b.leaves = t.appendLeaves(b.leaves[:0], 0)
	return b.leaves
}

// fresh returns a value in new registers, which nothing defines yet.
func (b *body) fresh(t *typ) operand {
	if t.low != 0 {
		return operand{t, b.f.NewReg(t.low, 0, 0)}
	}
	for _, part := range b.leavesOf(t) {
		b.stack = append(b.stack, b.f.NewReg(part.t.low, 0, 0))
	}
	return b.pop(t)
}
