package semantics

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// Memory is bytes at offsets from bases, where a base is whatever term an address adds a constant to. What lies at two bases
// is taken to be unrelated, which is safe as long as no load follows a store that it could see.

// Access is one access to memory that others can see, or a fence, which has no address.
type Access struct {
	mir.Mem // its Flags say whether it reads, writes or does both at once
	Address *term.Term
	When    *term.Term // it happens only where this holds
	Read    Value
	Written Value
}

type place struct {
	base   *term.Term
	offset int64
}

type region struct {
	bytes   map[int64]Lane
	private bool // it is a stack slot or a constant, so its accesses are nobody's concern
	size    int  // if so
}

func (w *World) split(address *term.Term) place {
	if address.Op == bv.Add {
		if offset, ok := address.Args[1].Int64(); ok {
			return place{address.Args[0], offset}
		}
	}
	return place{address, 0}
}

func (w *World) region(base *term.Term) *region {
	if w.regions[base] == nil {
		w.regions[base] = &region{bytes: map[int64]Lane{}}
	}
	return w.regions[base]
}

// Slot returns the address of so many new bytes that nothing else can reach. It is a multiple of any alignment.
func (w *World) Slot(name string, size int) *term.Term {
	base := w.Var(name, w.Machine.PointerBits)
	r := w.region(base)
	r.private, r.size = true, size
	return base
}

// Pool returns the address of a new slot that holds a value.
func (w *World) Pool(v Value) *term.Term {
	bytes := w.toBytes(v)
	base := w.Slot("pool", len(bytes))
	for i, b := range bytes {
		w.regions[base].bytes[int64(i)] = b
	}
	return base
}

// Unchanging gives memory at a variable's address a value that nothing changes, so that to read it is no access.
func (w *World) Unchanging(base *term.Term, v Value) {
	r := w.region(base)
	r.private, r.size = true, (v.Type.Bits()+7)/8
	w.Preset(base, v)
}

// Preset gives memory at an address a value, before anything reads it.
func (w *World) Preset(address *term.Term, v Value) {
	at := w.split(address)
	for i, b := range w.toBytes(v) {
		w.region(at.base).bytes[at.offset+int64(i)] = b
	}
}

func (w *World) toBytes(v Value) []Lane {
	size := (v.Type.Bits() + 7) / 8
	if v.Type.Bits()%8 != 0 { // it is filled with zeros
		all := w.Slice(v, 0, v.Type.Bits())
		v = Value{mir.Scalar(8 * size), []Lane{{w.ZExt(all.Bits, 8*size), all.Poison, w.no}}}
	}
	return w.inMemoryOrder(w.Cast(v, mir.Vector(size, mir.S8)).Lanes, v.Type)
}

func (w *World) inMemoryOrder(bytes []Lane, t mir.Type) []Lane {
	for lane := range slices.Chunk(bytes, max(1, t.Elem().Bits()/8)) {
		if w.Machine.BigEndian {
			slices.Reverse(lane)
		}
	}
	return bytes
}

func (w *World) fromBytes(bytes []Lane, t mir.Type) Value {
	all := Value{mir.Vector(len(bytes), mir.S8), w.inMemoryOrder(bytes, t)}
	v := w.Part(all, 0, t)
	if spare := 8*len(bytes) - t.Bits(); spare > 0 { // no store of this type left that
		junk := w.Ne(w.Slice(all, t.Bits(), spare).Bits, w.Int(spare, 0))
		for i, l := range v.Lanes {
			v.Lanes[i] = w.poisonIf(l, junk)
		}
	}
	return v
}

// Peek returns what this side would find at an address, without an access.
func (s *Side) Peek(address *term.Term, t mir.Type) Value {
	at := s.split(address)
	r, bytes := s.region(at.base), make([]Lane, (t.Bits()+7)/8)
	if !r.private && slices.ContainsFunc(s.stored, func(base *term.Term) bool { return base != at.base }) {
		Refuse("a load follows a store that may be to the same place")
	}
	for i := range bytes {
		p := place{at.base, at.offset + int64(i)}
		b, ok := s.written[p]
		if !ok {
			if b, ok = r.bytes[p.offset]; !ok {
				b = s.Lane(s.Var(fmt.Sprint("byte ", p.offset), 8))
				r.bytes[p.offset] = b
			}
		}
		bytes[i] = b
	}
	v := s.fromBytes(bytes, t)
	if !r.private {
		s.assumeFloat(v.Lanes[0].Bits)
	}
	return v
}

// touch reports whether an access is one that others can see.
func (s *Side) touch(a *Access, address Lane, t mir.Type) bool {
	at := s.split(address.Bits)
	a.Address, a.Bits = address.Bits, uint32((t.Bits()+7)&^7)
	s.Forbid(s.And(a.When, address.Poison))
	r := s.region(at.base)
	if r.private && (at.offset < 0 || at.offset+int64(a.Bits/8) > int64(r.size)) {
		s.Forbid(a.When)
	}
	return !r.private
}

func (s *Side) load(a Access, address Lane, t mir.Type) Value {
	public := s.touch(&a, address, t)
	if a.Read = s.Peek(address.Bits, t); !public {
		return a.Read
	}
	if s != s.source && len(s.stored) == 0 {
		a.Read = s.recognise(a)
	}
	a.Flags = a.Flags&^mir.MemStore | mir.MemLoad
	s.Accesses = append(s.Accesses, a)
	return a.Read
}

// recognise returns what a target reads. Its address can be one that the source read, though their terms differ.
func (s *Side) recognise(a Access) Value {
	base, v := s.split(a.Address).base, a.Read
	loads := slices.DeleteFunc(slices.Clone(s.source.Accesses), func(theirs Access) bool { return theirs.Read.Lanes == nil })
	if slices.ContainsFunc(loads, func(theirs Access) bool { return s.split(theirs.Address).base == base }) {
		return v
	}
	for _, theirs := range loads {
		if theirs.Bits == a.Bits && theirs.Address.Width == a.Address.Width {
			same, found, own := s.Eq(theirs.Address, a.Address), s.Peek(theirs.Address, v.Type), v
			v = build(v.Type, func(i int) Lane { return s.Pick(same, found.Lanes[i], own.Lanes[i]) })
		}
	}
	return v
}

func (s *Side) store(a Access, address Lane, v Value) {
	at := s.split(address.Bits)
	if a.Written = v; s.touch(&a, address, v.Type) {
		a.Flags = a.Flags&^mir.MemLoad | mir.MemStore
		s.Accesses, s.stored = append(s.Accesses, a), append(s.stored, at.base)
	}
	for i, b := range s.toBytes(v) {
		p := place{at.base, at.offset + int64(i)}
		if !a.When.Is(1) {
			b = s.Pick(a.When, b, s.Peek(s.Add(at.base, s.Like(at.base, p.offset)), mir.S8).Lanes[0])
		}
		s.written[p] = b
	}
}
