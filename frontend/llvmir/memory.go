package llvmir

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
	"github.com/tblgen/tblgen/internal/spelling"
)

// accessWords reads "atomic" and "volatile".
func (b *body) accessWords(flags mir.MemFlags) (m mir.Mem, atomic bool) {
	if m.Flags = flags; b.ch == 'i' || b.ch == 'p' { // as most types start
		return m, false
	}
	if atomic = b.eatWord("atomic"); b.eatWord("volatile") {
		m.Flags |= mir.MemVolatile
	}
	return m, atomic
}

// scope reads a syncscope, if there is one, and returns it as G_FENCE has it: 0 for this thread alone, else 1.
func (b *body) scope() int64 {
	if !b.eatWord("syncscope") {
		return 1
	}
	b.expect('(')
	name := b.quoted()
	if b.expect(')'); name == "singlethread" {
		return 0
	}
	return 1
}

func (b *body) ordering(barred ...mir.Ordering) mir.Ordering {
	w := b.peekWord()
	i := slices.Index(spelling.Orderings, w)
	if i <= 0 || w == "" || slices.Contains(barred, mir.Ordering(i)) {
		b.expected("an ordering that this instruction can have")
	}
	b.pass(w)
	return mir.Ordering(i)
}

// finishAccess reads the alignment of an access to a value of type t.
func (b *body) finishAccess(m *mir.Mem, t *typ) {
	m.Bits, m.Align = uint32(t.bits()), uint32(min(t.align, maxAlign))
	if m.Ordering != mir.NotAtomic {
		m.Align = m.Bits / 8
	}
	if b.more() {
		b.expectWord("align")
		m.Align = b.alignment()
	}
	switch {
	case m.Ordering == mir.NotAtomic:
	case t.kind > pointerKind || m.Bits < 8 || m.Bits&(m.Bits-1) != 0:
		b.unsupported(b.pos(), "an atomic access to "+t.String())
	case m.Align < m.Bits/8:
		b.unsupported(b.pos(), "an atomic access that is aligned to less than its size")
	}
}

// partOf returns the access to one part of a structure or array.
func partOf(m mir.Mem, part leaf) mir.Mem {
	m.Bits, m.Align = uint32(part.t.bits()), pow2.AlignAt(m.Align, part.offset)
	return m
}

func (b *body) loadFrom(t mir.Type, p mir.Reg, m mir.Mem) mir.Reg {
	r := b.f.NewReg(t, 0, 0)
	b.out.Access(mir.GLoad, m, 1, r.Def(), p.Use())
	return r
}

func (b *body) load() operand {
	m, atomic := b.accessWords(mir.MemLoad)
	t := b.valueType()
	b.expect(',')
	p := operand{b.ptr, b.typed(b.ptr)}
	if atomic {
		b.scope()
		m.Ordering = b.ordering(mir.Release, mir.AcqRel)
	}
	if b.finishAccess(&m, t); t.low != 0 {
		return operand{t, b.loadFrom(t.low, p.r, m)}
	}
	for _, part := range b.leavesOf(t) {
		b.stack = append(b.stack, b.loadFrom(part.t.low, b.displaced(p, part.offset), partOf(m, part)))
	}
	return b.pop(t)
}

func (b *body) store() operand {
	m, atomic := b.accessWords(mir.MemStore)
	x := b.operand()
	b.expect(',')
	p := operand{b.ptr, b.typed(b.ptr)}
	if atomic {
		b.scope()
		m.Ordering = b.ordering(mir.Acquire, mir.AcqRel)
	}
	if b.finishAccess(&m, x.t); x.t.low != 0 {
		b.out.Access(mir.GStore, m, 0, x.r.Use(), p.r.Use())
		return b.nothing()
	}
	for i, part := range b.leavesOf(x.t) {
		b.out.Access(mir.GStore, partOf(m, part), 0, b.part(x, i).Use(), b.displaced(p, part.offset).Use())
	}
	return b.nothing()
}

