package expand_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/interp"
)

func checkDivision(t *testing.T, width int, d int64, dividends []int64) {
	t.Helper()
	d = mir.SignExtend(d, width)
	for _, op := range []string{"G_UDIV", "G_SDIV", "G_UREM", "G_SREM", "exact G_UDIV", "exact G_SDIV"} {
		text := fmt.Sprintf("%%0:_(s%d) = COPY $a; %%1:_(s%[1]d) = G_CONSTANT i%[1]d %d; %%2:_(s%[1]d) = %[3]s %%0, %%1; $r = COPY %%2", width, d, op)
		before, after := load(t, "%s", text), load(t, "%s", text)
		if apply(t, after, op[len(op)-6:], spare) != (d != 0) {
			t.Fatalf("%s is wrongly expanded or declined", text)
		}
		for _, x := range dividends {
			args := interp.Registers{"$a": interp.Int(width, uint64(x))}
			want, err := before.Run("f", args)
			if errors.Is(err, interp.ErrUndefined) || err == nil && want.Registers["$r"].Lanes[0].Poison {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			if got, want := run(t, after, args).Registers["$r"].Lanes[0], want.Registers["$r"].Lanes[0]; got != want {
				t.Fatalf("%s gives %v for %d, not %v", text, got, x, want)
			}
		}
	}
}

func TestDivisionOfEveryByte(t *testing.T) {
	var all []int64
	for x := range int64(256) {
		all = append(all, x)
	}
	for _, d := range all {
		checkDivision(t, 8, d, all)
	}
}

func TestDivisionAtOtherWidths(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, width := range []int{1, 2, 5, 16, 31, 32, 33, 63, 64} {
		least := int64(-1) << (width - 1)
		divisors := []int64{1, -1, 2, -2, 3, -3, 7, -7, 10, 14, 641, 1 << 20, 1_000_000_007, least, least + 1, least - 1, least / 2}
		for range 25 {
			divisors = append(divisors, int64(r.Uint64())>>r.IntN(64))
		}
		for _, d := range divisors {
			dividends := []int64{0, 1, -1, least, least + 1, least - 1}
			// A multiplier that is a little off shows first next to the largest multiples.
			for _, top := range []int64{least, ^least, -1, int64(r.Uint64()), int64(r.Uint64())} {
				mask := uint64(1)<<width - 1
				for _, multiple := range []int64{top - top%max(1, d, -d), top - int64(uint64(top)&mask%max(1, uint64(d)&mask))} {
					dividends = append(dividends, multiple-1, multiple, multiple+1)
				}
			}
			checkDivision(t, width, d, dividends)
		}
	}
}

func TestDivisionsThatAreDeclined(t *testing.T) {
	const text = "%%0:_(s%d) = COPY $a; %%1:_(s%[1]d) = %s; %%2:_(s%[1]d) = G_UDIV %%0, %%1; $r = COPY %%2"
	noMultiplier := func(op mir.Opcode, _ mir.Type) bool { return op != mir.GUmulh }
	if apply(t, load(t, text, 64, "COPY $b"), "G_UDIV", roomy) || apply(t, load(t, text, 128, "G_CONSTANT i128 3"), "G_UDIV", roomy) ||
		apply(t, load(t, text, 64, "G_CONSTANT i64 3"), "G_UDIV", noMultiplier) {
		t.Error("a division is expanded that should stay")
	}
}
