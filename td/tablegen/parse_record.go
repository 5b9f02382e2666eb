package tablegen

import "github.com/tblgen/tblgen/internal/diag"

func (p *parser) classStatement() {
	p.lex.next()
	name := p.peekName("the name of the class")
	class := p.classNamed[name]
	switch {
	case p.aliases[name] != noType:
		p.failHere("there is a type %q already", p.text(name))
	case class == nil:
		class = p.newRecord(name, p.lex.pos)
		class.template, class.label = p.newTemplate(p.text(name), ":"), p.text(name)
		p.classNamed[name], p.classList = class, append(p.classList, class)
	case len(class.values)+len(class.lineage.direct)+len(class.template.parameters) > 0:
		fault := diag.Errorf(p.src.at(p.lex.pos), "class %q exists already", p.text(name))
		diag.Throw(fault.Note("it was first defined at " + p.src.at(class.at).String()))
	}
	class.at = p.lex.pos
	p.lex.next()
	p.enter(scope{record: class, template: class.template})
	p.parameters(class.template, class)
	p.recordBody(class)
	p.leave()
	p.weigh(class)
	p.warnOfUnused(class.template)
}

// parameters reads the template arguments, if there are any, of a class, or of a multiclass if that is nil.
func (p *parser) parameters(t *template, class *Record) {
	if !p.accept(tokLess) {
		return
	}
	for more := true; more; more = p.accept(tokComma) {
		start := p.lex.pos
		p.accept(tokField)
		typ := p.takeType()
		declared := parameter{short: p.declaredName(), typ: typ, fallback: p.fit(unset, typ), at: p.lex.pos}
		p.lex.next()
		earlier := t.find(declared.short)
		if earlier >= 0 { // llvm-tblgen first tries to assign to that one
			declared.typ = t.parameters[earlier].typ
			p.mustFit(declared.fallback, declared.typ, declared.short, declared.at)
		}
		if p.accept(tokEqual) {
			at := p.lex.pos
			declared.fallback = p.mustFit(p.value(class, typ), declared.typ, declared.short, at)
		}
		if earlier >= 0 {
			p.failAt(start, "%s has an argument %q already", t.name, p.text(declared.short))
		}
		if len(t.parameters) == maxArguments {
			p.failAt(start, "%s has more than %d arguments, which is the limit", t.name, maxArguments)
		}
		declared.name = p.builtString(enclose(p.bytes[:0], t.prefix, p.text(declared.short), ""))
		declared.variable = p.variable(argumentVariable, declared.name, typ)
		t.parameters = append(t.parameters, declared)
	}
	p.expect(tokGreater, "or ',' after the argument")
}

// declaredName returns the name of a field or template argument, without taking it.
func (p *parser) declaredName() val {
	name := p.peekName("a name after the type")
	if name == p.nameWord {
		p.failHere("NAME is reserved for the name of the def or defm")
	}
	return name
}

func (p *parser) warnOfUnused(t *template) {
	for _, parameter := range t.parameters {
		if p.warnUnused && !parameter.used {
			warn(p.notes, diag.Warningf("unused", p.src.at(parameter.at), "%s does not use its argument %q", t.name, p.text(parameter.short)))
		}
	}
}

// argumentList reads what is given for a template's arguments, from the '<' on, if one comes next. The
// result is valid until the next list is read.
func (p *parser) argumentList(t *template, r *Record) []argument {
	if !p.accept(tokLess) || p.accept(tokGreater) {
		return nil
	}
	height, named := len(p.arguments), false
	for index := 0; ; index++ {
		if index == len(t.parameters) {
			p.failHere("too many arguments: %s has %d", t.name, index)
		}
		a, want := argument{index: index, at: p.lex.pos}, t.parameters[index].typ
		if named {
			want = noType
		}
		if a.value = p.value(r, want); p.lex.tok == tokEqual {
			a, named = p.namedArgument(t, r, a), true
		} else if named {
			p.failAt(a.at, "an argument without a name cannot follow one with a name")
		}
		p.arguments = append(p.arguments, a)
		if p.accept(tokGreater) {
			break
		}
		p.expect(tokComma, "or '>' after the argument")
	}
	args := p.arguments[height:]
	p.arguments = p.arguments[:height]
	return args
}

