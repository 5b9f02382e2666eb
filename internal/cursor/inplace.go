package cursor

import "github.com/tblgen/tblgen/globalisel/mir"

// The commonest instructions are written in place, field by field, and count their own uses. Function.Insert would loop over
// their operands, and a processor stalls on a wide copy of what was just written in narrow fields.

// link adds an instruction without results. The n operands that are added next are its own.
func (c *Cursor) link(op mir.Opcode, n uint32) *mir.Instr {
	f := c.F
	id, b := mir.InstrID(len(f.Instrs)), &f.Blocks[c.Block]
	f.Instrs = append(f.Instrs, mir.Instr{})
	instrs, prev := f.Instrs, b.Last
	if c.Before == 0 {
		b.Last = id
	} else {
		prev, instrs[c.Before].Prev = instrs[c.Before].Prev, id
	}
	if prev == 0 {
		b.First = id
	} else {
		instrs[prev].Next = id
	}
	in := &instrs[id]
	in.Op, in.First, in.NumOps, in.Pos = op, uint32(len(f.Operands)), n, c.Pos
	in.Block, in.Prev, in.Next = c.Block, prev, c.Before
	return in
}

// define is link for an instruction with one result, in a new register of type t.
func (c *Cursor) define(op mir.Opcode, t mir.Type, n uint32) mir.Reg {
	f := c.F
	c.link(op, 1+n).NumDefs = 1
	r := f.NewReg(t, 0, 0)
	f.Regs[r].Def = mir.InstrID(len(f.Instrs) - 1)
	c.AddReg(r, mir.Def)
	return r
}

func (c *Cursor) use(r mir.Reg) {
	c.F.Regs[r].Uses++
	c.AddReg(r, 0)
}

func (c *Cursor) operand() *mir.Operand {
	f := c.F
	f.Operands = append(f.Operands, mir.Operand{})
	return &f.Operands[len(f.Operands)-1]
}
