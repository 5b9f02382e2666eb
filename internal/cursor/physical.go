package cursor

import "github.com/tblgen/tblgen/globalisel/mir"

// Physical is Instr for an instruction with no virtual register, so that there are no uses to count.
func (c *Cursor) Physical(op mir.Opcode, results int, operands ...mir.Operand) mir.InstrID {
	f := c.F
	c.link(op, uint32(len(operands))).NumDefs = uint16(results)
	f.Operands = append(f.Operands, operands...)
	return mir.InstrID(len(f.Instrs) - 1)
}
