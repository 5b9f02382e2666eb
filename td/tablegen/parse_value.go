package tablegen

import "slices"

// value reads an expression, which may be in a record. The wanted type, if any, types empty lists and is
// checked by some operators; the caller still has to check the result.
func (p *parser) value(r *Record, want typeID) val { return p.expression(r, want, false) }

// expression is value, or if naming is set, reads a name or what follows a #. There a word that is not in an
// open scope stands for itself, and a '{' starts a body.
func (p *parser) expression(r *Record, want typeID, naming bool) val {
	p.nest()
	start, outer := p.lex.pos, p.at
	p.at = start
	v := p.primary(r, want, naming)
	if v == lost && (start != p.initializer || p.lex.tok != tokSemi) {
		p.failLost(p.lex.pos)
	}
	for {
		switch tok := p.lex.tok; {
		case tok == tokLBrace && !naming:
			v = p.bitSelection(v)
		case tok == tokLSquare:
			v = p.subscript(r, v, start)
		case tok == tokDot:
			v = p.fieldAccess(r, v)
		case tok == tokPaste:
			v = p.paste(r, v, want)
		default:
			p.nesting--
			p.at = outer
			return v
		}
	}
}

func (p *parser) primary(r *Record, want typeID, naming bool) val {
	var v val
	switch l := p.lex; l.tok {
	case tokID:
		return p.word(r, naming)
	case tokBang:
		return p.operation(r, want)
	case tokString:
		return p.stringLiteral()
	case tokLBrace:
		return p.bitsLiteral(r)
	case tokLSquare:
		return p.listLiteral(r, want)
	case tokLParen:
		return p.dagLiteral(r)
	case tokTrue, tokFalse:
		v = intOfBool(l.tok == tokTrue)
	case tokInt:
		v = p.intValue(l.num)
	case tokBinary:
		v = p.binaryLiteral()
	case tokCode:
		v = p.codeIf(true, p.stringValue(l.text))
	case tokQuestion:
		v = unset
	default:
		p.expected("a value")
	}
	p.lex.next()
	return v
}

// word reads a value that starts with a name.
func (p *parser) word(r *Record, naming bool) val {
	name, at := p.symbol(), p.lex.pos
	p.lex.next()
	switch p.lex.tok {
	case tokEqual: // it names an argument
		return name
	case tokLess:
		class := p.class(name, at)
		return p.instanceOf(class, p.typedArguments(class.template, r), at)
	}
	if v := p.scoped(name); v != none {
		return v
	}
	if naming {
		return name
	}
	if v := p.global(name); v != none {
		return v
	}
	if r == nil || r.name != name || r.template != nil || p.multiclass != nil {
		p.unknownName(name, at)
	}
	return p.compose(opCast, p.typeOfRecord(r), name) // the def itself, which does not exist yet
}

// binaryLiteral returns the bits of a 0b… token. Beyond the 64th, llvm-tblgen repeats the first.
func (p *parser) binaryLiteral() val {
	typ, height := p.bitsType(p.lex.width), len(p.stack)
	for i := range p.lex.width {
		p.push(bitValue(p.lex.num>>(i&63)&1 != 0))
	}
	return p.collect(opBits, typ, height)
}

func (p *parser) stringLiteral() val {
	first := p.lex.text
	if p.lex.next(); p.lex.tok != tokString {
		return p.stringValue(first)
	}
	text := append(p.bytes[:0], first...)
	for ; p.lex.tok == tokString; p.lex.next() {
		text = append(text, p.lex.text...)
		p.roomForText(int64(len(text)))
	}
	return p.builtString(text)
}

// pushValues reads values between commas, unless the closing token comes first, and then takes that.
func (p *parser) pushValues(r *Record, want typeID, closing token) {
	height := len(p.stack)
	for more := p.lex.tok != closing; more; more = p.accept(tokComma) && p.lex.tok != tokRSquare {
		p.push(p.value(r, want))
		p.room(uint64(len(p.stack) - height))
	}
	p.expect(closing, "or ',' after the element")
}

