package llvmir

import (
	"fmt"
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/reuse"
)

// constantTable finds the constants that have been made in the entry block. It is a hash table with open addressing.
type constantTable struct {
	slots, spare []constantSlot
	count        int
	last         mir.InstrID // the latest of them, or the G_ARGUMENTS
}

type constantKey struct {
	t     mir.Type
	value uint64
	op    mir.Opcode // 0 in a slot that is free
	high  uint16     // of an 80-bit float
}

type constantSlot struct {
	constantKey
	r mir.Reg
}

// reset empties the table, and fits it to a function of so many bytes.
func (c *constantTable) reset(bytes int) {
	c.slots, c.count = reuse.Zeroed(c.slots, min(1<<bits.Len(uint(bytes/128|31)), 1<<10)), 0
}

// find returns the slot of a key, whose register is 0 if the key is new.
func (c *constantTable) find(key constantKey) *constantSlot {
	const mix = 0x9e3779b97f4a7c15
	hash := (key.value ^ key.value>>32 + (uint64(key.t)<<16+uint64(key.op)+uint64(key.high))*mix) * mix >> 32
	for ; ; hash++ {
		switch s := &c.slots[hash&uint64(len(c.slots)-1)]; {
		case s.value == key.value && s.t == key.t && s.op == key.op && s.high == key.high:
			return s
		case s.op != 0:
		case 2*c.count > len(c.slots):
			c.grow()
			return c.find(key)
		default:
			s.constantKey = key
			c.count++
			return s
		}
	}
}

func (c *constantTable) grow() {
	c.spare = append(c.spare[:0], c.slots...)
	c.slots, c.count = reuse.Zeroed(c.slots, 2*len(c.slots)), 0
	for _, s := range c.spare {
		if s.op != 0 {
			c.find(s.constantKey).r = s.r
		}
	}
}

// hoisted returns the place after the other constants.
func (b *body) hoisted() cursor.Cursor {
	return cursor.Cursor{F: b.f, Block: b.f.Entry, Before: b.f.Instrs[b.constants.last].Next, Pos: b.out.Pos}
}

// hoist adds an instruction after the other constants.
func (b *body) hoist(op mir.Opcode, t mir.Type, operands ...mir.Operand) mir.Reg {
	c := b.hoisted()
	r := c.Value(op, t, operands...)
	b.constants.last = b.f.Regs[r].Def
	return r
}

// integerConstant returns an integer or a pointer, which is n wrapped or extended by its sign.
func (b *body) integerConstant(t mir.Type, n int64) mir.Reg {
	n = mir.SignExtend(n, t.Bits())
	s := b.constants.find(constantKey{t: t, value: uint64(n), op: mir.GConstant})
	if s.r == 0 {
		c := b.hoisted()
		s.r = c.Constant(t, n)
		b.constants.last = b.f.Regs[s.r].Def
	}
	return s.r
}

func (b *body) undefined(t mir.Type) mir.Reg {
	s := b.constants.find(constantKey{t: t, op: mir.GImplicitDef})
	if s.r == 0 {
		s.r = b.hoist(mir.GImplicitDef, t)
	}
	return s.r
}

func (b *body) floatConstant(t *typ, low, high uint64) mir.Reg {
	s := b.constants.find(constantKey{t.low, low, mir.GFconstant, uint16(high)})
	if s.r != 0 {
		return s.r
	}
	o := mir.Operand{Kind: mir.KindFloat, Imm: int64(low), Sub: uint16(high)}
	if t == b.extended {
		o.Index = b.f.AddString(fmt.Sprintf("x86_fp80 0xK%04X%016X", high, low))
	} else {
		_, o = arith.Constant(b.f, t.low, arith.Value{Lo: low}, true)
	}
	s.r = b.hoist(mir.GFconstant, t.low, o)
	return s.r
}

func (b *body) symbolOperand(global *symbol) mir.Operand {
	b.f.Symbols = append(b.f.Symbols, mir.Symbol{Name: global.text, Flags: global.flags, Global: global.id})
	return mir.Operand{Kind: mir.KindGlobal, Index: uint32(len(b.f.Symbols) - 1)}
}

func (b *body) globalAddress(global *symbol) mir.Reg {
	if global.flags&mir.ThreadLocal != 0 { // it may take a call, which belongs where it is needed
		return b.out.Value(mir.GGlobalValue, b.ptr.low, b.symbolOperand(global))
	}
	s := b.constants.find(constantKey{value: uint64(global.id), op: mir.GGlobalValue})
	if s.r == 0 {
		s.r = b.hoist(mir.GGlobalValue, b.ptr.low, b.symbolOperand(global))
	}
	return s.r
}

// dropUnusedConstants removes those that only told an intrinsic what to do, or whose users could not be reached.
func (b *body) dropUnusedConstants() {
	f := b.f
	for id := b.constants.last; f.Instrs[id].Op != mir.GArguments; id = f.Instrs[id].Prev {
		if f.Regs[f.Ops(id)[0].Index].Uses == 0 {
			f.Remove(id, nil)
		}
	}
}
