package tablegen

import (
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
)

const recordBytes = 128

func (e *evaluator) newRecord(name val, at pos) *Record {
	if e.created++; e.created > maxRecords {
		e.fail("this makes more than %d records, counting those inside multiclasses and loops, which is the limit", maxRecords)
	}
	e.allot(recordBytes)
	return &Record{s: e.store, shape: e.noFields, lineage: e.noParents, name: name, id: e.created, at: at}
}

// copyRecord returns a def like one in a multiclass or loop. As in llvm-tblgen, the copy has no dumps.
func (e *evaluator) copyRecord(model *Record) *Record {
	r := e.newRecord(model.name, model.at)
	e.allot(4*len(model.values) + 12*len(model.checks))
	r.shape, r.lineage, r.via, r.anonymous = model.shape.shared(), model.lineage, model.via, model.anonymous
	r.values = slices.Clone(model.values)
	if len(model.checks) > 0 {
		r.checks = slices.DeleteFunc(slices.Clone(model.checks), check.isDump)
	}
	return r
}

// copyFields gives a record the fields and checks of a class, which is named at some place.
func (e *evaluator) copyFields(r, class *Record, at pos) {
	if len(class.checks) > 0 {
		e.allot(12 * len(class.checks))
		r.checks = append(r.checks, class.checks...)
	}
	if len(class.values) == 0 {
		return
	}
	if len(r.values) == 0 {
		e.allot(4 * len(class.values))
		r.shape, r.values = class.shape.shared(), slices.Clone(class.values)
		return
	}
	m := e.merged(r.shape, class.shape)
	if count := len(m.shape.fields); count > len(r.values) {
		e.allot(4 * (count - len(r.values)))
		if count > cap(r.values) {
			r.values = append(make([]val, 0, count+count/16), r.values...)
		}
		r.values = r.values[:count]
	}
	r.shape = m.shape
	e.work(len(m.moves) >> 2)
	for i, move := range m.moves {
		if move.retyped {
			e.redeclare(r, int(move.to), class.shape.fields[i].typ, class.values[i], at)
		} else {
			r.values[move.to] = class.values[i]
		}
	}
}

// redeclare gives a field the value of another declaration of it. The field keeps its type.
func (e *evaluator) redeclare(r *Record, i int, typ typeID, v val, at pos) {
	f := r.shape.fields[i]
	if r.values[i] = e.fit(v, f.typ); r.values[i] == none {
		e.failAt(at, "field %q is declared again with type %s, but has type %s", e.text(f.name), e.typeName(typ), e.typeName(f.typ))
	}
}

// inherit makes a record derive from a class, which is named at some place.
func (e *evaluator) inherit(r, class *Record, args []argument, at pos) {
	e.copyFields(r, class, at)
	in := e.openArguments(class.template, args, r, at)
	if r.template == nil {
		e.bindImplicit(in, class.template, r.name)
	} else {
		e.bindImplicit(in, class.template, r.template.implicit)
		for i := range r.template.parameters {
			p := &r.template.parameters[i]
			if fitted := e.fit(e.resolve(p.fallback, in), p.typ); fitted != none {
				p.fallback = fitted
			}
		}
	}
	e.resolveRecord(r, in)
	e.close()
	e.addSuperclass(r, class, at)
}

// assignment is one item of a let.
type assignment struct {
	name, value val
	bits        []uint32 // those that it sets, from the value's least significant; nil for the whole field
	at          pos
}

// fieldIndex returns the index of a field that must exist.
func (e *evaluator) fieldIndex(r *Record, name val, at pos) int {
	i := r.shape.find(name)
	if i < 0 {
		fault := diag.Unknown(e.src.at(at), "field", e.text(name), e.fieldNames(r))
		diag.Throw(fault.Note("in " + e.show(r.name) + ", defined at " + e.src.at(r.at).String()))
	}
	return i
}

func (e *evaluator) assign(r *Record, a *assignment) {
	i, v := e.fieldIndex(r, a.name, a.at), a.value
	if a.bits != nil {
		v = e.splice(r.values[i], a)
	} else if n := e.node(v); n.op == opVar && n.arg[0] == a.name {
		e.failAt(a.at, "field %q is set to itself", e.text(a.name))
	}
	r.values[i] = e.mustFit(v, r.shape.fields[i].typ, a.name, a.at)
}

