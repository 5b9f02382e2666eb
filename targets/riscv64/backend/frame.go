package backend

import (
	"slices"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/pow2"
)

const reach = 2032 // the largest aligned offset of 12 bits

func (x *mechanics) Reserve(f *mir.Function) []mir.PhysReg {
	if x.reserved = append(x.reserved[:0], x.ra, x.scratch); codegen.NeedsFramePointer(f) {
		x.reserved = append(x.reserved, x.fp)
	}
	if codegen.NeedsBasePointer(f) {
		x.reserved = append(x.reserved, x.base)
	}
	return x.reserved
}

// framer builds one frame. From the top it has the variadic arguments that came in registers, the return address and the
// other saved registers, any gap for alignment, and the objects. The frame pointer points just above the return address.
type framer struct {
	*mechanics
	*codegen.Frame
	c cursor.Cursor

	pointer, moving, realigns bool

	first, second int64 // the steps by which the stack pointer goes down, before and after registers are saved
}

func (x *mechanics) BuildFrame(f *mir.Function, frame *codegen.Frame) error {
	b := framer{mechanics: x, Frame: frame, c: cursor.Before(f, f.Blocks[f.Entry].First)}
	b.c.Block, b.pointer, b.moving, b.realigns = f.Entry, codegen.NeedsFramePointer(f), f.Traits&mir.MovesStackPointer != 0, codegen.Realigns(f)
	if codegen.NeedsBasePointer(f) {
		frame.Saved = append(frame.Saved, x.base)
	}
	if b.pointer {
		frame.Saved = slices.Insert(frame.Saved, 0, x.ra, x.fp)
	} else if frame.Calls {
		frame.Saved = slices.Insert(frame.Saved, 0, x.ra)
	}
	if !codegen.FreeOnEntry(f, x.limit) || !codegen.FreeOnEntry(f, x.scratch) {
		return f.Errorf(b.c.Before, "a frame needs x5 and x31, which this calling convention does not leave free")
	}
	top := frame.Above + 8*len(frame.Saved)
	if b.first = int64(pow2.RoundUp(top+frame.Size, codegen.StackAlign)); b.first > reach || b.realigns {
		b.first, b.second = int64(pow2.RoundUp(top, codegen.StackAlign)), int64(pow2.RoundUp(frame.Size, max(frame.Align, codegen.StackAlign)))
	}
	if err := b.resolve(); err != nil || b.first+b.second == 0 {
		return err
	}
	b.prologue()
	for _, id := range frame.Returns {
		b.epilogue(id)
	}
	return nil
}

func (b *framer) resolve() error {
	f := b.c.F
	for _, use := range b.Uses {
		address := f.Ops(use.Instr)[use.Operand:]
		s := &f.Stack[address[0].Imm-1]
		if len(address) < 2 || address[1].Kind != mir.KindImm {
			return f.Errorf(use.Instr, "a stack object must be followed by a plain offset")
		}
		base, offset := b.sp, int64(s.Offset)+address[1].Imm
		switch {
		case s.Kind == mir.Incoming && b.pointer:
			base, offset = b.fp, offset+int64(b.Above)
		case s.Kind == mir.Incoming:
			offset += b.first + b.second
		case s.Kind == mir.Outgoing:
		case b.moving && b.realigns:
			base = b.base
		case b.moving:
			base, offset = b.fp, offset+int64(b.Above)-b.first-b.second
		}
		base, offset = b.near(cursor.Before(f, use.Instr), base, offset)
		address = f.Ops(use.Instr)[use.Operand:]
		address[0], address[1].Imm = base.Operand(0), offset
	}
	return nil
}

// near returns an address as a register and an offset of 12 bits, through the scratch register if need be.
func (b *framer) near(c cursor.Cursor, base mir.PhysReg, offset int64) (mir.PhysReg, int64) {
	low := mir.SignExtend(offset, 12)
	if low != offset {
		c.Instr(b.lui, 1, b.scratch.Operand(mir.Def), mir.Imm((offset-low)>>12&(1<<20-1)))
		c.Instr(b.add, 1, b.scratch.Operand(mir.Def), b.scratch.Operand(0), base.Operand(0))
		base = b.scratch
	}
	return base, low
}

// address sets a register in one step, so that the stack pointer never has a value between its old and its new one.
func (b *framer) address(to, base mir.PhysReg, offset int64) {
	base, offset = b.near(b.c, base, offset)
	b.c.Instr(b.addi, 1, to.Operand(mir.Def), base.Operand(0), mir.Imm(offset))
}

