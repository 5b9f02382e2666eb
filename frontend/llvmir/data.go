package llvmir

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// image is the contents of a variable, up to its last byte that is not zero.
type image struct {
	data   []byte
	fixups []mir.Fixup
}

// room returns n bytes of the image.
func (r *reader) room(offset int64, n int) []byte {
	if grow := offset + int64(n) - int64(len(r.image.data)); grow > 0 {
		if r.stored+offset+int64(n) > maxPadding+int64(len(r.text)) {
			r.failf(r.at, "initializers can hold at most %d MiB more than their text, not counting the zeros at the end of each", maxPadding>>20)
		}
		r.image.data = append(r.image.data, make([]byte, grow)...)
	}
	return r.image.data[offset:][:n]
}

// initializer reads a constant into the image.
func (r *reader) initializer(t *typ, offset int64) {
	at := r.at
	if words := r.literal(t); words != nil {
		r.storeWords(t, offset, words...)
		return
	}
	if r.eatWord("zeroinitializer") || r.eatWord("undef") || r.eatWord("poison") {
		return
	}
	if s, ok := r.byteString(t); ok {
		if s = strings.TrimRight(s, "\x00"); s != "" {
			copy(r.room(offset, len(s)), s)
		}
		return
	}
	switch {
	case t.kind == vectorKind && t.elem.bits()%8 != 0:
		r.unsupported(at, "an initializer of type "+t.String())
	case r.splat(t):
		start := r.at
		for i := range t.count {
			r.moveTo(start)
			r.initializer(t.elem, offset+t.offset(i))
		}
		r.expect(')')
	case t.kind >= vectorKind:
		r.elements(t, func(member *typ, i int64) { r.initializer(member, offset+t.offset(i)) })
	default:
		switch d, width := r.datum(t), t.bits(); {
		case d.to == 0 && d.minus == 0:
			r.storeWords(t, offset, uint64(d.n))
		case d.to == 0 || width < 8 || !pow2.Is(width):
			r.notForLinker(at)
		default:
			r.image.fixups = append(r.image.fixups, mir.Fixup{Offset: offset, Bytes: width / 8, To: d.to, Minus: d.minus, Addend: d.n})
		}
	}
}

func (r *reader) storeWords(t *typ, offset int64, words ...uint64) {
	if len(words) == 1 && words[0] == 0 || len(words) == 2 && words[0]|words[1] == 0 {
		return
	}
	bytes := r.room(offset, (t.bits()+7)/8)
	for i := range bytes {
		bytes[i] = byte(words[i/8] >> (i % 8 * 8))
	}
	bytes[len(bytes)-1] &= 0xff >> (-t.bits() & 7)
}

func (r *reader) notForLinker(at int) {
	r.failf(at, "this constant expression is not supported in an initializer, which can hold an address, or a difference of two, plus a number")
}

// datum is what a linker can work out: a number, plus one address and less another.
type datum struct {
	n         int64
	to, minus mir.GlobalID
}

func (d datum) isNumber() bool { return d.to == 0 && d.minus == 0 }

// datum reads a constant of a scalar type of at most 64 bits.
func (r *reader) datum(t *typ) (d datum) {
	at := r.at
	if t.kind > pointerKind || t.kind < intKind || t.bits() > 64 {
		r.notForLinker(at)
	}
	if words := r.literal(t); words != nil {
		return datum{n: int64(words[0])}
	}
	if r.ch == '@' && t == r.ptr {
		s := r.mention()
		if s.id == 0 {
			r.failf(at, "%s has no address", shorten(s.text))
		}
		return datum{to: s.id}
	}
	r.enter()
	switch w := r.word(); {
	case w == "zeroinitializer" || w == "undef" || w == "poison":
	case t == r.ptr && w == blockAddress:
		d.to = r.blockAddress()
	case t == r.ptr && (w == "dso_local_equivalent" || w == "no_cfi"):
		d = r.datum(t)
	case t == r.ptr && w == "getelementptr":
		d = r.datumElement()
	case castOpcode(w) != 0:
		d = r.datumCast(t, castOpcode(w), at)
	case t.kind == intKind && binaryOpcode(w) != 0:
		d = r.datumBinary(t, binaryOpcode(w), at)
	case r.ch == '(' || w == "icmp" || w == "fcmp":
		r.notForLinker(at)
	default:
		r.moveTo(at)
		r.expected("a value of type " + t.String())
	}
	r.leave()
	d.n = mir.SignExtend(d.n, t.bits())
	return d
}

func (r *reader) datumCast(t *typ, op mir.Opcode, at int) datum {
	r.expect('(')
	from := r.typ()
	d := r.datum(from)
	r.expectWord("to")
	r.expectType(t)
	r.expect(')')
	r.checkCast(op, from, t, at)
	widens := t.bits() > from.bits()
	switch {
	case op != mir.GBitcast && (t.kind == floatKind || from.kind == floatKind), widens && !d.isNumber():
		r.notForLinker(at)
	case widens && op != mir.GSext:
		d.n &= 1<<from.bits() - 1
	}
	return d
}

func (r *reader) datumBinary(t *typ, op mir.Opcode, at int) datum {
	r.flags()
	r.expect('(')
	r.expectType(t)
	x := r.datum(t)
	r.expect(',')
	r.expectType(t)
	y := r.datum(t)
	r.expect(')')
	if op == mir.GSub {
		op, y = mir.GAdd, datum{-y.n, y.minus, y.to}
	}
	switch numbers := x.isNumber() && y.isNumber(); {
	case op == mir.GAdd:
		if x.to == y.minus {
			x.to, y.minus = 0, 0
		}
		if x.minus == y.to {
			x.minus, y.to = 0, 0
		}
		if min(x.to, y.to) == 0 && min(x.minus, y.minus) == 0 {
			return datum{x.n + y.n, x.to + y.to, x.minus + y.minus}
		}
	case numbers && op == mir.GMul:
		return datum{n: x.n * y.n}
	case numbers && op == mir.GXor:
		return datum{n: x.n ^ y.n}
	}
	r.notForLinker(at)
	return datum{}
}

func (r *reader) datumElement() datum {
	r.elementFlags()
	r.expect('(')
	w := walk{t: r.sizedType()}
	r.expect(',')
	r.expectType(r.ptr)
	d := r.datum(r.ptr)
	for r.eat(',') {
		r.eatWord("inrange")
		at := r.at
		t := r.indexType()
		index := r.datum(t)
		if !index.isNumber() {
			r.notForLinker(at)
		}
		r.step(&w, index.n, true, at)
	}
	r.expect(')')
	d.n += w.offset
	return d
}
