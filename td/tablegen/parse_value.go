package tablegen

import (
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
)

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

// ranges reads numbers and ranges of them, between commas.
func (p *parser) ranges() []uint32 {
	var numbers []uint32
	for more := true; more; more = p.accept(tokComma) {
		numbers = p.rangeFrom(numbers, p.value(nil, noType))
	}
	return numbers
}

// rangeFrom reads the rest of a range, if any, and appends its numbers. Like llvm-tblgen it keeps 32 bits of each.
func (p *parser) rangeFrom(numbers []uint32, start val) []uint32 {
	first := p.rangeBound(start)
	last := first
	if p.accept(tokEllipsis) || p.accept(tokMinus) {
		last = p.rangeBound(p.value(nil, noType))
	} else if negated := p.lex.num; p.accept(tokInt) { // 3-5 is the tokens 3 and -5
		last = p.rangeBound(p.intValue(-negated))
	}
	step := int64(1)
	if last < first {
		step = -1
	}
	count := uint64((last-first)*step) + 1
	p.room(uint64(len(numbers)) + count)
	p.allot(4 * int(count))
	for i := range int64(count) {
		numbers = append(numbers, uint32(first+i*step))
	}
	return numbers
}

func (p *parser) rangeBound(v val) int64 {
	if !p.is(v, opInt) {
		p.failHere("a range needs an int that is known here, not %s", p.describe(v))
	}
	if p.integer(v) < 0 {
		p.failHere("a range cannot have the negative number %d", p.integer(v))
	}
	return p.integer(v)
}

// bitSelection reads the {ranges} after a value.
func (p *parser) bitSelection(v val) val {
	at, height := p.lex.pos, len(p.stack)
	p.lex.next()
	indices, width := p.ranges(), 64
	if t := p.types[p.typeOf(v)]; t.kind == kindBits {
		width = t.size
	} else if !p.is(v, opInt) {
		p.failAt(at, "cannot take bits from %s", p.describe(v))
	}
	typ := p.bitsType(len(indices))
	for _, i := range slices.Backward(indices) {
		if i >= uint32(width) {
			p.failAt(at, "there is no bit %d in %s", i, p.describe(v))
		}
		p.push(p.bitOf(v, int(i)))
	}
	p.expect(tokRBrace, "or ',' after the range")
	return p.collect(opBits, typ, height)
}

// subscript reads the [indices] after a list, which starts at some place. One index without a comma selects an
// element, and anything else a list.
func (p *parser) subscript(r *Record, list val, start pos) val {
	typ := p.typeOf(list)
	if p.kind(typ) != kindList {
		p.failAt(start, "cannot take elements from %s", p.describe(list))
	}
	p.lex.next()
	ints, height := p.listType(intType), len(p.stack)
	indices, single := none, true
	extend := func(more val) {
		if indices != none {
			more = p.apply(site{}, opListConcat, ints, indices, more)
		}
		indices = more
	}
	flush := func() {
		if len(p.stack) > height {
			extend(p.collect(opList, ints, height))
		}
	}
	for more := true; more; more = p.accept(tokComma) && p.lex.tok != tokRSquare {
		at := p.lex.pos
		switch index := p.index(r); p.typeOf(index) {
		case intType:
			p.push(index)
		case ints:
			flush()
			extend(index)
		default:
			p.failAt(at, "an index must be an int or a list<int>, not %s", p.describe(index))
		}
		single = single && indices == none && p.lex.tok != tokComma
	}
	if single {
		list = p.apply(site{record: r}, opElement, p.element(typ), list, p.stack[height])
		p.stack = p.stack[:height]
	} else {
		flush()
		list = p.apply(site{record: r}, opSlice, typ, list, indices)
	}
	p.expect(tokRSquare, "or ',' after the index")
	return list
}

// index reads a value, or a range of two ints, which need not be known yet.
func (p *parser) index(r *Record) val {
	firstAt := p.lex.pos
	first := p.value(r, noType)
	var last val
	bound := func(v val, at pos) {
		if p.typeOf(v) != intType {
			p.failAt(at, "a range needs an int, not %s", p.describe(v))
		}
	}
	switch {
	case p.accept(tokEllipsis) || p.accept(tokMinus):
		at := p.lex.pos
		last = p.value(r, noType)
		bound(last, at)
	case p.lex.tok == tokInt:
		last = p.intValue(p.rangeBound(p.intValue(-p.lex.num)))
		p.lex.next()
	default:
		return first
	}
	bound(first, firstAt)
	return p.apply(site{record: r}, opInterval, p.listType(intType), first, last)
}

func (p *parser) fieldAccess(r *Record, v val) val {
	p.lex.next()
	name := p.peekName("the name of a field after '.'")
	typ := p.fieldType(v, name)
	if typ == noType {
		p.failHere("there is no field %q in %s%s", p.text(name), p.describe(v), diag.Suggest(p.text(name), p.fieldNames(p.fieldHolders(v)...)))
	}
	v = p.fieldOf(v, name, typ, r)
	p.lex.next()
	return v
}

// paste reads a # and what follows, which may be nothing. It joins lists as lists, and all else as strings.
func (p *parser) paste(r *Record, left val, want typeID) val {
	at, typ := p.lex.pos, p.typeOf(left)
	if p.kind(typ) == kindList {
		if p.lex.next(); p.startsBody() {
			return left
		}
		return p.apply(site{}, opListConcat, typ, left, p.value(r, want))
	}
	left = p.pasted(r, left, at)
	p.lex.next()
	if p.startsBody() {
		return p.apply(site{}, opStrConcat, stringType, left, p.stringValue(""))
	}
	return p.apply(site{}, opStrConcat, stringType, left, p.pasted(r, p.expression(r, noType, true), at))
}

func (p *parser) pasted(r *Record, v val, at pos) val {
	if v == unset {
		p.failAt(at, "cannot paste ?")
	}
	if p.typeOf(v) == stringType {
		return v
	}
	return p.apply(site{record: r}, opCast, stringType, v)
}
