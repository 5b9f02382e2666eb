package backend

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

func (x *mechanics) Lower(f *mir.Function, _ []mir.PhysReg) error {
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			op := f.Instrs[id].Op
			if op != mir.Copy && op != mir.Spill && op != mir.Reload {
				continue
			}
			c, to, from := cursor.Before(f, id), f.Ops(id)[0], f.Ops(id)[1]
			switch op {
			case mir.Spill:
				c.Instr(x.access(f, from, to).store, 0, from, to, mir.Imm(0))
			case mir.Reload:
				c.Instr(x.access(f, to, from).load, 1, to, from, mir.Imm(0))
			default:
				x.copy(&c, to, from)
			}
			x.orphans = f.Remove(id, x.orphans[:0])
		}
	}
	return nil
}

func (x *mechanics) isFloat(r uint32) bool { return x.numbers[r] >= firstFloat }

// movesOf returns the instructions that move all of a register.
func (x *mechanics) movesOf(m *mir.Machine, r uint32) *moves {
	if x.isFloat(r) {
		return &x.floats[m.Registers[r].Bits/64]
	}
	return &x.general
}

// access returns the instructions that move a register to and from a slot, which it makes large enough for them.
func (x *mechanics) access(f *mir.Function, value, slot mir.Operand) *moves {
	s, bytes := &f.Stack[slot.Imm-1], f.Machine.Registers[value.Index].Bits/8
	s.Size, s.Align = max(s.Size, bytes), max(s.Align, bytes)
	return x.movesOf(f.Machine, value.Index)
}

func (x *mechanics) copy(c *cursor.Cursor, to, from mir.Operand) {
	switch m := c.F.Machine; {
	case x.isFloat(to.Index) && x.isFloat(from.Index):
		c.Instr(x.movesOf(m, to.Index).copy, 1, to, from, from)
	case x.isFloat(to.Index):
		c.Instr(x.movesOf(m, to.Index).toFloat, 1, to, from)
	case x.isFloat(from.Index):
		c.Instr(x.movesOf(m, from.Index).toGeneral, 1, to, from)
	default:
		c.Instr(x.addi, 1, to, from, mir.Imm(0))
	}
}
