package tablegen

import "github.com/tblgen/tblgen/internal/diag"

// template is what classes and multiclasses have in common: a name and arguments.
type template struct {
	name       string
	prefix     string // of the names of its variables: "Class:" or "Multiclass::"
	parameters []parameter
	implicit   val // the variable NAME

	typ  typeID // of a class, once needed
	used bool   // something derives from the class or has it for a type
}

// parameter is the declaration of a template argument.
type parameter struct {
	short, name val // without and with the template's prefix
	variable    val
	typ         typeID
	fallback    val // the default, if it is complete
	at          pos
	used        bool
}

// argument is a value that is given for a parameter.
type argument struct {
	index int
	named bool
	value val
	at    pos
}

func (e *evaluator) newTemplate(name, separator string) *template {
	t := &template{name: name, prefix: name + separator}
	t.implicit = e.variable(implicitName, e.stringValue(t.prefix+"NAME"), stringType)
	return t
}

// find returns the index of a parameter, or -1.
func (t *template) find(short val) int {
	for i := range t.parameters {
		if t.parameters[i].short == short {
			return i
		}
	}
	return -1
}

// openArguments returns an env that gives each parameter of a template its argument or its default. The
// template is named at some place.
func (e *evaluator) openArguments(t *template, args []argument, r *Record, at pos) *env {
	in := e.open(envBindings, r, 0)
	e.work(len(t.parameters))
	for i := range t.parameters {
		e.bindNew(in, t.parameters[i].name, none)
	}
	for _, a := range args {
		b := &in.bindings[a.index]
		if b.value != none {
			e.failAt(at, "argument %q of %s is given twice", e.text(t.parameters[a.index].short), t.name)
		}
		b.value = a.value
	}
	for i := range t.parameters {
		if p, b := &t.parameters[i], &in.bindings[i]; b.value == none {
			if !e.complete(p.fallback) {
				diag.Throw(diag.Errorf(e.src.at(at), "%s needs a value for its argument %q", t.name, e.text(p.short)).
					Note("it is declared at " + e.src.at(p.at).String()))
			}
			b.value = p.fallback
		}
	}
	return in
}

// bindImplicit gives a template's NAME its value.
func (e *evaluator) bindImplicit(in *env, t *template, name val) {
	e.bindNew(in, e.node(t.implicit).arg[0], name)
}

// instance is what is known of a Class<…> expression. Equal expressions stand for one anonymous def.
type instance struct {
	at  pos // where it was first written
	def val
}

// instanceOf returns the value of Class<args>, which is written at some place.
func (e *evaluator) instanceOf(class *Record, args []argument, at pos) val {
	e.openArguments(class.template, args, nil, at)
	e.close()
	typ, height := e.classType(class), len(e.stack)
	e.push(e.typeValue(typ))
	for _, a := range args {
		if a.named {
			e.push(class.template.parameters[a.index].name, a.value)
		} else {
			e.push(e.intValue(int64(a.index)), a.value)
		}
	}
	v := e.collect(opInstance, typ, height)
	known := e.noteInstance(v, at)
	if known.def != none {
		return known.def
	}
	if e.hasVariablesIn(e.operands(v)) {
		return v
	}
	return e.instantiate(v, known.at)
}

func (e *evaluator) hasVariablesIn(values []val) bool {
	for _, v := range values {
		if e.hasVariables(v) {
			return true
		}
	}
	return false
}

func (e *evaluator) noteInstance(v val, at pos) instance {
	known, ok := e.instances[v]
	if !ok {
		e.allot(32)
		known.at = at
		e.instances[v] = known
	}
	return known
}

// resolveInstance makes the def of a Class<…> at the moment when the last of its variables is replaced.
func (e *evaluator) resolveInstance(v val, in *env) val {
	height, changed := len(e.stack), false
	watch := e.openWatch(in)
	for _, operand := range e.operands(v) {
		result := e.resolve(operand, watch)
		changed = changed || result != operand
		e.push(result)
	}
	waiting := watch.found
	e.close()
	if !changed {
		e.stack = e.stack[:height]
		return v
	}
	now := e.collect(opInstance, e.typeOf(v), height)
	known, ok := e.instances[now]
	if !ok {
		known = e.noteInstance(now, e.instances[v].at)
	}
	switch {
	case waiting:
		return now
	case known.def != none:
		return known.def
	}
	return e.instantiate(now, known.at)
}

// instantiate makes the anonymous def for an opInstance. As in llvm-tblgen, the class's NAME gets no value,
// fields may stay unresolved, and no defset takes the def.
func (e *evaluator) instantiate(v val, at pos) val {
	class := e.types[e.typeOf(v)].classes[0]
	if e.instancing++; e.instancing > maxInstancing {
		e.failAt(at, "%s<…> needs more than %d others, one inside the next, which is the limit; does a recursion lack an end?", class.Name(), maxInstancing)
	}
	r := e.newRecord(e.newAnonymousName(), at)
	r.anonymous = true
	e.copyFields(r, class, at)
	in := e.open(envBindings, r, 0)
	parameters := class.template.parameters
	e.work(len(parameters))
	for i := range parameters {
		e.bindNew(in, parameters[i].name, parameters[i].fallback)
	}
	for args := e.operands(v)[1:]; len(args) > 0; args = args[2:] {
		if key := args[0]; e.is(key, opInt) {
			in.bindings[e.integer(key)].value = args[1]
		} else {
			e.bind(in, key, args[1])
		}
	}
	e.resolveRecord(r, in)
	e.close()
	e.addSuperclass(r, class, at)
	e.resolveRecord(r, e.openFields(r))
	e.close()
	e.register(r)
	e.runChecks(r)
	e.instancing--
	e.instances[v] = instance{at, e.defValue(r)}
	return r.self
}
