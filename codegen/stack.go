package codegen

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/pow2"
)

// lowerStack replaces the generic instructions that read and move the stack pointer.
func lowerStack(f *mir.Function, sp mir.PhysReg) {
	room := 0
	for id := nextOnStack(f.Instrs, 0); id != 0; id = nextOnStack(f.Instrs, id) {
		op := f.Instrs[id].Op
		c, first := cursor.Before(f, id), f.Ops(id)[0]
		switch f.Traits |= mir.MovesStackPointer; op {
		case mir.GStacksave:
			c.Instr(mir.Copy, 1, first, sp.Operand(0))
		case mir.GStackrestore: // the fence keeps a load of what is freed from being folded into a later instruction
			c.Instr(mir.GFence, 0, mir.Imm(int64(mir.SeqCst)), mir.Imm(0))
			c.Instr(mir.Copy, 1, sp.Operand(mir.Def), first)
		default:
			if room == 0 {
				room = roomForArguments(f)
				f.AddStackObject(mir.StackObject{Kind: mir.Outgoing, Size: room, Align: StackAlign})
			}
			allocate(f, id, sp, int64(room))
		}
		f.Remove(id, nil)
	}
}

// nextOnStack returns the first of those instructions that was made after another, or 0.
func nextOnStack(instrs []mir.Instr, after mir.InstrID) mir.InstrID {
	for i := int(after) + 1; i < len(instrs); i++ {
		if in := &instrs[i]; (in.Op == mir.GDynStackalloc || in.Op == mir.GStacksave || in.Op == mir.GStackrestore) && in.Block != 0 {
			return mir.InstrID(i)
		}
	}
	return 0
}

// roomForArguments returns at least as many bytes as any call of f passes on the stack, library calls included.
func roomForArguments(f *mir.Function) int {
	room := 4 * StackAlign
	for i := range f.Instrs {
		in := &f.Instrs[i]
		if in.Op != mir.GCall || in.Block == 0 {
			continue
		}
		ops, size := f.Ops(mir.InstrID(i))[in.NumDefs:], 0
		args := f.Args[f.Calls[ops[0].Imm].First+uint32(in.NumDefs):]
		for n, o := range ops[2:] {
			bytes := max(int(args[n].Size), (f.Regs[o.Index].Type.Bits()+7)/8)
			size += pow2.RoundUp(bytes, StackAlign) + int(args[n].Align)
		}
		room = max(room, pow2.RoundUp(size, StackAlign))
	}
	return room
}

// allocate puts a dynamic object where the room for arguments was, and that room below it. The stack pointer goes down a
// page at a time, and touches each.
func allocate(f *mir.Function, id mir.InstrID, sp mir.PhysReg, room int64) {
	ops := f.Ops(id)
	result, size, alignment := ops[0], ops[1].Reg(), max(ops[2].Imm, StackAlign)
	pointer, word := f.Regs[result.Index].Type, mir.Scalar(f.Machine.PointerBits)
	c := cursor.Before(f, id)
	move := func(to mir.Reg) {
		p := c.Unary(mir.GInttoptr, pointer, to)
		c.Instr(mir.Copy, 1, sp.Operand(mir.Def), p.Use())
		c.Access(mir.GLoad, mir.Mem{Flags: mir.MemLoad | mir.MemVolatile, Bits: uint32(word.Bits()), Align: StackAlign}, 1, f.NewReg(word, 0, 0).Def(), p.Use())
	}
	old := c.Value(mir.Copy, word, sp.Operand(0))
	start := c.Binary(mir.GSub, c.Binary(mir.GAdd, old, c.Constant(word, room)), c.Resize(mir.GZext, word, size))
	start = c.Binary(mir.GAnd, start, c.Constant(word, -alignment))
	goal := c.Binary(mir.GAdd, start, c.Constant(word, -room))

	cursor.Shorten(f, id)
	head := c.Block
	test := f.NewBlock(head)
	step := f.NewBlock(test)
	done := f.NewBlock(step)
	f.MoveTail(head, id, done)
	c.Before = 0
	c.Instr(mir.GBr, 0, test.Operand())
	f.SetSuccessors(head, test)

	c.Block = test
	next := f.NewReg(word, 0, 0)
	at := c.Value(mir.GPhi, word, old.Use(), head.Operand(), next.Use(), step.Operand())
	c.Instr(mir.GAdd, 1, next.Def(), at.Use(), c.Constant(word, -ProbeInterval).Use())
	c.Instr(mir.GBrcond, 0, c.Compare(mir.IntUGT, next, goal).Use(), step.Operand())
	c.Instr(mir.GBr, 0, done.Operand())
	f.SetSuccessors(test, step, done)

	c.Block, f.Blocks[step].Cold = step, true
	move(next)
	c.Instr(mir.GBr, 0, test.Operand())
	f.SetSuccessors(step, test)

	c.Block, c.Before = done, id
	move(goal)
	c.Instr(mir.GInttoptr, 1, result, start.Use())
}
