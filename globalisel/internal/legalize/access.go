package legalize

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// isWhole reports whether an access has a size that machines have, all of which is in a value of w bits.
func isWhole(m *mir.Mem, w int) bool {
	return m.Bits >= 8 && pow2.Is(int(m.Bits)) && int(m.Bits) <= w
}

// transfer is a load or a store that is being split.
type transfer struct {
	op      mir.Opcode
	address mir.Reg
	mem     mir.Mem
	size    int // in bytes
	held    int // how many bits of the value memory holds; any others of its last byte are zeros
	unit    int // the most bytes at a time
}

func (t *transfer) extension() mir.Opcode {
	switch t.op {
	case mir.GSextload:
		return mir.GSext
	case mir.GZextload:
		return mir.GZext
	}
	return mir.GAnyext
}

// access rewrites a load or a store as such of at most so many bits, each a power of two, which together touch the
// same bytes. One that is like that already is parted from its extension or truncation.
func (p *Pass) access(id mir.InstrID, most int) string {
	in := &p.f.Instrs[id]
	value, m := p.reg(id, 0), p.f.Mems[in.Mem]
	t := transfer{op: in.Op, address: p.reg(id, 1), mem: m, size: int(m.Bits+7) / 8, held: min(int(m.Bits), p.bits(value)), unit: min(most, p.word) / 8}
	single := t.size <= t.unit && pow2.Is(t.size)
	switch {
	case t.unit == 0 || t.size > maxPieces*t.unit:
		return tooManyPieces
	case !single && m.Ordering != mir.NotAtomic:
		return "an atomic access cannot be split"
	case single && t.held == 8*t.size:
		return p.plainAccess(id, &t)
	}
	room := p.room(8 * t.size)
	var words []mir.Reg
	for start, step := 0, room.Bits()/8; start < t.size; start += step {
		if end := min(start+step, t.size); t.op == mir.GStore {
			p.storeBytes(&t, p.field(value, 8*start, room.Bits()), start, end)
		} else {
			words = append(words, p.loadBytes(&t, room, start, end))
		}
	}
	if t.op == mir.GStore {
		return p.replace(id)
	}
	return p.replace(id, p.c.Resize(t.extension(), mir.Scalar(p.bits(value)), p.merge(words)))
}

func (p *Pass) plainAccess(id mir.InstrID, t *transfer) string {
	value, held := p.reg(id, 0), mir.Scalar(t.held)
	switch {
	case t.held == p.bits(value):
		return "it is no wider than its pieces would be"
	case t.op == mir.GStore:
		p.c.Access(mir.GStore, t.mem, 0, p.field(value, 0, t.held).Use(), t.address.Use())
		return p.replace(id)
	case p.bits(value) > p.word && t.held < p.word:
		return p.replace(id, p.c.Unary(t.extension(), p.typeOf(value), p.loadBytes(t, mir.Scalar(p.word), 0, t.size)))
	}
	r := p.f.NewReg(held, 0, 0)
	p.c.Access(mir.GLoad, t.mem, 1, r.Def(), t.address.Use())
	p.info(r).pinned = true
	return p.replace(id, p.c.Unary(t.extension(), mir.Scalar(p.bits(value)), r))
}

// part returns the size of the access for the bytes of a value from at to at most end, with its description and address.
func (p *Pass) part(t *transfer, at, end int) (int, mir.Mem, mir.Reg) {
	n := pow2.Floor(min(end-at, t.unit))
	if p.f.Machine.BigEndian {
		at = t.size - at - n
	}
	m := t.mem
	if m.Bits, m.Text, m.Place = uint32(8*n), 0, 0; at != 0 {
		m.Align = min(m.Align, uint32(at&-at))
	}
	return n, m, p.offset(t.address, at)
}

// offset is Cursor.Offset, but adds to an offset that is there, so that an addressing mode can hold both.
func (p *Pass) offset(address mir.Reg, bytes int) mir.Reg {
	if id, op := p.def(p.resolve(address)); op == mir.GPtrAdd && bytes != 0 {
		if c, ok := p.constant(p.reg(id, 2)); ok {
			return p.c.Offset(p.reg(id, 1), c+int64(bytes))
		}
	}
	return p.c.Offset(address, int64(bytes))
}

func (p *Pass) storeBytes(t *transfer, word mir.Reg, start, end int) {
	if t.held < 8*end {
		word = p.inRegister(mir.GZext, word, t.held-8*start, true)
	}
	for at := start; at < end; {
		n, m, address := p.part(t, at, end)
		v := p.resize(mir.GAnyext, p.shift(mir.GLshr, word, 8*(at-start)), p.room(8*n))
		p.c.Access(mir.GStore, m, 0, v.Use(), address.Use())
		at += n
	}
}

func (p *Pass) loadBytes(t *transfer, room mir.Type, start, end int) (word mir.Reg) {
	for at := start; at < end; {
		n, m, address := p.part(t, at, end)
		op, r := mir.GZextload, p.f.NewReg(room, 0, 0)
		if 8*n == room.Bits() {
			op = mir.GLoad
		} else if t.op == mir.GSextload && 8*(at+n) == t.held {
			op = t.op
		}
		p.c.Access(op, m, 1, r.Def(), address.Use())
		if r = p.shift(mir.GShl, r, 8*(at-start)); at > start {
			r = p.binary(mir.GOr, word, r)
		}
		word, at = r, at+n
	}
	if t.held < 8*end && t.op != mir.GLoad {
		return p.inRegister(t.extension(), word, t.held-8*start, true)
	}
	return word
}
