package does

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// binding is what a name stands for.
type binding struct {
	semantics.Operand
	number bool // it takes the type of its place, in every lane
}

// evaluator runs the trees of one instruction, which share its accesses.
type evaluator struct {
	m      *Machine
	s      *semantics.Side
	lookup func(name string, t mir.Type) binding
	mem    mir.Mem // of each access

	updates         bool // it reads and writes atomically, so its loads only name what that reads
	stores, effects bool // it has done one
	accesses        map[access][]semantics.Value
}

type access struct {
	op      mir.Opcode
	address *term.Term
	bits    int
}

func (m *Machine) evaluator(s *semantics.Side, lookup func(string, mir.Type) binding) *evaluator {
	return &evaluator{m: m, s: s, lookup: lookup, accesses: map[access][]semantics.Value{}}
}

// outcome is the value of a node, and where computing it is undefined.
type outcome struct {
	semantics.Operand
	undefined *term.Term
}

// walk is the run of one tree.
type walk struct {
	*evaluator
	types []mir.Type
	done  map[*compiled.Node]outcome
}

func (e *evaluator) run(tree *compiled.Tree, types []mir.Type) semantics.Value {
	o := (&walk{e, types, map[*compiled.Node]outcome{}}).node(tree.Root, 0)
	e.s.Forbid(o.undefined)
	return o.Value
}

// node returns the outcome of an operand of an operation that has some type.
func (w *walk) node(n *compiled.Node, user mir.Type) outcome {
	o, ok := w.done[n]
	if ok {
		return o
	}
	s, before := w.s, w.s.Undefined
	s.Undefined = s.Bool(false)
	switch n.Kind {
	case compiled.Predicate:
		o.Pred = mir.Predicate(n.Int)
	case compiled.IntrinsicName:
		o.Name = n.Name
	case compiled.Integer:
		o.Value = w.spread(s.Lane(s.Int(64, n.Int)), w.types[n.Shapes[0]])
	case compiled.Named:
		o.Operand = w.named(n, user)
	default:
		o.Value = w.operation(n)
	}
	o.undefined, s.Undefined = s.Undefined, before
	w.done[n] = o
	return o
}

func (w *walk) spread(number semantics.Lane, t mir.Type) semantics.Value {
	number.Bits = w.s.SExt(number.Bits, t.Elem().Bits())
	return semantics.Value{Type: t, Lanes: slices.Repeat([]semantics.Lane{number}, t.Lanes())}
}

func (w *walk) named(n *compiled.Node, user mir.Type) semantics.Operand {
	t := w.types[n.Shapes[0]]
	if user == 0 {
		user = t
	}
	b := w.lookup(n.Name, user)
	if b.number {
		b.Value = w.spread(b.Lanes[0], t)
	} else if b.Lanes != nil {
		b.Value = w.s.Part(b.Value, 0, t)
	}
	return b.Operand
}

func (w *walk) operation(n *compiled.Node) semantics.Value {
	s, in := w.s, &semantics.Instr{Op: n.Op}
	for _, shape := range n.Shapes {
		in.Results = append(in.Results, w.types[shape])
	}
	var t mir.Type
	if len(in.Results) > 0 {
		t = in.Results[0]
	}
	for i, arg := range n.Args {
		o := w.node(arg, t)
		if n.Op == mir.GSelect && i > 0 && !in.Operands[0].Type.IsVector() { // only the arm that is taken can trap
			c := in.Operands[0].Lanes[0]
			o.undefined = s.And(o.undefined, s.Or(c.Poison, s.Eq(s.Bit(c.Bits, 0), s.Bool(i == 1))))
		}
		if size := t.Elem().Bits(); n.Op == mir.GShuffleVector && i < 2 { // its inputs are cast for free
			o.Value = s.Cast(o.Value, mir.Vector(max(1, o.Type.Bits()/size), t.Elem()))
		}
		s.Forbid(o.undefined)
		in.Operands = append(in.Operands, o.Operand)
	}
	var results []semantics.Value
	props := s.Machine.Signature(n.Op).Props
	if w.effects = w.effects || props&mir.HasEffects != 0; props&(mir.MayLoad|mir.MayStore) != 0 {
		results = w.access(in, n.MemBits)
	} else if key := (access{op: n.Op, bits: t.Bits()}); props&mir.HasEffects != 0 && len(n.Args) == 0 { // several results can come of one reading
		if w.accesses[key] == nil {
			w.accesses[key] = s.Apply(in)
		}
		results = w.accesses[key]
	} else {
		results = s.Apply(in)
	}
	if len(results) == 0 {
		return semantics.Value{}
	}
	return results[0]
}

