package shuffle

import "math/bits"

// The methods here factor a mask into steps. A part is a run of lanes that moves as one, and a window a run that nothing
// leaves; both are given in bits. They read entries as they stand, and refuse a mask that has Zero or changes the length.

// cut returns the lanes of a part and of a window, if those divide the mask evenly.
func (m *Mask) cut(partBits, windowBits int) (part, window int, ok bool) {
	if m.Bits <= 0 || m.Len == 0 || m.Len != m.Inputs || partBits < m.Bits || windowBits < partBits || m.lanes(func(e int) bool { return e == Zero }) != 0 {
		return 0, 0, false
	}
	part, window = partBits/m.Bits, windowBits/m.Bits
	return part, window, partBits%m.Bits == 0 && windowBits%partBits == 0 && m.Len%window == 0
}

// blank makes every entry undefined, and returns what they were.
func (m *Mask) blank() [MaxLanes]int8 {
	old := m.At
	m.Keep(0)
	return old
}

// partsOf returns the sets of the parts of each input, of so many lanes, that some entries name.
func (m *Mask) partsOf(entries []int8, part int) (sets [2]uint64) {
	for _, e := range entries {
		if e >= 0 {
			input, lane := m.split(int(e))
			sets[input] |= 1 << (lane / part)
		}
	}
	return sets
}

// Layers returns how many shuffles of whole parts it takes to bring into each window all the lanes that it needs.
func (m *Mask) Layers(partBits, windowBits int) (int, bool) {
	part, window, ok := m.cut(partBits, windowBits)
	most := 0
	for at := 0; ok && at < m.Len; at += window {
		sets := m.partsOf(m.At[at:][:window], part)
		most = max(most, (part*(bits.OnesCount64(sets[0])+bits.OnesCount64(sets[1]))+window-1)/window)
	}
	return most, ok
}

// Gather makes it one of those shuffles. Where one is enough for a window that reads one input, a part keeps its place in its
// window if all can. Otherwise the parts of the first input come first, and those of the second last, both in their order.
func (m *Mask) Gather(partBits, windowBits, layer int) bool {
	layers, ok := m.Layers(partBits, windowBits)
	if !ok || layer < 0 || layer >= layers {
		return false
	}
	part, window, _ := m.cut(partBits, windowBits)
	slots, old := window/part, m.blank()
	for at := 0; at < m.Len; at += window {
		sets := m.partsOf(old[at:][:window], part)
		inPlace := layers == 1 && (sets[0] == 0 || sets[1] == 0) && differModulo(sets[0]|sets[1], slots)
		for input, set := range sets {
			for slot := input * (layers*slots - bits.OnesCount64(set)); set != 0; set, slot = set&(set-1), slot+1 {
				from := bits.TrailingZeros64(set)
				if inPlace {
					slot = from % slots
				}
				for i := 0; i < part && slot/slots == layer; i++ {
					m.At[at+slot%slots*part+i] = int8(input*m.Inputs + from*part + i)
				}
			}
		}
	}
	return true
}

// differModulo reports whether the members of a set all leave different remainders.
func differModulo(set uint64, n int) bool {
	var remainders uint64
	for rest := set; rest != 0; rest &= rest - 1 {
		remainders |= 1 << (bits.TrailingZeros64(rest) % n)
	}
	return bits.OnesCount64(remainders) == bits.OnesCount64(set)
}

// Scatter makes it a shuffle within windows that forms every part of the result somewhere, if there is one.
func (m *Mask) Scatter(partBits, windowBits int) bool {
	part, window, ok := m.cut(partBits, windowBits)
	if !ok {
		return false
	}
	old := m.blank()
	for at := 0; at < m.Len; at += part {
		want := old[at:][:part]
		sets := m.partsOf(want, window)
		homes := sets[0] | sets[1]
		if bits.OnesCount64(homes) > 1 || homes != 0 && !merge(m.At[bits.TrailingZeros64(homes)*window:][:window], want) {
			return false
		}
	}
	return true
}

// merge writes some entries over the first part of a window that has no others in their places.
func merge(window, want []int8) bool {
	for ; len(window) > 0; window = window[len(want):] {
		i := 0
		for i < len(want) && (want[i] == Undefined || window[i] == Undefined || want[i] == window[i]) {
			i++
		}
		if i == len(want) {
			for i, e := range want {
				window[i] = max(window[i], e)
			}
			return true
		}
	}
	return false
}

// After makes it the shuffle of whole parts within windows that turns the results of one or two steps into its own. A part
// is taken from its own place if it is there, and otherwise from the first.
func (m *Mask) After(partBits, windowBits int, steps ...*Mask) bool {
	part, window, ok := m.cut(partBits, windowBits)
	for _, step := range steps {
		ok = ok && step.Len == m.Len
	}
	if !ok {
		return false
	}
	old := m.blank()
	*m = Mask{Len: m.Len, Inputs: m.Len, Bits: m.Bits, At: m.At}
	for at := 0; at < m.Len; at += part {
		want := old[at:][:part]
		from, found := find(want, steps, at, at+part)
		if !found {
			from, found = find(want, steps, at-at%window, at-at%window+window)
		}
		if !found {
			return false
		}
		for i, e := range want {
			if e != Undefined {
				m.At[at+i] = int8(from + i)
			}
		}
	}
	return true
}

// find returns the entry for the first part of the results of some steps, between two lanes, that has the wanted entries.
func find(want []int8, steps []*Mask, start, end int) (int, bool) {
	for input, step := range steps {
		for at := start; at < end; at += len(want) {
			i := 0
			for i < len(want) && (want[i] == Undefined || want[i] == step.At[at+i]) {
				i++
			}
			if i == len(want) {
				return input*step.Len + at, true
			}
		}
	}
	return 0, false
}

// Before makes it the shuffle that one input of a last step must be, for that to give its result.
func (m *Mask) Before(last *Mask, input int) bool {
	if _, _, ok := m.cut(m.Bits, m.Bits); !ok || last.Len != m.Len || last.Inputs != m.Len {
		return false
	}
	old := m.blank()
	for i, e := range old[:m.Len] {
		from, lane := last.split(int(last.At[i]))
		switch {
		case e == Undefined:
		case lane < 0:
			return false
		case from == input && !merge(m.At[lane:][:1], old[i:][:1]):
			return false
		}
	}
	return true
}

// LowestSource returns the lowest place in its window of any input lane that an entry names.
func (m *Mask) LowestSource(windowBits int) (int, bool) {
	_, window, ok := m.cut(m.Bits, windowBits)
	lowest := window
	for _, e := range m.Entries() {
		if ok && e >= 0 {
			lowest = min(lowest, int(e)%window)
		}
	}
	return lowest, ok && lowest < window
}