func (e *evaluator) mustFit(v val, typ typeID, name val, at pos) val {
	fitted := e.fit(v, typ)
	if fitted == none {
		e.failAt(at, "%q is of type %s, and cannot hold %s", e.text(name), e.typeName(typ), e.describe(v))
	}
	return fitted
}

// splice returns bits with those that an assignment names replaced.
func (e *evaluator) splice(old val, a *assignment) val {
	name := e.text(a.name)
	if !e.is(old, opBits) {
		e.failAt(a.at, "cannot set single bits of %q, which is not of a bits type", name)
	}
	source := e.cast(a.value, e.bitsType(len(a.bits)))
	if source == none {
		e.failAt(a.at, "cannot set %d bits of %q to %s", len(a.bits), name, e.describe(a.value))
	}
	bits, height := e.operands(old), len(e.stack)
	e.stack = append(e.stack, make([]val, len(bits))...)
	for i, index := range a.bits {
		if int64(index) >= int64(len(bits)) {
			e.failAt(a.at, "%q has %d bits, and so no bit %d", name, len(bits), index)
		}
		if e.stack[height+int(index)] != none {
			e.failAt(a.at, "bit %d of %q is set twice", index, name)
		}
		b := e.bitOf(source, i)
		e.stack[height+int(index)] = b
	}
	for i, b := range bits {
		if e.stack[height+i] == none {
			e.stack[height+i] = b
		}
	}
	return e.collect(opBits, e.typeOf(old), height)
}

// defset gathers the defs that are finished while it is open.
type defset struct {
	element typeID
	members []val
	at      pos
}

// finish resolves the references between a def's fields, and adds it to the file's defs.
func (e *evaluator) finish(r *Record) {
	in := e.openFields(r)
	if first := e.namesake(r); first != nil {
		if !r.anonymous {
			fault := diag.Errorf(e.src.at(r.at), "def %q exists already", r.Name())
			diag.Throw(e.traced(fault, r).Note("it was first defined at " + e.src.at(first.at).String()))
		}
		// Each copy of an anonymous def but the first finds its name taken.
		in.names = [2]val{r.name, e.spelledOut(e.newAnonymousName())}
	}
	e.resolveRecord(r, in)
	e.close()
	for i, v := range r.values {
		if !v.concrete() && !r.shape.fields[i].keyword && !e.isEncoding(r, v) {
			e.failIn(r, "field %q of %q cannot be worked out beyond %s", e.text(r.shape.fields[i].name), r.Name(), e.show(v))
		}
	}
	if !e.isString(r.name) {
		e.failIn(r, "the name of this def cannot be worked out beyond %s", e.show(r.name))
	}
	e.runChecks(r)
	for _, set := range e.defsets {
		v := e.defValue(r)
		if !e.subtype(e.typeOf(v), set.element) {
			fault := diag.Errorf(e.src.at(r.at), "a defset of %s cannot hold %s", e.typeName(set.element), e.describe(v))
			diag.Throw(e.traced(fault, r).Note("the defset is at " + e.src.at(set.at).String()))
		}
		e.allot(4)
		set.members = append(set.members, v)
	}
	e.register(r)
}

// namesake returns the def that has the name which another is about to get, if that is known, or nil.
func (e *evaluator) namesake(r *Record) *Record {
	name := r.name
	if e.is(name, opAnonymous) {
		name = e.spelledOut(name)
	}
	if !e.isString(name) {
		return nil
	}
	return e.spelling(name).def
}

// isEncoding reports whether a value is bits that are unresolved only where they refer to fields.
func (e *evaluator) isEncoding(r *Record, v val) bool {
	if !e.is(v, opBits) {
		return false
	}
	for _, b := range e.operands(v) {
		if b.concrete() || e.is(b, opVar) {
			continue
		}
		if n := e.node(b); n.op != opBitOf || !e.is(n.arg[0], opVar) || r.shape.find(e.node(n.arg[0]).arg[0]) < 0 {
			return false
		}
	}
	return true
}

// register adds a def to the file's. Its name can be taken only if it has an anonymous part, as when a loop
// repeats a defm that has no name. llvm-tblgen then keeps the first def and says nothing.
func (e *evaluator) register(r *Record) {
	if s := e.spelling(r.name); s.def == nil {
		e.weigh(r)
		s.def, r.label = r, s.text
		e.defs = append(e.defs, r)
	}
}
