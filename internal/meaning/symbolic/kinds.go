package symbolic

import (
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// The functions that say something of a mask. Those that read its entries as they stand are exact. Those that compare lanes depend on
// what is known of the inputs, so their contract only says what a yes means.

func (m *Mask) list() *List {
	return &List{At: m.each(func(e *term.Term) *term.Term { return m.SExt(e, 64) }), Undefined: m.each(m.undefined)}
}

// namedList has only the entries that name a lane defined.
func (m *Mask) namedList() *List { return &List{At: m.list().At, Undefined: m.each(m.Sign)} }

// set returns a truth for each lane as the bits of a number.
func (m *Mask) set(truths []*term.Term) value {
	return value{number: m.ZExt(m.Join(append(truths[:len(truths):len(truths)], m.Bool(false))...), 64)}
}

func (m *Mask) lanesFrom(input int) []*term.Term {
	return m.each(func(e *term.Term) *term.Term {
		return m.All(m.Bool(input>>1 == 0), m.named(e), m.Eq(m.second(e), m.Bool(input == 1)))
	})
}

func (m *Mask) isUnary() *term.Term { return m.Not(m.Any(m.lanesFrom(1)...)) }

func (m *Mask) knownZeros() []*term.Term {
	if m.zeros == nil {
		m.zeros = m.byLane(func(i int) *term.Term {
			e := m.at[i]
			return m.Or(m.zero(e), m.sometimes(m.And(m.named(e), m.same(i, e, m.entry(shuffle.Zero)))))
		})
	}
	return m.zeros
}

func (m *Mask) crossesLanes(bits int) *term.Term {
	return m.Any(m.byLane(func(i int) *term.Term {
		start := i * m.bits / bits * bits
		first, end := (start+m.bits-1)/m.bits, min((start+bits+m.bits-1)/m.bits, m.inputs)
		lane := m.lane(m.at[i])
		return m.And(m.named(m.at[i]), m.Or(m.Ult(lane, m.entry(first)), m.Ule(m.entry(end), lane)))
	})...)
}

// swapped returns the entry for the same lane of the other input. Where the inputs are one value, that gives the same in lane i.
func (m *Mask) swapped(i int) *term.Term {
	e := m.at[i]
	other := m.from(m.Not(m.second(e)), m.lane(e))
	if m.twins.Op != term.Const {
		m.Assume(m.Implies(m.And(m.twins, m.named(e)), m.same(i, e, other)))
	}
	return other
}

func (m *Mask) takesFrom(inputs *List) *term.Term {
	if len(inputs.At) == 0 {
		return m.Bool(len(m.at) == 0)
	}
	return m.All(m.byLane(func(i int) *term.Term {
		e := m.at[i]
		m.swapped(i)
		return m.Or(m.undefined(e), m.And(m.named(e), m.Or(m.twins, m.Eq(m.ZExt(m.second(e), 64), inputs.Get(m.Builder, i%len(inputs.At))))))
	})...)
}

// gives returns a truth that holds only if m is the shuffle, of as many lanes as an input has, whose entries a function gives.
func (m *Mask) gives(entry func(i int) *term.Term) *term.Term {
	if len(m.at) != m.inputs {
		return m.Bool(false)
	}
	return m.sometimes(m.All(m.byLane(func(i int) *term.Term { return m.holds(i, entry(i)) })...))
}

func (m *Mask) is(entry func(i int) int) value {
	return value{number: m.gives(func(i int) *term.Term { return m.entry(entry(i)) })}
}

func (m *Mask) isAlternating(phase int) value {
	return m.is(func(i int) int { return i + (i^phase)&1*m.inputs })
}

func (m *Mask) isInterleave(half int) value {
	return m.is(func(i int) int { return half&1*len(m.at)/2 + i/2 + i&1*m.inputs })
}

// entryOf returns an entry of a list as one of a mask, and whether it can be one.
func (m *Mask) entryOf(l *List, i int) (e, valid *term.Term) {
	n := l.Get(m.Builder, i)
	valid = m.And(m.Sle(m.Like(n, shuffle.Zero), n), m.Slt(n, m.Like(n, int64(2*m.inputs))))
	return m.Ite(valid, m.Extract(n, 0, semantics.MaskBits), m.entry(shuffle.Undefined)), valid
}

func (m *Mask) matches(want *List) *term.Term {
	if len(want.At) != len(m.at) {
		return m.Bool(false)
	}
	return m.sometimes(m.All(m.byLane(func(i int) *term.Term {
		e, _ := m.entryOf(want, i)
		return m.holds(i, e)
	})...))
}

// found returns an entry as a number that has a value where a truth holds.
func (m *Mask) found(n, ok *term.Term) value { return value{number: m.SExt(n, 64), faults: m.Not(ok)} }

func (m *Mask) splatLane() value {
	lane := m.anyBelow(m.inputs)
	return m.found(lane, m.sometimes(m.All(m.byLane(func(i int) *term.Term { return m.holds(i, lane) })...)))
}

func (m *Mask) blendBits() value {
	second := m.byLane(func(int) *term.Term { return m.Var("from the second", 1) })
	set := m.set(second)
	set.faults = m.Not(m.gives(func(i int) *term.Term { return m.from(second[i], m.entry(i)) }))
	return set
}

func (m *Mask) insertedLane() value {
	lane := m.anyBelow(len(m.at))
	rest := m.byLane(func(i int) *term.Term { return m.Ite(m.Eq(lane, m.entry(i)), m.named(m.at[i]), m.holds(i, m.entry(i))) })
	return m.found(lane, m.sometimes(m.And(m.Bool(len(m.at) == m.inputs), m.All(rest...))))
}

func (m *Mask) rotation() value {
	r := m.anyBelow(m.inputs)
	return m.found(r, m.And(m.Ne(r, m.entry(0)), m.gives(func(i int) *term.Term { return m.Add(r, m.entry(i)) })))
}

func (m *Mask) shift() value {
	distance := m.anyBelow(m.inputs)
	by := m.Ite(m.Var("down", 1), m.Neg(distance), distance)
	return m.found(by, m.And(m.Ne(distance, m.entry(0)), m.gives(func(i int) *term.Term {
		from := m.Sub(m.entry(i), by)
		return m.Ite(m.Ult(from, m.entry(m.inputs)), from, m.entry(shuffle.Zero))
	})))
}
