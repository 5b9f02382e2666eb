package expand_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/interp"
)

const arenaSize = 800

func arena() map[string]interp.Global {
	bytes := make([]byte, arenaSize)
	for i := range bytes {
		bytes[i] = byte(i*7 + i/256 + 1)
	}
	return map[string]interp.Global{"g": {Bytes: bytes}}
}

// transferText has an instruction on %1 = @g + to, %2 = @g + from, the size %3, and the bytes %4 and %5.
func transferText(to, from int, size, instruction string) string {
	return fmt.Sprintf("%%0:_(p0) = G_GLOBAL_VALUE @g; %%8:_(s64) = G_CONSTANT i64 %d; %%9:_(s64) = G_CONSTANT i64 %d; "+
		"%%1:_(p0) = G_PTR_ADD %%0, %%8; %%2:_(p0) = G_PTR_ADD %%0, %%9; %%3:_(s64) = %s; %%4:_(s8) = G_CONSTANT i8 -91; %%5:_(s8) = COPY $a; %s",
		to, from, size, instruction)
}

func TestTransfers(t *testing.T) {
	const both = " :: (store (s8), align %d), (load (s8), align %[1]d)"
	kinds := []struct {
		op, operands string
		from         int // its distance from the destination, in units of the alignment
	}{
		{"G_MEMCPY", "%%1, %%2, %%3, 0" + both, 0}, {"G_MEMCPY", "%%1, %%2, %%3, 0" + both, -1}, {"G_MEMCPY_INLINE", "%%1, %%2, %%3" + both, -1},
		{"G_MEMMOVE", "%%1, %%2, %%3, 0" + both, 2}, {"G_MEMMOVE", "%%1, %%2, %%3, 0" + both, -2},
		{"G_MEMSET", "%%1, %%4, %%3, 0 :: (store (s8), align %d)", 0}, {"G_MEMSET", "%%1, %%5, %%3, 0 :: (store (s8), align %d)", 0},
	}
	sizes := []int{47, 63, 64, 65, 100, 127, 128, 129, 300}
	for size := range 36 {
		sizes = append(sizes, size)
	}
	for m, legal := range machines {
		for _, k := range kinds {
			for _, align := range []int{1, 4, 16} {
				for _, size := range sizes {
					to := 32 + align
					from := to + k.from*align
					if k.from == -1 { // far apart
						from = to + 384
					}
					text := transferText(to, from, fmt.Sprint("G_CONSTANT i64 ", size), k.op+" "+fmt.Sprintf(k.operands, align))
					before, after := load(t, "%s", text), load(t, "%s", text)
					before.Globals, after.Globals = arena(), arena()
					done := apply(t, after, k.op, legal)
					if inline := k.op == "G_MEMCPY_INLINE"; !done && (inline || size <= 8 || m == 0 && size <= 128) || done && !inline && size > 128 {
						t.Fatalf("machine %d: expanded is %v for %s", m, done, text)
					}
					args := interp.Registers{"$a": interp.Int(8, 0xc3)}
					if contents(t, run(t, before, args), 400) != contents(t, run(t, after, args), 400) {
						t.Fatalf("machine %d: memory differs after %s", m, text)
					}
					f := after.Functions["f"]
					if m == 1 && slices.ContainsFunc(f.Mems, func(m mir.Mem) bool { return m.Bits > 8*m.Align }) {
						t.Fatalf("an access is misaligned after %s", text)
					}
				}
			}
		}
	}
}

func TestInlineCopyOfUnknownSize(t *testing.T) {
	text := transferText(3, 100, "COPY $n", "G_MEMCPY_INLINE %1, %2, %3 :: (store (s8)), (load (s8))")
	before, after := load(t, "%s", text), load(t, "%s", text)
	before.Globals, after.Globals = arena(), arena()
	if !apply(t, after, "G_MEMCPY_INLINE", roomy) {
		t.Fatal("it is declined")
	}
	for _, n := range []uint64{0, 1, 50} {
		args := interp.Registers{"$a": interp.Int(8, 0), "$n": interp.Int(64, n)}
		if contents(t, run(t, before, args), arenaSize) != contents(t, run(t, after, args), arenaSize) {
			t.Errorf("memory differs after a copy of %d bytes", n)
		}
	}
}

func TestVolatileCopyTouchesEachByteOnce(t *testing.T) {
	const accesses = " :: (volatile store (s8)), (volatile load (s8))"
	if apply(t, load(t, "%s", transferText(0, 32, "G_CONSTANT i64 7", "G_MEMCPY %1, %2, %3, 0"+accesses)), "G_MEMCPY", roomy) {
		t.Error("a volatile G_MEMCPY is expanded")
	}
	p := load(t, "%s", transferText(0, 32, "G_CONSTANT i64 7", "G_MEMCPY_INLINE %1, %2, %3"+accesses))
	p.Globals = arena()
	apply(t, p, "G_MEMCPY_INLINE", roomy)
	var got []string
	for _, e := range run(t, p, interp.Registers{"$a": interp.Int(8, 0)}).Trace {
		got = append(got, e.What[len("volatile G_"):])
	}
	want := []string{"LOAD of 32 bits at g+32", "STORE of 32 bits at g+0", "LOAD of 16 bits at g+36", "STORE of 16 bits at g+4", "LOAD of 8 bits at g+38", "STORE of 8 bits at g+6"}
	if !slices.Equal(got, want) {
		t.Errorf("the accesses are %q", got)
	}
}
