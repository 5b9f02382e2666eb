package tablegen

import (
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
)

// Multiclasses, and the defms that expand them.

func (p *parser) multiclassStatement() {
	p.lex.next()
	name := p.peekName("the name of the multiclass")
	if first := p.multiclasses[name]; first != nil {
		fault := diag.Errorf(p.src.at(p.lex.pos), "multiclass %q exists already", p.text(name))
		diag.Throw(fault.Note("it was first defined at " + p.src.at(first.record.at).String()))
	}
	m := &multiclass{template: p.newTemplate(p.text(name), "::"), record: p.newRecord(name, p.lex.pos)}
	p.multiclasses[name], p.multiclass = m, m
	p.lex.next()
	p.enter(scope{template: m.template})
	p.parameters(m.template, nil)
	inherits := p.accept(tokColon)
	for more := inherits; more; more = p.accept(tokComma) {
		// llvm-tblgen does not cast these arguments.
		at := p.lex.pos
		base := p.takeMulticlass()
		x := p.use(base, p.argumentList(base.template, m.record), m.implicit, at)
		x.into = &m.body
		p.expand(base.body, x, 0)
	}
	if !inherits || !p.accept(tokSemi) {
		p.multiclassBody()
	}
	p.leave()
	p.multiclass = nil
	p.warnOfUnused(m.template)
}

func (p *parser) multiclassBody() {
	p.expect(tokLBrace, "to start the body of the multiclass")
	if p.lex.tok == tokRBrace {
		p.failHere("a multiclass cannot be empty")
	}
	for p.lex.tok != tokRBrace {
		if p.lex.tok == tokDeftype || !p.tryStatement() {
			p.expected("def, defm, defvar, foreach, if, let, assert, dump or '}'")
		}
	}
	p.endBody()
}

// use returns the expansion of a multiclass, which is named at some place, for some arguments and NAME.
func (p *parser) use(m *multiclass, args []argument, name val, at pos) expansion {
	in := p.openArguments(m.template, args, nil, at)
	p.bindImplicit(in, m.template, name)
	p.close()
	return expansion{bindings: slices.Clone(in.bindings)}
}

func (p *parser) defm() {
	p.lex.next()
	name := p.recordName()
	if name == unset {
		if name = p.newAnonymousName(); p.multiclass != nil {
			name = p.compose(opStrConcat, stringType, p.multiclass.implicit, name)
		}
	}
	p.expect(tokColon, "and a multiclass after the name of the defm")
	var entries []entry
	more := true
	for first := true; more && (first || p.lex.tok != tokID || p.classNamed[p.symbol()] == nil); first = false {
		at := p.lex.pos
		m := p.takeMulticlass()
		x := p.use(m, p.typedArguments(m.template, nil), name, at)
		x.final, x.into = p.multiclass == nil && len(p.loops) == 0, &entries
		entries = slices.Grow(entries, len(m.body))
		p.expand(m.body, x, at)
		more = p.accept(tokComma)
	}
	for ; more; more = p.accept(tokComma) {
		at := p.lex.pos
		class := p.takeClass()
		args := p.typedArguments(class.template, nil)
		p.eachDef(entries, func(r *Record) { p.inherit(r, class, args, at) })
	}
	for i := range entries {
		p.eachDef(entries[i:i+1], p.applyLets)
		p.submit(entries[i])
	}
	p.expect(tokSemi, "or ',' after the defm's multiclass or class")
}
