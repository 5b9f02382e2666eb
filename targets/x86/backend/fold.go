package backend

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// memoryForm is the instruction that reads one operand of another from memory.
type memoryForm struct {
	op      mir.Opcode
	operand uint8
}

// findMemoryForms pairs instructions by LLVM's way of naming them, in which an "r" that becomes an "m" is a register that
// becomes an address. A BT or an INSERTPS of memory means something else.
func findMemoryForms(m *mir.Machine, roles []role) {
	for i := range m.Instrs {
		d := &m.Instrs[i]
		at := strings.LastIndexByte(d.Name, 'm')
		if d.Props&(mir.MayLoad|mir.MayStore) != mir.MayLoad || at < 0 || d.Encoding == "" || d.Expansion != nil || strings.HasPrefix(d.Name, "BT") || strings.Contains(d.Name, "INSERTPS") {
			continue
		}
		op := m.Opcode(d.Name[:at] + "r" + d.Name[at+1:])
		if from := m.Desc(op); from != nil && from.Expansion == nil {
			if operand := replaced(from, d); operand >= 0 {
				roles[op].memoryForms = [2]memoryForm{{m.Opcode(d.Name), uint8(operand)}, roles[op].memoryForms[0]}
			}
		}
	}
}

// replaced returns the operand of one instruction in whose place another has an address, or -1 if they differ otherwise.
func replaced(from, to *mir.InstrDesc) int {
	alike := func(a, b []mir.OperandDesc) bool {
		return slices.EqualFunc(a, b, func(x, y mir.OperandDesc) bool { x.Name = y.Name; return x == y })
	}
	if len(to.Ins) != len(from.Ins)+addressOperands-1 || !alike(from.Outs, to.Outs) || !slices.Equal(from.Defs, to.Defs) {
		return -1
	}
	operand := 0
	for _, od := range from.Outs {
		operand += count(od.Fixed == 0)
	}
	for i, od := range from.Ins {
		if to.Ins[i].Name == to.Ins[i+addressOperands-1].Name {
			if od.Class != 0 && od.Fixed == 0 && alike(from.Ins[:i], to.Ins[:i]) && alike(from.Ins[i+1:], to.Ins[i+addressOperands:]) {
				return operand
			}
			break
		}
		operand += count(od.Fixed == 0)
	}
	return -1
}

func (x *mechanics) Folds(f *mir.Function, id mir.InstrID, operand int) bool {
	forms := &x.roles[f.Instrs[id].Op].memoryForms
	return forms[0].op != 0 && int(forms[0].operand) == operand || forms[1].op != 0 && int(forms[1].operand) == operand
}

// fold gives an instruction its memory form, if the allocator has left a spill slot in the place of a register.
func (x *mechanics) fold(f *mir.Function, id mir.InstrID) bool {
	for _, form := range x.roles[f.Instrs[id].Op].memoryForms {
		if form.op == 0 {
			break
		}
		if ops := f.Ops(id); ops[form.operand].Kind == mir.KindFrame {
			c, none, first := cursor.Before(f, id), mir.PhysReg(0).Operand(0), len(f.Operands)
			f.Operands = append(append(append(f.Operands, ops[:form.operand+1]...), mir.Imm(1), none, mir.Imm(0), none), ops[form.operand+1:]...)
			c.Close(form.op, int(f.Instrs[id].NumDefs), first)
			x.remove(f, id)
			return true
		}
	}
	return false
}
