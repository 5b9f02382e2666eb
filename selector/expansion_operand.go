package selector

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/typed"
)

// argument is a result or an operand of a step of an expansion.
type argument struct {
	mir.StepOperand
	position
	pos       diag.Pos
	registers []mir.PhysReg // that it may turn out to be
	input     bool          // the pseudo-instruction reads it
	home      int64         // its index in MIR or, if it is a tied result, that of its operand
}

func (x *expander) findOperands() {
	in, index := x.pseudo, int64(0)
	results := len(in.Outs)
	descs := slices.Concat(in.desc.Outs, in.desc.Ins)
	for i, p := range slices.Concat(in.outs[:results], in.ins) {
		a := x.register(p.fixed, in.Pos)
		if p.fixed == 0 {
			a = argument{StepOperand: mir.StepOperand{Value: index}, position: p, registers: x.m.Classes[p.class].Registers, home: index}
			index++
		}
		a.name, a.input = "$"+descs[i].Name, i >= results
		x.operands = append(x.operands, a)
	}
	for i, out := range in.desc.Outs {
		if out.Tied != 0 {
			x.operands[i].home = x.operands[results+int(out.Tied)-1].home
		}
	}
}

func (x *expander) register(r mir.PhysReg, at diag.Pos) argument {
	a := argument{StepOperand: mir.StepOperand{Kind: mir.KindPhys, Value: int64(r)}, pos: at}
	if a.kinds, a.name = physItem, "noreg"; r != 0 {
		a.name, a.registers = x.m.Registers[r].Name, []mir.PhysReg{r}
	}
	return a
}

// named returns what an entry of the pseudo-instruction's outs or ins stands for.
func (x *expander) named(name string, at diag.Pos) (list []argument) {
	var names []string
	for _, a := range x.operands {
		if names, a.pos = append(names, a.name[1:]), at; a.name[1:] == name {
			list = append(list, a)
		}
	}
	if list == nil {
		diag.Fail(at, "%s has no operand $%s%s", x.pseudo.Name, name, diag.Suggest(name, slices.Values(names)))
	}
	return list
}

func (x *expander) argumentsOf(p *model.Pattern, places []position) (list []argument) {
	for _, arg := range p.Args {
		at := new(position)
		if len(list) < len(places) {
			at = &places[len(list)]
		}
		list = append(list, x.arguments(arg, at)...)
	}
	return list
}

// arguments returns what one operand of a step stands for in a place.
func (x *expander) arguments(p *model.Pattern, at *position) []argument {
	a := argument{StepOperand: mir.StepOperand{Kind: mir.KindImm, Value: p.Int}, position: position{name: p.String(), kinds: immItem}, pos: p.Pos}
	r, isRegister := x.m.Register(p.Word)
	switch {
	case p.Kind == model.Named && p.Word == "":
		return x.named(p.Name, p.Pos)
	case p.Kind == model.Operation && p.Word == "EXTRACT_SUBREG" && len(p.Args) == 2 && p.Args[0].Kind == model.Named:
		a = x.part(p)
	case p.Kind == model.Integer:
		if at.imm != nil {
			a.Value = mir.SignExtend(p.Int, at.imm.Bits)
			holds, known := (&elaborator{drafter: x.own}).restrict(at.imm, predicates.Var{Value: typed.Int(a.Value)}).Constant()
			if known && holds == 0 || a.Value != p.Int && uint64(p.Int)>>at.imm.Bits != 0 {
				diag.Fail(p.Pos, "%d is not a value of %s", p.Int, at.imm.Name)
			}
		}
	case p.Kind != model.Word:
		diag.Fail(p.Pos, "an operand of a step is $name, a register, an integer, a value of an enum, a label or (EXTRACT_SUBREG $name, index)")
	case at.enum != nil:
		enum, v := x.enumValue(p.Word, p.Pos, at.enum)
		a.kinds, a.enum, a.Value = enumItem, enum, v.Value
	case isRegister:
		a = x.register(r, p.Pos)
	case slices.Contains(x.labels, p.Word):
		a.kinds, a.Kind, a.Value = blockItem, mir.KindBlock, int64(slices.Index(x.labels, p.Word))
	case at.kinds == blockItem:
		diag.Throw(diag.Unknown(p.Pos, "label", p.Word, slices.Values(x.labels)))
	default:
		diag.Throw(diag.Unknown(p.Pos, "register", p.Word, slices.Values(spelling.Registers(x.m))))
	}
	return []argument{a}
}

// part reads (EXTRACT_SUBREG $name, index).
func (x *expander) part(p *model.Pattern) argument {
	list, sub := x.named(p.Args[0].Name, p.Pos), x.m.SubReg(p.Args[1].Word)
	a := list[0]
	a.registers = slices.Clone(a.registers)
	for i, r := range a.registers {
		a.registers[i] = x.m.Sub(r, sub)
	}
	if len(list) != 1 || a.kinds&^(regItem|physItem) != 0 || len(a.registers) == 0 || slices.Contains(a.registers, 0) {
		diag.Fail(p.Args[1].Pos, "%s is not always a register that has the part %s", a.name, p.Args[1])
	}
	if a.Kind == mir.KindPhys {
		return x.register(a.registers[0], p.Pos)
	}
	a.Sub = sub
	return a
}

// fitArgument checks an argument against its place in an instruction.
func (x *expander) fitArgument(a argument, at *position, instr string) {
	if at.fixed != 0 {
		if a.Kind != mir.KindPhys || a.Value != int64(at.fixed) {
			diag.Fail(a.pos, "%s has %s in %s, which %s is not sure to be", instr, at.name, x.m.Registers[at.fixed].Name, a.name)
		}
		return
	}
	allowed := at.kinds
	if allowed&regItem != 0 {
		allowed |= physItem
	}
	if a.kinds&^allowed != 0 || a.enum != at.enum {
		diag.Fail(a.pos, "%s takes %s as %s, but %s is %s", instr, describeKinds(at), at.name, a.name, describeKinds(&a.position))
	}
	class := &x.m.Classes[at.class]
	for _, r := range a.registers {
		if at.class != 0 && !slices.Contains(class.Registers, r) {
			diag.Fail(a.pos, "%s can be %s, which is not in the class %s that %s takes", a.name, x.m.Registers[r].Name, class.Name, instr)
		}
	}
}

func describeKinds(p *position) string {
	if p.enum != nil {
		return "a value of " + p.enum.Name
	}
	return p.kinds.String()
}

// same reports whether two arguments are always one register.
func (x *expander) same(a, b argument) bool {
	return a.Kind == b.Kind && a.Sub == b.Sub && (a.Value == b.Value || a.Kind == mir.KindNone && a.home == b.home)
}

// mayShare reports whether the allocator is free to put a result and an operand in the same register, or not to.
func (x *expander) mayShare(result, a argument) bool {
	if result.Sub = a.Sub; !a.input || x.same(result, a) {
		return false
	}
	return slices.ContainsFunc(result.registers, func(r mir.PhysReg) bool {
		return !x.m.Registers[r].Reserved && slices.ContainsFunc(a.registers, func(s mir.PhysReg) bool { return x.m.Covers(r, s) || x.m.Covers(s, r) })
	})
}
