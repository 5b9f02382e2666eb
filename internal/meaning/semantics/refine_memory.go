package semantics

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

const readsAndWrites = mir.MemLoad | mir.MemStore

func (a *Access) kind() string {
	return [...]string{0: "fence", mir.MemLoad: "load", mir.MemStore: "store", readsAndWrites: "atomic update"}[a.Flags&readsAndWrites]
}

// serves reports whether an access of a target is of a kind that can stand for one of a source.
func (a *Access) serves(want *Access) bool {
	got, wanted := a.Flags&readsAndWrites, want.Flags&readsAndWrites
	return got == wanted || got == readsAndWrites && wanted == mir.MemStore
}

// accesses pairs each access of the source with one of the target. Only a plain load can be left out, made narrower or split, and only a fence added.
// The Ordering of a target's access is what it gives, and its Align what it needs.
func (r *Refinement) accesses() {
	left := ordered(r.target.Accesses)
	var unpaired []Access
	pair := func(want *Access, fits func(got Access) bool) bool {
		i := slices.IndexFunc(left, func(got Access) bool { return got.serves(want) && fits(got) })
		if i >= 0 {
			r.access(want, &left[i])
			left = slices.Delete(left, i, i+1)
		}
		return i >= 0
	}
	for _, want := range ordered(r.source.Accesses) {
		if !pair(&want, func(got Access) bool { return got.Address == want.Address }) {
			unpaired = append(unpaired, want)
		}
	}
	for _, want := range unpaired {
		if !pair(&want, func(Access) bool { return true }) && (want.Flags&readsAndWrites != mir.MemLoad || !want.IsSimple()) {
			r.fault(want.When, "emit leaves out a %s that match has", want.kind())
		}
	}
	for _, got := range left {
		if got.Address != nil && !r.isOtherPart(&got) {
			r.fault(got.When, "emit has one more %s than match, of %d bits", got.kind(), got.Bits)
		}
	}
}

// isOtherPart reports whether a load of the target, such as a lane of a masked one, lies within a plain load of the source, and
// shares no byte with another access.
func (r *Refinement) isOtherPart(got *Access) bool {
	at := r.world.split(got.Address)
	shared := func(a Access) int64 {
		if a.Address == nil || r.world.split(a.Address).base != at.base {
			return 0
		}
		from := r.world.split(a.Address).offset
		return max(0, min(from+int64(a.Bits/8), at.offset+int64(got.Bits/8))-max(from, at.offset))
	}
	var total int64
	for _, a := range r.target.Accesses {
		total += shared(a)
	}
	return got.Flags&readsAndWrites == mir.MemLoad && got.Align <= 1 && total == int64(got.Bits/8) && slices.ContainsFunc(r.source.Accesses, func(want Access) bool {
		return want.Flags&readsAndWrites == mir.MemLoad && want.IsSimple() && want.When.Is(1) && shared(want) == total
	})
}

func (r *Refinement) access(want, got *Access) {
	w := r.world
	if need := want.Ordering.Merge(want.Failure); need != mir.NotAtomic && got.Ordering == mir.NotAtomic {
		r.fault(want.When, `the %s of match can be %s, but emit gives no ordering; an atomic instruction says which under "ordering"`, want.kind(), need)
	} else if !includes(got.Ordering, need) {
		r.fault(want.When, "the %s of match can be %s, but emit gives only %s", want.kind(), need, got.Ordering)
	}
	if want.Address == nil {
		return
	}
	plainLoad := want.Flags&readsAndWrites == mir.MemLoad && want.IsSimple()
	from, to := w.split(want.Address), w.split(got.Address)
	offset := to.offset - from.offset
	if !plainLoad || from.base != to.base || offset < 0 || 8*offset+int64(got.Bits) > int64(want.Bits) {
		if offset = 0; got.Bits != want.Bits {
			r.fault(want.When, "the %s of match has %d bits, and that of emit %d", want.kind(), want.Bits, got.Bits)
			return
		}
		r.resultWhen(want.When, "the address of the "+want.kind(), w.Scalar(want.Address), w.Scalar(got.Address))
	}
	if got.Align > max(1, want.Align) || offset%int64(max(1, got.Align)) != 0 {
		r.fault(got.When, "the %s of emit must be aligned to %d bytes, but that of match can be aligned to only %d", want.kind(), got.Align, want.Align)
	}
	if plainLoad {
		r.fault(w.And(got.When, w.Not(want.When)), "emit loads a lane that is off")
		return
	}
	r.Result("whether the "+want.kind()+" happens", w.Scalar(want.When), w.Scalar(got.When))
	if want.Flags&mir.MemStore != 0 {
		r.resultWhen(want.When, "what is stored", want.Written, got.Written)
	}
}
