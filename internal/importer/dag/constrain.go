package dag

import "slices"

// A constraint is on the values of an operation, which count from its first result to its last operand.
// It has a domain for value a, or a relation from a to b, or neither, and then a and b have one type.
type constraint struct {
	a, b     int
	domain   *domain
	relation *relation
	// named says that value a is a type written as an operand, and that the relation is on that type.
	named bool
}

// constrain states what an operation demands of its results and kids.
func (b *builder) constrain(n *Node) {
	if n.Kind == Instruction {
		b.feed(n)
		b.checkSequence(n)
	}
	b.post(n, n.value)
	if slices.ContainsFunc(n.Kids, func(kid *Node) bool { return kid.standIn != 0 }) {
		b.post(n, func(i int) int32 {
			if kid := i - int(n.results); kid >= 0 && n.Kids[kid].standIn != 0 {
				return n.Kids[kid].standIn
			}
			return n.value(i)
		})
	}
}

// post states the constraints of an operation, on the variables that value gives for its results and kids.
func (b *builder) post(n *Node, value func(int) int32) {
	sym := n.symbol
	for i := range sym.constraints {
		c := &sym.constraints[i]
		if last := max(c.a, c.b); last >= int(n.results)+len(n.Kids) {
			b.fail(Malformed, "the type profile of %s speaks of value %d, which it does not have here", n.Def.Name(), last)
			return
		}
		switch x, y := value(c.a), value(c.b); {
		case c.domain != nil:
			b.restrict(x, c.domain)
		case c.relation == nil:
			b.equate(x, y)
		case !c.named:
			b.relate(c.relation, x, y)
		default:
			owner := b.variables[x].owner
			if owner.symbol == nil || owner.symbol.role != roleType {
				b.fail(Malformed, "%s takes a value type, not %s", n.Def.Name(), owner.label())
				return
			}
			x = b.fresh(owner)
			b.restrict(x, owner.symbol.types)
			b.relate(c.relation, x, y)
		}
	}
}

// value is the variable of an operation's result or, counting on, of its kid.
func (n *Node) value(i int) int32 {
	if i < int(n.results) {
		return n.variable + int32(i)
	}
	return n.Kids[i-int(n.results)].variable
}

// feed deals the kids of an instruction out to its operands. An operand with a default takes a kid only if
// all those after it have defaults too, and there is a kid left.
func (b *builder) feed(n *Node) {
	sym, kids := n.symbol, n.Kids
	n.Inputs = b.inputs.take(len(sym.ins))
	for i := range sym.ins {
		in, input := &sym.ins[i], &n.Inputs[i]
		input.Name = in.name
		if in.hasDefault && (i < sym.firstOptional || len(kids) == 0) {
			input.Nodes, input.Default = b.defaults(in), true
			continue
		}
		parts, count := in.parts, 1
		if len(kids) > 0 && kids[0].width() < len(parts) {
			count = len(parts)
		} else {
			parts = []*domain{in.types}
		}
		if count > len(kids) {
			b.fail(Malformed, "%s is given nothing for its operand $%s", n.Def.Name(), in.name)
			return
		}
		input.Nodes, kids = kids[:count:count], kids[count:]
		for j, kid := range input.Nodes {
			b.restrict(kid.variable, parts[j])
		}
	}
	if len(kids) > 0 && !sym.variadic {
		b.fail(Malformed, "%s takes %d operands, not %d", n.Def.Name(), len(n.Kids)-len(kids), len(n.Kids))
		return
	}
	for i := range kids {
		n.Inputs = append(n.Inputs, Input{Nodes: kids[i : i+1 : i+1]})
	}
}

// width is the number of machine operands that a node of a result gives.
func (n *Node) width() int {
	if n.symbol == nil {
		return 1
	}
	return n.symbol.width
}

func (b *builder) defaults(in *operand) []*Node {
	values := in.record.Field("DefaultOps")
	nodes := b.pointers.take(values.Len())
	for i := range nodes {
		nodes[i] = b.expand(values.At(i), "", nil)
	}
	return nodes
}

func (b *builder) checkSequence(n *Node) {
	if n.Def.Name() != "REG_SEQUENCE" {
		return
	}
	ok := len(n.Kids) >= 3 && len(n.Kids)%2 == 1 && n.Kids[0].Kind == Class
	for i := 2; ok && i < len(n.Kids); i += 2 {
		ok = n.Kids[i].Kind == SubRegIndex
	}
	if !ok {
		b.fail(Malformed, "REG_SEQUENCE takes a register class, and then pairs of a value and a sub-register index")
	}
}
