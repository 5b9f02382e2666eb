package dag

import (
	"iter"
	"math/bits"
)

// maxTypes is how many value types a set can tell apart. LLVM has about 250.
const maxTypes = 512

// A typeSet has a bit for each value type, by its index in the universe.
type typeSet [maxTypes / 64]uint64

func (s *typeSet) add(t int)    { s[t/64] |= 1 << (t % 64) }
func (s *typeSet) empty() bool  { return *s == typeSet{} }
func (s *typeSet) single() bool { return s.count() == 1 }

func (s *typeSet) keep(other *typeSet) {
	for i := range s {
		s[i] &= other[i]
	}
}

func (s *typeSet) include(other *typeSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s *typeSet) count() int {
	n := 0
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s *typeSet) members() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range s {
			for word := s[i]; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// first is the lowest member of a set that has one.
func (s *typeSet) first() int {
	for t := range s.members() {
		return t
	}
	return 0
}

// image is the union of the rows that the members select.
func (s *typeSet) image(rows []typeSet) typeSet {
	var union typeSet
	for t := range s.members() {
		union.include(&rows[t])
	}
	return union
}

// A domain is the types that a value may still have.
type domain struct {
	set typeSet
	// pointer says that the value is as wide as an address. That is an answer, iPTR, while several integers remain.
	pointer bool
	// general says that it was an integer before it was an address, and so is a target's only integer rather than iPTR.
	general bool
}

func (d *domain) settled() bool { return d.pointer || d.set.single() }
