package backend

import (
	"math/bits"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

func (x *mechanics) Lower(f *mir.Function, used []mir.PhysReg) error {
	if err := x.checkUnits(f); err != nil {
		return err
	}
	if slices.ContainsFunc(used, x.x87.names.has) {
		if err := x.x87.run(f); err != nil {
			return err
		}
	}
	x.usesVectors = slices.ContainsFunc(used, func(r mir.PhysReg) bool { return x.places[r].vector })
	vex, roles := count(f.Features.Has(x.avx)), x.roles
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			op := f.Instrs[id].Op
			r, ok := &roles[op], true
			switch {
			case !r.lowered:
			case op == mir.Copy:
				ok = x.copy(f, id, vex)
			case op == mir.Spill, op == mir.Reload:
				ok = x.access(f, id, vex)
			case vex == 1 && r.idiom != 0:
				x.useVEX(f, id)
			case r.memoryForms[0].op != 0 && (x.fold(f, id) || len(f.Pool) > 0 && x.foldConstant(f, id)):
			case r.adds != 0:
				x.addByAddress(f, id, r)
			case op == x.bitTest || op == x.lowBitTest:
				x.reuseCondition(f, id)
			case r.isTest:
				x.dropTest(f, id)
			}
			if !ok {
				return f.Errorf(id, "x86 has no instruction for this %s", f.OpName(op))
			}
		}
	}
	return nil
}

// markLowered notes the opcodes that Lower may change.
func (v *vocabulary) markLowered() {
	for op := range v.roles {
		r := &v.roles[op]
		r.lowered = r.idiom != 0 || r.memoryForms[0].op != 0 || r.adds != 0 || r.isTest
	}
	for _, op := range [...]mir.Opcode{mir.Copy, mir.Spill, mir.Reload, v.bitTest, v.lowBitTest} {
		v.roles[op].lowered = true
	}
}

// copy moves at least 32 bits, since a write of fewer would wait for the old value.
func (x *mechanics) copy(f *mir.Function, id mir.InstrID, vex int) bool {
	ops := f.Ops(id)
	to, from := &x.places[ops[0].Index], &x.places[ops[1].Index]
	size := int(max(2, min(to.size, from.size)))
	toSize, fromSize := size, size
	var op mir.Opcode
	switch {
	case to.sized[0] == 0 || from.sized[0] == 0:
		return false
	case !to.vector && !from.vector && !to.mask && !from.mask:
		op = x.general[size].copy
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
	default:
		op, fromSize = x.toGPR[vex][size-2], 0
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
	size := min(bits.Len(uint(f.Stack[slot.Imm-1].Size-1)), int(p.size))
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
	in, none := &f.Instrs[id], mir.PhysReg(0).Operand(0)
	if in.First, in.NumOps = uint32(len(f.Operands)), 1+addressOperands; loads {
		in.Op, f.Operands = with.load, append(f.Operands, value, slot, mir.Imm(1), none, mir.Imm(0), none)
	} else {
		in.Op, f.Operands = with.store, append(f.Operands, slot, mir.Imm(1), none, mir.Imm(0), none, value)
	}
	return true
}
