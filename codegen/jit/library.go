package jit

import (
	"context"
	"fmt"
	"math"
	"sync"
	"unsafe"

	"github.com/tblgen/tblgen/codegen/internal/guard"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/native"
)

// library has the functions of C's libraries that the legalizer calls for integers, floats and doubles. There is no C here, so
// they are Go's.
var library = sync.OnceValue(func() map[string]Import {
	all := map[string]Import{}
	addMemory(all)
	addWide(all)
	addMath(all)
	return all
})

func addMemory(all map[string]Import) {
	word := mir.Passed{Type: mir.S64}
	// Each returns its first argument, which is already in the slot of the result.
	block := func(second mir.Type, do func(c *native.Stack, to []byte) error) Import {
		p := mir.Prototype{Arguments: []mir.Passed{{Type: pointer}, {Type: second}, word}, Results: []mir.Passed{{Type: pointer}}}
		return Import{prototype: p, call: func(_ context.Context, c *native.Stack) error {
			if *slot[uint64](c, 2) == 0 {
				return nil
			}
			to, err := bytesAt(c, 0)
			if err != nil {
				return err
			}
			return do(c, to)
		}}
	}
	all["memmove"] = block(pointer, func(c *native.Stack, to []byte) error {
		from, err := bytesAt(c, 1)
		copy(to, from)
		return err
	})
	all["memcpy"] = all["memmove"]
	all["memset"] = block(mir.S32, func(c *native.Stack, to []byte) error {
		if to[0] = *slot[byte](c, 1); to[0] == 0 {
			clear(to)
			return nil
		}
		for n := 1; n < len(to); n *= 2 {
			copy(to[n:], to[:n])
		}
		return nil
	})
}

// bytesAt returns the block that a slot points to, whose length is in the third.
func bytesAt(c *native.Stack, i int) ([]byte, error) {
	if *slot[uintptr](c, i) < guard.NilPage {
		return nil, ErrNilPointer
	} else if n := *slot[uint64](c, 2); n >= 1<<47 {
		return nil, fmt.Errorf("no block of memory has %d bytes", n)
	}
	return unsafe.Slice(*slot[*byte](c, i), *slot[uint64](c, 2)), nil
}

func addMath(all map[string]Import) {
	for name, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "ceil": math.Ceil, "floor": math.Floor, "trunc": math.Trunc, "round": math.Round,
		"rint": math.RoundToEven, "nearbyint": math.RoundToEven, "roundeven": math.RoundToEven,
		"exp": math.Exp, "exp2": math.Exp2, "exp10": func(x float64) float64 { return math.Pow(10, x) },
		"log": math.Log, "log2": math.Log2, "log10": math.Log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
	} {
		all[name], all[name+"f"] = unary(f), unary(func(x float32) float32 { return float32(f(float64(x))) })
	}
	for name, f := range map[string]func(float64, float64) float64{"fmod": math.Mod, "pow": math.Pow, "atan2": math.Atan2} {
		all[name], all[name+"f"] = binary(f), binary(func(x, y float32) float32 { return float32(f(float64(x), float64(y))) })
	}
	all["fma"], all["fmaf"] = NewImport(math.FMA), NewImport(bv.FMA32)
	addParts[float64](all, "", "df")
	addParts[float32](all, "f", "sf")
}

func addParts[F float32 | float64](all map[string]Import, libm, gcc string) {
	all["ldexp"+libm] = binary(func(x F, n int32) F { return F(math.Ldexp(float64(x), int(n))) })
	all["__powi"+gcc+"2"] = binary(func(x F, n int32) F { return F(math.Pow(float64(x), float64(n))) })
	all["frexp"+libm] = NewImport(func(x F, exponent *int32) (F, error) {
		fraction, n := math.Frexp(float64(x))
		return F(fraction), set(exponent, int32(n))
	})
	all["modf"+libm] = NewImport(func(x F, whole *F) (F, error) {
		n, fraction := math.Modf(float64(x))
		if math.IsInf(n, 0) { // Go has NaN here
			fraction = math.Copysign(0, n)
		}
		return F(fraction), set(whole, F(n))
	})
	all["sincos"+libm] = NewImport(func(x F, sin, cos *F) error {
		if err := set(sin, F(math.Sin(float64(x)))); err != nil {
			return err
		}
		return set(cos, F(math.Cos(float64(x))))
	})
}

func set[T int32 | float32 | float64](p *T, v T) error {
	if p == nil {
		return ErrNilPointer
	}
	*p = v
	return nil
}
