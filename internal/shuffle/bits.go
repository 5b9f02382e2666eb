package shuffle

import "github.com/tblgen/tblgen/globalisel/mir"

// lookBack bounds how many definitions deep a value is read.
const lookBack = 12

// plane has a bit for each bit of a vector, with lane 0 lowest, and a word to spare.
type plane [MaxLanes + 1]uint64

func ones(n int) uint64 { return 1<<n - 1 }

// get returns up to 64 bits.
func (p *plane) get(at, n int) uint64 {
	return (p[at/64]>>(at%64) | p[at/64+1]<<(64-at%64)) & ones(n)
}

// or sets up to 64 bits.
func (p *plane) or(at int, v uint64) {
	p[at/64] |= v << (at % 64)
	p[at/64+1] |= v >> (64 - at%64)
}

// Bits is what the definitions of a value say of each of its bits: that it is a constant, or undefined, or neither.
type Bits struct {
	Type                    mir.Type
	value, known, undefined plane
	opaque                  bool // some bit is neither
	f                       *mir.Function
	steps                   int // how many more definitions it may look at
}

// Read fills in the bits of a register.
func (b *Bits) Read(f *mir.Function, r mir.Reg) {
	words := min(b.Type.Bits()/64+2, len(b.value))
	clear(b.value[:words])
	clear(b.known[:words])
	clear(b.undefined[:words])
	b.f, b.Type, b.steps = f, f.Regs[r].Type, 8*MaxLanes
	if b.opaque = b.Type == 0 || b.Type.Lanes() > MaxLanes || b.Type.Elem().Bits() > 64; !b.opaque {
		b.read(r, 0, b.Type.Bits(), 0, lookBack)
	}
}

// read fills in n bits, at to, with those of a register that start at from.
func (b *Bits) read(r mir.Reg, from, n, to, depth int) {
	f := b.f
	def, t := f.Regs[r].Def, f.Regs[r].Type
	if n <= 0 {
		return
	} else if b.steps--; def == 0 || depth == 0 || b.steps < 0 || from+n > t.Bits() {
		b.opaque = true
		return
	}
	ops := f.Ops(def)
	// part reads what lies in the range of the bits from start to end, which are those of an operand from offset on.
	part := func(o *mir.Operand, start, end, offset int) {
		low, high := max(from, start), min(from+n, end)
		b.read(o.Reg(), low-start+offset, high-low, to+low-from, depth-1)
	}
	switch in := &f.Instrs[def]; {
	case in.Op == mir.GImplicitDef:
		for at := 0; at < n; at += 64 {
			b.undefined.or(to+at, ones(min(64, n-at)))
		}
	case (in.Op == mir.GConstant || in.Op == mir.GFconstant) && t.Bits() <= 64 && (ops[1].Kind == mir.KindConst || ops[1].Kind == mir.KindFloat):
		b.value.or(to, uint64(ops[1].Imm)>>from&ones(n))
		b.known.or(to, ones(n))
	case castOf(f, r) != 0, in.Op == mir.GTrunc && !t.IsVector():
		part(&ops[1], 0, t.Bits(), 0)
	case in.Op == mir.GBuildVector || in.Op == mir.GBuildVectorTrunc || in.Op == mir.GConcatVectors:
		size := t.Bits() / (len(ops) - 1)
		for i := from / size; i*size < from+n; i++ {
			part(&ops[1+i], i*size, (i+1)*size, 0)
		}
	case in.Op == mir.GExtractSubvector:
		part(&ops[1], 0, t.Bits(), int(ops[2].Imm)*t.Elem().Bits())
	case in.Op == mir.GInsertSubvector:
		start := int(ops[3].Imm) * t.Elem().Bits()
		end := start + f.Regs[ops[2].Reg()].Type.Bits()
		part(&ops[1], 0, start, 0)
		part(&ops[2], start, end, 0)
		part(&ops[1], end, t.Bits(), end)
	case in.Op == mir.GUnmergeValues && !f.Machine.BigEndian:
		i := 0
		for ops[i].Reg() != r {
			i++
		}
		part(&ops[in.NumDefs], 0, t.Bits(), i*t.Bits())
	default:
		b.opaque = true
	}
}

// castOf returns the register whose bits r has in the same places by a copy or a bitcast, or 0.
func castOf(f *mir.Function, r mir.Reg) mir.Reg {
	def := f.Regs[r].Def
	if op := f.Instrs[def].Op; def == 0 || op != mir.Copy && op != mir.GBitcast {
		return 0
	}
	ops := f.Ops(def)
	from, to := f.Regs[ops[1].Reg()].Type, f.Regs[r].Type
	if ops[0].Sub|ops[1].Sub != 0 || from.Bits() != to.Bits() || from == 0 || f.Machine.BigEndian && from.Lanes() != to.Lanes() {
		return 0
	}
	return ops[1].Reg()
}

// Uncast returns the register that r is made of by copies and bitcasts.
func Uncast(f *mir.Function, r mir.Reg) mir.Reg {
	for range lookBack {
		from := castOf(f, r)
		if from == 0 {
			break
		}
		r = from
	}
	return r
}

// IsConstant reports whether the value is a vector whose bits are all constants or undefined.
func (b *Bits) IsConstant() bool { return !b.opaque && b.Type.IsVector() }

func (b *Bits) cutsInto(bits int) bool {
	return b.IsConstant() && bits > 0 && bits <= 64 && b.Type.Bits()%bits == 0 && (!b.f.Machine.BigEndian || bits == b.Type.Elem().Bits())
}

// Lanes makes l the lanes, of a given width, of a constant vector. Undefined bits in a lane that has others are 0.
func (b *Bits) Lanes(bits int, l *List) bool {
	if !b.cutsInto(bits) || b.Type.Bits()/bits > MaxLanes {
		return false
	}
	l.Len, l.Bits, l.Undefined = b.Type.Bits()/bits, bits, 0
	for i := range l.Len {
		if l.At[i] = mir.SignExtend(int64(b.value.get(i*bits, bits)), bits); b.known.get(i*bits, bits) == 0 {
			l.Undefined |= 1 << i
		}
	}
	return true
}

// Splat returns the number of a given width that a constant vector repeats.
func (b *Bits) Splat(bits int) (int64, bool) {
	if !b.cutsInto(bits) {
		return 0, false
	}
	var value, known uint64
	for at := 0; at < b.Type.Bits(); at += bits {
		v, k := b.value.get(at, bits), b.known.get(at, bits)
		if (v^value)&k&known != 0 {
			return 0, false
		}
		value, known = value|v, known|k
	}
	if value == known && known != 0 { // bits that are undefined in every lane should not hide all ones
		return -1, true
	}
	return mir.SignExtend(int64(value), bits), true
}

// Blanks returns the sets of the lanes that are wholly undefined, and wholly zero.
func (b *Bits) Blanks() (undefined, zeros uint64) {
	bits := b.Type.Elem().Bits()
	for i := 0; i < b.Type.Lanes() && b.Type.Lanes() <= MaxLanes && bits <= 64 && bits > 0; i++ {
		if b.undefined.get(i*bits, bits) == ones(bits) {
			undefined |= 1 << i
		} else if b.known.get(i*bits, bits)&^b.value.get(i*bits, bits) == ones(bits) {
			zeros |= 1 << i
		}
	}
	return undefined, zeros
}
