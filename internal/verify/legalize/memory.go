package legalize

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// A legalizer splits and merges accesses, so they cannot be paired as a selector's are. Instead each pointer of the specimen
// leads into a slot, of which both sides must touch the same bytes, and leave the same in them.

// reach is how far from its pointer an access can lie.
const reach = 1 << 12

// area is the memory around a pointer, at some age.
type area struct {
	pointer *pointer
	age     int
}

// pointer is an operand that is accessed. Its offsets count from base, which it lies low bytes beyond.
type pointer struct {
	variable, base *term.Term
	low            int64
}

// touch is one access.
type touch struct {
	area
	mir.Mem
	offset int64
}

func (t *touch) end() int64 { return t.offset + int64(t.Bits+7)/8 }

func (t *touch) has(p *pointer, offset int64) bool {
	return t.pointer == p && offset >= t.offset && offset < t.end()
}

func (t *trial) address(a area, offset int64) *term.Term {
	if t.slots[a] == nil {
		t.slots[a] = t.world.Slot("memory", 2*reach)
	}
	return t.world.Add(t.slots[a], t.world.Like(t.slots[a], reach+offset))
}

// apply runs an instruction, with an access moved into its slot.
func (r *runner) apply(in *semantics.Instr) []semantics.Value {
	kind, at := r.Machine.Props().Of(in.Op), 0
	if kind&(mir.MayLoad|mir.MayStore) == 0 {
		return r.Apply(in)
	} else if in.Op == mir.GStore {
		at = 1
	} else if !between(in.Op, mir.GLoad, mir.GZextload) && !isUpdate(in.Op) {
		semantics.Refuse("the accesses of %s are not known", r.Machine.OpName(in.Op))
	}
	address := in.Operands[at].Lanes[0]
	vars := term.Vars(address.Bits)
	for _, p := range r.pointers {
		if !slices.Contains(vars, p.variable) {
			continue
		}
		offset, ok := r.Substitute(address.Bits, map[*term.Term]*term.Term{p.variable: r.Like(p.variable, 0)}).Int64()
		if !ok {
			semantics.Refuse("it makes an access at no fixed distance from its pointer")
		}
		r.Forbid(r.Or(address.Poison, r.Ne(address.Bits, r.Add(p.base, r.Like(p.base, offset)))))
		t := touch{area{p, r.age}, in.Mem, offset}
		if t.Flags &^= mir.MemLoad | mir.MemStore; kind&mir.MayLoad != 0 {
			t.Flags |= mir.MemLoad
		}
		if kind&mir.MayStore != 0 {
			t.Flags |= mir.MemStore
		}
		r.touched, in.Operands[at].Value = append(r.touched, t), r.Scalar(r.address(t.area, offset))
		if t.Flags&mir.MemLoad != 0 && r.age > 0 {
			for _, v := range term.Vars(r.Bits(r.Peek(r.address(t.area, offset), mir.Scalar(int(t.Bits))))) {
				r.stale[v] = true
			}
		}
	}
	return r.Apply(in)
}

func (r *runner) load(t mir.Type, address semantics.Value, m mir.Mem) semantics.Value {
	m.Bits = uint32(t.Bits())
	return r.apply(&semantics.Instr{Op: mir.GLoad, Results: []mir.Type{t}, Operands: []semantics.Operand{{Value: address}}, Mem: m})[0]
}

func (r *runner) store(v, address semantics.Value, m mir.Mem) {
	m.Bits = uint32(v.Type.Bits())
	r.apply(&semantics.Instr{Op: mir.GStore, Operands: []semantics.Operand{{Value: v}, {Value: address}}, Mem: m})
}

// block copies or sets bytes, if it is known how many, and is otherwise an effect.
func (r *runner) block(op mir.Opcode, operands []semantics.Operand, m mir.Mem) {
	to, from, size := operands[0].Value, operands[1].Value, operands[2].Lanes[0]
	if op == mir.GMemset {
		from = r.Part(from, 0, mir.S8)
	}
	size.Bits = r.ZExt(size.Bits, r.Machine.PointerBits)
	n, known := size.Bits.Int64()
	if !known || n < 0 || n >= reach {
		r.Effects = append(r.Effects, semantics.Effect{Name: r.Machine.OpName(op), Args: []semantics.Lane{to.Lanes[0], from.Lanes[0], size}})
		return
	}
	on := func(p semantics.Value, i int64) semantics.Value {
		return r.Scalar(r.Add(r.Bits(p), r.Like(r.Bits(p), i)))
	}
	m = mir.Mem{Flags: m.Flags & mir.MemVolatile, Align: 1}
	bytes := slices.Repeat([]semantics.Value{from}, int(n))
	for i := range n {
		if op != mir.GMemset {
			bytes[i] = r.load(mir.S8, on(from, i), m)
		}
	}
	for i := range n {
		r.store(bytes[i], on(to, i), m)
	}
}

