package tablegen

// resolve replaces the variables in a value, and evaluates each operator of which that changes an operand.
func (e *evaluator) resolve(v val, in *env) val {
	if v.concrete() {
		return v
	}
	return e.resolvePending(v, in)
}

func (e *evaluator) resolvePending(v val, in *env) val {
	n := e.node(v)
	if n.mentions&in.affects == 0 {
		return v
	}
	if n.stamp == in.stamp {
		return n.memo
	}
	e.work(2)
	e.descend()
	result := v
	switch n.op {
	case opVar:
		if found := e.lookup(n.arg[0], in); found != none {
			result = found
		}
	case opAnonymous:
		result = e.resolveAnonymous(v, in)
	case opBits:
		result = e.resolveBits(v, n, in)
	case opBitOf:
		if source := e.resolve(n.arg[0], in); source != n.arg[0] {
			result = e.bitOf(source, int(e.integer(n.arg[1])))
		}
	case opField:
		if record := e.resolve(n.arg[0], in); record != n.arg[0] {
			result = e.fieldOf(record, n.arg[1], n.typ, in.record)
		}
	case opInstance:
		result = e.resolveInstance(v, in)
	case opForeach, opFilter, opFoldl:
		result = e.resolveLoop(v, n, in)
	case opIf, opAnd, opOr:
		result = e.resolveLazy(v, n, in)
	default:
		result = e.resolveOperands(v, n, none, in)
	}
	e.recursion--
	if in.stamp != forgetful {
		n.stamp, n.memo = in.stamp, result
	}
	return result
}

// resolveOperands resolves every operand, but for the first if that is given.
func (e *evaluator) resolveOperands(v val, n *node, first val, in *env) val {
	height, changed := len(e.stack), false
	operands := e.operandsOf(n)
	if first != none {
		e.stack, changed, operands = append(e.stack, first), first != operands[0], operands[1:]
	}
	for _, operand := range operands {
		result := e.resolve(operand, in)
		changed = changed || result != operand
		e.stack = append(e.stack, result)
	}
	switch {
	case changed && (n.op == opDag || n.op == opList):
		v = e.compose(n.op, n.typ, e.stack[height:]...)
	case changed || in.final && (n.op == opCast || n.op == opExists || n.op == opInstances):
		v = e.apply(site{in.record, in.final}, n.op, n.typ, e.stack[height:]...)
	default:
		e.work(len(operands))
	}
	e.stack = e.stack[:height]
	return v
}

// resolveLazy resolves an operator whose first operand can make others needless. They are then not
// evaluated, which is how a recursion ends.
func (e *evaluator) resolveLazy(v val, n *node, in *env) val {
	operands := e.operandsOf(n)
	first := e.resolve(operands[0], in)
	if n.op != opIf {
		if result := e.shortCircuit(n.op, first); result != none {
			return result
		}
	} else if condition, ok := e.number(first); ok {
		if condition != 0 {
			return e.resolve(operands[1], in)
		}
		return e.resolve(operands[2], in)
	}
	return e.resolveOperands(v, n, first, in)
}

// shortCircuit returns the result of an !and or !or that its first operand decides, or none.
func (e *evaluator) shortCircuit(op opcode, first val) val {
	if i, ok := e.number(first); ok && (op == opAnd && i == 0 || op == opOr && i == -1) {
		return e.intValue(i)
	}
	return none
}

func (e *evaluator) resolveAnonymous(v val, in *env) val {
	if renamed := e.lookup(v, in); renamed != none {
		return renamed
	}
	if in.final {
		return e.spelledOut(v)
	}
	return v
}

// spelledOut returns the string that a value is printed as.
func (e *evaluator) spelledOut(v val) val {
	text := (&speller{store: e.store, limit: maxString + 1}).appendValue(e.bytes[:0], v)
	e.work(len(text) >> 2)
	return e.builtString(text)
}

