package tablegen

import (
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
)

// statements reads statements for as long as one comes next.
func (p *parser) statements() {
	for p.tryStatement() {
	}
}

func (p *parser) statement() {
	if !p.tryStatement() {
		p.expected("a statement, such as def, defm or let")
	}
}

func (p *parser) tryStatement() bool {
	tok := p.lex.tok
	if tok == tokClass || tok == tokMulticlass || tok == tokDefset {
		if p.multiclass != nil {
			p.failHere("%v cannot be inside a multiclass", tok)
		}
		if len(p.loops) > 0 && tok != tokDefset {
			p.failHere("%v cannot be inside a foreach or if", tok)
		}
	}
	var read func(*parser)
	switch tok {
	case tokAssert, tokDump:
		read = (*parser).checkStatement
	case tokClass:
		read = (*parser).classStatement
	case tokDef:
		read = (*parser).def
	case tokDefm:
		read = (*parser).defm
	case tokDefset:
		read = (*parser).defset
	case tokDeftype:
		read = (*parser).deftype
	case tokDefvar:
		read = func(p *parser) { p.defvar(nil) }
	case tokForeach:
		read = (*parser).foreach
	case tokIf:
		read = (*parser).ifStatement
	case tokLet:
		read = (*parser).let
	case tokMulticlass:
		read = (*parser).multiclassStatement
	default:
		return false
	}
	outer := p.at
	p.at = p.lex.pos
	p.nest()
	read(p)
	p.nesting--
	p.at = outer
	return true
}

// block reads statements in braces, or a single one.
func (p *parser) block() {
	opened := p.lex.pos
	if !p.accept(tokLBrace) {
		p.statement()
		return
	}
	p.statements()
	if !p.accept(tokRBrace) {
		fault := diag.Errorf(p.src.at(p.lex.pos), "expected a statement or '}', found %s", p.found())
		diag.Throw(fault.Note("the '{' is at " + p.src.at(opened).String()))
	}
}

// submit hands a statement to the loop or multiclass that is being read, or carries it out.
func (p *parser) submit(x entry) {
	switch {
	case len(p.loops) > 0:
		l := p.loops[len(p.loops)-1]
		l.body = append(l.body, x)
	case x.loop != nil && p.multiclass != nil:
		p.expandLoop(x.loop, expansion{into: &p.multiclass.body})
	case x.loop != nil:
		p.expandLoop(x.loop, expansion{final: true})
	case p.multiclass != nil:
		p.multiclass.body = append(p.multiclass.body, x)
	default:
		p.carryOut(x)
	}
}

func (p *parser) checkStatement() {
	c := p.check(nil)
	if c.isDump() {
		in := p.open(envBindings, nil, awaitsEnd|anonName)
		in.final = true
		c = p.resolveCheck(c, in)
		p.close()
	}
	p.submit(entry{check: c})
}

// check reads an assert or dump, which may be in a record.
func (p *parser) check(r *Record) check {
	c := check{at: p.lex.pos}
	if p.accept(tokDump) {
		if c.message = p.value(r, noType); p.is(c.message, opDef) {
			c.message = p.foldRepr(c.message)
		}
	} else {
		p.lex.next()
		c.at = p.lex.pos
		c.condition = p.value(r, noType)
		p.expect(tokComma, "and a message after the condition")
		c.message = p.value(r, noType)
	}
	p.expect(tokSemi, "after the message")
	return c
}

func (p *parser) freeGlobal(name val) {
	if p.global(name) != none {
		p.failHere("there is a def or global variable %q already", p.text(name))
	}
}

// setGlobal keeps the first value of a name, which a defset can have been given from within.
func (p *parser) setGlobal(name, v val) {
	if p.globals[name] == none {
		p.globals[name] = v
	}
}

func (p *parser) defset() {
	p.lex.next()
	set := &defset{at: p.lex.pos}
	typ := p.takeType()
	if set.element = p.element(typ); set.element == noType {
		p.failAt(set.at, "the type of a defset must be a list, not %s", p.typeName(typ))
	}
	name := p.peekName("the name of the defset")
	p.freeGlobal(name)
	p.lex.next()
	p.expect(tokEqual, "after the name of the defset")
	if p.lex.tok != tokLBrace {
		p.expected("'{'")
	}
	p.defsets = append(p.defsets, set)
	p.block()
	p.defsets = p.defsets[:len(p.defsets)-1]
	p.room(uint64(len(set.members)))
	p.setGlobal(name, p.compose(opList, typ, set.members...))
}

