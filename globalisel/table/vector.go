package table

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// A list or a mask in a condition is an int64 like any other value: its index in the Match. Index 0 is an empty one,
// which stands in where a function has no value and has set Fault.

// The values of FactVector.
const (
	NotConstant = iota
	SomeConstant
	SplatConstant
)

// sealed is unexported so that the field of Match is too.
type sealed = shuffle.Sealed //nolint:unused // as that field is

// vectors holds the masks of the root in hand.
type vectors struct {
	masks   []shuffle.Mask
	derived []derivation
	bits    shuffle.Bits
	bitsOf  mir.Reg
	loops   [bytecode.MaxLoops]struct{ element, index int64 }
}

func (m *Match) vectors() *vectors {
	if m.store == nil {
		m.store = &vectors{masks: make([]shuffle.Mask, 1)}
	}
	v := m.store
	if !m.stored {
		m.stored, v.masks, v.derived, v.bitsOf = true, v.masks[:1], v.derived[:0], 0
		shuffle.ListsOf(m).Keep(0)
	}
	return v
}

// Holds runs a compiled condition.
func (m *Match) Holds(cond func(*Match) bool) bool {
	if m.Fault = false; m.stored {
		shuffle.ListsOf(m).Keep(0)
	}
	return cond(m) && !m.Fault
}

// partial returns v, and faults unless ok.
func (m *Match) partial(v int64, ok bool) int64 {
	if !ok {
		m.Fault = true
		return 0
	}
	return v
}

// Defined reports whether a value can be computed.
func (m *Match) Defined(value func() int64) bool {
	before := m.Fault
	m.Fault = false
	value()
	defined := !m.Fault
	m.Fault = before
	return defined
}

func (m *Match) bitsAt(r Ref) *shuffle.Bits {
	v := m.vectors()
	if reg := m.Operand(r).Reg(); v.bitsOf != reg || reg == 0 {
		v.bitsOf = reg
		v.bits.Read(m.Func, reg)
	}
	return &v.bits
}

func (m *Match) vectorFact(fact Fact, r Ref) int64 {
	switch fact {
	case FactElement:
		return m.vectors().loops[r].element
	case FactIndex:
		return m.vectors().loops[r].index
	case FactMask:
		return m.readMask(r)
	}
	t := m.Func.Regs[m.Operand(r).Reg()].Type
	switch {
	case fact == FactLaneBits:
		return int64(t.Elem().Bits())
	case fact == FactRegister:
		return int64(r)
	case !t.IsVector():
		return 0
	}
	b := m.bitsAt(r)
	v, splat := b.Splat(t.Elem().Bits())
	if fact == FactSplat {
		return v
	}
	return Int(b.IsConstant()) + Int(splat)
}

func (m *Match) list(n int64) *shuffle.List { return shuffle.ListAt(m, n) }

func (m *Match) newList(length int) (int64, *shuffle.List) {
	m.vectors() // the first of a root drops those of the last
	return shuffle.ListsOf(m).New(length)
}

// List returns a list of at most 64 numbers.
func (m *Match) List(entries ...int64) int64 {
	list, l := m.newList(len(entries))
	copy(l.At[:], entries)
	return list
}

// Span returns the list of the numbers from low to high.
func (m *Match) Span(low, high int64) int64 {
	if high < low {
		return 0
	} else if uint64(high-low) >= shuffle.MaxLanes {
		return m.partial(0, false)
	}
	list, l := m.newList(int(high - low + 1))
	for i := range l.Len {
		l.At[i] = low + int64(i)
	}
	return list
}

// LanesOf returns the lanes, of a given width, of the constant vector at a Ref.
func (m *Match) LanesOf(ref, bits int64) int64 {
	list, l := m.newList(0)
	return m.partial(list, m.bitsAt(Ref(ref)).Lanes(small(bits), l))
}

// SplatOf returns the number of a given width that the constant vector at a Ref repeats.
func (m *Match) SplatOf(ref, bits int64) int64 {
	return m.partial(m.bitsAt(Ref(ref)).Splat(small(bits)))
}

// small returns n if it can be a width or a count of lanes, and otherwise something that is too large for either.
func small(n int64) int {
	if n <= 0 || n > mir.MaxBits {
		return mir.MaxBits
	}
	return int(n)
}

// Len returns the length of a list.
func (m *Match) Len(list int64) int64 { return int64(m.list(list).Len) }

// Entry returns an entry of a list.
func (m *Match) Entry(list, i int64) int64 {
	if l := m.list(list); i >= 0 && i < int64(l.Len) {
		return l.Get(int(i))
	}
	return m.partial(0, false)
}

// Fill returns a list repeated to a length that its own divides.
func (m *Match) Fill(list, n int64) int64 {
	if own := m.Len(list); own == 0 || n > shuffle.MaxLanes || n%own != 0 {
		return m.partial(0, false)
	}
	full, to := m.newList(int(n))
	from := m.list(list)
	for i := range to.Len {
		to.At[i] = from.At[i%from.Len]
		to.Undefined |= from.Undefined >> (i % from.Len) & 1 << i
	}
	return full
}

// each visits the defined entries of a list, as the loop at a depth, until visit reports false. It reports whether none did.
func (m *Match) each(list int64, depth int, visit func(i int) bool) bool {
	loop := &m.vectors().loops[depth]
	outer, all := *loop, true
	for i := 0; all && i < m.list(list).Len; i++ {
		if l := m.list(list); l.Undefined>>i&1 == 0 {
			loop.element, loop.index = l.At[i], int64(i)
			made := shuffle.ListsOf(m).Len()
			all = visit(i)
			shuffle.ListsOf(m).Keep(made)
		}
	}
	*loop = outer
	return all
}

// All reports whether a condition holds of each defined entry of a list.
func (m *Match) All(list int64, depth int, holds func() bool) bool {
	return m.each(list, depth, func(int) bool { return holds() })
}

// Map returns a list with each defined entry replaced.
func (m *Match) Map(list int64, depth int, value func() int64) int64 {
	mapped, to := m.newList(m.list(list).Len)
	to.Undefined = m.list(list).Undefined
	m.each(list, depth, func(i int) bool {
		v := value()
		m.list(mapped).At[i] = v
		return true
	})
	return mapped
}

// Selects returns a list if it can be the mask of a shuffle whose inputs have n lanes each.
func (m *Match) Selects(list, n int64) int64 {
	l := m.list(list)
	for i := range l.Len {
		if e := l.Get(i); e < shuffle.Undefined || e >= 2*n {
			return m.partial(0, false)
		}
	}
	return list
}
