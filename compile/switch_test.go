package compile_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// randomSwitch writes a function that maps a value to the number of its arm, and returns what it should give for each
// case and its neighbours.
func randomSwitch(ir *strings.Builder, r *rand.Rand, name string) map[int64]int {
	bits, arms, complete := []int{1, 3, 8, 16, 31, 32, 64}[r.IntN(7)], 1+r.IntN(1<<r.IntN(5)), r.IntN(4) == 0
	fmt.Fprintf(ir, "define i32 @%s(i64 %%wide) {\nentry:\n  %%low = zext i64 %%wide to i65\n  %%x = trunc i65 %%low to i%d\n  switch i%[2]d %%x, label %%arm0 [\n", name, bits)
	want := map[int64]int{}
	var values []int64
	for range 1 + r.IntN(4) {
		v, gap := []int64{0, 1, -5, 40, 1<<(bits-1) - 4, r.Int64()}[r.IntN(6)], 1+r.Int64N(1<<r.IntN(6))
		for range r.IntN(1 << r.IntN(6)) {
			if v = mir.SignExtend(v, bits); want[v] == 0 {
				want[v], values = 1+r.IntN(arms), append(values, v)
				fmt.Fprintf(ir, "    i%d %d, label %%arm%d\n", bits, v, want[v])
			}
			v += 1 + r.Int64N(gap)
		}
	}
	ir.WriteString("  ]\n")
	for arm := range arms + 1 {
		if complete && arm == 0 {
			ir.WriteString("arm0:\n  unreachable\n")
		} else {
			fmt.Fprintf(ir, "arm%d:\n  ret i32 %[1]d\n", arm)
		}
	}
	ir.WriteString("}\n")
	for _, v := range append(values, 0, 1<<(bits-1)) {
		for _, step := range []int64{-64, -1, 0, 1, 64, 1 << 32} {
			if near := mir.SignExtend(v+step, bits); !complete {
				want[near] += 0
			}
		}
	}
	return want
}

func TestRandomSwitches(t *testing.T) {
	var ir, main strings.Builder
	var table strings.Builder
	r := rand.New(rand.NewPCG(6, 6))
	for i := range 300 {
		name := fmt.Sprint("switch", i)
		fmt.Fprintf(&main, "int %s(long);\n", name)
		for v, arm := range randomSwitch(&ir, r, name) {
			fmt.Fprintf(&table, "{%s, %d, %#xul, %d},\n", name, i, uint64(v), arm)
		}
	}
	fmt.Fprintf(&main, `#include <stdio.h>
static const struct { int (*f)(long); int n; long x; int arm; } rows[] = {%s};
int main(void) {
	for (unsigned i = 0; i < sizeof rows / sizeof *rows; i++)
		if (rows[i].f(rows[i].x) != rows[i].arm) printf("switch%%d(%%ld) is not %%d\n", rows[i].n, rows[i].x, rows[i].arm);
}`, table.String())
	compiletest.Each(t, func(t *testing.T, x compiletest.Target) {
		object := x.Compile(t, llvmtest.Write(t, "in.ll", ir.String()), compile.Options{})
		if wrong := x.Output(t, llvmtest.Write(t, "main.c", main.String()), object); wrong != "" {
			t.Errorf("%.2000s", wrong)
		}
	})
}
