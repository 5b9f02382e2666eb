package dag

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/td/tablegen"
)

// The limits stop fragments that refer to themselves, or that multiply out beyond any use.
const (
	maxDepth        = 200     // of operations and fragments within each other
	maxAlternatives = 4096    // of one record
	maxSteps        = 200_000 // nodes and fragments in all the alternatives of one record
)

// A builder turns the dags of one record after another into trees, and states their constraints as it goes.
type builder struct {
	*reader
	solver
	// choices are the bodies taken by the fragments that have several, in the order that they were met.
	choices []choice
	chosen  int
	// vacant says that a fragment with no body, or null_frag, was met: there is no such alternative.
	vacant   bool
	fault    *Fault
	inResult bool
	// alone says that a fragment is built by itself, and not for a use.
	alone        bool
	depth, steps int
	// exhausted says that the record has met a limit.
	exhausted bool
	// inSource and inOutput hold the first node of each name.
	inSource, inOutput map[string]*Node
	// places are those of this alternative, and typed those of the earlier ones that had no fault.
	places, typed []placed
	siblings      map[place]*machine.Type

	nodes    slab[Node]
	pointers slab[*Node]
	uses     slab[Use]
	inputs   slab[Input]
}

type choice struct{ taken, of int }

// A slab hands out small slices of large allocations.
type slab[T any] struct{ free []T }

