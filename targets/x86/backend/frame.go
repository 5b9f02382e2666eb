package backend

import (
	"slices"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/pow2"
)

const (
	redZone        = 128 // bytes below the stack pointer that no signal handler touches
	unrolledProbes = 4
	conditionB     = 2
	conditionNE    = 5
)

func (x *mechanics) Reserve(f *mir.Function) []mir.PhysReg {
	if x.reserved = x.reserved[:0]; codegen.NeedsFramePointer(f) {
		x.reserved = append(x.reserved, x.rbp)
	}
	if codegen.NeedsBasePointer(f) {
		x.reserved = append(x.reserved, x.rbx)
	}
	return x.reserved
}

// framer builds one frame. From the top it has the return address, rbp if that is the frame pointer, the saved registers,
// any gap for alignment, and the objects.
type framer struct {
	*mechanics
	*codegen.Frame
	c cursor.Cursor

	pointer, moving, realigns bool

	pushed int64 // bytes, the return address among them
	size   int64 // of the rest
	lowers int64 // how far the stack pointer goes down for that
	depth  int64 // in the prologue, how far it lies below that of the caller
}

func (x *mechanics) BuildFrame(f *mir.Function, frame *codegen.Frame) error {
	if f.Features.Has(x.avx) {
		x.clearUppers(f)
	}
	b := framer{mechanics: x, Frame: frame, c: cursor.Before(f, f.Blocks[f.Entry].First)}
	b.c.Block, b.pointer, b.moving, b.realigns = f.Entry, codegen.NeedsFramePointer(f), f.Traits&mir.MovesStackPointer != 0, codegen.Realigns(f)
	if frame.Above != 0 || slices.ContainsFunc(frame.Saved, func(r mir.PhysReg) bool { return x.places[r].sized[3] != r }) {
		return f.Errorf(b.c.Before, "an x86 frame saves only general registers, and has no room for arguments beside the return address")
	}
	if frame.Size > unrolledProbes*codegen.ProbeInterval-frame.Align-codegen.StackAlign && !codegen.FreeOnEntry(f, x.r11) {
		return f.Errorf(b.c.Before, "a large frame needs r11, which this calling convention does not leave free")
	}
	if codegen.NeedsBasePointer(f) {
		frame.Saved = append(frame.Saved, x.rbx)
	}
	if b.pushed = 8 + 8*int64(len(frame.Saved)); b.pointer {
		b.pushed += 8
	}
	alignment := int64(max(8, frame.Align))
	if frame.Calls || b.moving {
		alignment = max(alignment, codegen.StackAlign)
	}
	if b.size = pow2.RoundUp(b.pushed+int64(frame.Size), alignment) - b.pushed; b.realigns {
		b.size = pow2.RoundUp(int64(frame.Size), alignment)
	}
	if frame.Calls || b.moving || b.realigns || b.size > redZone || f.Traits&mir.NoRedZone != 0 {
		b.lowers = b.size
	}
	if err := b.resolve(); err != nil || b.pushed+b.lowers == 8 {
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
		if len(address) < 5 || address[3].Kind != mir.KindImm {
			return f.Errorf(use.Instr, "a stack object must be the base of an address with a plain displacement")
		}
		base, offset := b.rsp, int64(s.Offset)
		switch {
		case s.Kind == mir.Incoming && b.pointer:
			base, offset = b.rbp, offset+16
		case s.Kind == mir.Incoming:
			offset += b.pushed + b.lowers
		case s.Kind == mir.Outgoing:
		case b.moving && b.realigns:
			base = b.rbx
		case b.moving:
			base, offset = b.rbp, offset+16-b.pushed-b.size
		default:
			offset += b.lowers - b.size
		}
		// An offset that 32 bits cannot hold lies outside the frame, so no access there is defined.
		address[0], address[3].Imm = base.Operand(0), int64(int32(address[3].Imm+offset))
	}
	return nil
}

func (b *framer) cfi(kind int64, r mir.PhysReg, offset int64) {
	b.c.Physical(mir.Cfi, 0, mir.Imm(kind), mir.Imm(int64(b.places[r].dwarf)), mir.Imm(offset))
}

// moved notes that the stack pointer has gone down.
func (b *framer) moved(bytes int64) {
	if b.depth += bytes; !b.pointer {
		b.cfi(mir.CFIFrame, b.rsp, b.depth)
	}
}

func (b *framer) onStackPointer(op mir.Opcode, operand int64) {
	b.c.Physical(op, 1, b.rsp.Operand(mir.Def), b.rsp.Operand(0), mir.Imm(operand))
}

