package bv

import "fmt"

// Format is how a float of some width is laid out: a sign, an exponent, and then the rest.
type Format struct {
	Width, Exponent int
	Precision       int // with the leading bit, which only the x87's format stores
}

// FormatOf returns the format of a width, if floats have it.
func FormatOf(width int) (Format, bool) {
	switch width {
	case 16:
		return Format{16, 5, 11}, true
	case 32:
		return Format{32, 8, 24}, true
	case 64:
		return Format{64, 11, 53}, true
	case 80:
		return Format{80, 15, 64}, true
	case 128:
		return Format{128, 15, 113}, true
	}
	return Format{}, false
}

// MustFormat is FormatOf for a width that floats are known to have.
func MustFormat(width int) Format {
	f, ok := FormatOf(width)
	if !ok {
		panic(fmt.Sprintf("bv: a float of %d bits", width))
	}
	return f
}

// Stored returns how many bits lie below the exponent.
func (f Format) Stored() int { return f.Width - 1 - f.Exponent }

// Rounding says which integer FRound takes.
type Rounding int

// The ways to round.
const (
	NearestEven Rounding = iota
	Down
	Up
	TowardsZero
	NearestAway
)
