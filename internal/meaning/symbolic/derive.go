package symbolic

import (
	"slices"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// The functions that make a mask from another. All are exact, but for those that put one entry in the place of several. The contract of
// those says that it gives what each of them does, and that it was made from one of them.

// commute leaves the entries as they are where a truth holds.
func (m *Mask) commute(twins *term.Term) *Mask {
	k := m.with(m.byLane(func(i int) *term.Term { return m.Ite(m.Or(twins, m.Sign(m.at[i])), m.at[i], m.swapped(i)) }))
	k.twins, k.views = twins, slices.Clone(m.views)
	for i := range k.views {
		slices.Reverse(k.views[i].from[:])
	}
	return k
}

func (m *Mask) twice() value {
	k := m.with(m.at)
	k.twins, k.views = m.Bool(true), slices.Clone(m.views)
	for i, v := range k.views {
		k.views[i].from[1] = v.from[0]
	}
	if len(k.views) == 0 {
		semantics.Refuse("twice is taken of a mask whose inputs are not known")
	}
	return value{mask: k, faults: m.Not(m.isUnary())}
}

// replace puts an entry in the lanes for which a truth holds.
func (m *Mask) replace(where []*term.Term, by int) *Mask {
	return m.with(m.byLane(func(i int) *term.Term { return m.Ite(where[i], m.entry(by), m.at[i]) }))
}

func (m *Mask) keep(set *term.Term) *Mask {
	return m.replace(m.byLane(func(i int) *term.Term { return m.Not(m.Bit(set, i)) }), shuffle.Undefined)
}

func (m *Mask) only(input int) value {
	if input>>1 != 0 {
		return m.none()
	}
	k := m.keep(m.set(m.lanesFrom(input)).number)
	if input == 1 {
		k.twins = m.Bool(false)
		k = k.commute(k.twins)
	}
	return value{mask: k}
}

func (m *Mask) blend() *Mask {
	return m.apart(m.byLane(func(i int) *term.Term {
		return m.Ite(m.Sign(m.at[i]), m.at[i], m.Ite(m.second(m.at[i]), m.entry(i+len(m.at)), m.entry(i)))
	}))
}

func (m *Mask) half(h int) value {
	if h>>1 != 0 {
		return m.none()
	}
	n := len(m.at) / 2
	k := m.with(m.at[h*n:][:n])
	k.views = slices.Clone(m.views)
	for i := range k.views {
		k.views[i].to += h * n * m.bits / 8
	}
	return value{mask: k}
}

func (m *Mask) withEntries(l *List) value {
	entries, valid := make([]*term.Term, len(l.At)), make([]*term.Term, len(l.At))
	for i := range entries {
		entries[i], valid[i] = m.entryOf(l, i)
	}
	return value{mask: m.with(entries), faults: m.Not(m.All(valid...))}
}

func (m *Mask) scale(bits int) value {
	switch {
	case bits == m.bits:
		return value{mask: m}
	case m.bits%bits == 0 && max(len(m.at), m.inputs)*(m.bits/bits) <= shuffle.MaxLanes:
		if bits%8 != 0 {
			semantics.Refuse("a mask is scaled to lanes that are not whole bytes")
		}
		return value{mask: m.narrow(m.bits / bits)}
	case bits%m.bits == 0 && m.widens(bits/m.bits):
		if bits&(bits-1) != 0 {
			semantics.Refuse("a mask is scaled to lanes whose width is no power of two")
		}
		k, ok := m.widen(bits / m.bits)
		return value{mask: k, faults: m.Not(m.sometimes(ok))}
	}
	return m.none()
}

// part returns the entry for one of the so many narrow lanes that make up what an entry gives.
func (w *world) part(e *term.Term, by, i int) *term.Term {
	return w.Ite(w.Sign(e), e, w.Add(w.Mul(e, w.entry(by)), w.entry(i)))
}

func (m *Mask) narrow(by int) *Mask {
	k := m.with(nil)
	k.inputs, k.bits = m.inputs*by, m.bits/by
	for i := range len(m.at) * by {
		k.at = append(k.at, m.part(m.at[i/by], by, i%by))
	}
	return k
}

func (m *Mask) widens(by int) bool { return len(m.at)%by == 0 && m.inputs%by == 0 }

// widen returns a mask on lanes so many times as wide, and what holds if it is the same shuffle.
func (m *Mask) widen(by int) (*Mask, *term.Term) {
	k, ok := m.with(m.anyEntries(len(m.at)/by, 2*m.inputs/by, m.mayBeZero())), m.Bool(true)
	k.inputs, k.bits = m.inputs/by, m.bits*by
	for i, wide := range k.at {
		old, source := m.at[i*by:][:by], m.Bool(false)
		for j, e := range old {
			whole, _ := m.divide(e, by)
			ok, source = m.And(ok, m.holds(i*by+j, m.part(wide, by, j))), m.Or(source, m.And(m.named(e), m.Eq(wide, whole)))
		}
		ok = m.And(ok, m.Ite(m.Any(m.with(old).each(m.named)...), source, m.Eq(wide, m.nameless(old))))
	}
	return k, ok
}

// nameless returns zero if one of some entries is that, and otherwise undefined.
func (m *Mask) nameless(entries []*term.Term) *term.Term {
	return m.Ite(m.Any(m.with(entries).each(m.zero)...), m.entry(shuffle.Zero), m.entry(shuffle.Undefined))
}

// mayBeZero reports false only if no entry is zero.
func (m *Mask) mayBeZero() bool {
	var may func(e *term.Term) bool
	may = func(e *term.Term) bool {
		if e.Op == bv.Ite {
			return may(e.Args[1]) || may(e.Args[2])
		}
		return !m.zero(e).Is(0)
	}
	return slices.ContainsFunc(m.at, may)
}

// widest has a case for each width at which it can stop.
func (m *Mask) widest() *Mask {
	for len(m.at) > 1 && 2*m.bits <= 64 && m.widens(2) && m.choose(2) == 1 {
		k, ok := m.widen(2)
		m.Assume(ok)
		m = k
	}
	return m
}

func (m *Mask) repeated(bits int) value {
	n := bits / m.bits
	if bits%m.bits != 0 || len(m.at) != m.inputs || len(m.at)%n != 0 {
		return m.none()
	} else if n == len(m.at) {
		return value{mask: m}
	}
	k, ok := m.with(m.anyEntries(n, 2*n, m.mayBeZero())), m.Bool(true)
	k.inputs, k.views = n, nil
	for _, v := range m.views {
		for at := 0; at < len(m.at)*m.bits/8; at += bits / 8 {
			k.views = append(k.views, view{[2]int{v.from[0] + at, v.from[1] + at}, v.to + at})
		}
	}
	for i, common := range k.at {
		undefined, source := m.Bool(true), m.Bool(false)
		for start := 0; start < len(m.at); start += n {
			e := m.at[start+i]
			_, lane := m.divide(e, n)
			ok = m.And(ok, m.holds(start+i, m.Ite(m.Sign(common), common, m.from(k.second(common), m.Add(k.lane(common), m.entry(start))))))
			source = m.Or(source, m.And(m.Not(m.undefined(e)), m.Eq(common, m.Ite(m.Sign(e), e, k.from(m.second(e), lane)))))
			undefined = m.And(undefined, m.undefined(e))
		}
		ok = m.And(ok, m.Ite(undefined, m.undefined(common), source))
	}
	return value{mask: k, faults: m.Not(m.sometimes(ok))}
}