func (b *framer) address(to, base mir.PhysReg, offset int64) {
	none := mir.PhysReg(0).Operand(0)
	b.c.Physical(b.lea, 1, to.Operand(mir.Def), base.Operand(0), mir.Imm(1), none, mir.Imm(offset), none)
}

func (b *framer) prologue() {
	if b.depth = 8; b.pointer {
		b.c.Physical(b.push, 0, b.rbp.Operand(0))
		b.depth += 8
		b.cfi(mir.CFIFrame, b.rsp, b.depth)
		b.cfi(mir.CFISaved, b.rbp, -b.depth)
		b.c.Physical(b.general[3].copy, 1, b.rbp.Operand(mir.Def), b.rsp.Operand(0))
		b.cfi(mir.CFIFrame, b.rbp, b.depth)
	}
	for _, r := range b.Saved {
		b.c.Physical(b.push, 0, r.Operand(0))
		b.moved(8)
		b.cfi(mir.CFISaved, r, -b.depth)
	}
	if b.realigns { // going down by a whole alignment first, with probes, keeps the rounding from passing a guard page
		b.lower(b.lowers + int64(b.Align))
		b.onStackPointer(b.add, int64(b.Align))
		b.onStackPointer(b.and, -int64(b.Align))
	} else {
		b.lower(b.lowers)
	}
	if b.realigns && b.moving {
		b.c.Physical(b.general[3].copy, 1, b.rbx.Operand(mir.Def), b.rsp.Operand(0))
	}
}

// lower moves the stack pointer down, and touches each page on the way.
func (b *framer) lower(bytes int64) {
	none := mir.PhysReg(0).Operand(0)
	probe := func() { b.c.Physical(b.touch, 0, b.rsp.Operand(0), mir.Imm(1), none, mir.Imm(0), none, mir.Imm(0)) }
	if pages := bytes &^ (codegen.ProbeInterval - 1); pages > unrolledProbes*codegen.ProbeInterval {
		b.address(b.r11, b.rsp, -pages)
		if !b.pointer {
			b.cfi(mir.CFIFrame, b.r11, b.depth+pages)
		}
		loop, rest := b.c.InsertLoop()
		b.onStackPointer(b.sub, codegen.ProbeInterval)
		probe()
		b.c.Physical(b.cmp, 0, b.rsp.Operand(0), b.r11.Operand(0))
		b.c.Physical(b.jcc, 0, loop.Operand(), mir.Imm(conditionNE))
		b.c = rest
		b.moved(pages)
		bytes -= pages
	}
	for ; bytes >= codegen.ProbeInterval; bytes -= codegen.ProbeInterval {
		b.onStackPointer(b.sub, codegen.ProbeInterval)
		b.moved(codegen.ProbeInterval)
		probe()
	}
	if bytes == 8 {
		b.c.Physical(b.push, 0, b.rax.Operand(0))
	} else if bytes > 0 {
		b.onStackPointer(b.sub, bytes)
	}
	if bytes > 0 {
		b.moved(bytes)
	}
}

// isFreeAt reports whether a return neither gives a value in a register nor must preserve it.
func (b *framer) isFreeAt(ret mir.InstrID, r mir.PhysReg) bool {
	f := b.c.F
	return !slices.Contains(f.Machine.Conventions[f.Convention].Preserved, r) &&
		!slices.ContainsFunc(f.Ops(ret), func(o mir.Operand) bool { return o.Kind == mir.KindPhys && f.Machine.Covers(r, mir.PhysReg(o.Index)) })
}

func (b *framer) epilogue(ret mir.InstrID) {
	f := b.c.F
	b.c, b.depth = cursor.Before(f, ret), b.pushed+b.lowers
	more := f.Blocks[b.c.Block].Next != 0
	if more {
		b.cfi(mir.CFIRemember, 0, 0)
	}
	switch {
	case b.lowers == 0 && !b.moving && !b.realigns:
	case b.pointer:
		b.address(b.rsp, b.rbp, 16-b.pushed)
	case b.lowers == 8 && f.Instrs[ret].Op == b.ret && b.isFreeAt(ret, b.rcx):
		b.c.Physical(b.pop, 1, b.rcx.Operand(mir.Def))
	default:
		b.onStackPointer(b.add, b.lowers)
	}
	if b.lowers != 0 {
		b.moved(-b.lowers)
	}
	for _, r := range slices.Backward(b.Saved) {
		b.c.Physical(b.pop, 1, r.Operand(mir.Def))
		b.moved(-8)
	}
	if b.pointer {
		b.c.Physical(b.pop, 1, b.rbp.Operand(mir.Def))
		b.cfi(mir.CFIFrame, b.rsp, 8)
	}
	if b.c.Before = 0; more {
		b.cfi(mir.CFIRestore, 0, 0)
	}
}
