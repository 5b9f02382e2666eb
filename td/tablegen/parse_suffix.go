package tablegen

import (
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
)

// What can follow a value: a selection of bits, a subscript, a field, or a paste.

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
