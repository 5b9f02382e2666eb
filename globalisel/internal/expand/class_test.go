package expand_test

import (
	"math/big"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/testing/interp"
)

type classified struct {
	x   interp.Data
	bit int // of its class, in a mask
}

// edgesOfClasses returns floats at both ends of each class, made from their fields.
func edgesOfClasses(width, exponentBits int) []classified {
	fractionBits := width - 1 - exponentBits
	if width == 80 {
		fractionBits--
	}
	power := func(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
	zero, one, quiet := big.NewInt(0), power(0), power(fractionBits-1)
	full, top := new(big.Int).Sub(power(fractionBits), one), int64(1)<<exponentBits-1
	var all []classified
	for _, c := range []struct {
		exponent           int64
		fraction           *big.Int
		positive, negative int
	}{
		{0, zero, 6, 5}, {0, one, 7, 4}, {0, full, 7, 4}, {1, zero, 8, 3}, {top - 1, full, 8, 3}, {top, zero, 9, 2},
		{top, one, 0, 0}, {top, new(big.Int).Sub(quiet, one), 0, 0}, {top, quiet, 1, 1}, {top, full, 1, 1},
	} {
		for sign, bit := range []int{c.positive, c.negative} {
			x := big.NewInt(int64(sign)<<exponentBits | c.exponent)
			x.Or(x.Lsh(x, uint(width-1-exponentBits)), c.fraction)
			if width == 80 && c.exponent != 0 {
				x.SetBit(x, fractionBits, 1)
			}
			high := new(big.Int).Rsh(x, 64).Uint64()
			lanes := []arith.Value{{Lo: x.Mod(x, power(64)).Uint64(), Hi: high}}
			all = append(all, classified{interp.Data{Type: mir.Scalar(width), Lanes: lanes}, bit})
		}
	}
	if width == 80 { // a 1.0 that lacks the bit before its point
		all = append(all, classified{interp.Data{Type: mir.Scalar(80), Lanes: []arith.Value{{Hi: 0x3fff}}}, 0})
	}
	return all
}

func TestEveryMaskOfClasses(t *testing.T) {
	for _, format := range [][2]int{{16, 5}, {32, 8}, {64, 11}, {80, 15}, {128, 15}} {
		edges := edgesOfClasses(format[0], format[1])
		for mask := range 1024 {
			p := load(t, "%%0:_(s%d) = COPY $a; %%1:_(s1) = G_IS_FPCLASS %%0, %d; $r = COPY %%1", format[0], mask)
			if !apply(t, p, "G_IS_FPCLASS", roomy) {
				t.Fatalf("s%d is declined", format[0])
			}
			for i, o := range p.Functions["f"].Operands {
				if o.Kind == mir.KindFrame { // the interpreter knows it by its name alone
					p.Functions["f"].Operands[i].Imm = 0
				}
			}
			for _, e := range edges {
				if got := run(t, p, interp.Registers{"$a": e.x}).Registers["$r"].Lanes[0]; got != (arith.Value{Lo: uint64(mask >> e.bit & 1)}) {
					t.Fatalf("mask %#x gives %v for %v, of class %d", mask, got, e.x, e.bit)
				}
			}
		}
	}
}
