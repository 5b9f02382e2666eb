package llvmir

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

func (p *parser) atNumber() bool { return p.is(digit) || p.ch == '-' || p.ch == '+' }

// integer reads a number of a type of at most 64 bits, and extends it by its sign.
func (p *parser) integer(t *typ) int64 {
	start, width := p.at, t.bits()
	if p.ch == '-' {
		start++
	}
	n, end := p.digits(start)
	if p.ch == '-' {
		n = -n
	}
	if end == start || end-start > maxDigits || classes[p.byteAt(end)]&nameChar != 0 || n>>width != 0 && n != mir.SignExtend(n, width) {
		return mir.SignExtend(int64(p.wideInteger(t)[0]), width)
	}
	p.moveTo(end)
	return mir.SignExtend(n, width)
}

// wideInteger reads a number of any width, in words from the lowest up, extended by its sign to fill the last.
func (p *parser) wideInteger(t *typ) []uint64 {
	w, width := p.peekWord(), t.bits()
	n, ok := new(big.Int), false
	if digits, hex := strings.CutPrefix(w, "u0x"); len(w) <= maxIntBits {
		base := 10
		if hex {
			base = 16
		}
		_, ok = n.SetString(digits, base)
	}
	limit := new(big.Int).Lsh(big.NewInt(1), uint(width))
	half := new(big.Int).Rsh(limit, 1)
	if !ok || n.Cmp(limit) >= 0 || n.Sign() < 0 && n.CmpAbs(half) > 0 {
		p.expected("an integer that " + t.String() + " can hold")
	}
	if p.pass(w); n.Cmp(half) >= 0 {
		n.Sub(n, limit)
	}
	p.words = p.words[:0]
	mask := new(big.Int).SetUint64(math.MaxUint64)
	for range (width + 63) / 64 {
		p.words = append(p.words, limit.And(n, mask).Uint64())
		n.Rsh(n, 64)
	}
	return p.words
}

// literal reads a number of a scalar type, if one follows, as words from the lowest up. Any that are left out
// repeat the sign of the last.
func (p *parser) literal(t *typ) []uint64 {
	one := func(n uint64) []uint64 {
		p.words = append(p.words[:0], n)
		return p.words
	}
	switch number := p.atNumber(); {
	case t.kind == intKind && number && t.bits() <= 64:
		return one(uint64(p.integer(t)))
	case t.kind == intKind && (number || strings.HasPrefix(p.text[p.at:], "u0x")):
		return p.wideInteger(t)
	case t.kind == floatKind && number:
		low, high := p.floatBits(t)
		p.words = append(p.words[:0], low, high)
		return p.words
	case t == p.ptr && p.eatWord("null"), t == p.ints[1] && p.eatWord("false"):
		return one(0)
	case t == p.ints[1] && p.eatWord("true"):
		return one(math.MaxUint64)
	}
	return nil
}

// floatBits reads a floating-point number. As in LLVM, its type must hold it exactly.
func (p *parser) floatBits(t *typ) (low, high uint64) {
	end := p.span(p.at+1, nameChar)
	if p.byteAt(end) == '+' {
		end = p.span(end+1, nameChar)
	}
	w, ok := p.text[p.at:end], true
	hex := func(digits string) uint64 {
		n, err := strconv.ParseUint(digits, 16, 64)
		ok = ok && err == nil
		return n
	}
	switch {
	case t == p.extended && len(w) == 23 && strings.HasPrefix(w, "0xK"):
		low, high = hex(w[7:]), hex(w[3:7])
	case t == p.quad && len(w) == 35 && strings.HasPrefix(w, "0xL"):
		low, high = hex(w[3:19]), hex(w[19:])
	case t == p.half && len(w) == 7 && strings.HasPrefix(w, "0xH"):
		low = hex(w[3:])
	case t.bits() > 64:
		ok = false
	case strings.HasPrefix(w, "0x"):
		if low = hex(w[2:]); ok {
			low, ok = narrowDouble(low, t.bits())
		}
	default:
		v, err := strconv.ParseFloat(w, 64)
		low, ok = narrowDouble(math.Float64bits(v), t.bits())
		ok = ok && err == nil && strings.Contains(w, ".") && !strings.ContainsAny(w, "xX_")
	}
	if !ok {
		p.failf(p.at, "%s is not a constant that %s holds exactly, in a form that LLVM writes", shorten(w), t)
	}
	p.moveTo(end)
	return low, high
}

// narrowDouble converts the bits of a double to those of an IEEE float of some width, if nothing is lost. It
// keeps a signalling NaN as it is, which a conversion by the processor would not.
func narrowDouble(raw uint64, width int) (uint64, bool) {
	if width == 64 {
		return raw, true
	}
	fraction := 23
	if width == 16 {
		fraction = 10
	}
	top := 1<<(width-1-fraction) - 1 // the exponent of infinity
	sign, exponent, mantissa := raw>>63<<(width-1), int(raw>>52&0x7ff), raw&(1<<52-1)
	dropped := 52 - fraction
	switch biased := exponent - 1023 + top/2; {
	case raw<<1 == 0:
		return sign, true
	case exponent == 0x7ff:
		exponent = top
	case biased >= top || biased < -fraction:
		return 0, false
	case biased <= 0:
		exponent, mantissa, dropped = 0, mantissa|1<<52, dropped+1-biased
	default:
		exponent = biased
	}
	return sign | uint64(exponent)<<fraction | mantissa>>dropped, mantissa&(1<<dropped-1) == 0
}

// elements reads the brackets and types of a constant structure, array or vector, and has each read its values.
func (p *parser) elements(t *typ, each func(member *typ, i int64)) {
	opening, closing := "{", "}"
	switch {
	case t.kind == arrayKind:
		opening, closing = "[", "]"
	case t.kind == vectorKind:
		opening, closing = "<", ">"
	case t.packed:
		opening, closing = "<{", "}>"
	}
	at, n := p.at, int64(0)
	for i := range len(opening) {
		if !p.eat(opening[i]) {
			p.expected("a value of type " + t.String())
		}
	}
	p.enter()
	for more := p.ch != closing[0]; more; more = p.eat(',') {
		if n == t.members() {
			p.failf(p.at, "%s has only %d members", t, n)
		}
		p.expectType(t.member(n))
		each(t.member(n), n)
		n++
	}
	p.leave()
	for i := range len(closing) {
		p.expect(closing[i])
	}
	if n != t.members() {
		p.failf(at, "%s has %d members, not %d", t, t.members(), n)
	}
}

// byteString reads c"…", if it follows.
func (p *parser) byteString(t *typ) (string, bool) {
	at := p.at
	if p.ch != 'c' || p.byteAt(at+1) != '"' {
		return "", false
	}
	p.moveTo(at + 1)
	s := p.quoted()
	if t.kind != arrayKind || t.elem != p.ints[8] || t.count != int64(len(s)) {
		p.failf(at, "this string is [%d x i8], not %s", len(s), t)
	}
	return s, true
}

// splat reads the start of "splat (type value)", if it follows.
func (p *parser) splat(t *typ) bool {
	if t.kind != vectorKind || !p.eatWord("splat") {
		return false
	}
	p.expect('(')
	p.expectType(t.elem)
	return true
}
