package shuffle

import "slices"

// The methods here change a mask in place. After one reports false, the mask is of no use.

// Commute makes it the mask for the inputs swapped.
func (m *Mask) Commute() {
	if m.twins {
		return
	}
	for i, e := range m.Entries() {
		if e >= 0 {
			m.At[i] = int8((int(e) + m.Inputs) % (2 * m.Inputs))
		}
	}
	m.zeros[0], m.zeros[1] = m.zeros[1], m.zeros[0]
	m.like[0], m.like[1] = m.like[1], m.like[0]
}

// Twice takes the first input for the second too, if no entry names that.
func (m *Mask) Twice() bool {
	m.twins, m.zeros[1], m.like[1] = true, m.zeros[0], m.like[0]
	return m.IsUnary()
}

// Zeroing turns each entry that is known to be zero into Zero.
func (m *Mask) Zeroing() {
	for i, e := range m.Entries() {
		if m.isZero(int(e)) {
			m.At[i] = Zero
		}
	}
}

// Keep leaves defined only the entries in a set.
func (m *Mask) Keep(set uint64) {
	for i := range m.Len {
		if set>>i&1 == 0 {
			m.At[i] = Undefined
		}
	}
}

// Only makes it the mask that puts the lanes from one input in their places, with that as its first input.
func (m *Mask) Only(input int) {
	if m.Keep(m.LanesFrom(input)); input == 1 {
		m.twins = false
		m.Commute()
	}
}

// Blend makes it the select between the results of Only(0) and Only(1).
func (m *Mask) Blend() {
	blend := Mask{Len: m.Len, Inputs: m.Len, Bits: m.Bits, At: m.At}
	for i, e := range m.Entries() {
		if e >= 0 {
			blend.At[i] = int8(i + int(e)/m.Inputs*m.Len)
		}
	}
	*m = blend
}

// Half keeps the low (0) or the high (1) half of the entries.
func (m *Mask) Half(half int) {
	m.Len /= 2
	copy(m.At[:], m.At[half&1*m.Len:][:m.Len])
}

// Scale makes it the same shuffle on lanes of another width, if there is one.
func (m *Mask) Scale(bits int) bool {
	switch {
	case bits == m.Bits:
		return true
	case bits <= 0 || m.Bits == 0:
		return false
	case m.Bits%bits == 0:
		return m.narrow(m.Bits / bits)
	}
	return bits%m.Bits == 0 && m.widen(bits/m.Bits)
}

// Widest doubles the lanes for as long as it can, up to a width.
func (m *Mask) Widest(limit int) {
	for wide := *m; m.Len > 1 && 2*m.Bits <= limit && wide.widen(2); {
		*m = wide
	}
}

func (m *Mask) narrow(by int) bool {
	if max(m.Len, m.Inputs)*by > MaxLanes {
		return false
	}
	old := *m
	m.Len, m.Inputs, m.Bits, m.zeros = m.Len*by, m.Inputs*by, m.Bits/by, [2]uint64{}
	for i := range m.Len {
		if m.At[i] = old.At[i/by]; m.At[i] >= 0 {
			m.At[i] = m.At[i]*int8(by) + int8(i%by)
		}
	}
	for input := range 2 {
		for i := 0; i < m.Inputs && (old.zeros[input] != 0 || m.alike); i++ {
			m.zeros[input] |= old.zeros[input] >> (i / by) & 1 << i
			m.like[input][i] = old.like[input][i/by]*int8(by) + int8(i%by)
		}
	}
	return true
}

func (m *Mask) widen(by int) bool {
	if m.Len%by != 0 || m.Inputs%by != 0 {
		return false
	}
	old := *m
	m.Len, m.Inputs, m.Bits, m.zeros = m.Len/by, m.Inputs/by, m.Bits*by, [2]uint64{}
	for i := range m.Len {
		e, ok := old.join(i*by, by)
		if !ok {
			return false
		}
		m.At[i] = int8(e)
	}
	for input := range 2 {
		like := old.like[input][:]
		for i := range m.Inputs {
			if all := uint64(1)<<by - 1; old.zeros[input]>>(i*by)&all == all {
				m.zeros[input] |= 1 << i
			}
			first := 0
			for m.alike && !slices.Equal(like[first*by:][:by], like[i*by:][:by]) {
				first++
			}
			m.like[input][i] = int8(first)
		}
	}
	return true
}

// join returns the entry for the wide lane that n lanes from the given one on make.
func (m *Mask) join(from, n int) (int, bool) {
	nameless := Undefined
	named := false
	for _, e := range m.At[from:][:n] {
		if e < 0 {
			nameless = min(nameless, int(e))
			continue
		}
		named = true
		first, i := int(e)/n*n, 0
		for i < n && m.Holds(from+i, first+i) {
			i++
		}
		if i == n {
			return first / n, true
		}
	}
	return nameless, !named
}

// Repeated makes it the mask that each part of the given width has, as a shuffle of such parts, if all have one.
func (m *Mask) Repeated(bits int) bool {
	if m.Bits == 0 || bits < m.Bits || bits%m.Bits != 0 || m.Len != m.Inputs || m.Len%(bits/m.Bits) != 0 {
		return false
	}
	n := bits / m.Bits
	if n == m.Len {
		return true
	}
	part := Mask{Len: n, Inputs: n, Bits: m.Bits, twins: m.twins, zeros: [2]uint64{1<<n - 1, 1<<n - 1}}
	for at := 0; at < m.Len; at += n {
		part.zeros[0] &= m.zeros[0] >> at
		part.zeros[1] &= m.zeros[1] >> at
	}
	for i := range n {
		e, ok := m.common(i, n)
		if !ok {
			return false
		}
		part.At[i] = int8(e)
	}
	*m = part
	return true
}

// common returns the entry that lane i of every part of n lanes can have.
func (m *Mask) common(i, n int) (int, bool) {
	undefined := true
	for at := i; at < m.Len; at += n {
		e := int(m.At[at])
		if e == Undefined {
			continue
		}
		undefined = false
		input, lane := m.split(e)
		all := true
		for start := 0; start < m.Len && all; start += n {
			if e == Zero {
				all = m.Holds(start+i, Zero)
			} else {
				all = m.Holds(start+i, input*m.Inputs+start+lane%n)
			}
		}
		if all && e == Zero {
			return Zero, true
		} else if all {
			return input*n + lane%n, true
		}
	}
	return Undefined, undefined
}
