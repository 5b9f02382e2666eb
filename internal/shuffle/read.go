package shuffle

import "github.com/tblgen/tblgen/globalisel/mir"

// Read makes m the mask of a shuffle of two registers, with all that their definitions say. It works in scratch.
func (m *Mask) Read(f *mir.Function, a, b mir.Reg, entries []int32, scratch *Bits) bool {
	t := f.Regs[a].Type
	if max(len(entries), t.Lanes()) > MaxLanes {
		return false
	}
	*m = Mask{Len: len(entries), Inputs: t.Lanes(), Bits: t.Elem().Bits(), twins: Uncast(f, a) == Uncast(f, b)}
	var undefined [2]uint64
	for input, r := range [...]mir.Reg{a, b} {
		scratch.Read(f, r)
		undefined[input], m.zeros[input] = scratch.Blanks()
		m.alike = findAlike(f, Uncast(f, r), m.like[input][:m.Inputs]) || m.alike
	}
	for i, e := range entries {
		switch input, lane := m.split(int(e)); {
		case e < 0 || undefined[input]>>lane&1 != 0:
			m.At[i] = Undefined
		case m.twins:
			m.At[i] = int8(lane)
		default:
			m.At[i] = int8(e)
		}
	}
	return true
}

// findAlike gives each lane of a register the first that is known to hold the same, and reports whether any is another.
func findAlike(f *mir.Function, r mir.Reg, like []int8) (some bool) {
	def := f.Regs[r].Def
	op := f.Instrs[def].Op
	if def == 0 || f.Regs[r].Type.Lanes() != len(like) {
		op = 0
	}
	for i := range like {
		first := i
		switch op {
		case mir.GBuildVector:
			lanes := f.Ops(def)[1:]
			for first = 0; Uncast(f, lanes[first].Reg()) != Uncast(f, lanes[i].Reg()); {
				first++
			}
		case mir.GShuffleVector:
			mask := f.Mask(f.Ops(def)[3])
			for first = 0; first < i && (mask[i] < 0 || mask[first] != mask[i]); {
				first++
			}
		}
		like[i], some = int8(first), some || first != i
	}
	return some
}

// SplatOperand returns the G_BUILD_VECTOR that puts one register in all defined lanes of r, and the index of an operand
// that names it. The instruction is 0 if there is none.
func SplatOperand(f *mir.Function, r mir.Reg) (mir.InstrID, int) {
	t := f.Regs[r].Type
	for range lookBack { // a short vector is padded with undefined lanes
		r = Uncast(f, r)
		def := f.Regs[r].Def
		if f.Instrs[def].Op != mir.GInsertSubvector || !isUndefined(f, f.Ops(def)[1].Reg()) {
			break
		}
		r = f.Ops(def)[2].Reg()
	}
	def, found := f.Regs[r].Def, 0
	if f.Instrs[def].Op != mir.GBuildVector || f.Regs[r].Type.Elem().Bits() != t.Elem().Bits() {
		return 0, 0
	}
	ops := f.Ops(def)
	for i := 1; i < len(ops); i++ {
		switch lane := ops[i].Reg(); {
		case isUndefined(f, lane):
		case found == 0:
			found = i
		case Uncast(f, lane) != Uncast(f, ops[found].Reg()):
			return 0, 0
		}
	}
	return def, max(found, 1)
}

func isUndefined(f *mir.Function, r mir.Reg) bool {
	return f.Instrs[f.Regs[Uncast(f, r)].Def].Op == mir.GImplicitDef
}
