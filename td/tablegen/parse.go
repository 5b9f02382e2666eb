package tablegen

import (
	"iter"
	"maps"
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
)

// parser reads a file and evaluates it as it goes: there is no syntax tree.
type parser struct {
	*evaluator
	lex         *lexer
	warnUnused  bool
	nesting     int
	initializer pos // where the value in the last declaration of a field starts

	symbolValues []val // the opString of each of the lexer's symbols, once needed
	nameWord     val   // "NAME"

	globals      map[val]val // those of defvar and defset
	aliases      map[val]typeID
	multiclasses map[val]*multiclass

	scopes     []scope
	lets       []assignment
	loops      []*loop
	multiclass *multiclass // the one that is being read
	arguments  []argument  // those that are being gathered
}

// scope is a region in which names mean something. They are looked for in the order of its fields.
type scope struct {
	locals   map[val]val // those of defvar
	bound    [2]val      // the variables of a foreach or an operator
	record   *Record     // whose fields are in scope
	template *template   // whose arguments are in scope
}

func newParser(l *lexer, o Options) *parser {
	p := &parser{
		evaluator: newEvaluator(l.src, o.Notes), lex: l, warnUnused: o.Notes != nil && !o.NoWarnOnUnusedTemplateArgs,
		globals: map[val]val{}, aliases: map[val]typeID{}, multiclasses: map[val]*multiclass{},
	}
	p.nameWord = p.stringValue("NAME")
	return p
}

func (p *parser) file() {
	p.lex.next()
	p.statements()
	if p.lex.tok != tokEOF {
		p.expected("a statement, such as class, def or let")
	}
	p.settleLineages()
}

// failHere blames the next token.
func (p *parser) failHere(format string, args ...any) { p.failAt(p.lex.pos, format, args...) }

func (p *parser) found() string {
	switch p.lex.tok {
	case tokID:
		return "the name " + p.show(p.symbol())
	case tokBang:
		return "!" + p.lex.text
	default:
		return p.lex.tok.String()
	}
}

func (p *parser) expected(what string) { p.failHere("expected %s, found %s", what, p.found()) }

func (p *parser) accept(t token) bool {
	if p.lex.tok != t {
		return false
	}
	p.lex.next()
	return true
}

// expect takes a token that must come next. The purpose completes "expected ';' …".
func (p *parser) expect(t token, purpose string) {
	if !p.accept(t) {
		p.expected(t.String() + " " + purpose)
	}
}

// symbol returns the name in the next token, which is a tokID or tokVarName.
func (p *parser) symbol() val {
	i := int(p.lex.sym)
	if i >= len(p.symbolValues) {
		p.symbolValues = append(p.symbolValues, make([]val, i+256)...)
	}
	if p.symbolValues[i] == none {
		p.symbolValues[i] = p.stringValue(p.lex.text)
	}
	return p.symbolValues[i]
}

// peekName returns the name that must come next, without taking it.
func (p *parser) peekName(what string) val {
	if p.lex.tok != tokID {
		p.expected(what)
	}
	return p.symbol()
}

func (p *parser) takeName(what string) val {
	name := p.peekName(what)
	p.lex.next()
	return name
}

// nest is paired with a decrement of p.nesting.
func (p *parser) nest() {
	if len(p.stack) > maxWaiting {
		p.tooDeep()
	}
	if p.nesting++; p.nesting > maxNesting {
		p.failHere("this nests more than %d deep, which is the limit", maxNesting)
	}
}

func (p *parser) enter(s scope) { p.scopes = append(p.scopes, s) }

func (p *parser) leave() { p.scopes = p.scopes[:len(p.scopes)-1] }

// isLocal reports whether the innermost scope has a defvar of a name.
func (p *parser) isLocal(name val) bool {
	return len(p.scopes) > 0 && p.scopes[len(p.scopes)-1].locals[name] != none
}

// scoped returns what a name means in the open scopes, or none.
func (p *parser) scoped(name val) val {
	for i := len(p.scopes) - 1; i >= 0; i-- {
		s := &p.scopes[i]
		if s.locals != nil && s.locals[name] != none {
			return s.locals[name]
		}
		if v := p.boundIn(s, name); v != none {
			return v
		}
		if s.record != nil {
			if at := s.record.shape.find(name); at >= 0 {
				return p.variable(fieldVariable, name, s.record.shape.fields[at].typ)
			}
		}
		if t := s.template; t != nil {
			if at := t.find(name); at >= 0 && !p.isBound(s.record, name) {
				t.parameters[at].used = true
				return t.parameters[at].variable
			}
			if name == p.nameWord && !p.isBound(s.record, name) {
				return t.implicit
			}
		}
	}
	return none
}

