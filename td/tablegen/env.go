package tablegen

import (
	"math"
	"slices"
)

// env says what the variables in a value stand for while it is resolved.
type env struct {
	affects mentions // a value that mentions none of this stays as it is
	stamp   uint32   // marks the results that nodes remember for this env
	kind    envKind
	final   bool    // this is the last chance, so a record that is not found now is missing
	record  *Record // the one that is being built, if any
	outer   *env

	bindings []binding
	free     int // how many bindings are not themselves being resolved

	resolved []val  // of envFields: each field that has been asked for, or underway
	names    [2]val // see the kinds
	found    bool   // see the kinds
}

type envKind uint8

const (
	envBindings envKind = iota // template arguments and iterators
	envFields                  // the record's own fields; the anonymous name names[0] is now names[1]
	envShadow                  // outer, but for names, which an operator binds
	envWatch                   // outer, if any; found says that some variable stayed unknown
	envSearch                  // nothing; found says that names[0] was asked for
)

const (
	forgetful uint32 = math.MaxUint32 // the stamp of an env whose results are not remembered
	underway  val    = math.MaxUint32
)

// binding gives a variable a value. That may mention other variables of the same env, as the default of a
// template argument does, and is then resolved when first needed.
type binding struct {
	name, value val
	resolved    val // none, underway, or the result
}

// open returns an empty env, which must be closed before any that was opened earlier.
func (e *evaluator) open(kind envKind, r *Record, affects mentions) *env {
	if e.inUse == len(e.envs) {
		e.envs = append(e.envs, new(env))
	}
	in := e.envs[e.inUse]
	e.inUse++
	in.kind, in.record, in.affects, in.stamp = kind, r, affects|restless, e.newStamp()
	in.final, in.found, in.names = false, false, [2]val{}
	in.bindings, in.free = in.bindings[:0], 0
	return in
}

func (e *evaluator) close() { e.inUse-- }

func (e *evaluator) newStamp() uint32 {
	e.work(4)
	e.stamps++
	return e.stamps
}

// forget drops what an env has worked out, because more defs may exist now.
func (e *evaluator) forget(in *env) {
	in.stamp = e.newStamp()
	for i := range in.bindings {
		in.bindings[i].resolved = none
	}
}

// bindNew binds a name that is not bound yet.
func (e *evaluator) bindNew(in *env, name, value val) {
	in.bindings = append(in.bindings, binding{name: name, value: value})
	in.free++
	in.affects |= e.mentionOf(name)
}

func (e *evaluator) bind(in *env, name, value val) {
	e.work(len(in.bindings) >> 2)
	for i := range in.bindings {
		if in.bindings[i].name == name {
			in.bindings[i].value = value
			return
		}
	}
	e.bindNew(in, name, value)
}

// openFields returns the env in which a def is finished.
func (e *evaluator) openFields(r *Record) *env {
	in := e.open(envFields, r, everything)
	in.final = true
	in.resolved = slices.Grow(in.resolved[:0], len(r.values))[:len(r.values)]
	clear(in.resolved)
	return in
}

func (e *evaluator) openShadow(outer *env, a, b val) *env {
	in := e.open(envShadow, outer.record, outer.affects)
	in.outer, in.final, in.names = outer, outer.final, [2]val{a, b}
	return in
}

func (e *evaluator) openWatch(outer *env) *env {
	in := e.open(envWatch, nil, everything&^awaitsEnd)
	if in.outer = outer; outer != nil {
		in.record = outer.record
	}
	return in
}

// lookup returns what a name stands for, or none. The name is an opString or an opAnonymous.
func (e *evaluator) lookup(name val, in *env) val {
	switch in.kind {
	case envBindings:
		return e.lookupBinding(name, in)
	case envFields:
		return e.lookupField(name, in)
	case envShadow:
		if name != in.names[0] && name != in.names[1] {
			e.work(1)
			return e.lookup(name, in.outer)
		}
	case envWatch:
		v := none
		if in.outer != nil {
			e.work(1)
			v = e.lookup(name, in.outer)
		}
		if !in.found && (v == none || e.hasVariables(v)) {
			in.found, in.affects = true, 0
			if in.outer != nil {
				in.affects = in.outer.affects &^ awaitsEnd
			}
		}
		return v
	case envSearch:
		in.found = in.found || name == in.names[0]
	}
	return none
}

func (e *evaluator) lookupBinding(name val, in *env) val {
	e.work(len(in.bindings) >> 3)
	for i := range in.bindings {
		b := &in.bindings[i]
		switch {
		case b.name != name:
			continue
		case b.value.concrete() || e.node(b.value).mentions&in.affects == 0:
			return b.value
		case b.resolved == underway:
			in.stamp = forgetful // within a cycle, a result depends on where the cycle was entered
			return none
		case b.resolved != none:
			return b.resolved
		case in.free == 1:
			if len(in.bindings) > 1 {
				in.stamp = forgetful
			}
			return b.value
		}
		b.resolved = underway
		in.free--
		b.resolved = e.resolve(b.value, in)
		in.free++
		return b.resolved
	}
	return none
}

func (e *evaluator) lookupField(name val, in *env) val {
	i := in.record.shape.find(name)
	if i < 0 {
		if name == in.names[0] {
			return in.names[1]
		}
		return none
	}
	switch v := in.record.values[i]; {
	case in.resolved[i] == underway:
		in.stamp = forgetful
		return none
	case in.resolved[i] != none:
	case v == unset:
		return none
	default:
		in.resolved[i] = underway
		in.resolved[i] = e.resolve(v, in)
	}
	return in.resolved[i]
}

// hasVariables reports whether a value has a variable that it does not bind itself.
func (e *evaluator) hasVariables(v val) bool {
	if v.concrete() {
		return false
	}
	in := e.openWatch(nil)
	e.resolve(v, in)
	e.close()
	return in.found
}

// refersTo reports whether a value has a variable of some name.
func (e *evaluator) refersTo(v, name val) bool {
	in := e.open(envSearch, nil, e.mentionOf(name))
	in.names[0] = name
	e.resolve(v, in)
	e.close()
	return in.found
}
