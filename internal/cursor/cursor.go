// Package cursor adds instructions at a place in a function. Unlike a mir.Builder it checks nothing and
// allocates nothing, so it is for passes, whose output tests verify.
package cursor

import "github.com/tblgen/tblgen/globalisel/mir"

// Cursor is a place in a function.
type Cursor struct {
	F      *mir.Function
	Block  mir.BlockID
	Before mir.InstrID // or 0 for the end of the block
	Pos    uint32      // of the instructions that it adds
}

// Before returns the place before an instruction, with its position.
func Before(f *mir.Function, id mir.InstrID) Cursor {
	return Cursor{f, f.Instrs[id].Block, id, f.Instrs[id].Pos}
}

// After returns the place after an instruction, with its position.
func After(f *mir.Function, id mir.InstrID) Cursor {
	return Cursor{f, f.Instrs[id].Block, f.Instrs[id].Next, f.Instrs[id].Pos}
}

// AfterPhis returns the first place in a block at which any instruction can stand.
func AfterPhis(f *mir.Function, b mir.BlockID) Cursor {
	id := f.Blocks[b].First
	for f.Instrs[id].Op == mir.GPhi || f.Instrs[id].Op == mir.Phi {
		id = f.Instrs[id].Next
	}
	return Cursor{f, b, id, f.Instrs[id].Pos}
}

// BeforeTerminators returns the last place in a block at which any instruction can stand.
func BeforeTerminators(f *mir.Function, b mir.BlockID) Cursor {
	c, props := Cursor{F: f, Block: b}, f.Machine.Props()
	for id := f.Blocks[b].Last; id != 0 && props.Of(f.Instrs[id].Op)&mir.Terminator != 0; id = f.Instrs[id].Prev {
		c.Before, c.Pos = id, f.Instrs[id].Pos
	}
	return c
}

// Instr adds an instruction, whose first operands are its results.
func (c *Cursor) Instr(op mir.Opcode, results int, operands ...mir.Operand) mir.InstrID {
	first := len(c.F.Operands)
	c.F.Operands = append(c.F.Operands, operands...)
	return c.Close(op, results, first)
}

// Close adds an instruction whose operands have been appended to F.Operands, from first on.
func (c *Cursor) Close(op mir.Opcode, results, first int) mir.InstrID {
	var in mir.Instr
	in.Op, in.NumDefs, in.First, in.Pos = op, uint16(results), uint32(first), c.Pos
	return c.F.Insert(&in, c.Block, c.Before)
}

// AddReg appends an operand for Close.
func (c *Cursor) AddReg(r mir.Reg, flags mir.OperandFlags) {
	o := c.operand()
	o.Kind, o.Flags, o.Index = mir.KindReg, flags, uint32(r)
}

// AddPhys appends an operand for Close.
func (c *Cursor) AddPhys(r mir.PhysReg, flags mir.OperandFlags) {
	o := c.operand()
	o.Kind, o.Flags, o.Index = mir.KindPhys, flags, uint32(r)
}

// AddBlock appends an operand for Close.
func (c *Cursor) AddBlock(b mir.BlockID) {
	o := c.operand()
	o.Kind, o.Index = mir.KindBlock, uint32(b)
}

// Value adds an instruction with one result, in a new register of type t.
func (c *Cursor) Value(op mir.Opcode, t mir.Type, operands ...mir.Operand) mir.Reg {
	f, first := c.F, len(c.F.Operands)
	r := f.NewReg(t, 0, 0)
	f.Operands = append(append(f.Operands, r.Def()), operands...)
	c.Close(op, 1, first)
	return r
}

// Unary adds a conversion, or another operation of one operand.
func (c *Cursor) Unary(op mir.Opcode, t mir.Type, x mir.Reg) mir.Reg {
	r := c.define(op, t, 1)
	c.use(x)
	return r
}

// Binary adds an operation whose result has the type of x.
func (c *Cursor) Binary(op mir.Opcode, x, y mir.Reg) mir.Reg {
	r := c.define(op, c.F.Regs[x].Type, 2)
	c.use(x)
	c.use(y)
	return r
}

// Constant adds an integer or a pointer, which is v wrapped or extended by its sign.
func (c *Cursor) Constant(t mir.Type, v int64) mir.Reg {
	r, o := c.define(mir.GConstant, t, 1), c.operand()
	o.Kind, o.Index, o.Imm = mir.KindConst, uint32(t.Bits()), mir.SignExtend(v, t.Bits())
	return r
}

// Compare adds a comparison with an s1 result.
func (c *Cursor) Compare(p mir.Predicate, x, y mir.Reg) mir.Reg {
	op, kind := mir.GFcmp, mir.KindFloatPred
	if p >= mir.IntEQ {
		op, kind = mir.GIcmp, mir.KindIntPred
	}
	r, o := c.define(op, mir.S1, 3), c.operand()
	o.Kind, o.Imm = kind, int64(p)
	c.use(x)
	c.use(y)
	return r
}