func (b *body) atomicUpdate() operand {
	m, _ := b.accessWords(mir.MemLoad | mir.MemStore)
	name := b.peekWord()
	op := b.f.Machine.Opcode("G_ATOMICRMW_" + strings.ToUpper(name))
	if op == 0 {
		b.expected("an operation of atomicrmw")
	}
	b.pass(name)
	p := b.typed(b.ptr)
	b.expect(',')
	var t *typ
	switch {
	case op == mir.GAtomicrmwXchg:
		t = b.valueType()
	case name[0] == 'f':
		t = b.laneType(floatKind)
	default:
		t = b.laneType(intKind)
	}
	x := b.value(t)
	b.scope()
	m.Ordering = b.ordering(mir.Unordered)
	b.finishAccess(&m, t)
	old := b.fresh(t)
	b.out.Access(op, m, 1, old.r.Def(), p.Use(), x.r.Use())
	return old
}

func (b *body) compareExchange() operand {
	b.eatWord("weak")
	m, _ := b.accessWords(mir.MemLoad | mir.MemStore)
	p := b.typed(b.ptr)
	b.expect(',')
	expected := b.operand()
	b.expect(',')
	desired := b.typed(expected.t)
	b.scope()
	m.Ordering, m.Failure = b.ordering(mir.Unordered), b.ordering(mir.Unordered, mir.Release, mir.AcqRel)
	b.finishAccess(&m, expected.t)
	t := b.intern(structKind, 0, expected.t, b.ints[1])
	b.needSize(t, b.pos())
	x := b.fresh(t)
	b.out.Access(mir.GAtomicCmpxchgWithSuccess, m, 2, b.part(x, 0).Def(), b.part(x, 1).Def(), p.Use(), expected.r.Use(), desired.Use())
	return x
}

func (b *body) fence() operand {
	scope := b.scope()
	b.out.Instr(mir.GFence, 0, mir.Imm(int64(b.ordering(mir.Unordered, mir.Monotonic))), mir.Imm(scope))
	return b.nothing()
}

func (b *body) alloca() operand {
	if w := b.peekWord(); w == "inalloca" || w == "swifterror" {
		b.unsupported(b.at, w)
	}
	t := b.sizedType()
	var count operand
	var align int64
	for b.more() {
		switch {
		case b.eatWord("align"):
			align = int64(b.alignment())
		case b.peekWord() == "addrspace":
			b.addressSpace()
		case count.t == nil:
			count = b.value(b.scalarInteger())
		default:
			b.expected(`"align"`)
		}
	}
	align = cmp.Or(align, t.align)
	word, n, known := b.address().low, int64(1), true
	if count.t != nil {
		n, known = b.constantOf(count.r)
		if count.t.bits() < 64 {
			n &= 1<<count.t.bits() - 1
		}
	}
	if known && (n < 0 || t.size > 0 && n > maxLocal/t.size) {
		b.failf(b.pos(), "an alloca can have at most %d bytes", maxLocal)
	}
	if known && b.block == b.f.Entry {
		return operand{b.ptr, b.stackObject(max(1, n*t.size), align)}
	}
	stack := b.file.layout.stack
	size := b.integerConstant(word, pow2.RoundUp(n*t.size, stack))
	if !known {
		size = b.scaled(operand{b.address(), b.out.Resize(mir.GZext, word, count.r)}, max(1, t.size), b.ptr)
		size = b.out.Binary(mir.GAnd, b.out.Binary(mir.GAdd, size, b.integerConstant(word, stack-1)), b.integerConstant(word, -stack))
	}
	if align <= stack { // the stack pointer has that alignment already
		align = 1
	}
	return operand{b.ptr, b.out.Value(mir.GDynStackalloc, b.ptr.low, size.Use(), mir.Imm(align))}
}

func (b *body) stackObject(size, align int64) mir.Reg {
	return b.hoist(mir.GFrameIndex, b.ptr.low, b.f.NewStackObject(int(size), int(align)))
}

func (b *body) scalarInteger() *typ {
	at := b.at
	t := b.valueType()
	if t.kind != intKind {
		b.failf(at, "expected an integer type, not %s", t)
	}
	return t
}

func (b *body) vaArg() operand {
	list := b.typed(b.ptr)
	b.expect(',')
	at := b.at
	t := b.valueType()
	if t.kind > pointerKind {
		b.unsupported(at, "va_arg of "+t.String())
	}
	return operand{t, b.out.Value(mir.GVaarg, t.low, list.Use(), b.f.NewCall(mir.Call{}, b.arg(t, &passing{}, at)))}
}
