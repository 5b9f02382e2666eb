package llvmir

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// walk follows the indices of a getelementptr.
type walk struct {
	t       *typ
	offset  int64 // what the constant ones add up to; it wraps, as addresses do
	started bool
}

// step takes an index, which is n if it is known, and returns how many bytes each unit of it stands for.
func (p *parser) step(w *walk, n int64, known bool, at int) (stride int64) {
	switch t := w.t; {
	case !w.started:
		w.started = true
	case t.kind == structKind:
		if !known || uint64(n) >= uint64(len(t.fields)) {
			p.failf(at, "an index into %s must be a constant below %d", t, len(t.fields))
		}
		w.t, w.offset = t.fields[n], w.offset+t.offsets[n]
		return 0
	case t.kind == arrayKind, t.kind == vectorKind && int64(t.elem.bits()) == 8*t.elem.size:
		w.t = t.elem
	default:
		p.failf(at, "%s has no elements that an index could address", t)
	}
	if known {
		w.offset += n * w.t.size
		return 0
	}
	return w.t.size
}

// elementFlags skips the promises that a getelementptr makes. They would not hold once its offsets are regrouped.
func (p *parser) elementFlags() {
	for p.eatWord("inbounds") || p.eatWord("nuw") || p.eatWord("nusw") {
	}
	if p.ch == 'i' && p.byteAt(p.at+1) == 'n' && p.eatWord("inrange") {
		p.skipGroup()
	}
}

func (p *parser) indexType() *typ {
	at := p.at
	t := p.valueType()
	if t.lane.kind != intKind {
		p.failf(at, "an index is an integer, not %s", t)
	}
	return t
}

// elementPointer reads a getelementptr. The constant part of the offset is added last, where an access can fold it.
func (b *body) elementPointer(isConstant bool) operand {
	b.elementFlags()
	b.open(isConstant)
	w := walk{t: b.sizedType()}
	b.expect(',')
	p := b.value(b.laneType(pointerKind))
	for b.more() {
		if isConstant {
			b.eatWord("inrange")
		}
		at := b.at
		t := b.indexType()
		if t.kind == intKind && t.bits() <= 64 && b.atNumber() {
			b.step(&w, b.integer(t), true, at)
			continue
		}
		index := b.value(t)
		if t.kind == vectorKind && p.t.kind != vectorKind {
			p.t = b.shaped(t, b.ptr)
			p.r = b.spread(p.t, p.r)
		}
		if t.kind == vectorKind && t.count != p.t.count {
			b.failf(at, "%s cannot be an index for %s", t, p.t)
		}
		n, known := b.constantOf(index.r)
		if stride := b.step(&w, n, known, at); stride != 0 {
			p.r = b.out.Binary(mir.GPtrAdd, p.r, b.scaled(index, stride, p.t))
		}
	}
	return operand{p.t, b.displaced(p, w.offset)}
}

// scaled returns an index times a stride, as an offset for pointers of type t.
func (b *body) scaled(index operand, stride int64, t *typ) mir.Reg {
	wide := b.shaped(index.t, b.address())
	r := b.out.Resize(mir.GSext, wide.low, index.r)
	if stride&(stride-1) != 0 {
		r = b.out.Binary(mir.GMul, r, b.every(wide, stride))
	} else if stride > 1 {
		r = b.out.Binary(mir.GShl, r, b.every(wide, int64(bits.TrailingZeros64(uint64(stride)))))
	}
	if index.t.kind != t.kind && t.kind == vectorKind {
		return b.spread(b.shaped(t, wide), r)
	}
	return r
}

func (b *body) displaced(p operand, offset int64) mir.Reg {
	if offset == 0 {
		return p.r
	}
	return b.out.Binary(mir.GPtrAdd, p.r, b.every(b.shaped(p.t, b.address()), offset))
}
