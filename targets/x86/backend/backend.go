// Package backend holds the mechanics of x86-64 that its description cannot say: how operands become bytes, how a frame
// is built, and how the x87 stack is kept. It selects nothing.
package backend

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/internal/lookup"
)

// New returns the back end for the machine of package x86, or for that of a target that extends it.
func New(m *mir.Machine) (codegen.Backend, error) {
	names := lookup.Names{Machine: m}
	shared := findNames(&names)
	if names.Err != nil {
		return codegen.Backend{}, names.Err
	}
	stack := newX87Names(m)
	newMechanics := func() codegen.Mechanics { return &mechanics{vocabulary: shared, x87: x87Pass{names: &stack}} }
	return codegen.Backend{Architecture: "x86_64", Encoder: newEncoder(m), NewMechanics: newMechanics}, nil
}

type mechanics struct {
	*vocabulary
	x87      x87Pass
	reserved []mir.PhysReg
	near     []mir.InstrID
	orphans  []mir.InstrID

	usesVectors bool // the function that was last lowered
}

// vocabulary is the registers and instructions that the mechanics use.
type vocabulary struct {
	rax, rcx, rbx, rsp, rbp, r11, eflags mir.PhysReg

	places     []place // by register
	roles      []role  // by opcode
	wholeLoads [4]mir.Opcode

	avx, bw, sse2, x87Unit uint16 // features

	set, bitTest, lowBitTest                                                   mir.Opcode
	jmp, jcc, ret, push, pop, lea, lea32, add, sub, and, cmp, touch, zeroUpper mir.Opcode

	general  [4]moves    // by the logarithm of the bytes
	vector   [2][5]moves // without and with AVX, for 4 to 64 bytes
	toVector [2][2]mir.Opcode
	toGPR    [2][2]mir.Opcode
	mask     [3]maskMoves // for 16, 32 and 64 bits
}

type moves struct{ copy, load, store mir.Opcode }

type maskMoves struct {
	moves
	fromGPR, toGPR mir.Opcode
}

// place says which register a name is a part of.
type place struct {
	vector bool
	mask   bool
	size   uint8 // of the part that the name stands for, as the logarithm of the bytes
	dwarf  uint8
	sized  [4]mir.PhysReg // a general one at 8 to 64 bits, a vector one at 128 to 512, or a k register
}

func findNames(n *lookup.Names) *vocabulary {
	m := n.Machine
	v := &vocabulary{
		rax: n.Reg("rax"), rcx: n.Reg("rcx"), rbx: n.Reg("rbx"), rsp: n.Reg("rsp"), rbp: n.Reg("rbp"), r11: n.Reg("r11"), eflags: n.Reg("eflags"),
		set: n.Op("SETCCr"), bitTest: n.Op("BT32ri8"), lowBitTest: n.Op("TEST8ri"),
		jmp: n.Op("JMP_1"), jcc: n.Op("JCC_1"), ret: n.Op("RET64"), push: n.Op("PUSH64r"), pop: n.Op("POP64r"), lea: n.Op("LEA64r"), lea32: n.Op("LEA64_32r"),
		add: n.Op("ADD64ri32"), sub: n.Op("SUB64ri32"), and: n.Op("AND64ri32"), cmp: n.Op("CMP64rr"), touch: n.Op("MOV32mi"), zeroUpper: n.Op("VZEROUPPER"),
		places: make([]place, len(m.Registers)), roles: findRoles(m, n.Reg("eflags")),
		wholeLoads: [4]mir.Opcode{n.Op("MOVAPSrm"), n.Op("VMOVAPSrm"), n.Op("VMOVAPSYrm"), n.Op("VMOVAPSZrm")},
		general: [4]moves{
			{n.Op("MOV32rr"), n.Op("MOVZX32rm8"), n.Op("MOV8mr")}, {n.Op("MOV32rr"), n.Op("MOVZX32rm16"), n.Op("MOV16mr")},
			{n.Op("MOV32rr"), n.Op("MOV32rm"), n.Op("MOV32mr")}, {n.Op("MOV64rr"), n.Op("MOV64rm"), n.Op("MOV64mr")},
		},
	}
	for i, p := range []string{"", "V"} {
		whole := n.Op(p + "MOVAPSrr")
		v.vector[i] = [5]moves{
			{whole, n.Op(p + "MOVSSrm_alt"), n.Op(p + "MOVSSmr")}, {whole, n.Op(p + "MOVSDrm_alt"), n.Op(p + "MOVSDmr")},
			{whole, n.Op(p + "MOVAPSrm"), n.Op(p + "MOVAPSmr")},
			{n.Op("VMOVAPSYrr"), n.Op("VMOVUPSYrm"), n.Op("VMOVUPSYmr")}, {n.Op("VMOVAPSZrr"), n.Op("VMOVUPSZrm"), n.Op("VMOVUPSZmr")},
		}
		v.toVector[i] = [2]mir.Opcode{n.Op(p + "MOVDI2SSrr"), n.Op(p + "MOV64toSDrr")}
		v.toGPR[i] = [2]mir.Opcode{n.Op(p + "MOVSS2DIrr"), n.Op(p + "MOVSDto64rr")}
	}
	for i, name := range []string{"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"} {
		r := n.Reg(name)
		v.addPlace(m, place{dwarf: uint8(i), sized: [4]mir.PhysReg{m.Sub(r, m.SubReg("sub_8bit")), m.Sub(r, m.SubReg("sub_16bit")), m.Sub(r, m.SubReg("sub_32bit")), r}})
	}
	for i := range 32 {
		number := strconv.Itoa(i)
		v.addPlace(m, place{vector: true, sized: [4]mir.PhysReg{n.Reg("xmm" + number), n.Reg("ymm" + number), n.Reg("zmm" + number)}})
	}
	for i := range 8 {
		v.addPlace(m, place{mask: true, sized: [4]mir.PhysReg{n.Reg("k" + strconv.Itoa(i))}})
	}
	for i, p := range []string{"KMOVW", "KMOVD", "KMOVQ"} {
		v.mask[i] = maskMoves{moves{n.Op(p + "kk"), n.Op(p + "km"), n.Op(p + "mk")}, n.Op(p + "kr"), n.Op(p + "rk")}
	}
	findMemoryForms(m, v.roles)
	findIdioms(n, v.roles)
	v.markLowered()
	v.avx, v.bw = findFeature(n, "avx"), findFeature(n, "avx512bw")
	v.sse2, v.x87Unit = findFeature(n, "sse2"), findFeature(n, "x87")
	return v
}

func findFeature(n *lookup.Names, name string) uint16 {
	i := slices.IndexFunc(n.Machine.Features, func(f mir.Feature) bool { return f.Name == name })
	if i < 0 {
		n.Lack("feature " + name)
	}
	return uint16(i)
}

func (v *vocabulary) addPlace(m *mir.Machine, p place) {
	for _, r := range p.sized {
		if r != 0 {
			p.size = uint8(bits.Len(uint(m.Registers[r].Bits / 16)))
			v.places[r] = p
		}
	}
}

func (x *mechanics) StackPointer() mir.PhysReg { return x.rsp }

func (x *mechanics) Jump() mir.Opcode { return x.jmp }

// Invert flips the low bit of the condition code.
func (x *mechanics) Invert(f *mir.Function, id mir.InstrID) bool {
	if f.Instrs[id].Op == x.jcc {
		f.Ops(id)[1].Imm ^= 1
	}
	return f.Instrs[id].Op == x.jcc
}

func (x *mechanics) remove(f *mir.Function, id mir.InstrID) { x.orphans = f.Remove(id, x.orphans[:0]) }
