package does

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/typed"
)

// execution is one run of an instruction.
type execution struct {
	*evaluator
	in       *compiled.Instr
	operands []Operand
	bound    map[string]binding
	stated   map[int]semantics.Value // by result
}

func (m *Machine) start(s *semantics.Side, op mir.Opcode, operands []Operand) *execution {
	in := m.Instr(op)
	if in == nil || len(operands) != len(m.Machine.Desc(op).Ins) {
		semantics.Refuse("%s is not an instruction with all its operands", m.Machine.OpName(op))
	} else if len(in.Does)+len(in.Sets) == 0 {
		semantics.Refuse(`%s has no "does", so nothing says what it does`, in.Name)
	}
	if s.Other == nil {
		s.Other = m.Other
	}
	r := &execution{in: in, operands: operands, bound: map[string]binding{}, stated: map[int]semantics.Value{}}
	r.evaluator = m.evaluator(s, r.lookup)
	r.mem = mir.Mem{Align: uint32(in.Align), Ordering: r.ordering()}
	both := mir.MayLoad | mir.MayStore
	r.updates = m.Machine.Desc(op).Props&both == both && slices.ContainsFunc(in.Results, func(p compiled.Place) bool { return m.hasUpdate(p.Does) })
	return r
}

func (r *execution) ordering() mir.Ordering {
	o := r.in.Ordering
	if o.Operand == "" {
		return o.Is
	}
	n := r.s.Number(r.lookup(o.Operand, 0).Lanes[0].Bits)
	if n < 0 || n >= int64(len(spelling.Orderings)) || spelling.Orderings[n] == "" {
		return mir.NotAtomic
	}
	return mir.Ordering(n)
}

func (r *execution) results() []semantics.Value {
	results := make([]semantics.Value, len(r.in.Results))
	for i, p := range r.in.Results {
		if p.Class != 0 {
			results[i] = r.result(i)
		}
	}
	if r.in.Effect != nil {
		r.tree(r.in.Effect, 0)
	}
	for i, p := range r.in.Results {
		if names := r.m.Target.Flags[p.Fixed]; p.Class == 0 && names != nil {
			results[i] = r.s.Poison(mir.Vector(len(names), mir.S1))
			for j, name := range names {
				if tree := r.in.Flags[name]; tree != nil {
					results[i].Lanes[j] = r.tree(tree, 0).Lanes[0]
				}
			}
		}
	}
	if r.in.Props&mir.MayStore != 0 && !r.stores && !r.effects {
		semantics.Refuse(`%s writes memory, but its "does" does not say what`, r.in.Name)
	}
	return results
}

func (r *execution) tree(tree *compiled.Tree, result mir.Type) semantics.Value {
	return r.run(tree, r.m.typesOf(tree, result, r.in.MemBits))
}

func (r *execution) result(i int) semantics.Value {
	p := &r.in.Results[i]
	if v, ok := r.stated[i]; ok {
		if v.Lanes == nil {
			semantics.Refuse("the meaning of $%s in %s depends on itself", p.Name, r.in.Name)
		}
		return v
	}
	r.stated[i] = semantics.Value{}
	v := r.s.Poison(mir.Scalar(p.Bits))
	if p.Does != nil {
		v = r.tree(p.Does, 0)
	}
	if i == 0 && r.in.Otherwise != nil {
		other := r.s.Cast(r.tree(r.in.Otherwise, v.Type), v.Type)
		for j, l := range v.Lanes {
			poison := l.Poison
			l.Poison = r.s.Bool(false)
			other.Lanes[j] = r.s.Pick(poison, other.Lanes[j], l)
		}
		v = other
	}
	r.stated[i] = v
	return v
}

