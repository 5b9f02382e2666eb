package backend

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

func (x *mechanics) Lower(f *mir.Function) error {
	if err := x.checkUnits(f); err != nil {
		return err
	}
	if err := x.x87.run(f); err != nil {
		return err
	}
	vex := 0
	if f.Features.Has(x.avx) {
		vex = 1
	}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			ok := true
			switch op := f.Instrs[id].Op; {
			case op == mir.Copy:
				ok = x.copy(f, id, vex)
			case op == mir.Spill, op == mir.Reload:
				ok = x.access(f, id, vex)
			case vex == 1 && x.idioms[op] != 0:
				x.useVEX(f, id)
			case x.fold(f, id), x.foldConstant(f, id):
			case x.roles[op].adds != 0:
				x.addByAddress(f, id, x.roles[op])
			case op == x.bitTest || op == x.lowBitTest:
				x.reuseCondition(f, id)
			case x.roles[op].isTest:
				x.dropTest(f, id)
			}
			if !ok {
				return f.Errorf(id, "x86 has no instruction for this %s", f.OpName(f.Instrs[id].Op))
			}
		}
	}
	return nil
}

// copy moves at least 32 bits, since a write of fewer would wait for the old value.
func (x *mechanics) copy(f *mir.Function, id mir.InstrID, vex int) bool {
	ops := f.Ops(id)
	to, from := &x.places[ops[0].Index], &x.places[ops[1].Index]
	width := min(f.Machine.Registers[ops[0].Index].Bits, f.Machine.Registers[ops[1].Index].Bits)
	size := max(2, bits.Len(uint(width/16)))
	toSize, fromSize := size, size
	var op mir.Opcode
	switch {
	case to.sized[0] == 0 || from.sized[0] == 0:
		return false
	case to.mask && from.vector, to.vector && from.mask:
		return false
	case to.mask && from.mask:
		op, toSize, fromSize = x.maskMoves(f, size).copy, 0, 0
	case to.mask:
		op, toSize, fromSize = x.maskMoves(f, size).fromGPR, 0, max(2, x.maskSize(f, size))
	case from.mask:
		op, toSize, fromSize = x.maskMoves(f, size).toGPR, max(2, x.maskSize(f, size)), 0
	case to.vector && from.vector:
		op, toSize, fromSize = x.vector[vex][size-2].copy, size-4, size-4
	case to.vector:
		op, toSize = x.toVector[vex][size-2], 0
	case from.vector:
		op, fromSize = x.toGPR[vex][size-2], 0
	default:
		op = x.general[size].copy
	}
	f.Instrs[id].Op, ops[0].Index, ops[1].Index = op, uint32(to.sized[toSize]), uint32(from.sized[fromSize])
	return true
}

// maskSize returns how much of a k register to move, as the logarithm of the bytes. Without BW it has only two.
func (x *mechanics) maskSize(f *mir.Function, size int) int {
	if !f.Features.Has(x.bw) {
		return 1
	}
	return max(size, 1)
}

func (x *mechanics) maskMoves(f *mir.Function, size int) *maskMoves {
	return &x.mask[x.maskSize(f, size)-1]
}

func (x *mechanics) access(f *mir.Function, id mir.InstrID, vex int) bool {
	slot, value, loads := f.Ops(id)[0], f.Ops(id)[1], f.Instrs[id].Op == mir.Reload
	if loads {
		slot, value = value, slot
	}
	p := &x.places[value.Index]
	size := bits.Len(uint(min(f.Stack[slot.Imm-1].Size, f.Machine.Registers[value.Index].Bits/8) - 1))
	var with moves
	switch {
	case p.sized[0] == 0:
		return false
	case p.mask:
		with = x.maskMoves(f, size).moves
	case p.vector:
		with, value.Index = x.vector[vex][max(size, 2)-2], uint32(p.sized[max(size, 4)-4])
	case loads:
		with, value.Index = x.general[size], uint32(p.sized[max(size, 2)])
	default:
		with, value.Index = x.general[size], uint32(p.sized[size])
	}
	if c, none := cursor.Before(f, id), mir.PhysReg(0).Operand(0); loads {
		c.Instr(with.load, 1, value, slot, mir.Imm(1), none, mir.Imm(0), none)
	} else {
		c.Instr(with.store, 0, slot, mir.Imm(1), none, mir.Imm(0), none, value)
	}
	x.remove(f, id)
	return true
}
