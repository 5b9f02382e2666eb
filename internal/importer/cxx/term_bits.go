package cxx

import (
	"math"
	"math/big"
	"math/bits"
)

// The operations on the bits of terms. Each works out the range of its result, and leaves no trace where it changes nothing.

// ones returns a number whose n low bits are set.
func ones(n int) int64 { return int64(uint64(1)<<n - 1) }

// bitRange returns a range that holds every combination of the bits of x and y.
func bitRange(x, y *term) (low, high int64) {
	high = ones(bits.Len64(uint64(max(x.max, y.max, ^x.low, ^y.low))))
	if x.low < 0 || y.low < 0 {
		low = ^high
	}
	return low, high
}

func bitAnd(x, y *term) *term {
	if constants(x, y) {
		return number(x.low & y.low)
	} else if x.low == x.max {
		x, y = y, x
	}
	if mask, ok := y.constant(); ok {
		if mask == -1 || mask&(mask+1) == 0 && x.inside(0, mask) {
			return x
		}
		if x.op == "bitand" && x.args[1].low == x.args[1].max {
			return bitAnd(x.args[0], number(mask&x.args[1].low))
		}
		if plain := lowBits(x, bits.Len64(uint64(mask))); plain.text != x.text {
			return bitAnd(plain, y)
		}
	}
	low, high := bitRange(x, y)
	for _, t := range []*term{x, y} {
		if t.low >= 0 {
			low, high = 0, min(high, t.max)
		}
	}
	return call("bitand", low, high, x, y)
}

func bitOr(x, y *term) *term { return merge("bitor", x.low|y.low, x, y) }

func bitXor(x, y *term) *term { return merge("bitxor", x.low^y.low, x, y) }

func merge(name string, folded int64, x, y *term) *term {
	switch {
	case constants(x, y):
		return number(folded)
	case x.is(0):
		return y
	case y.is(0):
		return x
	}
	low, high := bitRange(x, y)
	return call(name, low, high, x, y)
}

func bitNot(x *term) *term { return call("bitnot", ^x.max, ^x.low, x) }

// counts returns the range of a shift's count. A negative one is undefined in both languages.
func counts(n *term) *term { return atom("", min(max(n.low, 0), 64), min(max(n.max, 0), 64)) }

func shiftLeft(x, n *term) *term {
	if constants(x, n) {
		return number(x.low << uint64(n.low))
	} else if n.is(0) {
		return x
	}
	low, high := corners(func(z, x, n *big.Int) *big.Int { return z.Lsh(x, uint(n.Int64())) }, x, counts(n))
	return call("bitshl", low, high, x, n)
}

func shiftRight(x, n *term) *term {
	if n.is(0) {
		return x
	}
	low, high := corners(func(z, x, n *big.Int) *big.Int { return z.Rsh(x, uint(n.Int64())) }, x, counts(n))
	return call("bitshr", low, high, x, n)
}

func shiftRightUnsigned(x, n *term) *term {
	switch {
	case x.low >= 0 || n.is(0):
		return shiftRight(x, n)
	case constants(x, n):
		return number(int64(uint64(x.low) >> uint64(n.low)))
	case n.low > 0:
		return call("bitushr", 0, ones(64-int(counts(n).low)), x, n)
	}
	return call("bitushr", math.MinInt64, math.MaxInt64, x, n)
}

// lowBits returns a term that has the same n low bits as x, without the masks and extensions that keep them all.
func lowBits(x *term, n int) *term {
	switch x.op {
	case "bitand":
		if mask, ok := x.args[1].constant(); ok && mask&ones(n) == ones(n) {
			return lowBits(x.args[0], n)
		}
	case "bitshr":
		if spare, ok := x.args[1].constant(); ok && spare <= int64(64-n) && x.args[0].op == "bitshl" && x.args[0].args[1].is(spare) {
			return lowBits(x.args[0].args[0], n)
		}
	case "bitnot":
		return bitNot(lowBits(x.args[0], n))
	case "+":
		return add(lowBits(x.args[0], n), lowBits(x.args[1], n))
	case "-":
		return subtract(lowBits(x.args[0], n), lowBits(x.args[1], n))
	}
	return x
}

func zeroExtend(x *term, n int) *term { return bitAnd(x, number(ones(n))) }

func signExtend(x *term, n int) *term {
	high := ones(n - 1)
	if x.inside(^high, high) {
		return x
	} else if x = lowBits(x, n); x.inside(^high, high) {
		return x
	}
	spare := number(int64(64 - n))
	return shiftRight(shiftLeft(x, spare), spare)
}
