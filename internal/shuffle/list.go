package shuffle

// List is the lanes of a constant vector, or some other numbers.
type List struct {
	Len       int
	Bits      int    // of a lane, if it is a vector's
	Undefined uint64 // a set of entries
	At        [MaxLanes]int64
}

// Get returns an entry, which is Undefined if it is.
func (l *List) Get(i int) int64 {
	if l.Undefined>>i&1 != 0 {
		return Undefined
	}
	return l.At[i]
}

// List makes l the entries of a mask.
func (m *Mask) List(l *List) {
	l.Len, l.Bits, l.Undefined = m.Len, 0, m.UndefinedLanes()
	for i, e := range m.Entries() {
		l.At[i] = int64(e)
	}
}
