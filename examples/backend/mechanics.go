package main

import (
	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
)

const wordSize = 8

// mechanics makes moves and frames. The machine keeps return addresses to itself, so from the top a frame has only
// the saved registers and the objects.
type mechanics struct {
	sp                                     mir.PhysReg
	lea, load, store, jump, ifSet, ifClear mir.Opcode
}

func newMechanics(m *mir.Machine) *mechanics {
	sp, _ := m.Register("sp")
	return &mechanics{sp, m.Opcode("LEA"), m.Opcode("LD64"), m.Opcode("ST64"), m.Opcode("JMP"), m.Opcode("JSET"), m.Opcode("JCLEAR")}
}

func (x *mechanics) StackPointer() mir.PhysReg                { return x.sp }
func (x *mechanics) Jump() mir.Opcode                         { return x.jump }
func (*mechanics) Reserve(*mir.Function) []mir.PhysReg        { return nil }
func (*mechanics) Folds(*mir.Function, mir.InstrID, int) bool { return false }

func (x *mechanics) Invert(f *mir.Function, id mir.InstrID) bool {
	switch in := &f.Instrs[id]; in.Op {
	case x.ifSet:
		in.Op = x.ifClear
	case x.ifClear:
		in.Op = x.ifSet
	default:
		return false
	}
	return true
}

func (x *mechanics) Lower(f *mir.Function, _ []mir.PhysReg) error {
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			switch ops := f.Ops(id); f.Instrs[id].Op {
			case mir.Copy:
				f.InsertBefore(id, x.lea, ops[0], ops[1], mir.Imm(0))
			case mir.Reload:
				f.InsertBefore(id, x.load, ops[0], ops[1], mir.Imm(0))
			case mir.Spill:
				f.InsertBefore(id, x.store, ops[1], ops[0], mir.Imm(0))
			default:
				continue
			}
			f.Remove(id, nil)
		}
	}
	return nil
}

func (x *mechanics) BuildFrame(f *mir.Function, frame *codegen.Frame) error {
	first, sp := f.Blocks[f.Entry].First, x.sp.Operand(0)
	if codegen.NeedsFramePointer(f) {
		return f.Errorf(first, "this machine has no frame pointer")
	}
	size := int64(frame.Size+wordSize*len(frame.Saved)+codegen.StackAlign-1) &^ (codegen.StackAlign - 1)
	for _, use := range frame.Uses {
		address := f.Ops(use.Instr)[use.Operand:]
		object := f.Stack[address[0].Imm-1]
		if object.Kind == mir.Incoming {
			address[1].Imm += size
		}
		address[0], address[1].Imm = sp, address[1].Imm+int64(object.Offset)
	}
	if size == 0 {
		return nil
	}
	savedAt := func(i int) mir.Operand { return mir.Imm(size - wordSize*int64(i+1)) }
	f.InsertBefore(first, x.lea, x.sp.Operand(mir.Def), sp, mir.Imm(-size))
	for i, r := range frame.Saved {
		f.InsertBefore(first, x.store, r.Operand(0), sp, savedAt(i))
	}
	for _, ret := range frame.Returns {
		for i, r := range frame.Saved {
			f.InsertBefore(ret, x.load, r.Operand(mir.Def), sp, savedAt(i))
		}
		f.InsertBefore(ret, x.lea, x.sp.Operand(mir.Def), sp, mir.Imm(size))
	}
	return nil
}
