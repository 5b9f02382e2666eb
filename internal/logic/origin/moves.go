package origin

import (
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/sat"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// place is the byte of a term that starts at a bit, or all of a truth.
type place struct {
	term *term.Term
	low  int
}

// inner returns the same byte in the smallest term that has it in one piece, at a multiple of 8.
func (at place) inner() place {
	for {
		switch t := at.term; {
		case t.Width == 1:
			return at
		case t.Op == bv.Extract && t.Low%8 == 0:
			at = place{t.Args[0], t.Low + at.low}
		case t.Op == bv.Concat && at.low+8 <= t.Args[1].Width:
			at.term = t.Args[1]
		case t.Op == bv.Concat && t.Args[1].Width%8 == 0:
			at = place{t.Args[0], at.low - t.Args[1].Width}
		default:
			return at
		}
	}
}

// moved is a byte: anything where open holds, or else the one at an address where fetched does, or else some bits.
type moved struct {
	open, fetched sat.Lit
	at            address
	bits          [8]sat.Lit
}

// follow returns where a byte comes from.
func (p *prover) follow(at place) *moved {
	at = at.inner()
	m := p.moves[at]
	if m != nil {
		return m
	}
	if n, ok := p.addresses[at]; ok {
		m = &moved{fetched: sat.True}
		for i := range m.at {
			m.at[i] = sat.Lit(n >> i & 1)
		}
	} else if t := at.term; t.Op == bv.Ite {
		m = p.choose(p.bits(t.Args[0])[0], place{t.Args[1], at.low}.inner(), place{t.Args[2], at.low}.inner())
	} else if m = p.overrule(t); m == nil {
		m = new(moved)
		copy(m.bits[:], p.compute(t)[at.low:])
	}
	p.moves[at] = m
	return m
}

func (p *prover) choose(c sat.Lit, then, otherwise place) *moved {
	x, y := p.follow(then), p.follow(otherwise)
	// A variable that stands beside moved bytes is what a register has in the place of poison, and no proof can use its value.
	switch {
	case then.term.Width == 1:
	case x.fetched == sat.False && y.fetched != sat.False && then.term.Op == term.Var:
		return &moved{p.Or(c, y.open), y.fetched, y.at, y.bits}
	case y.fetched == sat.False && x.fetched != sat.False && otherwise.term.Op == term.Var:
		return &moved{p.Or(c.Not(), x.open), x.fetched, x.at, x.bits}
	}
	m := &moved{open: p.Ite(c, x.open, y.open), fetched: p.Ite(c, x.fetched, y.fetched)}
	p.either(c, m.at[:], x.at[:], y.at[:], x.fetched != sat.False, y.fetched != sat.False)
	p.either(c, m.bits[:], x.bits[:], y.bits[:], x.fetched != sat.True, y.fetched != sat.True)
	return m
}

// overrule returns a flag that an "or" can set or an "and" can clear, or nil for any other term.
func (p *prover) overrule(t *term.Term) *moved {
	if t.Width != 1 || t.Op != bv.And && t.Op != bv.Or {
		return nil
	}
	flag, other := p.follow(place{t.Args[0], 0}), p.follow(place{t.Args[1], 0})
	if flag.fetched == sat.False {
		flag, other = other, flag
	}
	if flag.fetched == sat.False || other.fetched != sat.False {
		return nil
	}
	m, c := new(*flag), other.bits[0]
	if t.Op == bv.And {
		m.fetched, m.bits[0] = p.And(c, m.fetched), p.And(c, m.bits[0])
	} else {
		m.fetched, m.bits[0] = p.And(c.Not(), m.fetched), p.Or(c, m.bits[0])
	}
	return m
}

// either chooses between two words, of which one may never be used.
func (p *prover) either(c sat.Lit, to, x, y word, xUsed, yUsed bool) {
	switch {
	case !xUsed:
		copy(to, y)
	case !yUsed:
		copy(to, x)
	default:
		for i := range to {
			to[i] = p.Ite(c, x[i], y[i])
		}
	}
}

// value appends the bits of a byte, or the one of a truth.
func (p *prover) value(w word, m *moved, width int) word {
	for i, bit := range m.bits[:width] {
		if m.fetched != sat.False {
			bit = p.Ite(m.fetched, p.read(cell{m.at, width}).bits[i], bit)
		}
		if m.open != sat.False {
			bit = p.Ite(m.open, p.Input(), bit)
		}
		w = append(w, bit)
	}
	return w
}

// bits returns the wires of a term.
func (p *prover) bits(t *term.Term) word {
	w := p.words[t]
	if w != nil {
		return w
	}
	if t.Width == 1 || t.Width%8 == 0 && (t.Op == bv.Ite || p.holders[t]) {
		for low := 0; low < t.Width; low += 8 {
			w = p.value(w, p.follow(place{t, low}), min(t.Width, 8))
		}
	} else {
		w = p.compute(t)
	}
	p.words[t] = w
	return w
}