func (p *parser) deftype() {
	p.lex.next()
	name := p.peekName("the name of the type")
	if p.aliases[name] != noType || p.classNamed[name] != nil {
		p.failHere("there is a type %q already", p.text(name))
	}
	p.lex.next()
	p.expect(tokEqual, "after the name of the type")
	at := p.lex.pos
	typ := p.takeType()
	if p.kind(typ) == kindRecord {
		p.failAt(at, "deftype cannot give another name to the class %s", p.typeName(typ))
	}
	p.aliases[name] = typ
	p.expect(tokSemi, "after the type")
}

// defvar reads a defvar, which may be in a record.
func (p *parser) defvar(r *Record) {
	p.lex.next()
	name := p.peekName("the name of the variable")
	switch {
	case len(p.scopes) == 0:
		p.freeGlobal(name)
	case p.isLocal(name):
		p.failHere("there is a variable %q here already", p.text(name))
	case r != nil && r.shape.find(name) >= 0:
		p.failHere("there is a field %q already", p.text(name))
	}
	p.lex.next()
	p.expect(tokEqual, "after the name of the variable")
	v := p.value(r, noType)
	p.expect(tokSemi, "after the value")
	if len(p.scopes) == 0 {
		p.setGlobal(name, v)
		return
	}
	s := &p.scopes[len(p.scopes)-1]
	if s.locals == nil {
		s.locals = map[val]val{}
	}
	s.locals[name] = v
}

func (p *parser) foreach() {
	l := &loop{at: p.lex.pos}
	p.lex.next()
	l.iterator = p.takeName("the name of the iterator")
	p.expect(tokEqual, "after the name of the iterator")
	l.list = p.foreachList()
	p.expect(tokIn, "after the list")
	p.loopBody(l, p.variable(iteratorVariable, l.iterator, p.element(p.typeOf(l.list))))
}

func (p *parser) foreachList() val {
	var numbers []uint32
	if at := p.lex.pos; p.accept(tokLBrace) {
		numbers = p.ranges()
		p.expect(tokRBrace, "after the ranges")
	} else {
		v := p.value(nil, noType)
		if v == unset {
			p.failAt(at, "foreach needs a list or a range, not ?")
		}
		if p.kind(p.typeOf(v)) == kindList {
			return v
		}
		numbers = p.rangeFrom(nil, v)
	}
	height := len(p.stack)
	for _, n := range numbers {
		p.push(p.intValue(int64(n)))
	}
	return p.collect(opList, p.listType(intType), height)
}

func (p *parser) loopBody(l *loop, iterator val) {
	p.enter(scope{bound: [2]val{iterator}})
	p.loops = append(p.loops, l)
	p.block()
	p.loops = p.loops[:len(p.loops)-1]
	p.leave()
	p.submit(entry{loop: l})
}

func (p *parser) ifStatement() {
	at := p.lex.pos
	p.lex.next()
	condition := p.value(nil, noType)
	p.expect(tokThen, "after the condition")
	typ := p.listType(bitType)
	once, never := p.compose(opList, typ, bit1), p.compose(opList, typ)
	p.loopBody(&loop{list: p.apply(site{}, opIf, typ, condition, once, never), at: at}, none)
	if p.accept(tokElse) {
		p.loopBody(&loop{list: p.apply(site{}, opIf, typ, condition, never, once), at: at}, none)
	}
}

func (p *parser) let() {
	p.lex.next()
	outer := len(p.lets)
	for more := true; more; more = p.accept(tokComma) {
		a := p.assignee(tokLess, tokGreater)
		a.value = p.value(nil, noType)
		p.lets = append(p.lets, a)
	}
	p.expect(tokIn, "or ',' after the value")
	if p.lex.tok == tokLBrace {
		p.enter(scope{})
		p.block()
		p.leave()
	} else {
		p.statement()
	}
	p.lets = p.lets[:outer]
}

// assignee reads an item of a let as far as its value. Ranges of bits stand between two marks.
func (p *parser) assignee(opening, closing token) assignment {
	a := assignment{at: p.lex.pos}
	a.name = p.takeName("the name of a field")
	if p.accept(opening) {
		a.bits = p.ranges()
		slices.Reverse(a.bits)
		p.expect(closing, "after the ranges")
	}
	p.expect(tokEqual, "after the name of the field")
	return a
}

func (p *parser) applyLets(r *Record) {
	p.work(4 * len(p.lets))
	for i := range p.lets {
		p.assign(r, &p.lets[i])
	}
}
