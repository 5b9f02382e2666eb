package shuffle

import "math/bits"

// IsUndefined reports whether no entry is defined.
func (m *Mask) IsUndefined() bool { return bits.OnesCount64(m.UndefinedLanes()) == m.Len }

// IsUnary reports whether no entry names the second input.
func (m *Mask) IsUnary() bool { return m.LanesFrom(1) == 0 }

// IsIdentity reports whether the result is the first input.
func (m *Mask) IsIdentity() bool { return m.gives(func(i int) int { return i }) }

// IsReverse reports whether the result is the first input backwards.
func (m *Mask) IsReverse() bool { return m.gives(func(i int) int { return m.Len - 1 - i }) }

// IsAlternating reports whether each lane stays in place, with the even ones from input phase and the odd from the other.
func (m *Mask) IsAlternating(phase int) bool {
	return m.gives(func(i int) int { return i + (i^phase)&1*m.Inputs })
}

// IsInterleave reports whether the result has the lanes of the low (0) or high (1) halves of the inputs in turn.
func (m *Mask) IsInterleave(half int) bool {
	return m.Len%2 == 0 && m.gives(func(i int) int { return half&1*m.Len/2 + i/2 + i&1*m.Inputs })
}

// SplatLane returns the lowest lane of the first input that all lanes of the result are.
func (m *Mask) SplatLane() (int, bool) {
	for lane := range m.Inputs {
		i := 0
		for i < m.Len && m.Holds(i, lane) {
			i++
		}
		if i == m.Len {
			return lane, true
		}
	}
	return 0, false
}

// moved returns the set of the lanes that are not those of the first input.
func (m *Mask) moved() (set uint64) {
	for i := range m.Len {
		if !m.Holds(i, i) {
			set |= 1 << i
		}
	}
	return set
}

// BlendBits returns the lanes that must come from the second input, if every lane stays in place.
func (m *Mask) BlendBits() (uint64, bool) {
	set := m.moved()
	return set, m.gives(func(i int) int { return i + int(set>>i&1)*m.Inputs })
}

// InsertedLane returns the one lane in which the result is not the first input, if it is a lane of some input.
func (m *Mask) InsertedLane() (int, bool) {
	set := m.moved()
	lane := bits.TrailingZeros64(set)
	return lane, m.Len == m.Inputs && bits.OnesCount64(set) == 1 && m.At[lane] >= 0
}

// Rotation returns the least r above 0 for which the result is the lanes from r on of the inputs side by side.
func (m *Mask) Rotation() (int, bool) {
	for r := 1; r < m.Inputs; r++ {
		if m.gives(func(i int) int { return i + r }) {
			return r, true
		}
	}
	return 0, false
}

// Shift returns how many lanes the first input moves up, or down if that is negative, with zeros coming in.
func (m *Mask) Shift() (int, bool) {
	for distance := 1; distance < m.Inputs; distance++ {
		for _, by := range [...]int{distance, -distance} {
			if m.gives(func(i int) int {
				if i < by || i-by >= m.Inputs {
					return Zero
				}
				return i - by
			}) {
				return by, true
			}
		}
	}
	return 0, false
}

// CrossesLanes reports whether some element leaves its part of the given width.
func (m *Mask) CrossesLanes(bits int) bool {
	for i, e := range m.Entries() {
		if e >= 0 && int(e)%m.Inputs*m.Bits/bits != i*m.Bits/bits {
			return true
		}
	}
	return false
}

// Matches reports whether the result may be that of a list of entries.
func (m *Mask) Matches(want *List) bool {
	for i := range min(m.Len, want.Len) {
		if e := want.Get(i); int64(int8(e)) != e || !m.Holds(i, int(e)) {
			return false
		}
	}
	return m.Len == want.Len
}

// TakesFrom reports whether each entry names the input that a list, which repeats, has in its place.
func (m *Mask) TakesFrom(inputs *List) bool {
	for i, e := range m.Entries() {
		if inputs.Len == 0 || e == Zero || e >= 0 && !m.twins && int64(int(e)/m.Inputs) != inputs.Get(i%inputs.Len) {
			return false
		}
	}
	return true
}
