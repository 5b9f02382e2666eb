package llvmir

import "github.com/tblgen/tblgen/globalisel/mir"

// wholeAccess returns the access of a masked load or store of type t, whose pointer is its i'th argument. It is not ok for
// what MIR has no such instruction for, which is then done as a gather or a scatter is.
func (b *body) wholeAccess(s *site, i int, t *typ, flags mir.MemFlags) (m mir.Mem, ok bool) {
	m = mir.Mem{Flags: flags, Bits: uint32(t.low.Bits()), Align: b.maskedAlignment(s, i)}
	return m, t.low.IsVector() && t.lane.bits()%8 == 0 && t.lane.bits() <= 64 && s.args[i].t.low.AddrSpace() == 0
}

func (b *body) maskedLoad(s *site) operand {
	m, ok := b.wholeAccess(s, 0, s.result, mir.MemLoad)
	if !ok {
		return b.gather(s)
	}
	n, r := len(s.args), b.f.NewReg(s.result.low, 0, 0)
	b.out.Access(mir.GMaskedLoad, m, 1, r.Def(), s.args[0].r.Use(), s.args[n-2].r.Use(), s.args[n-1].r.Use())
	return operand{s.result, r}
}

func (b *body) maskedStore(s *site) operand {
	m, ok := b.wholeAccess(s, 1, s.args[0].t, mir.MemStore)
	if !ok {
		return b.scatter(s)
	}
	b.out.Access(mir.GMaskedStore, m, 0, s.args[0].r.Use(), s.args[1].r.Use(), s.args[len(s.args)-1].r.Use())
	return b.nothing()
}

// maskedAddresses returns where each lane of type t goes in a gather or a scatter. A lane that is off goes to a scratch
// place in the frame, so no branch is needed.
func (b *body) maskedAddresses(t *typ, base argument, on []mir.Reg) []mir.Reg {
	const scratchBytes = 16
	if t.bits()%8 != 0 || t.size > scratchBytes {
		b.unsupported(b.pos(), "a masked access to lanes of "+t.String())
	} else if base.t.low.AddrSpace() != 0 {
		b.unsupported(b.pos(), "a masked access outside address space 0")
	}
	if b.scratch == 0 {
		b.scratch = b.stackObject(scratchBytes, scratchBytes)
	}
	addresses := b.lanes(base.operand)
	for i := len(addresses); i < len(on); i++ {
		addresses = append(addresses, b.displaced(base.operand, int64(i*t.bits()/8)))
	}
	for i := range addresses {
		addresses[i] = b.out.Select(on[i], addresses[i], b.scratch)
	}
	return addresses
}

// maskedAlignment returns that of a masked access, whose pointer is its i'th argument. Until LLVM 22 the next argument
// gave the alignment.
func (b *body) maskedAlignment(s *site, i int) uint32 {
	align := int64(s.args[i].align)
	if next := s.args[i+1]; next.t.kind == intKind {
		align, _ = b.constantOf(next.r)
	}
	align = max(1, align)
	return uint32(min(align&-align, 1<<30))
}

// laneAlignment returns that of each lane of type t.
func (b *body) laneAlignment(s *site, i int, t *typ) uint32 {
	all := b.maskedAlignment(s, i) | uint32(t.bits()/8)
	return all & -all
}

func (b *body) gather(s *site) operand {
	n, t := len(s.args), s.result.lane
	on, others := b.lanes(s.args[n-2].operand), b.lanes(s.args[n-1].operand)
	for i, p := range b.maskedAddresses(t, s.args[0], on) {
		b.stack = append(b.stack, b.out.Select(on[i], b.out.Load(t.low, p, b.laneAlignment(s, 0, t)), others[i]))
	}
	return operand{s.result, b.popVector(s.result)}
}

func (b *body) scatter(s *site) operand {
	t, values, on := s.args[0].t.lane, b.lanes(s.args[0].operand), b.lanes(s.args[len(s.args)-1].operand)
	for i, p := range b.maskedAddresses(t, s.args[1], on) {
		b.out.Store(values[i], p, b.laneAlignment(s, 1, t))
	}
	return b.nothing()
}
