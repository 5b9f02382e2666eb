package symbolic

import (
	"slices"

	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// The functions that factor a mask into steps. Of those that only propose a step, next to nothing is assumed, since a rule is right
// whatever they propose. The contract of one that completes the steps says that together they name the entries of the mask.

// cut returns the lanes of a part and of a window, and whether those divide the mask evenly.
func (m *Mask) cut(partBits, windowBits int) (part, window int, ok bool) {
	part, window = partBits/m.bits, windowBits/m.bits
	return part, window, len(m.at) == m.inputs && partBits%m.bits == 0 && windowBits%partBits == 0 && len(m.at)%window == 0
}

func (m *Mask) someNumber(partBits, windowBits int) value {
	_, _, ok := m.cut(partBits, windowBits)
	return m.found(m.anyBelow(2*shuffle.MaxLanes), m.sometimes(m.Bool(ok)))
}

func (m *Mask) someMask(partBits, windowBits int) value {
	if _, _, ok := m.cut(partBits, windowBits); !ok {
		return m.none()
	}
	return value{mask: m.with(m.anyEntries(len(m.at), 2*m.inputs, false)), faults: m.Var("no value", 1)}
}

// gather has one promise. If a window is one part, and none needs more than one, there is but one layer, and it has those parts.
func (m *Mask) gather(partBits, windowBits int) value {
	x := m.someMask(partBits, windowBits)
	if partBits != windowBits || x.faults.Is(1) {
		return x
	}
	part := partBits / m.bits
	single, brought := m.Bool(true), m.Bool(true)
	for i, e := range m.at {
		start := i - i%part
		whole, _ := m.divide(e, part)
		for _, earlier := range m.at[start:i] {
			other, _ := m.divide(earlier, part)
			single = m.And(single, m.Any(m.Sign(e), m.Sign(earlier), m.Eq(whole, other)))
		}
		for j := range part {
			brought = m.And(brought, m.Or(m.Sign(e), m.Eq(x.mask.at[start+j], m.part(whole, part, j))))
		}
	}
	m.Assume(m.Any(x.faults, m.Not(single), brought))
	return x
}

// step returns a list as the entries of a shuffle on the lanes of m, and whether it is one.
func (m *Mask) step(l *List) (entries []*term.Term, valid *term.Term) {
	if len(l.At) == 0 || len(m.at)%len(l.At) != 0 {
		return m.at, m.Bool(false)
	}
	k, valid := m.apart(make([]*term.Term, len(l.At))), m.Bool(true)
	for i := range k.at {
		n := l.Get(m.Builder, i)
		k.at[i] = m.Extract(n, 0, semantics.MaskBits)
		valid = m.All(valid, m.Sle(m.Like(n, shuffle.Undefined), n), m.Slt(n, m.Like(n, int64(2*len(l.At)))))
	}
	if len(k.at) == len(m.at) {
		return k.at, valid
	}
	return k.narrow(len(m.at) / len(l.At)).at, valid
}

// lookUp returns the entry at an index, which must be in range.
func (w *world) lookUp(entries []*term.Term, index *term.Term) *term.Term {
	lanes := make([]semantics.Lane, len(entries))
	for i, e := range entries {
		lanes[i] = w.Lane(e)
	}
	return w.Element(lanes, index).Bits
}

func (m *Mask) after(partBits, windowBits int, steps []value) value {
	part, window, fits := m.cut(partBits, windowBits)
	if !fits {
		return m.none()
	}
	var made []*term.Term
	ok := m.Bool(true)
	for _, s := range steps {
		entries, valid := m.step(s.list)
		made, ok = slices.Concat(made, entries), m.And(ok, valid)
	}
	// Each entry stays in its window, and keeps its place in its part.
	k := m.apart(m.byLane(func(i int) *term.Term {
		e := m.Add(m.Mul(m.anyBelow(window/part), m.entry(part)), m.entry(i-i%window+i%part))
		e = m.Add(e, m.Mul(m.anyBelow(len(steps)), m.entry(len(m.at))))
		return m.Ite(m.Sign(m.at[i]), m.entry(shuffle.Undefined), e)
	}))
	for i, e := range m.at {
		ok = m.And(ok, m.Or(m.undefined(e), m.And(m.named(e), m.Eq(m.lookUp(made, k.at[i]), e))))
	}
	return value{mask: k, faults: m.Not(m.sometimes(ok))}
}

func (m *Mask) before(l *List, input int) value {
	x := m.someMask(m.bits, m.bits)
	if input>>1 != 0 || x.faults.Is(1) {
		return m.none()
	}
	last, ok := m.step(l)
	for i, e := range m.at {
		placed := m.Implies(m.Eq(m.second(last[i]), m.Bool(input == 1)), m.Eq(m.lookUp(x.mask.at, m.lane(last[i])), e))
		ok = m.And(ok, m.Or(m.undefined(e), m.All(m.named(e), m.named(last[i]), placed)))
	}
	x.faults = m.Not(m.sometimes(ok))
	return x
}

func (m *Mask) stage(n int) value {
	const lanes = 8
	if len(m.at) != lanes || m.inputs != lanes || n < 0 || n > 2 {
		return m.none()
	}
	if m.stages == nil {
		m.stages = new([3]value)
		for i := range m.stages {
			m.stages[i].mask = m.apart(m.anyEntries(lanes, lanes, false))
		}
		faults := m.Not(m.sometimes(m.All(m.byLane(func(i int) *term.Term {
			from, routed := m.entry(i), m.Bool(true)
			for _, s := range slices.Backward(m.stages[:]) {
				from = m.lookUp(s.mask.at, from)
				routed = m.And(routed, m.named(from))
			}
			return m.Or(m.undefined(m.at[i]), m.And(routed, m.Eq(from, m.at[i])))
		})...)))
		for i := range m.stages {
			m.stages[i].faults = faults
		}
	}
	return m.stages[n]
}