func (s *slab[T]) take(n int) []T {
	if n == 0 {
		return nil
	}
	if n > len(s.free) {
		s.free = make([]T, max(n, 256))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

// A scope is a fragment being inlined: the call that gives its operands, and the nodes that they became.
type scope struct {
	fragment *Fragment
	call     tablegen.Value
	operands []*Node
	caller   *scope
}

func (b *builder) fail(kind FaultKind, format string, args ...any) {
	if b.fault == nil {
		b.fault = &Fault{kind, fmt.Sprintf(format, args...)}
	}
}

// malformed records a fault, and returns a node to stand in for what could not be built.
func (b *builder) malformed(format string, args ...any) *Node {
	b.fail(Malformed, format, args...)
	return b.node(Value, nil, 1)
}

// begin forgets the last alternative, but for its choices.
func (b *builder) begin() {
	b.reset()
	b.chosen, b.vacant, b.fault, b.inResult = 0, false, nil, false
	b.places = b.places[:0]
	clear(b.inSource)
	clear(b.inOutput)
}

// advance moves to the next combination of choices, and reports whether there is one.
func (b *builder) advance() bool {
	for b.choices = b.choices[:b.chosen]; len(b.choices) > 0; b.choices = b.choices[:len(b.choices)-1] {
		if last := &b.choices[len(b.choices)-1]; last.taken+1 < last.of {
			last.taken++
			return true
		}
	}
	return false
}

func (b *builder) pick(of int) int {
	if of == 1 {
		return 0
	}
	if b.chosen == len(b.choices) {
		b.choices = append(b.choices, choice{0, of})
	}
	b.chosen++
	return b.choices[b.chosen-1].taken
}

func (b *builder) node(kind Kind, sym *symbol, results int) *Node {
	n := &b.nodes.take(1)[0]
	n.Kind, n.symbol, n.results, n.variable = kind, sym, int16(results), int32(len(b.variables))
	if sym != nil {
		n.Def = sym.record
	}
	for range results {
		b.fresh(n)
	}
	return n
}

// expand builds the tree of a dag's argument, which has the given name.
func (b *builder) expand(v tablegen.Value, name string, in *scope) *Node {
	b.depth++
	defer func() { b.depth-- }()
	if b.steps++; b.steps > maxSteps {
		b.exhausted = true
		return b.malformed("its fragments multiply out to more than %d nodes", maxSteps)
	} else if b.depth > maxDepth {
		b.exhausted = true
		return b.malformed("it is nested more than %d deep: does a fragment use itself?", maxDepth)
	} else if b.fault != nil {
		return b.node(Value, nil, 1)
	}
	switch v.Kind() {
	case tablegen.Unset:
		return b.placeholder(name, in)
	case tablegen.Bit, tablegen.Bits, tablegen.Int:
		return b.number(v, name)
	case tablegen.Def:
		sym := b.symbol(v.Def())
		switch sym.role {
		case rolePlaceholder:
			return b.placeholder(name, in)
		case roleNode, roleFragment, roleNull:
			return b.apply(sym, tablegen.Value{}, name, in)
		}
		return b.leaf(sym, name)
	case tablegen.Dag:
		op := v.Operator()
		if op.Kind() == tablegen.List {
			return b.cast(v, op.List(), name, in)
		} else if op.Kind() != tablegen.Def {
			return b.malformed("%s cannot be an operator", op)
		}
		sym := b.symbol(op.Def())
		if sym.role == roleType {
			return b.cast(v, []tablegen.Value{op}, name, in)
		}
		return b.apply(sym, v, cmp.Or(v.OperatorName(), name), in)
	}
	return b.malformed("%s cannot be part of a pattern", v)
}

// placeholder builds node:$x, which within a fragment stands for an operand.
func (b *builder) placeholder(name string, in *scope) *Node {
	if in != nil {
		if i := slices.Index(in.fragment.Parameters, name); i >= 0 {
			n := b.expand(in.call.At(i), in.call.ArgName(i), in.caller)
			b.places = append(b.places, placed{place{in.call, i}, n})
			if first := in.operands[i]; first == nil {
				in.operands[i] = n
			} else {
				b.alike(first, n)
			}
			return n
		}
	}
	n := b.node(Value, nil, 1)
	n.Name = name
	return n
}

func (b *builder) number(v tablegen.Value, name string) *Node {
	if name != "" {
		return b.malformed("the number %s cannot have the name $%s", v, name)
	}
	value, known := v.Number()
	if !known {
		return b.malformed("the bits %s are not all known", v)
	}
	n := b.node(Int, nil, 1)
	n.Int = value
	b.restrict(n.variable, &b.universe.integers)
	return n
}

func (b *builder) leaf(sym *symbol, name string) *Node {
	kind, types := Value, sym.types
	switch sym.role {
	case roleClass:
		if name == "" {
			kind, types = Class, b.universe.index
		}
	case roleType:
		if name == "" {
			kind, types = ValueType, b.universe.other
		}
	case roleOperand:
	case roleComplex:
		kind = Complex
	case roleRegister:
		kind = Register
	case roleSubRegIndex:
		kind = SubRegIndex
	case roleCondCode:
		kind = CondCode
	case roleMarker:
		kind = Marker
	default:
		return b.malformed("%s cannot be a leaf of a pattern", sym.record.Name())
	}
	if sym.fault != "" {
		return b.malformed("%s", sym.fault)
	}
	n := b.node(kind, sym, 1)
	n.Name = name
	b.restrict(n.variable, types)
	return n
}

func (b *builder) cast(v tablegen.Value, types []tablegen.Value, name string, in *scope) *Node {
	if v.Len() != 1 {
		return b.malformed("the cast to %s has %d operands, not one", v.Operator(), v.Len())
	}
	// A cast has no name of its own, but as the body of a fragment it passes on that of the use.
	var n *Node
	if name == "" {
		n = b.expand(v.At(0), v.ArgName(0), in)
	} else {
		n = b.rename(v.At(0), v.ArgName(0), name, in)
	}
	// An alternative of a fragment may have fewer results than the cast of the fragment has types.
	if int(n.results) != len(types) && len(n.Uses) == 0 && !b.vacant {
		return b.malformed("%s has %d results, but is cast to %s", n.label(), n.results, v.Operator())
	}
	for i, t := range types[:min(len(types), int(n.results))] {
		sym := b.symbol(t.Def())
		if sym.role != roleType || sym.fault != "" {
			return b.malformed("%s is not a value type of this target", t)
		}
		if !b.alone && in.binds(argumentOf(v, 0)) {
			b.restrict(b.standIn(n), sym.types)
		} else {
			b.restrict(n.variable+int32(i), sym.types)
		}
	}
	return n
}

// binds reports whether an argument is an operand of the fragment.
func (s *scope) binds(a argument) bool {
	return s != nil && (a.value.Kind() == tablegen.Unset || a.value.Def().Name() == "node") && slices.Contains(s.fragment.Parameters, a.name)
}

// standIn is the variable that takes a cast which a fragment puts on its own operand. In TableGen such a cast helps
// to type the body, and is then lost: targets pass an i32 for an (i8 $x).
func (b *builder) standIn(n *Node) int32 {
	if n.standIn == 0 {
		n.standIn = b.fresh(n)
	}
	return n.standIn
}

// rename builds an argument that is written with one name, and gives it another.
func (b *builder) rename(v tablegen.Value, written, name string, in *scope) *Node {
	if written == "" && (v.Kind() == tablegen.Def || v.Kind() == tablegen.Dag) {
		written = name
	}
	n := b.expand(v, written, in)
	n.Name = name
	return n
}

// apply builds an operation. The call is the zero Value for an operator that is written without parentheses.
func (b *builder) apply(sym *symbol, call tablegen.Value, name string, in *scope) *Node {
	var kind Kind
	allowed := !b.inResult
	switch sym.role {
	case roleNull:
		b.vacant = true
		return b.node(Value, nil, 1)
	case roleFragment:
		return b.inline(sym, call, name, in)
	case roleNode:
		kind, allowed = Op, allowed || call.Len() == 0 || name != ""
	case roleIntrinsic:
		kind = Intrinsic
	case roleComplex:
		kind, allowed = Complex, true
	case roleInstruction:
		kind, allowed = Instruction, b.inResult
	case roleTransform:
		kind, allowed = Transform, b.inResult
	default:
		return b.malformed("%s cannot be an operator", sym.record.Name())
	}
	switch {
	case sym.fault != "":
		return b.malformed("%s", sym.fault)
	case !allowed && b.inResult:
		return b.malformed("%s cannot be in the result of a pattern", sym.record.Name())
	case !allowed:
		return b.malformed("%s cannot be in the source of a pattern", sym.record.Name())
	case sym.operands >= 0 && call.Len() != sym.operands:
		return b.malformed("%s takes %d operands, not %d", sym.record.Name(), sym.operands, call.Len())
	}
	n := b.node(kind, sym, sym.results)
	n.Name, n.Kids = name, b.pointers.take(call.Len())
	// A named operation in a result is a reference to the source, and may look as it does there.
	inResult := b.inResult
	b.inResult = inResult && kind != Op
	for i := range n.Kids {
		n.Kids[i] = b.expand(call.At(i), call.ArgName(i), in)
		if n.Kids[i].results == 0 {
			n.Kids[i] = b.malformed("%s has no result, and cannot be an operand", n.Kids[i].label())
		}
	}
	b.inResult = inResult
	if b.fault == nil && !b.vacant {
		b.constrain(n)
	}
	return n
}

func (b *builder) inline(sym *symbol, call tablegen.Value, name string, in *scope) *Node {
	f := sym.fragment
	switch {
	case sym.fault != "":
		return b.malformed("%s", sym.fault)
	case call.Len() != len(f.Parameters):
		return b.malformed("%s takes %d operands, not %d", sym.record.Name(), len(f.Parameters), call.Len())
	case f.Alternatives == 0:
		b.vacant = true
		return b.node(Value, nil, 1)
	}
	inner := scope{f, call, b.pointers.take(len(f.Parameters)), in}
	alternative := b.pick(f.Alternatives)
	// The root of the body takes the name of the use, whatever the fragment calls it.
	n := b.expand(sym.bodies.At(alternative), name, &inner)
	if b.fault != nil || b.vacant {
		return n
	}
	if i := slices.Index(inner.operands, nil); i >= 0 {
		return b.malformed("%s does not use its operand $%s in every alternative", sym.record.Name(), f.Parameters[i])
	}
	if slices.Contains(inner.operands, n) {
		if f.Predicated {
			return b.malformed("%s puts a condition on its operand alone", sym.record.Name())
		} else if n.standIn != 0 {
			b.equate(n.variable, n.standIn)
		}
		return n
	}
	n.Name = name
	uses := b.uses.take(len(n.Uses) + 1)
	uses[0] = Use{f, alternative, inner.operands}
	copy(uses[1:], n.Uses)
	n.Uses = uses
	return n
}
