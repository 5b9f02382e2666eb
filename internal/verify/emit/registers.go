package emit

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// register is a virtual register.
type register struct {
	value semantics.Value // as a generic instruction reads it, with its poison
	real  semantics.Value // as the machine holds it, once something has asked
	// undefined says that nothing writes it, so that each reader may find other bits.
	undefined bool
	// clears says that the instruction that writes it leaves zeros in the rest of the physical register.
	clears  bool
	matched mir.Reg // in the instance, or 0
}

func (r *register) use() operand { return operand{kind: mir.KindReg, reg: r} }

// read returns the low bits of the machine's register. Those above the value can be anything.
func (m *machine) read(r *register, width int) semantics.Value {
	if r.undefined {
		return m.Scalar(m.Choose(width))
	} else if r.real.Lanes == nil {
		r.real = m.freeze(r.value)
	}
	if have := r.real.Type.Bits(); have < width {
		r.real = m.widen(r.real, m.Choose(width-have))
	}
	return m.low(r.real, width)
}

// freeze returns the bits that a register has for a value. Those of an input can be anything already.
func (m *machine) freeze(v semantics.Value) semantics.Value {
	v.Lanes = slices.Clone(v.Lanes)
	for i, l := range v.Lanes {
		if l.Bits.Op == term.Var && l.Poison.Op == term.Var && m.isInput(l) {
			v.Lanes[i] = m.Lane(l.Bits)
		}
	}
	return m.Freeze(v)
}

// isInput reports whether a lane is one of an input of which the conditions say nothing.
func (m *machine) isInput(l semantics.Lane) bool {
	if m.free == nil {
		m.free = map[semantics.Lane]bool{}
		bound := term.Vars(m.Given)
		for _, in := range m.in.Inputs {
			for _, l := range in.Lanes {
				m.free[l] = !slices.Contains(bound, l.Bits)
			}
		}
	}
	return m.free[l]
}

// shaped returns a type of some width that keeps the lanes of another whole, if there is one. A lane that is cut no longer knows that
// it is any NaN.
func shaped(like mir.Type, width int) mir.Type {
	if size := like.Elem().Bits(); width == like.Bits() {
		return like
	} else if width > size && width%size == 0 {
		return mir.Vector(width/size, mir.Scalar(size))
	}
	return mir.Scalar(width)
}

func (m *machine) low(v semantics.Value, width int) semantics.Value {
	if width == v.Type.Bits() {
		return v
	}
	return m.Part(v, 0, shaped(v.Type, width))
}

// widen returns a value with more bits above it.
func (m *machine) widen(v semantics.Value, above *term.Term) semantics.Value {
	return m.Insert(m.Of(shaped(v.Type, v.Type.Bits()+above.Width), m.Concat(above, m.Bits(v))), v, 0)
}

// copied returns what a COPY into a register of some width gives.
func (m *machine) copied(r *register, width int) *register {
	if r.undefined {
		return &register{value: m.Poison(mir.Scalar(width)), undefined: true}
	}
	v := m.read(r, min(width, r.value.Type.Bits()))
	if have := v.Type.Bits(); have < width {
		v = m.widen(v, m.Choose(width-have))
	}
	return &register{value: v}
}

// constrain returns a register of a class, or a part of it.
func (m *machine) constrain(o operand, class mir.ClassID, sub uint16) *register {
	r := o.register()
	if sub == 0 {
		return r
	}
	part, whole := m.Machine.SubRegs[sub], m.read(r, m.Machine.Classes[class].Bits)
	return &register{value: m.Part(whole, part.Offset, shaped(whole.Type, part.Bits)), undefined: r.undefined}
}

// retype returns a register of another type. It is a COPY, so poison does not spread to the rest of a wider lane. But the rule that
// selects its reader may still know that a whole lane is undefined.
func (m *machine) retype(r *register, t mir.Type) *register {
	if r.value.Type == t {
		return r
	}
	v, size := m.Cast(m.read(r, t.Bits()), t), r.value.Type.Elem().Bits()
	for i := range v.Lanes {
		first, last := i*t.Elem().Bits()/size, ((i+1)*t.Elem().Bits()-1)/size
		if last < len(r.value.Lanes) {
			v.Lanes[i].Poison = m.Bool(true)
			for _, l := range r.value.Lanes[first : last+1] {
				v.Lanes[i].Poison = m.And(v.Lanes[i].Poison, l.Poison)
			}
		}
	}
	real := v
	real.Lanes = slices.Clone(v.Lanes)
	for i := range real.Lanes {
		real.Lanes[i].Poison = m.Bool(false)
	}
	return &register{value: v, real: real, undefined: r.undefined}
}

// builtin runs an instruction that every target has, for a result of some width.
func (m *machine) builtin(op mir.Opcode, args []operand, width int) *register {
	switch op {
	case mir.ImplicitDef:
		return &register{value: m.Poison(mir.Scalar(width)), undefined: true}
	case mir.Copy:
		if args[0].kind == mir.KindPhys {
			return m.copied(&register{value: m.target.does.Register(m.World, args[0].phys)}, width)
		}
		return m.copied(args[0].register(), width)
	case mir.InsertSubreg, mir.SubregToReg:
		sub := m.Machine.SubRegs[args[2].sub]
		part := m.read(args[1].register(), sub.Bits)
		clears := args[1].reg.clears || op == mir.SubregToReg && args[1].reg.matched != 0 && m.selectedClears(args[1].reg.matched)
		var whole semantics.Value
		switch t := shaped(part.Type, width); {
		case op == mir.InsertSubreg:
			whole = m.read(args[0].register(), width)
			if args[0].reg.undefined {
				whole = m.Cast(whole, t)
			}
		case clears && sub.Offset == 0: // it becomes no instruction, so its first operand is only a claim
			whole = m.Of(t, m.Int(width, 0))
		default:
			whole = m.Of(t, m.Choose(width))
		}
		return &register{value: m.Insert(whole, part, sub.Offset), clears: op == mir.SubregToReg && clears}
	case mir.Phi:
		return m.phi(args)
	}
	semantics.Refuse("the meaning of %s is not known", m.Machine.OpName(op))
	return nil
}

// phi returns the result of the root, if that is a phi of the same operands.
func (m *machine) phi(args []operand) *register {
	root := &m.in.Func.Instrs[m.in.Match.Slots[0].Instr]
	same := m.Machine.Props().Of(root.Op)&mir.IsPhi != 0 && len(args) == int(root.NumOps)-1
	for i := 0; same && i < len(args); i++ {
		o := m.operandAt(root.First + 1 + uint32(i))
		same = o.reg == args[i].reg && slices.Equal(o.Lanes, args[i].Lanes)
	}
	if !same {
		semantics.Refuse("its PHI has other operands than the phi that it matches")
	}
	return &register{value: m.in.Results[0]}
}
