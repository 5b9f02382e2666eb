package backend

import (
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// operators are how an assembler writes the relocations that an operand can carry into a field of any instruction.
var operators = map[string]string{"riscv-tprel-hi": "%tprel_hi(", "riscv-tprel-lo": "%tprel_lo(", "riscv-tprel-add": "%tprel_add("}

func (e *encoder) Print(b []byte, f *mir.Function, id mir.InstrID, name func([]byte, mir.Operand) []byte) ([]byte, error) {
	// What cannot be encoded is not printed: an assembler would make something else of some of it, with no complaint.
	t := e.template(f.Instrs[id].Op)
	if err := e.encode(&codegen.Code{Bytes: b}, f, id, t); err != nil {
		return b, err
	}
	return e.print(b, t, f.Ops(id), name), nil
}

// PrintBranch is Print for an instruction that names a block, in the form of the given size. GNU as finds no form that
// reaches beyond 1 MiB by itself.
func (e *encoder) PrintBranch(b []byte, f *mir.Function, id mir.InstrID, size int, name func([]byte, mir.Operand) []byte) ([]byte, error) {
	near, err := e.Print(b, f, id, name)
	t, ops := e.template(f.Instrs[id].Op), f.Ops(id)
	if err != nil || size == 4 || t.target == nil {
		return near, err
	}
	if t.target.has == branchBits {
		over := e.opposite(t)
		if over == nil {
			return b, f.Errorf(id, "%s cannot reach its block, and the target has no opposite branch", f.OpName(f.Instrs[id].Op))
		}
		b = e.print(b, over, ops, func(b []byte, _ mir.Operand) []byte { return strconv.AppendInt(append(b, ".+"...), int64(size), 10) })
		b, size = append(b, "\n\t"...), size-4
	}
	if size == 4 {
		return name(append(b, "j "...), ops[t.target.index]), nil
	}
	return append(name(append(b, "jump "...), ops[t.target.index]), ", "+integerNames[scratch]...), nil
}

// opposite returns the branch that is taken when t is not, or nil.
func (e *encoder) opposite(t *template) *template {
	for op, props := range e.m.Props() {
		if props&mir.Terminator == 0 {
			continue
		}
		if u := e.template(mir.Opcode(op)); u.target != nil && u.words[0].fixed == t.words[0].fixed^opposite &&
			slices.EqualFunc(u.words[0].fields, t.words[0].fields, func(a, b field) bool { return a.index == b.index && a.scatter(-1) == b.scatter(-1) }) {
			return u
		}
	}
	return nil
}

func (e *encoder) print(b []byte, t *template, ops []mir.Operand, name func([]byte, mir.Operand) []byte) []byte {
	for _, p := range t.pieces {
		if b = append(b, p.text...); p.index < 0 {
			continue
		}
		switch o := &ops[p.index]; {
		case o.Kind == mir.KindPhys && e.m.Registers[o.Index].Name[0] == 'x':
			b = append(b, integerNames[e.numbers[o.Index]]...)
		case o.Kind == mir.KindPhys:
			b = append(b, floatNames[e.numbers[o.Index]]...)
		case o.Kind != mir.KindImm:
			b = e.symbol(b, o, name)
		case p.form == rounding && p.form.allows(o.Imm):
			b = append(b, roundingNames[o.Imm]...)
		case p.form == accesses:
			for i := range 4 {
				if o.Imm&(8>>i) != 0 {
					b = append(b, "iorw"[i])
				}
			}
		default:
			b = strconv.AppendInt(b, o.Imm, 10)
		}
	}
	return b
}

func (e *encoder) symbol(b []byte, o *mir.Operand, name func([]byte, mir.Operand) []byte) []byte {
	operator := operators[e.flag(o)]
	b = name(append(b, operator...), *o)
	if o.Kind == mir.KindGlobal && o.Imm != 0 {
		if o.Imm > 0 {
			b = append(b, '+')
		}
		b = strconv.AppendInt(b, o.Imm, 10)
	}
	if operator != "" {
		b = append(b, ')')
	}
	return b
}