func (p *parser) bitsLiteral(r *Record) val {
	at, height := p.lex.pos, len(p.stack)
	p.lex.next()
	p.pushValues(r, noType, tokRBrace)
	parts := p.stack[height:]
	start := len(p.stack)
	for _, v := range slices.Backward(parts) {
		if t := p.types[p.typeOf(v)]; t.kind == kindBits && (p.is(v, opBits) || p.is(v, opVar)) {
			for i := range t.size {
				p.push(p.bitOf(v, i))
			}
		} else if b := p.cast(v, bitType); b != none {
			p.push(b)
		} else {
			p.failAt(at, "cannot make a bit of %s", p.describe(v))
		}
		p.bitsType(len(p.stack) - start)
	}
	v := p.collect(opBits, p.bitsType(len(p.stack)-start), start)
	p.stack = p.stack[:height]
	return v
}

func (p *parser) listLiteral(r *Record, want typeID) val {
	p.lex.next()
	wanted, height := p.element(want), len(p.stack)
	if want != noType && wanted == noType {
		p.failHere("expected a value of type %s, found a list", p.typeName(want))
	}
	p.pushValues(r, wanted, tokRSquare)
	stated := noType
	if p.accept(tokLess) {
		stated = p.takeType()
		p.expect(tokGreater, "after the type of the elements")
	}
	element := p.commonType(p.stack[height:], "the elements of this list")
	for _, required := range [...]typeID{stated, wanted} {
		if element != noType && required != noType && !p.convertible(element, required) {
			p.failHere("expected a list of %s, found one of %s", p.typeName(required), p.typeName(element))
		}
		if required != noType && (element == noType || required == stated) {
			element = required
		}
	}
	if element == noType {
		p.failHere("the type of this list is not known; state it, as in []<int>")
	}
	return p.collect(opList, p.listType(element), height)
}

// commonType returns a type for all of some values, or noType if none of them has a type.
func (p *parser) commonType(values []val, what string) typeID {
	common := noType
	for _, v := range values {
		switch t := p.typeOf(v); {
		case common == noType:
			common = t
		case t != noType:
			joined := p.join(common, t)
			if joined == noType {
				p.failHere("%s have no common type: one is %s, and one %s", what, p.typeName(common), p.typeName(t))
			}
			common = joined
		}
	}
	return common
}

func (p *parser) dagLiteral(r *Record) val {
	p.lex.next()
	if l := p.lex; l.tok != tokID && l.tok != tokQuestion && l.tok != tokLSquare &&
		(l.tok != tokBang || l.text != operatorNames[opCast] && l.text != operatorNames[opGetDagOp]) {
		p.expected("the operator of a dag: a name, ?, a list, !cast or !getdagop")
	}
	var d dagParts
	d.operator = p.value(r, noType)
	d.name = p.dagName()
	height := len(p.stack)
	var names [16]val
	d.names = names[:0]
	for more := p.lex.tok != tokRParen; more; more = p.accept(tokComma) {
		if p.lex.tok == tokVarName {
			p.push(unset)
			d.names = append(d.names, p.symbol())
			p.lex.next()
		} else {
			p.push(p.value(r, noType))
			d.names = append(d.names, p.dagName())
		}
		p.room(uint64(len(d.names)))
	}
	p.expect(tokRParen, "or ',' after the dag's argument")
	d.args = p.stack[height:]
	v := p.dagValue(d)
	p.stack = p.stack[:height]
	return v
}

// dagName reads :$name, if that comes next.
func (p *parser) dagName() val {
	if !p.accept(tokColon) {
		return none
	}
	if p.lex.tok != tokVarName {
		p.expected("a $name after ':'")
	}
	name := p.symbol()
	p.lex.next()
	return name
}
