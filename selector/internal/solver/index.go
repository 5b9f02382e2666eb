package solver

import "slices"

// Members is a set of indices. The nil one is empty.
type Members []uint64

// Has reports whether an index is in m.
func (m Members) Has(i int) bool { return i/64 < len(m) && m[i/64]>>(i%64)&1 != 0 }

// Index tells, of some boxes, which meet which. Boxes repeat the same few bounds, so it compares bounds, and each pair once.
type Index struct {
	bounds [][]*indexed // by box
	apart  Members
}

// indexed is a bound that some boxes have.
type indexed struct {
	set     Set
	boxes   []int
	others  *[]*indexed // all the bounds of its variable
	against Members     // the boxes that it does not meet, once that has been asked
}

// NewIndex returns an index of some boxes.
func NewIndex(boxes []Box) *Index {
	type key struct {
		id   int
		hash int64
	}
	x := &Index{make([][]*indexed, len(boxes)), make(Members, (len(boxes)+63)/64)}
	known, byVar := map[key][]*indexed{}, map[*Var]*[]*indexed{}
	for i, box := range boxes {
		x.bounds[i] = make([]*indexed, len(box))
		for j, b := range box {
			k := key{id: b.Var.ID}
			for _, r := range b.Set {
				k.hash = (k.hash*1000003+r.Low)*1000003 + r.High
			}
			like := known[k]
			n := slices.IndexFunc(like, func(old *indexed) bool { return slices.Equal(old.set, b.Set) })
			if n < 0 {
				if byVar[b.Var] == nil {
					byVar[b.Var] = new([]*indexed)
				}
				fresh := &indexed{set: b.Set, others: byVar[b.Var]}
				n, like, *fresh.others = len(like), append(like, fresh), append(*fresh.others, fresh)
				known[k] = like
			}
			x.bounds[i][j], like[n].boxes = like[n], append(like[n].boxes, i)
		}
	}
	return x
}

// Apart returns the boxes that do not meet the i'th, until the next call. It takes what that costs from work.
func (x *Index) Apart(i int, work *int) Members {
	clear(x.apart)
	for _, b := range x.bounds[i] {
		if b.against == nil {
			b.against = make(Members, len(x.apart))
			*work -= len(x.apart) + len(*b.others)
			for _, other := range *b.others {
				if !b.set.Meets(other.set) {
					for _, n := range other.boxes {
						b.against[n/64] |= 1 << (n % 64)
					}
					*work -= len(other.boxes) / 8
				}
			}
		}
		for n, word := range b.against {
			x.apart[n] |= word
		}
	}
	return x.apart
}
