// Package shuffle is the algebra of shuffle masks, and the reading of masks, constant vectors and chains of shuffles from MIR.
//
// The algebra allocates nothing. An undefined entry matches anything, and a function that makes a mask from another only
// ever defines what was undefined, so the new one can always stand for the old. The zero Mask has no entries, and is
// safe to pass anywhere.
package shuffle

// MaxLanes is the most entries of a mask, and the most lanes of one input.
const MaxLanes = 64

// The entries that name no input lane.
const (
	Undefined = -1
	Zero      = -2
)

// Mask says which lane of two inputs each lane of a result is, and what is known of those inputs.
type Mask struct {
	Len    int // of the result, in lanes
	Inputs int // the lanes of each input
	Bits   int // of a lane
	At     [MaxLanes]int8

	zeros [2]uint64 // the lanes of each input that are known to be 0
	twins bool      // the inputs are one value
	alike bool      // like is filled in
	like  [2][MaxLanes]int8
}

// Entries returns the entries that are in use.
func (m *Mask) Entries() []int8 { return m.At[:m.Len] }

// split returns the input that an entry names, and the lane in it.
func (m *Mask) split(entry int) (input, lane int) {
	if entry >= m.Inputs {
		return 1, entry - m.Inputs
	}
	return 0, entry
}

func (m *Mask) isZero(entry int) bool {
	if entry < 0 {
		return entry == Zero
	}
	input, lane := m.split(entry)
	return m.zeros[input]>>lane&1 != 0
}

// Holds reports whether lane i of the result may be given what an entry names.
func (m *Mask) Holds(i, entry int) bool {
	own := int(m.At[i])
	switch {
	case own == entry || own == Undefined:
		return true
	case entry == Undefined || entry < Zero || entry >= 2*m.Inputs:
		return false
	case own == Zero || entry == Zero:
		return m.isZero(own) && m.isZero(entry)
	}
	p, a := m.split(own)
	q, b := m.split(entry)
	return (p == q || m.twins) && (a == b || m.alike && m.like[p][a] == m.like[p][b]) || m.isZero(own) && m.isZero(entry)
}

// gives reports whether m is the shuffle, of as many lanes as an input has, whose entries a function gives.
func (m *Mask) gives(entry func(i int) int) bool {
	for i := range m.Len {
		if !m.Holds(i, entry(i)) {
			return false
		}
	}
	return m.Len == m.Inputs
}

// lanes returns the set of the entries that pass a test.
func (m *Mask) lanes(test func(entry int) bool) (set uint64) {
	for i, e := range m.Entries() {
		if test(int(e)) {
			set |= 1 << i
		}
	}
	return set
}

// UndefinedLanes returns the set of the undefined entries.
func (m *Mask) UndefinedLanes() uint64 { return m.lanes(func(e int) bool { return e == Undefined }) }

// ZeroLanes returns the set of the entries that are known to be zero.
func (m *Mask) ZeroLanes() uint64 { return m.lanes(m.isZero) }

// LanesFrom returns the set of the entries that name input 0 or 1.
func (m *Mask) LanesFrom(input int) uint64 {
	return m.lanes(func(e int) bool { return e >= 0 && e/m.Inputs == input })
}

// Fields packs the low bits of each entry, with the first lowest. An entry that names no lane counts as its own place.
func (m *Mask) Fields(bits int) (packed uint64) {
	for i, e := range m.Entries() {
		if e < 0 {
			e = int8(i)
		}
		packed |= uint64(e) & (1<<bits - 1) << (i * bits)
	}
	return packed
}