// resolveBits keeps, in a finished def, each reference to a bit that is unset: those references say where an
// instruction's operands go in its encoding.
func (e *evaluator) resolveBits(v val, n *node, in *env) val {
	bits, keep := e.operandsOf(n), in.kind == envFields
	source, resolved := none, none
	if n.flags&whole != 0 {
		source = e.node(bits[0]).arg[0]
		if resolved = e.resolve(source, in); resolved == source {
			return v
		}
		if r := e.node(resolved); r.op == opBits && r.typ == n.typ && (!keep || r.flags&hasUnset == 0) {
			return resolved
		}
	}
	height, changed := len(e.stack), false
	e.push(bits...)
	for i, b := range bits {
		if b.concrete() {
			continue
		}
		result := b
		if part := e.node(b); part.op != opBitOf {
			result = e.bitOf(e.resolve(b, in), 0)
		} else {
			if part.arg[0] != source {
				source, resolved = part.arg[0], e.resolve(part.arg[0], in)
			}
			if resolved != source {
				result = e.bitOf(resolved, int(e.integer(part.arg[1])))
			}
		}
		if result != b && (result != unset || !keep) {
			e.stack[height+i], changed = result, true
		}
	}
	if changed {
		return e.collect(opBits, n.typ, height)
	}
	e.work(len(bits))
	e.stack = e.stack[:height]
	return v
}

// resolveLoop resolves a !foreach, !filter or !foldl, whose last operand is out of reach for the names that
// the operator binds.
func (e *evaluator) resolveLoop(v val, n *node, in *env) val {
	var old, now [5]val
	count := copy(old[:], e.operandsOf(n))
	for i := range count - 1 {
		now[i] = e.resolve(old[i], in)
	}
	a, b := old[0], none
	if n.op == opFoldl {
		a, b = old[2], old[3]
	}
	now[count-1] = e.resolve(old[count-1], e.openShadow(in, a, b))
	e.close()
	if now == old {
		return v
	}
	return e.apply(site{record: in.record}, n.op, n.typ, now[:count]...)
}

// fieldOf returns record.name, which has the type typ unless the record says otherwise.
func (e *evaluator) fieldOf(record, name val, typ typeID, building *Record) val {
	if e.is(record, opDef) {
		r := e.record(record)
		if r == building {
			e.failIn(r, "%q reads its own field %q through its name; write the field's name alone", r.Name(), e.text(name))
		}
		if i := r.shape.find(name); i >= 0 && r.values[i].concrete() {
			return r.values[i]
		}
	}
	if t := e.fieldType(record, name); t != noType {
		typ = t
	}
	return e.compose(opField, typ, record, name)
}

// resolveRecord resolves everything in a record.
func (e *evaluator) resolveRecord(r *Record, in *env) {
	if name := e.resolve(r.name, in); name != r.name {
		r.name = name
		e.checkName(r)
	}
	e.work(len(r.values) >> 2)
	for i, v := range r.values {
		if v.concrete() || e.node(v).mentions&in.affects == 0 {
			continue
		}
		if result := e.resolvePending(v, in); result == lost || result == unset && e.is(v, opGetDagOpName) {
			r.values[i] = lost // llvm-tblgen prints no ? for the name that an operator lacks
		} else if result != v {
			f := r.shape.fields[i]
			fitted := e.fit(result, f.typ)
			if fitted == none {
				e.failIn(r, "field %q is of type %s, and cannot hold %s", e.text(f.name), e.typeName(f.typ), e.describe(result))
			}
			r.values[i] = fitted
		}
	}
	e.work(len(r.checks))
	for _, dumps := range [...]bool{false, true} {
		for i, c := range r.checks {
			if c.isDump() == dumps {
				r.checks[i] = e.resolveCheck(c, in)
			}
		}
	}
}

func (e *evaluator) checkName(r *Record) {
	if e.typeOf(r.name) != stringType {
		e.failIn(r, "the name of a def must be a string, not %s", e.describe(r.name))
	}
}
