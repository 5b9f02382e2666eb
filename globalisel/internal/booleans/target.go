package booleans

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// widths are those that the lanes of a value can be given.
var widths = [...]int{8, 16, 32, 64}

// widthIndex returns the place in widths of the nearest that holds some bits.
func widthIndex(width int) int { return min(len(widths)-1, bits.Len(uint(width-1)/8)) }

func vector(lanes, width int) mir.Type { return mir.Vector(lanes, mir.Scalar(width)) }

// word returns the type of the bits of so many lanes.
func word(lanes int) mir.Type { return mir.Scalar(max(32, pow2.Ceil(lanes))) }

// target answers questions about the rules.
type target struct {
	rules             Rules
	narrowest, widest int // the widths of the vectors that it adds, or 0
}

func newTarget(rules Rules) target {
	t := target{rules: rules}
	for size := 2048; size >= 64; size /= 2 {
		if t.selects(mir.GAdd, vector(size/32, 32), 0) {
			t.narrowest, t.widest = size, max(t.widest, size)
		}
	}
	return t
}

func (t *target) selects(op mir.Opcode, x, y mir.Type) bool {
	return t.rules(op, [...]mir.Type{x, y, 0})
}

// selectsHalved reports whether an operation on lanes is selected as it is, or once it has been halved enough.
func (t *target) selectsHalved(op mir.Opcode, x, y mir.Type) bool {
	for n := x.Lanes(); n >= 2 && pow2.Is(n); n /= 2 {
		if y.IsVector() {
			y = mir.Vector(n, y.Elem())
		}
		if t.selects(op, mir.Vector(n, x.Elem()), y) {
			return true
		}
	}
	return false
}

// fit returns the least power of two that is at least lanes and passes a test, or else the greatest that does, or 0.
func fit(lanes int, passes func(n int) bool) (best int) {
	for n := 2; n <= 256 && best < lanes; n *= 2 {
		if passes(n) {
			best = n
		}
	}
	return best
}

// converts reports whether masks and lanes of some width can be made of one another.
func (t *target) converts(lanes, width int) bool {
	mask, wide := vector(lanes, 1), vector(lanes, width)
	return t.selectsHalved(mir.GIcmp, mask, wide) && t.selectsHalved(mir.GSelect, wide, mask)
}

// bridge returns the narrowest width that converts, or 0 if there are no masks of so many lanes.
func (t *target) bridge(lanes int) int {
	for _, width := range widths {
		if t.converts(lanes, width) {
			return width
		}
	}
	return 0
}

// castLanes returns the size of the masks through which one of so many lanes is cast to and from an integer, or 0.
func (t *target) castLanes(lanes int) int {
	return fit(lanes, func(n int) bool {
		return n >= 8 && t.selects(mir.GBitcast, mir.Scalar(n), vector(n, 1)) && t.selects(mir.GBitcast, vector(n, 1), mir.Scalar(n))
	})
}

// passedType returns the type in which so many booleans are passed: one that fills the narrowest vector register, if bytes
// do not overflow it. Only bit 0 of each lane counts.
func (t *target) passedType(lanes int) mir.Type {
	return vector(lanes, min(64, max(8, t.narrowest/pow2.Ceil(lanes))))
}
