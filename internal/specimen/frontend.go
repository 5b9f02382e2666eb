package specimen

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/spelling"
)

// The widths of integers stand for their kinds: a bit, odd or whole bytes, and each side of a register's width.
var (
	integers = []mir.Type{1, 7, 8, 16, 24, 32, 64, 65, 128, 256}
	words    = []mir.Type{8, 16, 32, 64, 128}
	floats   = []mir.Type{16, 32, 64, 80, 128}
	bit      = []mir.Type{1}
	same     []mir.Type // y is x
)

// family is some opcodes with the choices for their types x and y.
type family struct {
	opcodes string
	x, y    []mir.Type
}

var families = []family{
	{"load store", append(integers[:len(integers):len(integers)], 80), same},
	{"constant implicit_def phi freeze add sub mul and or xor sdiv udiv srem urem shl lshr ashr rotl rotr fshl fshr " +
		"smin smax umin umax abs uaddsat saddsat usubsat ssubsat ushlsat sshlsat bitreverse ctpop ctlz cttz ctlz_zero_undef cttz_zero_undef " +
		"inttoptr ptrtoint", integers, same},
	{"bswap", []mir.Type{16, 32, 48, 64, 128, 256}, same},
	{"select uaddo saddo usubo ssubo umulo smulo", integers, bit},
	{"icmp", bit, integers},
	{"scmp ucmp", []mir.Type{2, 32}, integers},
	{"sext zext trunc", integers, integers},
	{"brcond", bit, same},
	{"br brindirect trap debugtrap ubsantrap prefetch fence", bit, same},
	{"readcyclecounter readsteadycounter", []mir.Type{64}, same},
	{"get_rounding set_rounding", []mir.Type{32}, same},
	{"ptr_add ptrmask", []mir.Type{0}, same},
	{"memcpy memmove", []mir.Type{0}, []mir.Type{32, 64}},
	{"memset", []mir.Type{8}, []mir.Type{32, 64}},
	{"atomic_cmpxchg_with_success", words, bit},
	{"atomicrmw_xchg atomicrmw_add atomicrmw_sub atomicrmw_and atomicrmw_nand atomicrmw_or atomicrmw_xor " +
		"atomicrmw_max atomicrmw_min atomicrmw_umax atomicrmw_umin atomicrmw_uinc_wrap atomicrmw_udec_wrap atomicrmw_usub_cond atomicrmw_usub_sat", words, same},
	{"atomicrmw_fadd atomicrmw_fsub atomicrmw_fmax atomicrmw_fmin atomicrmw_fmaximum atomicrmw_fminimum", words[1:], same},
	{"fadd fsub fmul fdiv frem fma fneg fabs fcopysign fsqrt fcanonicalize fminnum fmaxnum fminimum fmaximum fminimumnum fmaximumnum " +
		"fceil ffloor frint fnearbyint intrinsic_trunc intrinsic_round intrinsic_roundeven fpow fatan2 fexp fexp2 fexp10 flog flog2 flog10 " +
		"fsin fcos ftan fasin facos fatan fsinh fcosh ftanh fsincos fmodf", floats, same},
	{"fpowi fldexp ffrexp", floats, []mir.Type{32}},
	{"fcmp is_fpclass", bit, floats},
	{"fpext fptrunc", floats, floats},
	{"sitofp uitofp", floats, integers},
	{"fptosi fptoui fptosi_sat fptoui_sat", integers, floats},
	{"lround llround intrinsic_lrint intrinsic_llrint", []mir.Type{32, 64}, floats},
}

// Frontend returns specimens of what the frontend makes of scalars, with loads and stores first. It leaves out the x87's
// floats unless the machine has a class for them, and calls and addresses, which have no choice of types.
func Frontend(m *mir.Machine) []Specimen {
	x87 := slices.ContainsFunc(m.Classes, func(c mir.Class) bool { return c.Bits == 80 })
	var list []Specimen
	for _, f := range families {
		for name := range strings.FieldsSeq(f.opcodes) {
			op := m.Opcode("G_" + strings.ToUpper(name))
			for _, x := range f.x {
				ys := f.y
				if x == 0 && (op == mir.GMemcpy || op == mir.GMemmove) {
					x = mir.Pointer(0, m.PointerBits)
				} else if x == 0 {
					x = mir.Scalar(m.PointerBits)
				}
				if ys == nil {
					ys = []mir.Type{x}
				}
				for _, y := range ys {
					props := m.Props().Of(op)
					if (x87 || x != 80 && y != 80) && (props&mir.Widens == 0 || x > y) && (props&mir.Narrows == 0 || x < y) {
						list = Specimen{Op: op, Types: [3]mir.Type{x, y}}.appendVariants(list)
					}
				}
			}
		}
	}
	return list
}

// appendVariants appends a specimen with each choice, other than of types, that rules tell apart.
func (s Specimen) appendVariants(list []Specimen) []Specimen {
	switch s.Op {
	case mir.GLoad, mir.GStore:
		if list = append(list, s); !slices.Contains(words, s.Types[0]) {
			return list
		}
		s.Ordering = mir.SeqCst
	case mir.GFence:
		s.Imm = int64(mir.SeqCst)
	case mir.GIsFpclass:
		s.Imm = 0x29d
	case mir.GIcmp, mir.GFcmp:
		first, names := spelling.Predicates(mir.KindIntPred)
		if s.Op == mir.GFcmp {
			first, names = spelling.Predicates(mir.KindFloatPred)
		}
		for i := range names {
			s.Predicate = first + mir.Predicate(i)
			list = append(list, s)
		}
		return list
	}
	return append(list, s)
}
