package cxx

import "math/bits"

// counter counts bits in all 64 of a term. The target format's functions see a value at its own width, of which it is only
// known that it is at least this many bits, so they are given no more than that at once.
type counter int

func (c counter) split(x *term) (low, high *term) {
	return zeroExtend(x, int(c)), shiftRightUnsigned(x, number(int64(c)))
}

func (c counter) fits(x *term) bool { return c >= 64 || x.inside(0, ones(int(c))) }

func (c counter) ones(x *term) *term {
	if n, ok := x.constant(); ok {
		return number(int64(bits.OnesCount64(uint64(n))))
	} else if c.fits(x) {
		return call("popcount", 0, int64(c), x)
	}
	low, high := c.split(x)
	return add(c.ones(low), c.ones(high))
}

// highest is -1 for 0.
func (c counter) highest(x *term) *term {
	if n, ok := x.constant(); ok {
		return number(int64(bits.Len64(uint64(n)) - 1))
	} else if c.fits(x) {
		return call("log2", -1, int64(c)-1, x)
	}
	low, high := c.split(x)
	return pick(isZero(high), c.highest(low), add(c.highest(high), number(int64(c))))
}

// trailingZeros gives the width for 0.
func (c counter) trailingZeros(x *term, width int) *term {
	return pick(isZero(x), number(int64(width)), c.lowest(x))
}

// lowest gives any number for 0.
func (c counter) lowest(x *term) *term {
	if n, ok := x.constant(); ok {
		return number(int64(bits.TrailingZeros64(uint64(n))))
	} else if c.fits(x) || x.inside(^ones(int(c)), ones(int(c))) { // the least of these has as many zeros as it has bits
		return call("cttz", 0, 64, x)
	}
	low, high := c.split(x)
	return pick(isZero(low), add(c.lowest(high), number(int64(c))), c.lowest(low))
}

func (c counter) isPowerOfTwo(x *term) *term {
	if x.low != x.max && c.fits(x) {
		return call("isPow2", 0, 1, x)
	}
	return and(not(isZero(x)), isZero(bitAnd(x, subtract(x, number(1)))))
}

func (c counter) isMask(x *term) *term {
	if x.low != x.max && c.fits(x) {
		return call("isMask", 0, 1, x)
	}
	return and(not(isZero(x)), isZero(bitAnd(x, add(x, number(1)))))
}

// isShiftedMask holds for one run of ones. Adding its lowest bit to it carries through all of them.
func isShiftedMask(x *term) *term {
	return and(not(isZero(x)), isZero(bitAnd(x, add(x, bitAnd(x, subtract(number(0), x))))))
}