// lookup returns what a name in the instruction's meaning stands for. The lanes of a type are those that a let reads.
func (r *execution) lookup(name string, t mir.Type) binding {
	if x := r.in.Values[name]; x != nil {
		return r.let(x, t)
	} else if b, ok := r.bound[name]; ok {
		return b
	}
	var b binding
	if i := placeNamed(r.in.Operands, name); i >= 0 {
		b = r.operand(&r.in.Operands[i])
	} else if i := placeNamed(r.in.Results[:len(r.in.Outs)], name); i >= 0 {
		b.Value = r.result(i)
	} else {
		b = r.flag(name)
	}
	r.bound[name] = b
	return b
}

func (r *execution) flag(name string) binding {
	return r.m.flag(r.in.Name, r.in.Operands, r.operands, name)
}

// flag returns a flag among the operands of an instruction or a fragment.
func (m *Machine) flag(owner string, places []compiled.Place, operands []Operand, name string) (b binding) {
	for _, p := range places {
		if i := slices.Index(m.Target.Flags[p.Fixed], name); i >= 0 && i < len(operands[p.First].Lanes) {
			b.Value = semantics.Value{Type: mir.S1, Lanes: operands[p.First].Lanes[i : i+1]}
			return b
		}
	}
	semantics.Refuse("%s reads the flag %s, which it is not given", owner, name)
	return b
}

func (r *execution) operand(p *compiled.Place) (b binding) {
	operands := r.operands[p.First : p.First+p.Count]
	switch {
	case p.Fragment != "":
		b.Value = r.m.Yield(r.s, p.Fragment, operands)
	case p.Enum != nil && r.m.Enums[p.Enum.Name] != nil:
		b.Value = r.m.condition(r.s, p, operands[0].Lanes[0].Bits, r.flag)
	default:
		b = r.m.bind(r.s, p, operands[0])
	}
	return b
}

// condition returns whether the flags meet a value of an enum.
func (m *Machine) condition(s *semantics.Side, p *compiled.Place, number *term.Term, flag func(name string) binding) semantics.Value {
	holds := s.PoisonLane(1)
	for i, v := range p.Enum.Values {
		if is := s.Eq(number, s.Like(number, v.Value)); !is.Is(0) {
			tree := m.Enums[p.Enum.Name][i]
			e := m.evaluator(s, func(name string, _ mir.Type) binding { return flag(name) })
			holds = s.Pick(is, e.run(tree, m.typesOf(tree, 0, 0)).Lanes[0], holds)
		}
	}
	return semantics.Value{Type: mir.S1, Lanes: []semantics.Lane{holds}}
}

// let computes a number, or the mask of a shuffle of some type.
func (r *execution) let(x *typed.Expr, t mir.Type) binding {
	s := r.s
	named := func(ref table.Ref) binding { return r.lookup(r.in.Operands[ref].Name, 0) }
	v := symbolic.Evaluator{Builder: s.Builder, Fix: s.Number}
	v.Fact = func(l typed.Leaf) *term.Term {
		switch l.Fact {
		case table.FactImm:
			return s.SExt(named(l.Ref).Lanes[0].Bits, 64)
		case table.FactLaneBits:
			return s.Int(64, int64(t.Elem().Bits()))
		case table.FactVector:
			return s.Int(64, table.SomeConstant)
		}
		semantics.Refuse("a let of %s asks for more than the numbers in its operands", r.in.Name)
		return nil
	}
	v.Vector = func(ref table.Ref) *symbolic.List {
		value := named(ref).Value
		if r.in.Operands[ref].Fragment != "" {
			value = r.load(value, t)
		}
		var lanes []*term.Term
		for _, l := range s.Part(value, 0, mir.Vector(value.Type.Bits()/t.Elem().Bits(), t.Elem())).Lanes {
			lanes = append(lanes, l.Bits)
		}
		return symbolic.NewList(s.Builder, lanes...)
	}
	list, faults := v.List(x)
	b := binding{number: true}
	b.Value = s.Scalar(list.Get(s.Builder, 0))
	b.Lanes[0].Poison = faults
	for i := range list.At {
		b.Mask = append(b.Mask, s.Ite(faults, s.Int(semantics.MaskBits, -1), s.SExt(list.Get(s.Builder, i), semantics.MaskBits)))
	}
	return b
}