// CopyOut adds a COPY to a physical register.
func (c *Cursor) CopyOut(to mir.PhysReg, from mir.Reg) {
	c.link(mir.Copy, 2).NumDefs = 1
	c.AddPhys(to, mir.Def)
	c.use(from)
}

// CopyIn adds a COPY from a physical register.
func (c *Cursor) CopyIn(to mir.Reg, from mir.PhysReg) {
	c.link(mir.Copy, 2).NumDefs = 1
	c.F.Regs[to].Def = mir.InstrID(len(c.F.Instrs) - 1)
	c.AddReg(to, mir.Def)
	c.AddPhys(from, 0)
}

// Jump adds a G_BR. The block's successors are the caller's to set.
func (c *Cursor) Jump(to mir.BlockID) {
	c.link(mir.GBr, 1)
	c.AddBlock(to)
}

// JumpIf adds a G_BRCOND, likewise.
func (c *Cursor) JumpIf(cond mir.Reg, to mir.BlockID) {
	c.link(mir.GBrcond, 2)
	c.use(cond)
	c.AddBlock(to)
}

// Select adds a choice between two values.
func (c *Cursor) Select(cond, then, otherwise mir.Reg) mir.Reg {
	return c.Value(mir.GSelect, c.F.Regs[then].Type, cond.Use(), then.Use(), otherwise.Use())
}

// Resize returns an integer at another width, by the given extension or by truncation.
func (c *Cursor) Resize(extend mir.Opcode, t mir.Type, x mir.Reg) mir.Reg {
	switch from := c.F.Regs[x].Type; {
	case from.Bits() < t.Bits():
		return c.Unary(extend, t, x)
	case from.Bits() > t.Bits():
		return c.Unary(mir.GTrunc, t, x)
	}
	return x
}

// Offset returns a pointer that lies some bytes on from p.
func (c *Cursor) Offset(p mir.Reg, bytes int64) mir.Reg {
	if bytes == 0 {
		return p
	}
	return c.Binary(mir.GPtrAdd, p, c.Constant(mir.Scalar(c.F.Regs[p].Type.Bits()), bytes))
}

// Access adds an instruction that accesses memory as m says.
func (c *Cursor) Access(op mir.Opcode, m mir.Mem, results int, operands ...mir.Operand) mir.InstrID {
	id := c.Instr(op, results, operands...)
	c.F.Instrs[id].Mem, c.F.Instrs[id].NumMems = c.F.AddMem(m), 1
	return id
}

// Load adds a plain load of a whole value.
func (c *Cursor) Load(t mir.Type, p mir.Reg, align uint32) mir.Reg {
	r := c.define(mir.GLoad, t, 1)
	c.plain(mir.MemLoad, t, p, align)
	return r
}

// Store adds a plain store of a whole value.
func (c *Cursor) Store(x, p mir.Reg, align uint32) {
	c.link(mir.GStore, 2)
	c.use(x)
	c.plain(mir.MemStore, c.F.Regs[x].Type, p, align)
}

// plain gives the latest instruction its address, and its access.
func (c *Cursor) plain(flags mir.MemFlags, t mir.Type, p mir.Reg, align uint32) {
	f := c.F
	c.use(p)
	f.Mems = append(f.Mems, mir.Mem{})
	in, m := &f.Instrs[len(f.Instrs)-1], &f.Mems[len(f.Mems)-1]
	in.Mem, in.NumMems = uint32(len(f.Mems)-1), 1
	m.Flags, m.Bits, m.Align, m.AddrSpace = flags, uint32(t.Bits()), align, uint32(f.Regs[p].Type.AddrSpace())
}

// InsertLoop splits a block at a place, and puts between its halves an empty block that leads to itself and to the second.
// It leaves c in that block, and returns it with the start of the second half.
func (c *Cursor) InsertLoop() (loop mir.BlockID, rest Cursor) {
	f, head := c.F, c.Block
	loop, rest = f.NewBlock(head), *c
	rest.Block = f.NewBlock(loop)
	f.MoveTail(head, c.Before, rest.Block)
	f.SetSuccessors(head, loop)
	f.SetSuccessors(loop, loop, rest.Block)
	c.Block, c.Before = loop, 0
	return loop, rest
}

// ConstantOf returns the value of a register that a G_CONSTANT defines, if 64 signed bits hold it.
func ConstantOf(f *mir.Function, r mir.Reg) (int64, bool) {
	in := &f.Instrs[f.Regs[r].Def]
	if in.Op != mir.GConstant || f.Operands[in.First+1].Kind != mir.KindConst {
		return 0, false
	}
	return f.Operands[in.First+1].Imm, true
}
