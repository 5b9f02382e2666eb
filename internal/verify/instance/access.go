package instance

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// access chooses the memory operand of an instruction.
func (in *Instance) access(n *node) mir.Mem {
	m := mir.Mem{Bits: uint32(pick(in.wheels, n.accessWidths()))}
	orderings := []mir.Ordering{mir.Monotonic, mir.Acquire, mir.Release, mir.AcqRel, mir.SeqCst}
	switch n.sig.Props & (mir.MayLoad | mir.MayStore) {
	case mir.MayLoad:
		m.Flags, orderings = mir.MemLoad, []mir.Ordering{mir.NotAtomic, mir.Unordered, mir.Monotonic, mir.Acquire, mir.SeqCst}
	case mir.MayStore:
		m.Flags, orderings = mir.MemStore, []mir.Ordering{mir.NotAtomic, mir.Unordered, mir.Monotonic, mir.Release, mir.SeqCst}
	default: // checks and claims see only the merge of a cmpxchg's two orderings, so one stands for both
		m.Flags = mir.MemLoad | mir.MemStore
	}
	volatile := []int{1, 0}
	if n.folded || n.is(mir.GMaskedLoad, mir.GMaskedStore) {
		orderings, volatile = orderings[:1], volatile[1:]
	}
	m.Ordering = pick(in.wheels, passing(n.checks, table.FactOrdering, orderings...))
	// Whatever can stand for a volatile access can for a plain one, and what is right at one alignment is at any greater.
	if in.hardest(n, table.FactVolatile, volatile) == 1 {
		m.Flags |= mir.MemVolatile
	}
	if in.hardest(n, table.FactNonTemporal, []int{0, 1}) == 1 {
		m.Flags |= mir.MemNonTemporal
	}
	var aligns []int
	for align := 1; align <= 1<<16; align *= 2 {
		if m.Ordering == mir.NotAtomic || 8*align >= int(m.Bits) { // an atomic access that is not aligned has become a call
			aligns = append(aligns, align)
		}
	}
	m.Align = uint32(in.hardest(n, table.FactAlign, aligns))
	if space, _ := n.checks.bounds(table.FactAddrSpace); space > 0 && n.types()[mir.PointerVar].AddrSpace() == 0 {
		m.AddrSpace = uint32(space)
	}
	return m
}

// hardest returns the first of some numbers that a fact can be, or any of them if a condition reads it.
func (in *Instance) hardest(n *node, fact table.Fact, list []int) int {
	if list = passing(n.checks, fact, list...); in.shape.reads(n, fact) || len(list) == 0 {
		return pick(in.wheels, list)
	}
	return list[0]
}

// accessWidths returns how many bits an instruction can access: all of its value, or fewer if it can extend or truncate.
func (n *node) accessWidths() (widths []int) {
	t := n.types()[0]
	extension := table.AnyExt
	if n.is(mir.GSextload, mir.GIndexedSextload) {
		extension = table.SignExt
	} else if n.is(mir.GZextload, mir.GIndexedZextload) {
		extension = table.ZeroExt
	} else if n.checks.pass(table.FactExtension, table.NonExt) {
		widths = passing(n.checks, table.FactMemBits, t.Bits())
		if len(widths) == 0 { // that means the same
			widths = passing(n.checks, table.FactMemBits, (t.Bits()+7)&^7)
		}
	}
	if !n.checks.pass(table.FactExtension, int64(extension)) || n.is(mir.GMaskedLoad, mir.GMaskedStore) {
		return widths
	}
	low, high := n.checks.bounds(table.FactMemBits)
	lanes := int64(t.Lanes())
	for _, lane := range []int64{8, 16, 32, 64, 1, low / lanes, high / lanes} {
		updates := n.sig.Props&mir.MayLoad != 0 && n.sig.Props&mir.MayStore != 0
		if bits := lane * lanes; lane > 0 && lane < int64(t.Elem().Bits()) && (!updates || lane%8 == 0) &&
			n.checks.pass(table.FactMemBits, bits) && !slices.Contains(widths, int(bits)) {
			widths = append(widths, int(bits))
		}
	}
	return widths
}

// stays returns the results of an instruction with effects that is not the rule's to do.
func (in *Instance) stays(instr *semantics.Instr) (results []semantics.Value) {
	for _, t := range instr.Results {
		read, extend := t, map[mir.Opcode]mir.Opcode{mir.GSextload: mir.GSext, mir.GZextload: mir.GZext}[instr.Op]
		if extend != 0 {
			if read = mir.Scalar(int(instr.Mem.Bits) / t.Lanes()); t.IsVector() {
				read = mir.Vector(t.Lanes(), read)
			}
		}
		name := in.unique("what " + in.Machine.OpName(instr.Op) + " gives")
		v := in.Input(name, read, in.poison)
		if in.Inputs = append(in.Inputs, Input{name, v}); extend != 0 {
			v = in.Source.Op(extend, t, v)
		}
		results = append(results, v)
	}
	return results
}
