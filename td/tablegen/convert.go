package tablegen

// number is the store's, and counts the steps that wide bits take.
func (e *evaluator) number(v val) (int64, bool) {
	if n := e.node(v); n.op == opBits {
		e.work(len(e.operandsOf(n)) >> 2)
	}
	return e.store.number(v)
}

// convert returns a value as one of another type, or none if that cannot be done yet, or at all.
func (e *evaluator) convert(v val, to typeID) val {
	n := e.node(v)
	if n.typ == to || v == unset {
		return v
	}
	target := e.types[to]
	switch n.op {
	case opInt:
		i := e.integer(v)
		switch {
		case to == bitType && uint64(i) <= 1:
			return bitValue(i == 1)
		case target.kind == kindBits && (target.size >= 64 || i>>target.size == 0 || i>>((target.size-1)&63) == -1):
			return e.bitsValue(i, target.size)
		}
		return none
	case opBit, opBits:
		if i, ok := e.number(v); ok && to == intType {
			return e.intValue(i)
		}
		if bits := e.operandsOf(n); len(bits) == 1 && to == bitType {
			return bits[0]
		}
	case opList:
		if target.kind != kindList {
			return none
		}
		return e.convertList(v, to)
	}
	switch {
	case e.subtype(n.typ, to):
		return v
	case n.typ == bitType && target.kind == kindBits && target.size == 1:
		return e.compose(opBits, to, v)
	}
	return none
}

// convertList leaves a list its own type if no element has to change.
func (e *evaluator) convertList(list val, to typeID) val {
	height, changed := len(e.stack), false
	elements := e.operands(list)
	e.work(len(elements))
	for _, element := range elements {
		v := e.convert(element, e.element(to))
		if v == none {
			e.stack = e.stack[:height]
			return none
		}
		changed = changed || v != element
		e.push(v)
	}
	if !changed {
		e.stack = e.stack[:height]
		return list
	}
	return e.collect(opList, to, height)
}

// cast is convert, but where only the types agree so far, it leaves the conversion to a !cast.
func (e *evaluator) cast(v val, to typeID) val {
	from := e.typeOf(v)
	if e.subtype(from, to) {
		return v
	}
	if converted := e.convert(v, to); converted != none {
		return converted
	}
	if e.convertible(from, to) {
		return e.compose(opCast, to, v)
	}
	return none
}

const fittedBits = 12

// fitting is a recent result of fit.
type fitting struct {
	from, result val
	to           typeID
}

// fit returns a value as a field of some type holds it, or none. A bits field always holds separate bits,
// so that a let can replace some of them.
func (e *evaluator) fit(v val, to typeID) val {
	if n := e.node(v); n.typ == to && (to <= anyRecord || n.op == opBits || n.op == opList) {
		return v
	}
	recent := &e.fitted[mix(mix(0, v), val(to))>>(64-fittedBits)]
	if recent.from == v && recent.to == to {
		return recent.result
	}
	result := e.cast(v, to)
	if result == none {
		return none
	}
	if e.kind(to) == kindBits && !e.is(result, opBits) {
		height := len(e.stack)
		for i := range e.types[to].size {
			e.push(e.bitOf(result, i))
		}
		result = e.collect(opBits, to, height)
	}
	*recent = fitting{v, result, to}
	return result
}

// isOwnBit reports whether bit 0 of an unresolved value is written as the value itself, without {0}.
func isOwnBit(n *node) bool { return n.typ == bitType && n.op != opCond && n.op != opFoldl }

func (e *evaluator) bitOf(v val, i int) val {
	switch n := e.node(v); n.op {
	case opUnset:
		return v
	case opInt:
		return bitValue(e.integer(v)>>(i&63)&1 != 0)
	case opBits:
		if bits := e.operandsOf(n); i < len(bits) {
			return bits[i]
		}
	case opString, opCode, opAnonymous, opList, opDag, opDef, opInstance:
	default:
		if isOwnBit(n) {
			return v
		}
		return e.compose(opBitOf, bitType, v, e.intValue(int64(i)))
	}
	e.fail("there is no bit %d in %s", i, e.describe(v))
	return none
}

// complete reports whether a value will do as the default of a template argument. One with a ? in it will
// not, nor, as in llvm-tblgen, one that waits on some operators.
func (e *evaluator) complete(v val) bool {
	switch e.node(v).op {
	case opUnset, opFoldl, opIsA, opExists, opInstances:
		return false
	case opBits, opList, opCond, opIf, opSubst, opForeach, opFilter, opMakeDag, opRange, opSubstr, opFind, opSetDagArg, opSetDagName:
		e.work(len(e.operands(v)))
		for _, part := range e.operands(v) {
			if !e.complete(part) {
				return false
			}
		}
	}
	return true
}
