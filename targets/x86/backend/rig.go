package backend

import (
	"math"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/hardware/rig"
	"github.com/tblgen/tblgen/targets/internal/lookup"
)

// driver keeps the record in rbx. The description has no instruction for a system call, or for setting all the flags.
const driver = "" +
	"\x6a\x00\x6a\x00\x48\x89\xe6\xbf\x04\x00\x00\x00\xb8\xa0\x00\x00\x00\x0f\x05" + // setrlimit(RLIMIT_CORE, {0, 0})
	"\x6a\x3c\x6a\x3c\x48\x89\xe6\x31\xff\xb8\xa0\x00\x00\x00\x0f\x05" + // setrlimit(RLIMIT_CPU, {60, 60})
	"\x48\x8b\x1d\x54\x00\x00\x00" + // mov first(%rip), %rbx
	"\x48\x8b\x03\x48\x85\xc0\x74\x43" + // next: mov Probe(%rbx), %rax; test %rax, %rax; je done
	"\x48\x8d\x73\x38\x48\x8b\x7b\x18\x48\x8b\x4b\x20\xf3\xa4" + // rep movsb, from Window to Place
	"\xdb\xe3\x49\x89\xdb" + // fninit; mov %rbx, %r11
	"\xff\x73\x28\x9d\xff\xd0\x9c\x8f\x43\x28\xfc" + // push Flags(%rbx); popf; call *%rax; pushf; pop Flags(%rbx); cld
	"\x48\x8d\x7b\x38\x48\x8b\x73\x18\x48\x8b\x4b\x20\xf3\xa4" + // rep movsb, from Place to Window
	"\xbf\x01\x00\x00\x00\x48\x8d\x73\x28\x48\x8b\x53\x10\x89\xf8\x0f\x05" + // write(1, &Flags, OutputSize)
	"\x48\x03\x5b\x08\xeb\xb5" + // add Size(%rbx), %rbx; jmp next
	"\x31\xff\xb8\xe7\x00\x00\x00\x0f\x05" // done: exit_group(0); first:

// Rig is for "tblgen verify --hardware".
func (x *mechanics) Rig(m *mir.Machine, features *mir.FeatureSet) (*rig.Rig, error) {
	n := lookup.Names{Machine: m}
	r := rigger{mechanics: x, floats: m.BankOf(n.Reg("fp0")), float: moves{load: n.Op("LD_Fp80m"), store: n.Op("ST_FpP80m")}}
	r.vectors, r.masks = moves{load: n.Op("MOVUPSrm"), store: n.Op("MOVUPSmr")}, x.mask[0].moves
	for size, feature := range []uint16{x.avx, findFeature(&n, "avx512f")} {
		if features.Has(feature) {
			r.vectorSize, r.vectors = 1+size, x.vector[1][3+size]
		}
	}
	if features.Has(x.bw) {
		r.masks = x.mask[2].moves
	}
	base, none := rig.Part{Register: true}, rig.Part{}
	is := func(n int64) rig.Part { return rig.Between(n, n) }
	near, far := rig.Between(math.MinInt8, math.MaxInt8), rig.Between(math.MinInt32, math.MaxInt32)
	return &rig.Rig{
		Driver: driver, Record: x.r11, Return: x.ret,
		Whole: func(reg mir.PhysReg) mir.PhysReg { return r.whole(m, reg) }, Load: r.load, Store: r.store,
		FlagsRegister: x.eflags, FlagBits: map[string]int{"cf": 0, "pf": 2, "zf": 6, "sf": 7, "of": 11},
		Addresses: [][]rig.Part{
			{base, is(1), none, is(0), none}, {base, is(1), none, near, none}, {base, is(1), none, far, none},
			// EVEX keeps a short displacement as a multiple of the size of the access.
			{base, is(1), base, is(64), none}, {base, is(2), base, is(-128), none}, {base, is(4), base, near, none}, {base, is(8), base, far, none},
		},
	}, n.Err
}

// rigger moves all of a register that the processor has.
type rigger struct {
	*mechanics
	floats                mir.BankID
	vectorSize            int // in place.sized
	vectors, masks, float moves
}

func (r *rigger) whole(m *mir.Machine, reg mir.PhysReg) mir.PhysReg {
	switch p := &r.places[reg]; {
	case m.BankOf(reg) == r.floats && !m.Registers[reg].Reserved:
		return reg
	case p.vector:
		return p.sized[r.vectorSize]
	case p.mask:
		return reg
	default:
		return p.sized[3]
	}
}

func (r *rigger) movesOf(reg mir.PhysReg) moves {
	switch p := &r.places[reg]; {
	case p.vector:
		return r.vectors
	case p.mask:
		return r.masks
	case p.sized[3] != 0:
		return r.general[3]
	}
	return r.float
}

func (r *rigger) load(c *cursor.Cursor, reg mir.PhysReg, offset int64) {
	at := x87At(r.r11.Operand(0), offset)
	rig.Add(c, r.movesOf(reg).load, 1, append([]mir.Operand{reg.Operand(mir.Def)}, at[:]...)...)
}

func (r *rigger) store(c *cursor.Cursor, reg mir.PhysReg, offset int64) {
	at := x87At(r.r11.Operand(0), offset)
	rig.Add(c, r.movesOf(reg).store, 0, append(at[:], reg.Operand(0))...)
}
