package tablegen

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
)

// foldDag evaluates the operators whose first operand is a dag.
func (e *evaluator) foldDag(at site, op opcode, typ typeID, x []val) val {
	if !e.is(x[0], opDag) {
		return none
	}
	switch d := e.dag(x[0]); {
	case op == opCon && e.is(x[1], opDag):
		return e.concatenate(at, d, e.dag(x[1]))
	case op == opGetDagOp:
		if !e.subtype(e.typeOf(d.operator), typ) {
			e.failIn(at.record, "!getdagop expects an operator of type %s, and finds %s", e.typeName(typ), e.describe(d.operator))
		}
		return d.operator
	case op == opGetDagOpName:
		return cmp.Or(d.name, unset)
	case op == opSetDagOp && e.is(x[1], opDef):
		d.operator, d.name = x[1], none
		return e.dagValue(d)
	case op == opSetDagOpName && e.isString(x[1]):
		d.name = x[1]
		return e.dagValue(d)
	case op == opGetDagName && e.is(x[1], opInt):
		return cmp.Or(d.names[e.argumentIndex(at, op, d, x[1])], unset)
	case (op == opGetDagArg || op == opSetDagArg || op == opSetDagName) && (e.is(x[1], opInt) || e.isString(x[1])):
		i := e.argumentIndex(at, op, d, x[1])
		switch op {
		case opGetDagArg:
			if !e.convertible(e.typeOf(d.args[i]), typ) {
				return unset
			}
			return d.args[i]
		case opSetDagArg:
			d.args = slices.Clone(d.args)
			d.args[i] = x[2]
		default:
			d.names = slices.Clone(d.names)
			if d.names[i] = x[2]; !e.isString(x[2]) {
				d.names[i] = none
			}
		}
		return e.dagValue(d)
	}
	return none
}

// argumentIndex finds an argument of a dag by its index or name.
func (e *evaluator) argumentIndex(at site, op opcode, d dagParts, key val) int {
	if e.is(key, opInt) {
		i := e.integer(key)
		if i < 0 || i >= int64(len(d.args)) {
			e.failIn(at.record, "%v finds no argument %d in %s", op, i, e.show(e.dagValue(d)))
		}
		return int(i)
	}
	e.work(len(d.names))
	i := slices.IndexFunc(d.names, func(name val) bool { return name != none && e.spelling(name) == e.spelling(key) })
	if i < 0 {
		var names []string
		for _, name := range d.names {
			names = append(names, Value{e.store, name}.Text())
		}
		e.failIn(at.record, "%v finds no argument %s in %s%s", op, e.show(key), e.show(e.dagValue(d)), diag.Suggest(e.text(key), slices.Values(names)))
	}
	return i
}

func (e *evaluator) concatenate(at site, a, b dagParts) val {
	switch {
	case a.operator != unset && !e.is(a.operator, opDef), b.operator != unset && !e.is(b.operator, opDef):
		return none
	case a.operator == unset:
		a.operator = b.operator
	case b.operator != unset && b.operator != a.operator:
		e.failIn(at.record, "!con needs dags with the same operator, not %s and %s", e.show(e.dagValue(a)), e.show(e.dagValue(b)))
	}
	height, count := len(e.stack), len(a.args)+len(b.args)
	for _, part := range [...][]val{a.args, b.args, a.names, b.names} {
		e.push(part...)
	}
	v := e.dagValue(dagParts{a.operator, cmp.Or(a.name, b.name), e.stack[height : height+count], e.stack[height+count:]})
	e.stack = e.stack[:height]
	return v
}

// foldMakeDag evaluates !dag, in which ? may stand for either list.
func (e *evaluator) foldMakeDag(operator, args, names val) val {
	if args != unset && !e.is(args, opList) || names != unset && !e.is(names, opList) || args == unset && names == unset {
		return none
	}
	d := dagParts{operator: operator, args: e.operands(args), names: slices.Clone(e.operands(names))}
	e.work(len(d.names))
	switch {
	case args == unset:
		d.args = slices.Repeat([]val{unset}, len(d.names))
	case names == unset:
		d.names = make([]val, len(d.args))
	case len(d.args) != len(d.names):
		return none
	}
	for i, name := range d.names {
		if name == unset || name == none {
			d.names[i] = none
		} else if !e.isString(name) {
			return none
		}
	}
	return e.dagValue(d)
}
