package globalisel

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// splat returns a register that holds a number, in every lane if it is a vector.
func splat(t mir.Type, v mir.Operand, build shuffle.Builder) mir.Reg {
	switch {
	case t.IsVector():
		return build(mir.GBuildVector, t, slices.Repeat([]mir.Operand{splat(t.Elem(), v, build).Use()}, t.Lanes())...)
	case v.Kind == mir.KindFloat:
		return build(mir.GFconstant, t, v)
	case v.Kind != mir.KindWideConst:
		v = mir.Const(t.Bits(), v.Imm)
	}
	return build(mir.GConstant, t, v)
}

// constantVector returns a register that holds a list, which has an entry for each of its lanes.
func constantVector(t mir.Type, l *shuffle.List, build shuffle.Builder) mir.Reg {
	lanes := make([]mir.Operand, l.Len)
	for i := range lanes {
		first := 0
		for l.Get(first) != l.Get(i) || l.Undefined>>first&1 != l.Undefined>>i&1 {
			first++
		}
		switch {
		case first < i:
			lanes[i] = lanes[first]
		case l.Undefined>>i&1 != 0:
			lanes[i] = build(mir.GImplicitDef, t.Elem()).Use()
		default:
			lanes[i] = splat(t.Elem(), mir.Imm(l.At[i]), build).Use()
		}
	}
	if !t.IsVector() {
		return lanes[0].Reg()
	}
	return build(mir.GBuildVector, t, lanes...)
}

// maskAt returns a mask with the entries of the list whose index the code has at an address.
func (s *Selector) maskAt(pc uint32) mir.Operand {
	l := shuffle.ListAt(&s.match, s.table.Values[s.code[pc]](&s.match))
	var entries [shuffle.MaxLanes]int32
	for i := range l.Len {
		entries[i] = int32(l.Get(i))
	}
	return s.f.NewMask(entries[:l.Len]...)
}

// poolList returns the pool entry for a vector with lanes of a width, or of the list's own if that is 0. The entry is
// the integer that has the same bytes.
func (s *Selector) poolList(l *shuffle.List, bits int) mir.Operand {
	if bits == 0 {
		bits = l.Bits
	}
	var whole, lane big.Int
	for i := range l.Len {
		if !s.mach.BigEndian {
			i = l.Len - 1 - i
		}
		if whole.Lsh(&whole, uint(bits)); l.Undefined>>i&1 == 0 {
			whole.Or(&whole, lane.SetUint64(uint64(l.At[i])&(1<<bits-1)))
		}
	}
	width := (l.Len*bits + 7) &^ 7
	o := mir.Imm(int64(whole.Uint64()))
	if width > 64 {
		o.Kind, o.Sub = mir.KindWideConst, uint16(lane.Rsh(&whole, 64).Uint64())
		o.Index = s.f.AddString("i" + strconv.Itoa(width) + " " + whole.String())
	}
	return s.pool(o, uint16(width))
}