// namedArgument reads the rest of an argument whose value has turned out to be its name.
func (p *parser) namedArgument(t *template, r *Record, a argument) argument {
	name := a.value
	if !p.is(name, opString) {
		p.failAt(a.at, "expected the name of an argument before '=', found %s", p.show(name))
	}
	if a.index = t.find(name); a.index < 0 {
		p.failAt(a.at, "%s has no argument %q%s", t.name, p.text(name), diag.Suggest(p.text(name), p.texts(t.shortNames)))
	}
	p.lex.next()
	at := p.lex.pos
	if a.value = p.value(r, t.parameters[a.index].typ); a.value == unset {
		p.failAt(at, "an argument with a name cannot be ?")
	}
	a.named = true
	return a
}

// typedArguments is argumentList with each value cast to its argument's type.
func (p *parser) typedArguments(t *template, r *Record) []argument {
	args := p.argumentList(t, r)
	for i, a := range args {
		declared := &t.parameters[a.index]
		if args[i].value = p.cast(a.value, declared.typ); args[i].value == none {
			p.failAt(a.at, "argument %q of %s is of type %s, and cannot be %s", p.text(declared.short), t.name, p.typeName(declared.typ), p.describe(a.value))
		}
	}
	return args
}

// recordBody reads the superclasses and the body of a class or def, whose scope is open.
func (p *parser) recordBody(r *Record) {
	for more := p.accept(tokColon); more; more = p.accept(tokComma) {
		at := p.lex.pos
		class := p.takeClass()
		p.inherit(r, class, p.typedArguments(class.template, r), at)
	}
	p.applyLets(r)
	if p.accept(tokSemi) {
		return
	}
	p.expect(tokLBrace, "or ';'")
	for p.lex.tok != tokRBrace {
		switch p.lex.tok {
		case tokAssert, tokDump:
			c := p.check(r)
			r.checks = append(r.checks, c)
		case tokDefvar:
			p.defvar(r)
		case tokLet:
			p.letField(r)
		case tokEOF, tokDef, tokDefm, tokClass, tokMulticlass, tokForeach, tokIf:
			p.expected("a field, let, defvar, assert, dump or '}'")
		default:
			p.declareField(r)
		}
	}
	p.endBody()
}

// endBody takes the '}' of a record or multiclass.
func (p *parser) endBody() {
	p.lex.next()
	if at := p.lex.pos; p.accept(tokSemi) {
		p.failAt(at, "no ';' follows a body in braces; remove it")
	}
}

func (p *parser) declareField(r *Record) {
	var f field
	f.keyword = p.accept(tokField)
	f.typ = p.takeType()
	if f.name = p.declaredName(); p.isLocal(f.name) {
		p.failHere("there is a variable %q here already", p.text(f.name))
	}
	at := p.lex.pos
	p.lex.next()
	if i := r.shape.find(f.name); i >= 0 {
		p.redeclare(r, i, f.typ, p.fit(unset, f.typ), at)
	} else {
		p.addField(r, f, p.fit(unset, f.typ))
	}
	if p.accept(tokEqual) {
		a := assignment{name: f.name, at: p.lex.pos}
		p.initializer = a.at
		if a.value = p.value(r, f.typ); a.value != lost {
			p.assign(r, &a)
		}
	}
	p.expect(tokSemi, "after the field")
}

func (p *parser) letField(r *Record) {
	p.lex.next()
	a := p.assignee(tokLBrace, tokRBrace)
	want := r.shape.fields[p.fieldIndex(r, a.name, a.at)].typ
	if a.bits != nil && p.kind(want) == kindBits {
		want = p.bitsType(len(a.bits))
	}
	a.value = p.value(r, want)
	p.expect(tokSemi, "after the value")
	p.assign(r, &a)
}

// startsBody reports whether the next token ends the name of a def or defm.
func (p *parser) startsBody() bool {
	return p.lex.tok == tokColon || p.lex.tok == tokSemi || p.lex.tok == tokLBrace
}

// recordName reads the name of a def or defm, and returns ? if it has none. In a multiclass, a name that does
// not use NAME starts with it.
func (p *parser) recordName() val {
	if p.startsBody() {
		return unset
	}
	m := p.multiclass
	if m == nil {
		return p.expression(nil, stringType, true)
	}
	name := p.expression(m.record, stringType, true)
	if !p.refersTo(name, p.node(m.implicit).arg[0]) {
		name = p.compose(opStrConcat, stringType, m.implicit, name)
	}
	return name
}

func (p *parser) def() {
	keyword := p.lex.pos
	p.lex.next()
	at := keyword
	if p.lex.tok == tokID {
		at = p.lex.pos
	}
	r := p.newRecord(p.recordName(), at)
	if r.name == unset {
		r.name, r.at, r.anonymous = p.newAnonymousName(), keyword, true
	}
	p.checkName(r)
	p.enter(scope{record: r})
	p.recordBody(r)
	p.leave()
	p.submit(entry{def: r})
}
