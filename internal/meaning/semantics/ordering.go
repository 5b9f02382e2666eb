package semantics

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// What a sequence gives follows the usual mappings of C++ atomics to fences. A read acquires if an acquiring fence follows it,
// and a write releases if a releasing fence precedes it. To be sequentially consistent, a read also needs a full fence before
// it and a write one after it: either alone would do only if all other code on the machine made the same choice.

func includes(o, least mir.Ordering) bool { return o.Merge(least) == o }

// fences returns the ordering that the fences among some accesses give together.
func fences(list []Access) (o mir.Ordering) {
	for _, a := range list {
		if a.Address == nil {
			o = o.Merge(a.Ordering)
		}
	}
	return o
}

// ordered returns the accesses of a sequence, each with the ordering that it has among the fences around it.
func ordered(list []Access) []Access {
	out := slices.Clone(list)
	for i, a := range list {
		before, after := fences(list[:i]), fences(list[i+1:])
		reads, writes := a.Flags&mir.MemLoad != 0, a.Flags&mir.MemStore != 0
		o := a.Ordering
		if a.Address == nil {
			out[i].Ordering = fences(list)
			continue
		} else if o < mir.Monotonic { // no fence makes it atomic
			continue
		}
		if reads && includes(after, mir.Acquire) {
			o = o.Merge(mir.Acquire)
		}
		if writes && includes(before, mir.Release) {
			o = o.Merge(mir.Release)
		}
		if (!reads || includes(o, mir.Acquire) && before == mir.SeqCst) && (!writes || includes(o, mir.Release) && after == mir.SeqCst) {
			o = mir.SeqCst
		}
		out[i].Ordering = o
	}
	return out
}
