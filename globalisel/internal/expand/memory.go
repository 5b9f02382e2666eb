package expand

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/pow2"
)

// With more stores than these, a call is smaller and about as fast; a G_MEMCPY_INLINE becomes a loop.
const (
	mostStores       = 8
	mostInlineStores = 32
)

// piece is one access, in bytes.
type piece struct{ offset, size int64 }

// transfer is a G_MEMCPY, G_MEMCPY_INLINE, G_MEMMOVE or G_MEMSET.
type transfer struct {
	to, from    mir.Reg
	store, load mir.Mem
}

func (e *expansion) memory() bool {
	t := transfer{e.reg(0), e.reg(1), e.side(mir.MemStore, e.reg(0)), e.side(mir.MemLoad, e.reg(1))}
	volatile, inline := (t.store.Flags|t.load.Flags)&mir.MemVolatile != 0, e.op == mir.GMemcpyInline
	if volatile && !inline {
		return false
	}
	var room [mostInlineStores]piece
	pieces, align := room[:0:mostStores], min(t.store.Align, t.load.Align)
	if inline {
		pieces = room[:0]
	} else if e.op == mir.GMemset {
		align = t.store.Align
	}
	size, ok := cursor.ConstantOf(e.F, e.reg(2))
	if ok = ok && size >= 0; ok {
		pieces, ok = e.cut(pieces, size, int64(align), !volatile)
	}
	switch {
	case !ok && inline:
		e.copyBytewise(&t)
	case !ok:
		return false
	case e.op == mir.GMemset:
		e.set(&t, pieces)
	case e.op == mir.GMemmove: // the ranges may overlap, so nothing is stored until all is loaded
		var loaded [mostStores]mir.Reg
		for i, p := range pieces {
			loaded[i] = e.loadPiece(&t, p)
		}
		for i, p := range pieces {
			e.storePiece(&t, p, loaded[i])
		}
	default:
		for _, p := range pieces {
			e.storePiece(&t, p, e.loadPiece(&t, p))
		}
	}
	return true
}

// side returns what is known of the loads or of the stores through a pointer.
func (e *expansion) side(kind mir.MemFlags, p mir.Reg) mir.Mem {
	side := mir.Mem{Flags: kind, Align: 1, AddrSpace: uint32(e.typeOf(p).AddrSpace())}
	in := &e.F.Instrs[e.id]
	for _, m := range e.F.Mems[in.Mem:][:in.NumMems] {
		if m.Flags&kind != 0 {
			side.Flags, side.Align = kind|m.Flags&mir.MemVolatile, max(1, m.Align)
		}
	}
	return side
}

// cut covers some bytes with the fewest accesses, and reports whether the capacity of pieces was enough.
//
// A machine that moves two words at once has vector registers, and such machines take misaligned accesses in their
// stride. Another may trap and emulate them.
func (e *expansion) cut(pieces []piece, size, align int64, mayOverlap bool) ([]piece, bool) {
	widest, pair := int64(e.word.Bits()/8), mir.Scalar(2*e.word.Bits())
	if e.legal(mir.GLoad, pair) && e.legal(mir.GStore, pair) {
		widest *= 2
	} else {
		widest, mayOverlap = min(widest, align), false
	}
	for offset := int64(0); offset < size; {
		left := size - offset
		p := piece{offset, min(widest, pow2.Floor(left))}
		if mayOverlap && offset > 0 && p.size < min(left, widest) {
			p = piece{size - 2*p.size, 2 * p.size}
		}
		if len(pieces) == cap(pieces) {
			return nil, false
		}
		pieces, offset = append(pieces, p), p.offset+p.size
	}
	return pieces, true
}

func (p piece) of(m mir.Mem) mir.Mem {
	m.Bits, m.Align = uint32(8*p.size), pow2.AlignAt(m.Align, p.offset)
	return m
}

func (e *expansion) loadPiece(t *transfer, p piece) mir.Reg {
	x := e.F.NewReg(mir.Scalar(int(8*p.size)), 0, 0)
	e.Access(mir.GLoad, p.of(t.load), 1, x.Def(), e.Offset(t.from, p.offset).Use())
	return x
}

func (e *expansion) storePiece(t *transfer, p piece, x mir.Reg) {
	e.Access(mir.GStore, p.of(t.store), 0, x.Use(), e.Offset(t.to, p.offset).Use())
}

func (e *expansion) set(t *transfer, pieces []piece) {
	const eachByte = 0x0101010101010101
	value, known := cursor.ConstantOf(e.F, t.from)
	var word, x mir.Reg
	for _, p := range pieces {
		switch to := mir.Scalar(int(8 * p.size)); {
		case e.typeOf(x) == to:
		case known && to.Bits() <= e.word.Bits():
			x = e.Constant(to, value&0xff*eachByte)
		default:
			if word == 0 && known {
				word = e.Constant(e.word, value&0xff*eachByte)
			} else if word == 0 {
				word = e.with(mir.GMul, e.Resize(mir.GZext, e.word, e.Resize(mir.GZext, mir.S8, t.from)), eachByte)
			}
			if to.Bits() > e.word.Bits() {
				x = e.Value(mir.GMergeValues, to, word.Use(), word.Use())
			} else {
				x = e.Resize(mir.GZext, to, word)
			}
		}
		e.storePiece(t, p, x)
	}
}

func (e *expansion) copyBytewise(t *transfer) {
	size, zero := e.Resize(mir.GZext, e.word, e.reg(2)), e.Constant(e.word, 0)
	l := e.enter(zero, e.Compare(mir.IntEQ, size, zero))
	one := transfer{e.Binary(mir.GPtrAdd, t.to, l.value), e.Binary(mir.GPtrAdd, t.from, l.value), t.store, t.load}
	one.store.Align, one.load.Align = 1, 1
	e.storePiece(&one, piece{0, 1}, e.loadPiece(&one, piece{0, 1}))
	next := e.with(mir.GAdd, l.value, 1)
	e.leave(l, next, e.Compare(mir.IntEQ, next, size))
}
