package table

import "github.com/tblgen/tblgen/internal/shuffle"

// derivation remembers a mask that was made from another, since most rules for one shuffle ask for the same few.
type derivation struct {
	how            derive
	from, by, mask int64
}

type derive uint8

const (
	reading derive = iota
	commuting
	scaling
	widening
	repeating
	doubling
	zeroing
	keeping
	parting
	blending
	halving
	gathering
	scattering
	staging
)

func (m *Match) mask(mask int64) *shuffle.Mask { return &m.vectors().masks[mask] }

// derive returns what change makes of a copy of a mask.
func (m *Match) derive(how derive, from, by int64, change func(*shuffle.Mask) bool) int64 {
	v := m.vectors()
	for i := range v.derived {
		if d := &v.derived[i]; d.how == how && d.from == from && d.by == by {
			return m.partial(d.mask, d.mask != 0)
		}
	}
	mask := int64(len(v.masks))
	if v.masks = append(v.masks, v.masks[from]); !change(&v.masks[mask]) {
		v.masks, mask = v.masks[:mask], 0
	}
	v.derived = append(v.derived, derivation{how, from, by, mask})
	return m.partial(mask, mask != 0)
}

func (m *Match) readMask(r Ref) int64 {
	f, at := m.Func, m.Slots[m.Frame+uint8(r>>8)].Base+uint32(r&0xff)
	return m.derive(reading, 0, int64(at), func(k *shuffle.Mask) bool {
		m.store.bitsOf = 0
		return at >= 2 && k.Read(f, f.Operands[at-2].Reg(), f.Operands[at-1].Reg(), f.Mask(f.Operands[at]), &m.store.bits)
	})
}

// Commute returns the mask for the inputs swapped.
func (m *Match) Commute(mask int64) int64 {
	return m.derive(commuting, mask, 0, func(k *shuffle.Mask) bool { k.Commute(); return true })
}

// Scale returns the same shuffle on lanes of another width.
func (m *Match) Scale(mask, bits int64) int64 {
	return m.derive(scaling, mask, bits, func(k *shuffle.Mask) bool { return k.Scale(small(bits)) })
}

// Widest returns the same shuffle on the widest lanes possible, up to 64 bits.
func (m *Match) Widest(mask int64) int64 {
	return m.derive(widening, mask, 0, func(k *shuffle.Mask) bool { k.Widest(64); return true })
}

// Repeated returns the mask that each part of a given width has.
func (m *Match) Repeated(mask, bits int64) int64 {
	return m.derive(repeating, mask, bits, func(k *shuffle.Mask) bool { return k.Repeated(small(bits)) })
}

// Twice returns a unary mask with its first input for its second too.
func (m *Match) Twice(mask int64) int64 { return m.derive(doubling, mask, 0, (*shuffle.Mask).Twice) }

// Zeroing returns a mask in which the entries that are known to be zero name no input.
func (m *Match) Zeroing(mask int64) int64 {
	return m.derive(zeroing, mask, 0, func(k *shuffle.Mask) bool { k.Zeroing(); return true })
}

// Keep returns a mask with only a set of its entries defined.
func (m *Match) Keep(mask, lanes int64) int64 {
	return m.derive(keeping, mask, lanes, func(k *shuffle.Mask) bool { k.Keep(uint64(lanes)); return true })
}

// Only returns the unary mask that puts the lanes from one input in their places.
func (m *Match) Only(mask, input int64) int64 {
	return m.derive(parting, mask, input, func(k *shuffle.Mask) bool { k.Only(int(input)); return input>>1 == 0 })
}

// BlendOf returns the select between the two results of Only.
func (m *Match) BlendOf(mask int64) int64 {
	return m.derive(blending, mask, 0, func(k *shuffle.Mask) bool { k.Blend(); return true })
}

// Half returns the low or the high half of a mask.
func (m *Match) Half(mask, half int64) int64 {
	return m.derive(halving, mask, half, func(k *shuffle.Mask) bool { k.Half(int(half)); return half>>1 == 0 })
}