var extensions = map[mir.Opcode]mir.Opcode{mir.GLoad: mir.GAnyext, mir.GSextload: mir.GSext, mir.GZextload: mir.GZext}

// access makes an access, unless the instruction has made it already.
func (e *evaluator) access(in *semantics.Instr, bits int) []semantics.Value {
	if extend := extensions[in.Op]; extend != 0 {
		t := in.Results[0]
		if bits == 0 || bits >= t.Bits() {
			return []semantics.Value{e.load(in.Operands[0].Value, t)}
		}
		return []semantics.Value{e.s.Op(extend, t, e.load(in.Operands[0].Value, mir.Vector(t.Lanes(), mir.Scalar(bits/t.Lanes()))))}
	}
	sig := e.s.Machine.Signature(in.Op)
	in.Mem, e.stores = e.mem, e.stores || sig.Props&mir.MayStore != 0
	if in.Mem.Bits = uint32(bits); in.Op >= mir.FirstTarget {
		in.Mem.Bits = max(in.Mem.Bits, e.mem.Bits)
	}
	if !e.m.isUpdate(in.Op) {
		return e.s.Apply(in)
	}
	key := access{in.Op, in.Operands[0].Lanes[0].Bits, bits}
	if in.Mem.Ordering = in.Mem.Ordering.Merge(mir.Monotonic); e.accesses[key] == nil {
		e.accesses[key] = e.s.Apply(in)
	}
	return e.accesses[key]
}

func (e *evaluator) load(address semantics.Value, t mir.Type) semantics.Value {
	key := access{mir.GLoad, address.Lanes[0].Bits, t.Bits()}
	switch {
	case e.accesses[key] != nil:
	case e.updates:
		e.accesses[key] = []semantics.Value{e.s.Peek(key.address, t)}
	default:
		mem := e.mem
		if mem.Bits = 0; mem.Ordering == mir.Acquire && e.m.Target.AcquireIsSeqCst {
			mem.Ordering = mir.SeqCst
		}
		e.accesses[key] = e.s.Apply(&semantics.Instr{Op: mir.GLoad, Results: []mir.Type{t}, Operands: []semantics.Operand{{Value: address}}, Mem: mem})
	}
	return e.s.Cast(e.accesses[key][0], t)
}

func (m *Machine) isUpdate(op mir.Opcode) bool {
	both := mir.MayLoad | mir.MayStore
	return op < mir.FirstTarget && m.Machine.Signature(op).Props&both == both
}

func (m *Machine) hasUpdate(tree *compiled.Tree) bool {
	return tree != nil && slices.ContainsFunc(nodesOf(tree), func(n *compiled.Node) bool { return n.Kind == compiled.Operation && m.isUpdate(n.Op) })
}

// nodesOf returns the nodes of a tree, each once and before its operands.
func nodesOf(tree *compiled.Tree) (list []*compiled.Node) {
	var visit func(n *compiled.Node)
	visit = func(n *compiled.Node) {
		if n != nil && !slices.Contains(list, n) {
			list = append(list, n)
			for _, arg := range n.Args {
				visit(arg)
			}
		}
	}
	visit(tree.Root)
	return list
}