// compareMemory adds the claims about what the target leaves in memory, and ends the trial if it makes an access that it must not.
func (t *trial) compareMemory(source, target *runner) {
	w := t.world
	if len(source.touched) == 1 && source.touched[0].Ordering != mir.NotAtomic {
		t.compareAtomic(&source.touched[0], target)
	} else {
		t.comparePlain(source, target)
	}
	untouched, seen := w.NewSide(), map[*term.Term]bool{}
	for _, a := range slices.Concat(source.touched, target.touched) {
		for at := a.offset; at < a.end() && a.age == 0; at++ {
			address := t.address(a.area, at)
			if seen[address] {
				continue
			}
			seen[address] = true
			old, got, what := untouched.Peek(address, mir.S8), target.Peek(address, mir.S8), fmt.Sprintf("byte %d of memory", at-a.pointer.low)
			t.Inputs = append(t.Inputs, Input{what, old})
			t.resultWhen(target.exit, what, source.Peek(address, mir.S8), got)
			t.resultWhen(w.Not(target.exit), what+" after a round that fails", old, got)
		}
	}
	if t.rounds > 1 {
		last := target.touched[len(target.touched)-1]
		at := func(age int) *term.Term {
			return w.Bits(untouched.Peek(t.address(area{last.pointer, age}, last.offset), mir.Scalar(int(last.Bits))))
		}
		t.Refinement.Claim(w.Implies(w.Eq(at(0), at(1)), target.exit), semantics.Subject{What: "its loop goes on though memory stays the same"})
	}
}

func (t *trial) comparePlain(source, target *runner) {
	count := func(r *runner, kind mir.MemFlags, p *pointer, at int64) (n int) {
		for _, a := range r.touched {
			if a.Flags&kind != 0 && a.has(p, at) {
				n++
			}
		}
		return n
	}
	volatile := t.mem.Flags & mir.MemVolatile
	for _, a := range target.touched {
		t.needAligned(&a, t.mem.Align)
		if a.Flags&mir.MemVolatile != volatile && len(target.callees) == 0 {
			wrong("it makes an access that is not volatile as the instruction is")
		}
	}
	for _, a := range slices.Concat(source.touched, target.touched) {
		kind := a.Flags & (mir.MemLoad | mir.MemStore)
		for at := a.offset; at < a.end(); at++ {
			switch want, got := count(source, kind, a.pointer, at), count(target, kind, a.pointer, at); {
			case want == 0:
				wrong("it accesses byte %d, which the instruction does not", at)
			case volatile != 0 && got != want:
				wrong("it accesses the volatile byte %d not once but %d times", at, got)
			}
		}
	}
}

func (t *trial) needAligned(a *touch, known uint32) {
	if a.Align > known || a.offset%int64(max(1, a.Align)) != 0 {
		wrong("it takes byte %d to be aligned to %d bytes", a.offset-a.pointer.low, a.Align)
	}
}

// compareAtomic allows one atomic access a round, to an aligned word that holds the source's. A retry may load before that.
func (t *trial) compareAtomic(want *touch, target *runner) {
	rounds := 0
	for _, a := range target.touched {
		if t.needAligned(&a, max(t.mem.Align, t.known)); !a.has(want.pointer, want.offset) || a.end() < want.end() {
			wrong("it splits an atomic access, or makes it elsewhere")
		} else if a.Bits != want.Bits && (a.Bits > 8*a.Align || a.Flags&mir.MemLoad == 0) {
			wrong("it makes an atomic access of %d bits one of %d", want.Bits, a.Bits)
		}
		if t.rounds > 0 && a.age == t.rounds && a.Flags&mir.MemStore == 0 {
			continue
		}
		failure := a.Failure
		if failure == mir.NotAtomic {
			failure = a.Ordering
		}
		switch rounds++; {
		case a.Flags&want.Flags != want.Flags, a.Flags&^want.Flags&mir.MemStore != 0:
			wrong("it makes an atomic access of another kind")
		case a.Ordering.Merge(want.Ordering) != a.Ordering:
			wrong("it makes an access that is %s only %s", want.Ordering, a.Ordering)
		case failure.Merge(want.Failure) != failure:
			wrong("it makes a failure that is %s only %s", want.Failure, failure)
		}
	}
	if rounds != max(1, t.rounds) {
		wrong("it makes %d atomic accesses of one", rounds)
	}
}
