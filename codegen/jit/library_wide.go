package jit

import (
	"context"
	"math"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/native"
)

// addWide adds libgcc's division and conversions of 128-bit integers.
func addWide(all map[string]Import) {
	for name, op := range map[string]bv.Op{"__udivti3": bv.UDiv, "__umodti3": bv.URem, "__divti3": bv.SDiv, "__modti3": bv.SRem} {
		i := binary(func(x, y Int128) Int128 { return x.apply(op, y) })
		divide := i.call
		i.call = func(ctx context.Context, c *native.Stack) error {
			if *slot[Int128](c, 1) == (Int128{}) {
				return ErrDivisionByZero
			}
			return divide(ctx, c)
		}
		all[name] = i
	}
	addConversions[float32](all, "sf", 32)
	addConversions[float64](all, "df", 64)
}

func addConversions[F float32 | float64](all map[string]Import, mode string, width int) {
	all["__floatunti"+mode] = unary(func(x Int128) F { return F(x.bits().ToFloat(width, false).Float()) })
	all["__floatti"+mode] = unary(func(x Int128) F { return F(x.bits().ToFloat(width, true).Float()) })
	all["__fix"+mode+"ti"] = unary(func(x F) Int128 {
		high, low := math.Modf(math.Trunc(math.Abs(float64(x))) / (1 << 64))
		size := Int128{uint64(low * (1 << 64)), uint64(high)}
		if x < 0 {
			return Int128{}.apply(bv.Sub, size)
		}
		return size
	})
	all["__fixuns"+mode+"ti"] = all["__fix"+mode+"ti"]
}

func (x Int128) bits() bv.Bits { return bv.FromWords(128, x.Low, x.High) }

func (x Int128) apply(op bv.Op, y Int128) Int128 {
	low, high := bv.Binary(op, x.bits(), y.bits()).Words()
	return Int128{low, high}
}
