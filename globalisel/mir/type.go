package mir

import "strconv"

// Type is a low-level type: a scalar of some width, a pointer, or a vector of either. It does not tell
// integers from floats. Types can be compared with ==, and the zero Type is no type.
type Type uint64

const (
	bitsMask   = MaxBits
	vectorFlag = 1 << 22
	ptrFlag    = 1 << 23
	lanesShift = 24
	spaceShift = 40
)

// The limits of a Type.
const (
	MaxBits      = 1<<22 - 1 // of the whole value
	MaxLanes     = 1<<16 - 1
	MaxAddrSpace = 1<<24 - 1
)

// The everyday scalar types.
const (
	S1  Type = 1
	S8  Type = 8
	S16 Type = 16
	S32 Type = 32
	S64 Type = 64
)

// Scalar returns the scalar type of the given width.
func Scalar(bits int) Type { return Type(bits & bitsMask) }

// Pointer returns the type of a pointer of the given width into an address space.
func Pointer(addrSpace, bits int) Type { return Scalar(bits) | ptrFlag | Type(addrSpace)<<spaceShift }

// Vector returns the type with the given number of lanes of elem.
func Vector(lanes int, elem Type) Type {
	return elem&^bitsMask | Scalar(lanes*elem.Bits()) | vectorFlag | Type(lanes&MaxLanes)<<lanesShift
}

// Bits returns the width of the whole value.
func (t Type) Bits() int { return int(t & bitsMask) }

// IsVector reports whether t has lanes.
func (t Type) IsVector() bool { return t&vectorFlag != 0 }

// IsPointer reports whether t, or each of its lanes, is a pointer.
func (t Type) IsPointer() bool { return t&ptrFlag != 0 }

// AddrSpace returns the address space of a pointer.
func (t Type) AddrSpace() int { return int(t >> spaceShift) }

// Lanes returns the number of lanes, which is 1 unless t is a vector.
func (t Type) Lanes() int { return max(1, int(t>>lanesShift&MaxLanes)) }

// Elem returns the type of one lane.
func (t Type) Elem() Type {
	return t&^(bitsMask|vectorFlag|MaxLanes<<lanesShift) | Scalar(t.Bits()/t.Lanes())
}

// IsBooleans reports whether t is a vector of one-bit lanes.
func (t Type) IsBooleans() bool { return t.Shape() >= BooleansShape }

// A shape is a width, to which that of a vector adds one of these.
const (
	VectorShape   = vectorFlag
	BooleansShape = 3 * vectorFlag // of a vector of one-bit lanes
)

// Shape returns t's width and whether it is a scalar, a vector of booleans or another vector, as one number below 1<<24.
// Match tables switch on it.
func (t Type) Shape() uint32 {
	shape := uint32(t & (bitsMask | vectorFlag))
	if shape == uint32(t>>lanesShift&MaxLanes)|vectorFlag {
		shape |= BooleansShape
	}
	return shape
}

// Append appends t as MIR writes it: s32, p0 or <4 x s32>.
func (t Type) Append(b []byte) []byte {
	switch {
	case t.IsVector():
		b = strconv.AppendInt(append(b, '<'), int64(t.Lanes()), 10)
		return append(t.Elem().Append(append(b, " x "...)), '>')
	case t.IsPointer():
		return strconv.AppendInt(append(b, 'p'), int64(t.AddrSpace()), 10)
	}
	return strconv.AppendInt(append(b, 's'), int64(t.Bits()), 10)
}

// String returns t as MIR writes it.
func (t Type) String() string { return string(t.Append(nil)) }
