package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/reuse"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// emitted runs the actions of a record's emit, which are those of a combine. It returns what stands for each result.
func (d *decider) emitted(id mir.InstrID, pc uint32) []mir.Reg {
	f, code, c := d.f, d.code, cursor.Before(d.f, id)
	results := int(f.Instrs[id].NumDefs)
	d.match.Frame, d.stack, d.temps = 0, d.stack[:0], reuse.Zeroed(d.temps, results) // the results, and then the temporaries
	for bytecode.Op(code[pc]) != bytecode.Done {
		w, top := code[pc], len(d.stack)-1
		switch a := int(uint8(w >> 8)); bytecode.Op(w) {
		case bytecode.PushTemp:
			d.stack, pc = append(d.stack, d.temps[results+a].Use()), pc+1
		case bytecode.Literal:
			if t := d.typeAt(pc + 1); a == 1 {
				d.stack[top] = constantVector(t, shuffle.ListAt(&d.match, d.stack[top].Imm), c.Value).Use()
			} else {
				d.stack[top] = splat(t, d.stack[top], c.Value).Use()
			}
			pc += 3
		case bytecode.Replace:
			d.temps[a], d.stack, pc = d.stack[top].Reg(), d.stack[:top], pc+1
		case bytecode.Build:
			op, rest, first := mir.Opcode(w>>16), len(d.stack)-int(code[pc+1]), len(f.Operands)
			t := d.typeAt(pc + 3)
			if fit(f, op, t.Elem(), d.stack[rest:]); t.IsVector() && (op == mir.GConstant || op == mir.GFconstant) {
				d.temps, d.stack, pc = append(d.temps, splat(t, d.stack[top], c.Value)), d.stack[:rest], pc+5
				continue
			}
			for i := range uint32(a) {
				r := f.NewReg(d.typeAt(pc+3+2*i), 0, 0)
				d.temps, f.Operands = append(d.temps, r), append(f.Operands, r.Def())
			}
			f.Operands = append(f.Operands, d.stack[rest:]...)
			c.Close(op, a, first)
			d.stack, pc = d.stack[:rest], pc+3+2*uint32(a)
		default:
			var v mir.Operand
			v, pc = d.pushed(pc)
			d.stack = append(d.stack, v)
		}
	}
	return d.temps[:results]
}

// lower puts what a record emits in the place of an instruction.
func (d *decider) lower(id mir.InstrID, pc uint32) {
	f, firstNew := d.f, mir.Reg(len(d.f.Regs))
	results := len(d.emitted(id, pc))
	c := cursor.After(f, id)
	var orphans [4]mir.InstrID
	f.Remove(id, orphans[:0])
	for i, r := range d.temps[:results] {
		switch old := f.Ops(id)[i].Reg(); {
		case r == 0: // it has no use
		case r >= firstNew && f.Regs[r].Type == f.Regs[old].Type && slices.Index(d.temps[:results], r) == i && !slices.Contains(d.temps[i+1:results], r):
			rename(f, r, old, c.Before)
		default:
			c.Instr(cast(f.Regs[r].Type, f.Regs[old].Type), 1, old.Def(), r.Use())
		}
	}
}

// rename puts one register in the place of another, all of whose uses lie between its definition and end.
func rename(f *mir.Function, from, to mir.Reg, end mir.InstrID) {
	for id := f.Regs[from].Def; id != end; id = f.Instrs[id].Next {
		for i, o := range f.Ops(id) {
			if o.Reg() == from {
				f.SetReg(id, i, to)
			}
		}
	}
}
