package legalize

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/specimen"
	"github.com/tblgen/tblgen/internal/spelling"
)

// The widths of specimens, which the manual states.
var (
	integers = []mir.Type{1, 7, 8, 16, 24, 32, 48, 64, 65, 128, 256}
	floats   = []mir.Type{16, 32, 64, 80, 128}
	words    = []mir.Type{8, 16, 32, 64, 128}
	truths   = []mir.Type{1, 32, 64, 128}
)

// variant is a specimen, with what else the legalizer looks at.
type variant struct {
	specimen.Specimen
	flags   mir.Flags
	mem     mir.Mem // of an access: its Bits, Align and Failure, and whether it is volatile
	sampled bool    // Imm is one of too many to try all
	overlap int64   // of a memmove: how far its source lies beyond its destination, or 0 if they are apart
}

func (v *variant) size() int { return v.Types[0].Bits() + v.Types[1].Bits() }

func (v *variant) build(f *mir.Function, m *mir.Machine, features mir.FeatureSet) mir.InstrID {
	id := v.Build(f, m, features)
	if id == 0 {
		return 0
	}
	for i := range f.Instrs[:id] { // the legalizer would work on the loads of the operands too
		if in := &f.Instrs[i]; in.Op == mir.GLoad {
			in.Op, in.Mem, in.NumMems = mir.GReadRegister, 0, 0
		}
	}
	in := &f.Instrs[id]
	in.Flags = v.flags
	for i := range in.NumMems {
		to := &f.Mems[in.Mem+i]
		to.Flags, to.Bits, to.Align, to.Failure = to.Flags&^mir.MemVolatile|v.mem.Flags, v.mem.Bits, v.mem.Align, v.mem.Failure
	}
	if v.Op == mir.GMemcpyInline {
		in.Mem, in.NumMems = f.AddMem(mir.Mem{Flags: mir.MemStore | v.mem.Flags, Align: v.mem.Align}), 2
		f.AddMem(mir.Mem{Flags: mir.MemLoad | v.mem.Flags, Align: v.mem.Align})
	}
	return id
}

func between(op, first, last mir.Opcode) bool { return op >= first && op <= last }

func isBlock(op mir.Opcode) bool { return between(op, mir.GMemcpy, mir.GMemset) }

func isUpdate(op mir.Opcode) bool { return between(op, mir.GAtomicCmpxchg, mir.GAtomicrmwUsubSat) }

// widths returns those that the types x and y of an opcode can have, and the one that each has most often.
func widths(m *mir.Machine, op mir.Opcode) (all [2][]mir.Type, usual [2]mir.Type) {
	all, usual = [2][]mir.Type{integers, integers}, [2]mir.Type{mir.S32, mir.S32}
	if arith.GivesFloat(op) || between(op, mir.GStrictFadd, mir.GStrictFldexp) {
		all[0] = floats
	}
	switch {
	case op == mir.GIcmp, op == mir.GBrcond:
		all[0], usual[0] = truths, mir.S1
	case op == mir.GFcmp, op == mir.GIsFpclass:
		all, usual[0] = [2][]mir.Type{truths, floats}, mir.S1
	case op == mir.GSelect, between(op, mir.GUaddo, mir.GSsube):
		all[1], usual[1] = truths, mir.S1
	case op == mir.GFcopysign, between(op, mir.GIntrinsicFptruncRound, mir.GFptoui), between(op, mir.GFptosiSat, mir.GIntrinsicLlrint):
		all[1] = floats
	case op == mir.GScmp, op == mir.GUcmp:
		all[0] = integers[1:]
	case op == mir.GBswap:
		all[0] = []mir.Type{16, 32, 48, 64, 128, 256}
	case between(op, mir.GAtomicrmwFadd, mir.GAtomicrmwFminimum):
		all[0] = words[1:]
	case isUpdate(op):
		all = [2][]mir.Type{words, {mir.S1}}
	case between(op, mir.GLoad, mir.GStore):
		all[0] = append(slices.Clone(integers), 80)
	case op == mir.GMemset:
		all = [2][]mir.Type{{mir.S8}, {mir.S32, mir.S64}}
	case isBlock(op):
		all = [2][]mir.Type{{mir.Pointer(0, m.PointerBits)}, {mir.S32, mir.S64}}
	}
	return all, usual
}

// variants returns the specimens of an opcode. Two types of integers are either the same, or one is as usual.
func variants(m *mir.Machine, op mir.Opcode) (list []variant) {
	sig := m.Signature(op)
	if sig == nil {
		return nil
	}
	all, usual := widths(m, op)
	for v := range all {
		if !slices.Contains(slices.Concat(sig.Results, sig.Params), mir.Param{Kind: mir.KindReg, Var: uint8(v)}) {
			all[v] = usual[v:][:1]
		}
	}
	every := isBlock(op) || isUpdate(op) || between(op, mir.GFpext, mir.GIntrinsicLlrint) || sig.Props&(mir.Widens|mir.Narrows) != 0
	for _, x := range all[0] {
		for _, y := range all[1] {
			if (every || x == y || x == usual[0] || y == usual[1]) && (sig.Props&mir.Widens == 0 || x > y) && (sig.Props&mir.Narrows == 0 || x < y) {
				list = append(list, variant{Specimen: specimen.Specimen{Op: op, Types: [3]mir.Type{x, y, mir.S32}}})
			}
		}
	}
	for _, vary := range []func(variant) []variant{predicates, accesses, constants, flags} {
		var more []variant
		for _, v := range list {
			more = append(more, vary(v)...)
		}
		list = more
	}
	return list
}