func (b *framer) cfi(kind int64, r mir.PhysReg, offset int64) {
	b.c.Instr(mir.Cfi, 0, mir.Imm(kind), mir.Imm(b.numbers[r]), mir.Imm(offset))
}

// savedAt returns where a saved register lies, from the caller's stack pointer.
func (b *framer) savedAt(i int) int64 { return -int64(b.Above + 8*(i+1)) }

// movesOfSaved leaves out the half of a float register that the CPU lacks.
func (b *framer) movesOfSaved(r mir.PhysReg) (*moves, mir.PhysReg) {
	f := b.c.F
	if c := &f.Machine.Classes[f.Machine.ClassOf(r)]; !c.Requires.MetBy(&f.Features) && len(f.Machine.Registers[r].Subs) > 0 {
		r = f.Machine.Registers[r].Subs[0].Reg
	}
	return b.movesOf(f.Machine, uint32(r)), r
}

func (b *framer) prologue() {
	if b.c.Before = b.c.F.Blocks[b.c.Block].First; b.first != 0 {
		b.address(b.sp, b.sp, -b.first)
		b.cfi(mir.CFIFrame, b.sp, b.first)
	}
	for i, whole := range b.Saved {
		with, r := b.movesOfSaved(whole)
		b.c.Instr(with.store, 0, r.Operand(0), b.sp.Operand(0), mir.Imm(b.first+b.savedAt(i)))
		b.cfi(mir.CFISaved, r, b.savedAt(i))
	}
	if b.pointer {
		b.address(b.fp, b.sp, b.first-int64(b.Above))
		b.cfi(mir.CFIFrame, b.fp, int64(b.Above))
	}
	if !b.realigns {
		b.lower(b.second)
		return
	}
	b.lower(b.second + int64(b.Align)) // going down by a whole alignment first keeps the rounding from passing a guard page
	b.address(b.limit, b.sp, int64(b.Align))
	b.address(b.scratch, b.zero, -int64(b.Align))
	b.c.Instr(b.and, 1, b.sp.Operand(mir.Def), b.limit.Operand(0), b.scratch.Operand(0))
	if b.moving {
		b.address(b.base, b.sp, 0)
	}
}

// lower moves the stack pointer down, and touches each page on the way.
func (b *framer) lower(bytes int64) {
	pages := bytes &^ (codegen.ProbeInterval - 1)
	if pages != 0 {
		if b.address(b.limit, b.sp, -pages); !b.pointer {
			b.cfi(mir.CFIFrame, b.limit, b.first+pages)
		}
		loop, rest := b.c.InsertLoop()
		b.address(b.sp, b.sp, -codegen.ProbeInterval)
		b.c.Instr(b.general.store, 0, b.zero.Operand(0), b.sp.Operand(0), mir.Imm(0))
		b.c.Instr(b.bne, 0, b.sp.Operand(0), b.limit.Operand(0), loop.Operand())
		b.c = rest
	}
	if bytes != pages {
		b.address(b.sp, b.sp, pages-bytes)
	}
	if bytes != 0 && !b.pointer {
		b.cfi(mir.CFIFrame, b.sp, b.first+bytes)
	}
	if bytes > reach { // no call touches the stack, as one on x86 does
		b.c.Instr(b.general.load, 1, b.zero.Operand(mir.Def), b.sp.Operand(0), mir.Imm(0))
	}
}

func (b *framer) epilogue(ret mir.InstrID) {
	f := b.c.F
	b.c = cursor.Before(f, ret)
	more := f.Blocks[b.c.Block].Next != 0
	if more {
		b.cfi(mir.CFIRemember, 0, 0)
	}
	if b.moving || b.realigns {
		b.address(b.sp, b.fp, int64(b.Above)-b.first)
	} else if b.second != 0 {
		b.address(b.sp, b.sp, b.second)
	}
	if b.pointer || b.second != 0 {
		b.cfi(mir.CFIFrame, b.sp, b.first)
	}
	for i, whole := range b.Saved {
		with, r := b.movesOfSaved(whole)
		b.c.Instr(with.load, 1, r.Operand(mir.Def), b.sp.Operand(0), mir.Imm(b.first+b.savedAt(i)))
		b.cfi(mir.CFISaved, r, 0) // with no red zone, a signal can soon overwrite the slot
	}
	if b.first != 0 {
		b.address(b.sp, b.sp, b.first)
		b.cfi(mir.CFIFrame, b.sp, 0)
	}
	if b.c.Before = 0; more {
		b.cfi(mir.CFIRestore, 0, 0)
	}
}
