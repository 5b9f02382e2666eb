package hardware

import (
	"math/rand/v2"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

const (
	margin    = 8    // the bytes on each side of an access that must stay as they are
	maxExtent = 1024 // of an instruction's accesses together
)

// memory is what an instruction is said to access. Offsets are in bytes, from the lowest that it can touch.
type memory struct {
	start    *term.Term // that byte's address, or nil if there is no access
	accesses []access
	bytes    []*term.Term // a variable for each, as it is before
	align    int
}

type access struct {
	semantics.Access
	offset int
}

func (m *memory) windowSize() int {
	if m.start == nil {
		return 0
	}
	return len(m.bytes) + 2*margin
}

func splitAddress(t *term.Term) (base *term.Term, offset int64) {
	if t.Op == bv.Add {
		if n, ok := t.Args[1].Int64(); ok {
			return t.Args[0], n
		}
	}
	return t, 0
}

// memoryOf takes the alignment that the description declares, and whether the machine needs more.
func memoryOf(s *semantics.Side, align int, natural bool) memory {
	m := memory{align: max(1, align)}
	var base *term.Term
	var low, high int64
	for _, a := range s.Accesses {
		if a.Address == nil {
			continue
		}
		from, offset := splitAddress(a.Address)
		size := int64(a.Bits / 8)
		if base == nil {
			base, low, high = from, offset, offset
		}
		if low, high = min(low, offset), max(high, offset+size); from != base || uint64(high-low) > maxExtent {
			semantics.Refuse("its accesses do not lie together")
		}
		// A locked access across two lines of the cache would stall every core.
		if both := mir.MemLoad | mir.MemStore; natural || a.Flags&both == both {
			m.align = max(m.align, int(size&-size))
		}
		m.accesses = append(m.accesses, access{a, int(offset)})
	}
	if base == nil {
		return m
	} else if m.align > maxExtent {
		semantics.Refuse("it needs an alignment of more than %d bytes", maxExtent)
	}
	for i := range m.accesses {
		m.accesses[i].offset -= int(low)
	}
	m.start = s.Add(base, s.Like(base, low))
	for before := s.NewSide(); low < high; low++ {
		m.bytes = append(m.bytes, before.Peek(s.Add(base, s.Like(base, low)), mir.S8).Lanes[0].Bits)
	}
	return m
}

// place returns where in a page the memory starts. Mostly, the accesses that happen then touch one end of the page, so that
// a wider one faults; those that do not happen can lie beyond it.
func (m *memory) place(r *rand.Rand, happens func(*term.Term) bool) int {
	low, high := len(m.bytes), 0
	for _, a := range m.accesses {
		if happens(a.When) {
			low, high = min(low, a.offset), max(high, a.offset+int(a.Bits/8))
		}
	}
	switch r.IntN(4) {
	case 0:
		return (m.align - 1 - low) &^ (m.align - 1)
	case 1:
		return (maxExtent + r.IntN(maxExtent)) &^ (m.align - 1)
	}
	return (pageSize - high) &^ (m.align - 1)
}