func predicates(v variant) (list []variant) {
	kind := mir.KindIntPred
	if v.Op == mir.GFcmp {
		kind = mir.KindFloatPred
	} else if v.Op != mir.GIcmp {
		return []variant{v}
	}
	first, names := spelling.Predicates(kind)
	for i := range names {
		v.Predicate = first + mir.Predicate(i)
		list = append(list, v)
	}
	return list
}

func accesses(v variant) (list []variant) {
	add := func(ordering mir.Ordering, m mir.Mem) {
		v.Ordering, v.mem = ordering, m
		list = append(list, v)
	}
	width := uint32(v.Types[0].Bits())
	whole, orderings := mir.Mem{Bits: width, Align: width / 8}, []mir.Ordering{mir.Monotonic, mir.Acquire, mir.Release, mir.AcqRel, mir.SeqCst}
	switch {
	case isBlock(v.Op):
		add(0, mir.Mem{Align: 1})
		add(0, mir.Mem{Align: 8})
		add(0, mir.Mem{Align: 2, Flags: mir.MemVolatile})
		for _, overlap := range []int64{-1, 1} {
			if v.overlap = overlap; v.Op == mir.GMemmove {
				add(0, mir.Mem{Align: 1})
			}
		}
	case v.Op == mir.GAtomicCmpxchg, v.Op == mir.GAtomicCmpxchgWithSuccess:
		for _, o := range orderings {
			for _, whole.Failure = range []mir.Ordering{mir.Monotonic, mir.Acquire, mir.SeqCst} {
				add(o, whole)
			}
		}
	case isUpdate(v.Op):
		for _, o := range orderings {
			add(o, whole)
		}
	case between(v.Op, mir.GLoad, mir.GStore):
		plain := v.Op == mir.GLoad || v.Op == mir.GStore
		for i, bits := range []uint32{width, 1, 8, 16, 24, 32, 64, 72} {
			if i == 0 && plain || bits < width && (bits%8 == 0 || !plain) {
				add(0, mir.Mem{Bits: bits, Align: 16})
				add(0, mir.Mem{Bits: bits, Align: 2, Flags: mir.MemVolatile})
			}
		}
		for _, o := range []mir.Ordering{mir.Monotonic, map[mir.Opcode]mir.Ordering{mir.GLoad: mir.Acquire, mir.GStore: mir.Release}[v.Op], mir.SeqCst} {
			if plain && slices.Contains(words, v.Types[0]) {
				add(o, whole)
			}
		}
	default:
		list = append(list, v)
	}
	return list
}

// constants adds to a specimen those whose last operand is a constant.
func constants(v variant) (list []variant) {
	add := func(values ...int64) {
		for _, v.Imm = range values {
			if !slices.Contains(list, v) {
				list = append(list, v)
			}
		}
	}
	width := v.Types[0].Bits()
	switch op := v.Op; {
	case op == mir.GSextInreg:
		for n := 1; n < width; n++ {
			add(int64(n))
		}
		return list
	case op == mir.GIsFpclass:
		v.sampled = true
		add(1, 2, 4, 8, 0x10, 0x20, 0x40, 0x80, 0x100, 0x200, 3, 0x204, 0x60, 0x90, 0x108, 0x1f8, 0x3c, 0x3c0, 0x29d, 0x162, 0x3fc, 0x3ff)
		return list
	case op == mir.GConstant:
		v.sampled = true
		for _, n := range []int64{1, -1, 2, -128, 0x123456789abcdef, -0x123456789abcdef, 1 << 31, -1 << 63} {
			add(mir.SignExtend(n, width))
		}
		return list
	case op != mir.GMemcpyInline:
		list = append(list, v)
	}
	v.Constant, v.sampled = true, true
	switch op := v.Op; {
	case isBlock(op):
		add(0, 1, 2, 3, 4, 7, 8, 11, 15, 16, 24, 31, 33, 64, 100)
	case between(op, mir.GSdiv, mir.GUdivrem):
		for _, n := range []int64{1, 2, 3, 7, 10, 64, 641, 1_000_000_007, -1, -2, -7, 1<<(min(width, 64)-1) - 1, -1 << (min(width, 64) - 1)} {
			if n = mir.SignExtend(n, width); n != 0 && width <= 64 {
				add(n)
			}
		}
	case between(op, mir.GShl, mir.GFshr):
		for _, n := range []int{0, 1, 63, 64, 65, width - 1, width} {
			add(mir.SignExtend(int64(n), v.Types[1].Bits()))
		}
	case between(op, mir.GAdd, mir.GSub), op == mir.GIcmp:
		add(0, -1)
	}
	return list
}

// promises are the flags that can make the result of an opcode poison.
var promises = map[mir.Opcode][]string{
	mir.GAdd: {"nsw", "nuw"}, mir.GSub: {"nsw", "nuw"}, mir.GMul: {"nsw", "nuw"}, mir.GShl: {"nsw", "nuw"}, mir.GOr: {"disjoint"},
	mir.GLshr: {"exact"}, mir.GAshr: {"exact"}, mir.GSdiv: {"exact"}, mir.GUdiv: {"exact"}, mir.GIcmp: {"samesign"}, mir.GUitofp: {"nneg"},
	mir.GPtrAdd: {"nuw", "nusw", "inbounds"},
}

func flags(v variant) []variant {
	list := []variant{v}
	for _, name := range promises[v.Op] {
		v.flags = mir.FlagNamed(name)
		list = append(list, v)
	}
	return list
}
