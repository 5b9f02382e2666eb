package tablegen

// foldList evaluates the operators whose first operand is a list.
func (e *evaluator) foldList(at site, op opcode, x []val) val {
	if !e.is(x[0], opList) {
		return none
	}
	list, typ, height := e.operands(x[0]), e.typeOf(x[0]), len(e.stack)
	switch {
	case (op == opHead || op == opTail) && len(list) == 0:
		e.failIn(at.record, "an empty list has no %v", op)
	case op == opHead:
		return list[0]
	case op == opTail:
		return e.compose(opList, typ, list[1:]...)
	case op == opElement:
		return e.elementAt(list, x[1])
	case op == opListFlatten:
		return e.flatten(x[0])
	case !e.is(x[1], opList):
		return none
	case op == opListConcat:
		e.push(list...)
		e.push(e.operands(x[1])...)
	case op == opListRemove:
		e.pushRemaining(list, e.operands(x[1]))
	default:
		e.work(len(e.operands(x[1])))
		for _, index := range e.operands(x[1]) {
			element := e.elementAt(list, index)
			if element == none {
				e.stack = e.stack[:height]
				return none
			}
			e.push(element)
		}
	}
	return e.collect(opList, typ, height)
}

// elementAt leaves an index that is out of range unresolved, since it may be in a branch that is not taken.
func (e *evaluator) elementAt(list []val, index val) val {
	if !e.is(index, opInt) || uint64(e.integer(index)) >= uint64(len(list)) {
		return none
	}
	return list[e.integer(index)]
}

func (e *evaluator) flatten(lists val) val {
	inner := e.element(e.typeOf(lists))
	if e.kind(inner) != kindList {
		return lists
	}
	height := len(e.stack)
	e.work(len(e.operands(lists)))
	for _, list := range e.operands(lists) {
		if !e.is(list, opList) {
			e.work(len(e.stack) - height)
			e.stack = e.stack[:height]
			return none
		}
		e.push(e.operands(list)...)
		e.room(uint64(len(e.stack) - height))
	}
	return e.collect(opList, inner, height)
}

// pushRemaining pushes the elements of a list that !eq does not find equal to any of some others.
func (e *evaluator) pushRemaining(list, others []val) {
	e.work(8 * (len(list) + len(others)))
	removed := make(map[val]bool, len(others))
	for _, v := range others {
		removed[e.identity(v)] = true
	}
	delete(removed, none)
	for _, v := range list {
		if !removed[e.identity(v)] {
			e.push(v)
		}
	}
}

// identity returns the same value for all that !eq finds equal, and none for what it cannot compare.
func (e *evaluator) identity(v val) val {
	if i, ok := e.number(v); ok {
		return e.intValue(i)
	}
	switch e.node(v).op {
	case opString, opDef:
		return v
	case opCode:
		return e.stringValue(e.text(v))
	}
	return none
}

func (e *evaluator) foldSplat(at site, element, count val) val {
	if element == unset || !e.is(count, opInt) {
		return none
	}
	n, height := e.integer(count), len(e.stack)
	if n < 0 {
		e.failIn(at.record, "!listsplat cannot make %d elements", n)
	}
	e.room(uint64(n))
	for range n {
		e.push(element)
	}
	return e.collect(opList, e.listType(e.typeOf(element)), height)
}

// foldRange evaluates !range, which stops short of its end, and first...last, which does not.
func (e *evaluator) foldRange(at site, op opcode, x []val) val {
	for _, v := range x {
		if !e.is(v, opInt) {
			return none
		}
	}
	from, to := e.integer(x[0]), e.integer(x[1])
	step, distance := int64(1), uint64(to-from)
	if from > to {
		step, distance = -1, -distance
	}
	count := min(distance, maxElements) + 1
	if op == opRange {
		switch step = e.integer(x[2]); {
		case step == 0:
			e.failIn(at.record, "the step of a !range cannot be 0")
		case from == to || from < to != (step > 0):
			count = 0
		default:
			count = (distance-1)/uint64(max(step, -step)) + 1
		}
	}
	e.room(count)
	height := len(e.stack)
	for i := range int64(count) {
		e.push(e.intValue(from + i*step))
	}
	return e.collect(opList, e.listType(intType), height)
}

// with returns the value of an expression when one variable has some value.
func (e *evaluator) with(at site, name, value, expression val) val {
	in := e.open(envBindings, at.record, 0)
	e.bindNew(in, name, value)
	result := e.resolve(expression, in)
	e.close()
	return result
}

func (e *evaluator) foldForeach(at site, typ typeID, name, sequence, body val) val {
	if e.is(sequence, opDag) {
		return e.mapDag(at, name, sequence, body)
	}
	if !e.is(sequence, opList) || e.kind(typ) != kindList {
		return none
	}
	height := len(e.stack)
	for _, element := range e.operands(sequence) {
		e.push(e.with(at, name, element, body))
	}
	return e.collect(opList, typ, height)
}

// mapDag applies the body of a !foreach to each operator and leaf of a dag.
func (e *evaluator) mapDag(at site, name, dag, body val) val {
	e.descend()
	d, height := e.dag(dag), len(e.stack)
	d.operator = e.with(at, name, d.operator, body)
	for _, arg := range d.args {
		if e.is(arg, opDag) {
			e.push(e.mapDag(at, name, arg, body))
		} else {
			e.push(e.with(at, name, arg, body))
		}
	}
	d.args = e.stack[height:]
	dag = e.dagValue(d)
	e.stack = e.stack[:height]
	e.recursion--
	return dag
}

func (e *evaluator) foldFilter(at site, typ typeID, name, list, predicate val) val {
	if !e.is(list, opList) {
		return none
	}
	height := len(e.stack)
	for _, element := range e.operands(list) {
		keep, ok := e.number(e.with(at, name, element, predicate))
		if !ok {
			e.stack = e.stack[:height]
			return none
		}
		if keep != 0 {
			e.push(element)
		}
	}
	return e.collect(opList, typ, height)
}

func (e *evaluator) foldFoldl(at site, x []val) val {
	sum, list, sumName, elementName, body := x[0], x[1], x[2], x[3], x[4]
	if !e.is(list, opList) {
		return none
	}
	for _, element := range e.operands(list) {
		in := e.open(envBindings, at.record, 0)
		e.bindNew(in, sumName, sum)
		e.bind(in, elementName, element)
		sum = e.resolve(body, in)
		e.close()
	}
	return sum
}
