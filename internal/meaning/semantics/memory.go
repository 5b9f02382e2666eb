package semantics

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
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

// inMemory returns the type of what an access of a value moves.
func inMemory(t mir.Type, m mir.Mem) mir.Type {
	switch bits := int(m.Bits); {
	case bits == 0 || bits >= t.Bits():
		return t
	case t.IsVector():
		return mir.Vector(t.Lanes(), mir.Scalar(max(1, bits/t.Lanes())))
	default:
		return mir.Scalar(bits)
	}
}

var extensions = map[mir.Opcode]mir.Opcode{mir.GLoad: mir.GAnyext, mir.GSextload: mir.GSext, mir.GZextload: mir.GZext}

func (s *Side) access(in *Instr) ([]Value, bool) {
	ops, a := in.Operands, Access{Mem: in.Mem, When: s.Bool(true)}
	switch in.Op {
	case mir.GLoad, mir.GSextload, mir.GZextload:
		v := s.load(a, ops[0].Lanes[0], inMemory(in.Results[0], in.Mem))
		if v.Type != in.Results[0] {
			v = s.Op(extensions[in.Op], in.Results[0], v)
		}
		return []Value{v}, true
	case mir.GStore:
		v := ops[0].Value
		if t := inMemory(v.Type, in.Mem); t != v.Type {
			v = s.Op(mir.GTrunc, t, v)
		}
		s.store(a, ops[1].Lanes[0], v)
	case mir.GMaskedLoad:
		elem := in.Results[0].Elem()
		return []Value{build(in.Results[0], func(i int) Lane {
			a, address := s.masked(a, ops[0].Lanes[0], ops[1].Lanes[i], elem, i)
			return s.Pick(a.When, s.load(a, address, elem).Lanes[0], ops[2].Lanes[i])
		})}, true
	case mir.GMaskedStore:
		for i := range ops[0].Lanes {
			a, address := s.masked(a, ops[1].Lanes[0], ops[2].Lanes[i], ops[0].Type.Elem(), i)
			s.store(a, address, Value{ops[0].Type.Elem(), ops[0].Lanes[i : i+1]})
		}
	case mir.GFence: // one for this thread alone only binds the compiler
		n := s.Number(ops[0].Lanes[0].Bits)
		if a.Mem = (mir.Mem{}); n < 0 || n > int64(mir.SeqCst) {
			Refuse("no ordering has the number %d", n)
		} else if !s.isZero(ops[1].Lanes[0].Bits) {
			a.Ordering = mir.Ordering(n)
		}
		s.Accesses = append(s.Accesses, a)
	default:
		return s.atomic(in, a)
	}
	return nil, true
}

func (w *World) isZero(x *term.Term) bool { return w.Number(w.ZExt(w.Ne(x, w.Like(x, 0)), 8)) == 0 }

func (s *Side) masked(a Access, base, mask Lane, elem mir.Type, i int) (Access, Lane) {
	on := s.truth(mask, true)
	s.Forbid(on.Poison)
	a.When, a.Align, base.Bits = on.Bits, min(a.Align, uint32(elem.Bits()/8)), s.Add(base.Bits, s.Like(base.Bits, int64(i*elem.Bits()/8)))
	return a, base
}

func isAtomic(op mir.Opcode) bool { return op >= mir.GAtomicCmpxchg && op <= mir.GAtomicrmwUsubSat }

// atomic runs an instruction that reads and writes as one access. A compare-and-exchange that fails writes what it read.
func (s *Side) atomic(in *Instr, a Access) ([]Value, bool) {
	exchanges := in.Op == mir.GAtomicCmpxchg || in.Op == mir.GAtomicCmpxchgWithSuccess
	if !isAtomic(in.Op) {
		return nil, false
	}
	t, address, before := inMemory(in.Results[0], in.Mem), in.Operands[0].Lanes[0], len(s.Accesses)
	old, v := s.load(a, address, t), s.Part(in.Operands[len(in.Operands)-1].Value, 0, t)
	results := []Value{old}
	if t != in.Results[0] {
		results[0] = s.Op(mir.GAnyext, in.Results[0], old)
	}
	if exchanges {
		expected := s.Slice(in.Operands[1].Value, 0, t.Bits())
		same := s.Eq(s.Bits(old), expected.Bits)
		s.Forbid(expected.Poison)
		if v = (Value{t, []Lane{s.Pick(same, v.Lanes[0], old.Lanes[0])}}); len(in.Results) > 1 {
			results = append(results, s.Of(in.Results[1], s.ZExt(same, in.Results[1].Bits())))
		}
	} else if step, ok := arith.Step(in.Op); ok {
		v = s.Op(step, t, old, v)
	} else if in.Op != mir.GAtomicrmwXchg {
		v = build(t, func(i int) Lane {
			l, _ := s.ops.Update(in.Op, arith.Lane[*term.Term](old.Lanes[i]), arith.Lane[*term.Term](v.Lanes[i]))
			return Lane(l)
		})
	}
	if s.store(a, address, v); len(s.Accesses) > before {
		s.Accesses = s.Accesses[:before+1]
		both := &s.Accesses[before]
		both.Flags, both.Written = both.Flags|mir.MemStore, v
	}
	return results, true
}
