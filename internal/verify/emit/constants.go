package emit

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
)

// computed returns one of the table's values. The engine does not look whether it faults, so the checks must rule that out.
func (m *machine) computed(index uint32) operand {
	e, evaluator := m.target.program.Values[index], m.in.Evaluator(m.frame)
	if e.IsNumber() {
		n, faults := evaluator.Number(e)
		m.faults = m.Or(m.faults, faults)
		return m.number(mir.KindImm, n)
	}
	list, faults := evaluator.List(e)
	m.faults = m.Or(m.faults, faults)
	o := operand{kind: mir.KindImm, list: list}
	for _, leaf := range e.Leaves() {
		if leaf.Fact == table.FactRegister {
			o.laneBits = m.typeOf(leaf.Ref).Elem().Bits()
		}
	}
	return o
}

func needList(list *symbolic.List) {
	if list == nil || len(list.At) == 0 {
		semantics.Refuse("emit has a number or an empty list where it needs a list")
	}
}

func (m *machine) mask(list *symbolic.List) operand {
	needList(list)
	o := operand{kind: mir.KindMask}
	for i := range list.At {
		entry := m.SExt(list.Get(m.Builder, i), 32) // as the function keeps it
		short := m.SExt(entry, semantics.MaskBits)
		o.Mask = append(o.Mask, m.Ite(m.Eq(m.SExt(short, 32), entry), short, m.Like(short, -1)))
	}
	return o
}

// constant returns a register that holds a number, in every lane if it is a vector.
func (m *machine) constant(o operand, t mir.Type) *register {
	bits := o.bits()
	if width := t.Elem().Bits(); o.kind == mir.KindImm {
		bits = m.SExt(bits, width)
	} else if bits.Width != width {
		semantics.Refuse("emit makes a constant of %d bits from one of %d", width, bits.Width)
	}
	return m.lanes(t, func(int) semantics.Lane { return m.Lane(bits) })
}

func (m *machine) lanes(t mir.Type, lane func(i int) semantics.Lane) *register {
	v := semantics.Value{Type: t, Lanes: make([]semantics.Lane, t.Lanes())}
	for i := range v.Lanes {
		v.Lanes[i] = lane(i)
	}
	return &register{value: v}
}

func (m *machine) constantVector(list *symbolic.List, t mir.Type) *register {
	if needList(list); len(list.At) != t.Lanes() {
		semantics.Refuse("emit makes a %s from a list of %d", t, len(list.At))
	}
	return m.lanes(t, func(i int) semantics.Lane {
		l := m.Lane(m.SExt(list.At[i], t.Elem().Bits()))
		l.Poison = list.Undefined[i]
		return l
	})
}

// pooled returns the contents of the pool entry for a constant.
func (m *machine) pooled(o operand, width int) semantics.Value {
	bits := o.bits()
	if spare := width - bits.Width; spare > 0 { // the entry's text is extended by the sign, and its bytes with zeros
		bits = m.Concat(m.Ite(m.Sign(bits), m.Choose(spare), m.Int(spare, 0)), bits)
	}
	return m.Scalar(m.ZExt(bits, width))
}

// pooledList is pooled for a list with lanes of a width, or of its own if that is 0.
func (m *machine) pooledList(o operand, width int) semantics.Value {
	if needList(o.list); width == 0 {
		width = o.laneBits
	}
	return m.lanes(mir.Vector(len(o.list.At), mir.Scalar(width)), func(i int) semantics.Lane {
		return m.Lane(m.Ite(o.list.Undefined[i], m.Int(width, 0), m.ZExt(o.list.At[i], width)))
	}).value
}

// wrap returns an immediate as an instruction that takes so many bits has it.
func (m *machine) wrap(n *term.Term, bits uint8) *term.Term {
	if bits%64 == 0 {
		return n
	}
	return m.SExt(m.SExt(n, int(bits)), 64)
}