func (p *parser) boundIn(s *scope, name val) val {
	for _, v := range s.bound {
		if v != none && p.node(v).arg[0] == name {
			return v
		}
	}
	return none
}

// isBound reports whether an operator that is being read binds a name in some record.
func (p *parser) isBound(r *Record, name val) bool {
	for i := len(p.scopes) - 1; r != nil && i >= 0; i-- {
		if s := &p.scopes[i]; s.record == r && p.boundIn(s, name) != none {
			return true
		}
	}
	return false
}

// global returns the def or global variable of a name, or none.
func (p *parser) global(name val) val {
	if r := p.spelling(name).def; r != nil {
		return p.defValue(r)
	}
	return p.globals[name]
}

// texts yields the texts of some strings.
func (p *parser) texts(names ...iter.Seq[val]) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, some := range names {
			for name := range some {
				if !yield(p.text(name)) {
					return
				}
			}
		}
	}
}

// unknownName fails for a name that has no value.
func (p *parser) unknownName(name val, at pos) {
	known := slices.AppendSeq(slices.Collect(p.defNames), p.texts(maps.Keys(p.globals)))
	for _, s := range p.scopes {
		known = slices.AppendSeq(known, p.texts(maps.Keys(s.locals)))
		for _, v := range s.bound {
			known = append(known, Value{p.store, v}.String())
		}
		if s.record != nil {
			known = slices.AppendSeq(known, p.fieldNames(s.record))
		}
		if s.template != nil {
			known = slices.AppendSeq(known, p.texts(s.template.shortNames))
		}
	}
	fault := diag.Unknown(p.src.at(at), "name", p.text(name), slices.Values(known))
	if p.classNamed[name] != nil {
		fault.Note("it is a class; " + p.text(name) + "<> makes a def of it")
	}
	diag.Throw(fault)
}

func (t *template) shortNames(yield func(val) bool) {
	for i := range t.parameters {
		if !yield(t.parameters[i].short) {
			return
		}
	}
}

// class returns the class of a name that is written at some place.
func (p *parser) class(name val, at pos) *Record {
	class := p.classNamed[name]
	if class == nil {
		fault := diag.Unknown(p.src.at(at), "class", p.text(name), p.texts(maps.Keys(p.classNamed), maps.Keys(p.aliases)))
		if p.multiclasses[name] != nil {
			fault.Note("it is a multiclass, which only defm can use")
		}
		diag.Throw(fault)
	}
	return class
}

func (p *parser) takeClass() *Record {
	class := p.class(p.peekName("the name of a class"), p.lex.pos)
	p.lex.next()
	return class
}

func (p *parser) takeMulticlass() *multiclass {
	name := p.peekName("the name of a multiclass")
	m := p.multiclasses[name]
	if m == nil {
		fault := diag.Unknown(p.src.at(p.lex.pos), "multiclass", p.text(name), p.texts(maps.Keys(p.multiclasses)))
		if p.classNamed[name] != nil {
			fault.Note("it is a class, which def can use, or defm after its multiclasses")
		}
		diag.Throw(fault)
	}
	p.lex.next()
	return m
}

var simpleTypes = [...]typeID{tokBit: bitType, tokIntType: intType, tokStringType: stringType, tokCodeType: stringType, tokDag: dagType}

func (p *parser) takeType() typeID {
	switch tok := p.lex.tok; tok {
	case tokBit, tokIntType, tokStringType, tokCodeType, tokDag:
		p.lex.next()
		return simpleTypes[tok]
	case tokID:
		if t := p.aliases[p.symbol()]; t != noType {
			p.lex.next()
			return t
		}
		return p.classType(p.takeClass())
	case tokBits:
		p.lex.next()
		p.expect(tokLess, "after bits")
		if p.lex.tok != tokInt {
			p.expected("the number of bits")
		}
		width := p.lex.num
		if uint64(width) > maxBits {
			p.failHere("bits has a width of 0 to %d, not %d", maxBits, width)
		}
		p.lex.next()
		p.expect(tokGreater, "after the number of bits")
		return p.bitsType(int(width))
	case tokList:
		p.nest()
		p.lex.next()
		p.expect(tokLess, "after list")
		element := p.takeType()
		p.expect(tokGreater, "after the type of the elements")
		p.nesting--
		return p.listType(element)
	}
	p.expected("a type")
	return noType
}
