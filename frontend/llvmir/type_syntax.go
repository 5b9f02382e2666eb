package llvmir

import (
	"math"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// typ reads a type. The parameters that would make it a function's type are the caller's to read.
func (p *parser) typ() *typ {
	var t *typ
	if p.ch == 'i' {
		if bits, end := p.digits(p.at + 1); uint64(bits-1) < 128 && end-p.at <= 4 && classes[p.byteAt(end)]&nameChar == 0 {
			t = p.ints[bits]
			p.moveTo(end)
		}
	} else if strings.HasPrefix(p.text[p.at:], "ptr") && classes[p.byteAt(p.at+3)]&nameChar == 0 {
		p.pass("ptr")
		if t = p.ptr; p.ch == 'a' {
			p.addressSpace()
		}
	}
	if t == nil {
		t = p.otherType()
	}
	if p.ch == '*' {
		p.typedPointer()
	}
	return t
}

func (p *parser) typedPointer() {
	p.failf(p.at, "typed pointers are not supported; use clang 15 or later, or give clang 14 -mllvm -opaque-pointers")
}

func (p *parser) addressSpace() {
	if at := p.at; p.eatWord("addrspace") {
		p.expect('(')
		if p.number(mir.MaxAddrSpace, "an address space") != 0 {
			p.unsupported(at, "an addrspace other than 0")
		}
		p.expect(')')
	}
}

func (p *parser) otherType() *typ {
	at := p.at
	switch p.ch {
	case '%':
		return p.namedType()
	case '{':
		return p.literalStruct(0)
	case '[':
		p.expect('[')
		count := p.number(math.MaxInt64-1, "the length of an array")
		p.expectWord("x")
		elem := p.memberType()
		p.expect(']')
		return p.intern(arrayKind, count, elem)
	case '<':
		if p.expect('<'); p.ch != '{' {
			return p.vectorType(at)
		}
		t := p.literalStruct(1)
		p.expect('>')
		return t
	}
	t := p.wordType(p.peekWord())
	p.word()
	return t
}

func (p *parser) wordType(w string) *typ {
	for _, t := range [...]*typ{p.void, p.double, p.float, p.metadata, p.extended, p.quad, p.half, p.label} {
		if w == t.name {
			return t
		}
	}
	switch w {
	case "bfloat", "ppc_fp128", "x86_mmx", "x86_amx", "token", "target":
		p.unsupported(p.at, "the type "+w)
	}
	bits, end := p.digits(p.at + 1)
	if p.ch != 'i' || len(w) == 1 || end != p.at+len(w) {
		p.expected("a type")
	}
	if bits < 1 || bits > maxIntBits || len(w) > maxDigits {
		p.failf(p.at, "an integer has from 1 to %d bits", maxIntBits)
	}
	if int(bits) < len(p.ints) {
		return p.ints[bits]
	}
	return p.intern(intKind, bits)
}

func (p *parser) namedType() *typ {
	at := p.at
	name := p.name(at + 1)
	t := p.file.named[name]
	if t == nil {
		if p.types != &p.file.types {
			p.failf(at, "the type %s is never defined", shorten(p.spelling(at)))
		}
		t = p.newType(typ{kind: structKind, opaque: true, name: p.spelling(at)})
		p.file.named[name], p.file.awaited[t] = t, at
	}
	return t
}

func (p *parser) memberType() *typ {
	at := p.at
	p.enter()
	t := p.typ()
	p.leave()
	if p.ch == '(' {
		p.signature()
	}
	if t.kind < intKind {
		p.failf(at, "%s cannot be a part of another type", t)
	}
	return t
}

func (p *parser) vectorType(at int) *typ {
	if p.peekWord() == "vscale" {
		p.unsupported(at, "a scalable vector (vscale)")
	}
	count := p.number(maxLanes, "the number of lanes")
	p.expectWord("x")
	elem := p.memberType()
	p.expect('>')
	return p.vectorOf(count, elem, at)
}

func (p *parser) vectorOf(count int64, elem *typ, at int) *typ {
	switch {
	case count == 0 || elem.kind > pointerKind:
		p.failf(at, "a vector holds one or more integers, floats or pointers")
	case count*int64(elem.bits()) > mir.MaxBits:
		p.failf(at, "a vector can have at most %d bits", mir.MaxBits)
	}
	return p.intern(vectorKind, count, elem)
}

func (p *parser) literalStruct(packed int64) *typ {
	mark := len(p.fields)
	p.fieldTypes()
	t := p.intern(structKind, packed, p.fields[mark:]...)
	p.fields = p.fields[:mark]
	return t
}

// fieldTypes pushes the types between braces on p.fields.
func (p *parser) fieldTypes() {
	p.expect('{')
	for more := p.ch != '}'; more; more = p.eat(',') {
		t := p.memberType()
		p.fields = append(p.fields, t)
	}
	p.expect('}')
}

// signature reads the parameters of a function's type. They stay valid until the next type is read.
func (p *parser) signature() (params []*typ, variadic bool) {
	mark := len(p.fields)
	p.enter()
	p.expect('(')
	for more := p.ch != ')'; more && !variadic; more = p.eat(',') {
		if variadic = p.eatWord("..."); !variadic {
			t := p.typ()
			if p.ch == '(' {
				p.signature()
			}
			p.fields = append(p.fields, t)
		}
	}
	p.expect(')')
	p.leave()
	if p.ch == '*' {
		p.typedPointer()
	}
	params, p.fields = p.fields[mark:], p.fields[:mark]
	return params, variadic
}

// sizedType reads a type that memory can hold.
func (p *parser) sizedType() *typ {
	at := p.at
	t := p.typ()
	if t.state != laidOut {
		p.needSize(t, at)
	}
	return t
}

// valueType reads a type that registers can hold.
func (p *parser) valueType() *typ {
	at := p.at
	t := p.typ()
	if t.state != laidOut || t.leaves > maxMembers {
		p.needValue(t, at)
	}
	return t
}

func (p *parser) needValue(t *typ, at int) {
	if p.needSize(t, at); t.leaves > maxMembers {
		p.failf(at, "a structure or array that is a value can have at most %d members; copy this one with llvm.memcpy", maxMembers)
	}
}

// expectType reads a type that must be t.
func (p *parser) expectType(t *typ) {
	at := p.at
	if got := p.typ(); got != t {
		p.failf(at, "expected %s, not %s", t, got)
	}
}
