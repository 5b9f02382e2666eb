package mir

import "github.com/tblgen/tblgen/internal/textform"

// Verifier checks that a function is well formed: in SSA form with every use dominated by its
// definition, with operands that fit each opcode's signature or description, and with the banks and
// classes that Mapped and Selected promise. The zero Verifier is ready to use, and reuses its arrays.
type Verifier struct {
	f     *Function
	props PropTable
	dom   Dominance
	seen  []bool // by Reg: its definition has been passed
	flags []bool // by PhysReg: a register outside every class that holds a value
}

// Verify returns the first fault in f as an *Error, or nil.
func (v *Verifier) Verify(f *Function) error {
	if f.Entry == 0 {
		return nil
	}
	v.f, v.props = f, f.Machine.Props()
	v.dom.Compute(f)
	v.seen = append(v.seen[:0], make([]bool, len(f.Regs))...)
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		v.flags = append(v.flags[:0], make([]bool, len(f.Machine.Registers))...)
		blk := &f.Blocks[b]
		for _, r := range f.LiveIns[blk.LiveIn:][:blk.NumLiveIns] {
			v.flags[r] = true
		}
		for id := blk.First; id != 0; id = f.Instrs[id].Next {
			if err := v.instr(id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *Verifier) instr(id InstrID) *Error {
	f := v.f
	in := &f.Instrs[id]
	props, before := v.props.Of(in.Op), v.props.Of(f.Instrs[in.Prev].Op)
	switch {
	case props&IsGeneric != 0 && f.Selected:
		return f.Errorf(id, "%s is generic, but the function is marked as selected", f.OpName(in.Op))
	case props&IsPhi != 0 && in.Prev != 0 && before&IsPhi == 0:
		return f.Errorf(id, "a phi must come before the other instructions of its block")
	case before&Terminator != 0 && props&(IsGeneric|Terminator) == IsGeneric, f.Instrs[in.Prev].Op == GBr && props&IsDebug == 0:
		return f.Errorf(id, "%s follows the end of its block", f.OpName(in.Op))
	}
	var err *Error
	if props&IsGeneric != 0 {
		err = v.generic(id, f.Machine.Signature(in.Op))
	} else if d := f.Machine.Desc(in.Op); d != nil {
		err = v.target(id, d)
	} else if in.Op == Copy {
		err = v.copy(id)
	}
	if err != nil || props&IsDebug != 0 {
		return err
	}
	return v.registers(id, props&IsPhi != 0)
}

// registers checks SSA form, and what each virtual register is known by.
func (v *Verifier) registers(id InstrID, phi bool) *Error {
	f := v.f
	ops, block := f.Ops(id), f.Instrs[id].Block
	for i := len(ops) - 1; i >= 0; i-- { // uses before results
		o := &ops[i]
		if o.Kind != KindReg {
			continue
		}
		r := &f.Regs[o.Index]
		home := f.Instrs[r.Def].Block
		fault := ""
		switch {
		case o.Flags&Def != 0 && (r.Def != id || v.seen[o.Index]):
			fault = "is defined more than once"
		case o.Flags&(Def|Undef) == 0 && r.Def == 0:
			fault = "is never defined"
		case r.Type == 0 && r.Class == 0 && r.Foreign == 0:
			fault = "has neither a type nor a class"
		case f.Selected && r.Class == 0:
			fault = "has no class"
		case o.Sub != 0 && o.Sub < textform.ForeignSub && (r.Class == 0 || !f.Machine.hasSub(r.Class, o.Sub)):
			fault = "needs a class whose every member has " + f.Machine.SubRegs[o.Sub].Name
		case o.Flags&Def != 0:
			v.seen[o.Index] = true
		case o.Flags&Undef != 0:
		case phi && i+1 < len(ops) && ops[i+1].Kind == KindBlock:
			if !v.dom.Dominates(home, BlockID(ops[i+1].Index)) {
				fault = "is not defined on every path through the block that it comes from"
			}
		case home == block && !v.seen[o.Index]:
			fault = "is used before it is defined"
		case home != block && !v.dom.Dominates(home, block):
			fault = "is not defined on every path to this use"
		}
		if fault != "" {
			return f.Errorf(id, "%s %s", f.RegName(o.Reg()), fault)
		}
	}
	return nil
}

func (v *Verifier) copy(id InstrID) *Error {
	f := v.f
	ops := f.Ops(id)
	isReg := func(o *Operand) bool { return o.Kind == KindReg || o.Kind == KindPhys || o.Kind == KindText }
	if len(ops) < 2 || f.Instrs[id].NumDefs != 1 || !isReg(&ops[1]) || len(ops) > 2 && ops[2].Flags&Implicit == 0 {
		return f.Errorf(id, "COPY takes one register and gives one")
	}
	if ops[0].Kind == KindReg && ops[1].Kind == KindReg && ops[1].Sub == 0 && !f.Selected {
		if to, from := f.Regs[ops[0].Index].Type, f.Regs[ops[1].Index].Type; to.Bits() != 0 && from.Bits() != 0 && to.Bits() != from.Bits() {
			return f.Errorf(id, "COPY cannot turn %s into %s", from, to)
		}
	}
	v.define(ops)
	return nil
}

// define notes which physical registers an instruction leaves a value in.
func (v *Verifier) define(ops []Operand) {
	for i := range ops {
		if o := &ops[i]; o.Kind == KindPhys && o.Flags&Def != 0 && o.Index != 0 {
			v.flags[o.Index] = o.Flags&Dead == 0
		}
	}
}

// target checks a target instruction against its description.
func (v *Verifier) target(id InstrID, d *InstrDesc) *Error {
	f, m := v.f, v.f.Machine
	ops := f.Ops(id)
	explicit := 0
	for side, descs := range [][]OperandDesc{d.Outs, d.Ins} {
		flags := [...]OperandFlags{Def, 0}[side]
		for _, od := range descs {
			if od.Fixed != 0 {
				if err := v.implicit(id, od.Fixed, flags); err != nil {
					return err
				}
				if side == 1 && m.BankOf(od.Fixed) == 0 && !v.flags[od.Fixed] && f.Selected {
					return f.Errorf(id, "%s reads $%s, which holds no value here", d.Name, m.Registers[od.Fixed].Name)
				}
				continue
			}
			if explicit >= len(ops) || ops[explicit].Flags&(Def|Implicit) != flags {
				return f.Errorf(id, "%s lacks operand %d", d.Name, explicit)
			}
			o := &ops[explicit]
			explicit++
			if o.Kind != KindReg && o.Kind != KindPhys && od.Tied != 0 {
				return f.Errorf(id, "operand %d of %s is tied, so it must be a register", explicit-1, d.Name)
			}
			if o.Kind != KindReg || o.Sub != 0 || od.Class == 0 || !f.Selected {
				continue
			}
			if c := f.Regs[o.Index].Class; c != 0 && len(m.Classes[m.CommonClass(c, od.Class)].Registers) != len(m.Classes[c].Registers) {
				return f.Errorf(id, "%s is in %s, but operand %d of %s must be in %s",
					f.RegName(o.Reg()), m.Classes[c].Name, explicit-1, d.Name, m.Classes[od.Class].Name)
			}
		}
	}
	for _, r := range d.Defs {
		if err := v.implicit(id, r, Def); err != nil {
			return err
		}
	}
	v.define(ops)
	return nil
}

func (v *Verifier) implicit(id InstrID, r PhysReg, def OperandFlags) *Error {
	f := v.f
	if !f.Selected { // as in LLVM, input may leave them out
		return nil
	}
	for _, o := range f.Ops(id) {
		if o.Kind == KindPhys && PhysReg(o.Index) == r && o.Flags&(Def|Implicit) == def|Implicit {
			return nil
		}
	}
	return f.Errorf(id, "%s lacks its implicit operand $%s", f.OpName(f.Instrs[id].Op), f.Machine.Registers[r].Name)
}