// Indices returns the entries of a mask as a list.
func (m *Match) Indices(mask int64) int64 {
	list, l := m.newList(0)
	m.mask(mask).List(l)
	return list
}

// WithEntries returns a mask with the inputs of another, and the entries of a list.
func (m *Match) WithEntries(mask, list int64) int64 {
	v := m.vectors()
	k, l := v.masks[mask], m.list(list)
	k.Len = l.Len
	for i := range l.Len {
		e := l.Get(i)
		if e < shuffle.Zero || e >= int64(2*k.Inputs) {
			return m.partial(0, false)
		}
		k.At[i] = int8(e)
	}
	v.masks = append(v.masks, k)
	return int64(len(v.masks) - 1)
}

// The methods from here on are the functions of conditions that have the same names, which docs/masks.md describes.

// LaneBits is laneBits.
func (m *Match) LaneBits(mask int64) int64 { return int64(m.mask(mask).Bits) }

// IsUndefined is isUndefined.
func (m *Match) IsUndefined(mask int64) bool { return m.mask(mask).IsUndefined() }

// IsUnary is isUnary.
func (m *Match) IsUnary(mask int64) bool { return m.mask(mask).IsUnary() }

// IsIdentity is isIdentity.
func (m *Match) IsIdentity(mask int64) bool { return m.mask(mask).IsIdentity() }

// IsReverse is isReverse.
func (m *Match) IsReverse(mask int64) bool { return m.mask(mask).IsReverse() }

// IsAlternating is isAlternating.
func (m *Match) IsAlternating(mask, phase int64) bool { return m.mask(mask).IsAlternating(int(phase)) }

// IsInterleave is isInterleave.
func (m *Match) IsInterleave(mask, half int64) bool { return m.mask(mask).IsInterleave(int(half)) }

// CrossesLanes is crossesLanes.
func (m *Match) CrossesLanes(mask, bits int64) bool { return m.mask(mask).CrossesLanes(small(bits)) }

// Matches is matches.
func (m *Match) Matches(mask, list int64) bool { return m.mask(mask).Matches(m.list(list)) }

// TakesFrom is takesFrom.
func (m *Match) TakesFrom(mask, list int64) bool { return m.mask(mask).TakesFrom(m.list(list)) }

func (m *Match) lane(n int, ok bool) int64 { return m.partial(int64(n), ok) }

// SplatLane is splatLane.
func (m *Match) SplatLane(mask int64) int64 { return m.lane(m.mask(mask).SplatLane()) }

// InsertedLane is insertedLane.
func (m *Match) InsertedLane(mask int64) int64 { return m.lane(m.mask(mask).InsertedLane()) }

// Rotation is rotation.
func (m *Match) Rotation(mask int64) int64 { return m.lane(m.mask(mask).Rotation()) }

// Shift is shift.
func (m *Match) Shift(mask int64) int64 { return m.lane(m.mask(mask).Shift()) }

// BlendBits is blendBits.
func (m *Match) BlendBits(mask int64) int64 {
	set, ok := m.mask(mask).BlendBits()
	return m.partial(int64(set), ok)
}

// Fields is fields.
func (m *Match) Fields(mask, bits int64) int64 { return int64(m.mask(mask).Fields(small(bits))) }

// PackFields is fields, of a list.
func (m *Match) PackFields(list, bits int64) (packed int64) {
	l, n := m.list(list), small(bits)
	for i := range l.Len {
		e := l.At[i]
		if l.Undefined>>i&1 != 0 {
			e = int64(i)
		}
		packed |= e & (1<<n - 1) << (i * n)
	}
	return packed
}

// ZeroLanes is zeroLanes.
func (m *Match) ZeroLanes(mask int64) int64 { return int64(m.mask(mask).ZeroLanes()) }

// UndefinedLanes is undefinedLanes.
func (m *Match) UndefinedLanes(mask int64) int64 { return int64(m.mask(mask).UndefinedLanes()) }

// LanesFrom is lanesFrom.
func (m *Match) LanesFrom(mask, input int64) int64 { return int64(m.mask(mask).LanesFrom(int(input))) }
