package compile_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var x87Programs = flag.Int("x87", 1, "how many programs TestLongDouble makes")

// In a statement, each V is any of the function's variables, and each S another statement.
var x87Statements = []string{
	"V = V + V;", "V = V - V;", "V = V * V;", "V = V / V;", "V = (V - V) / (V + V * V);", "V = V;", "V = -V;",
	"V = __builtin_fabsl(V);", "V = __builtin_sqrtl(V);", "V = (float)V;", "V = (double)V;", "V = 0;", "V = 1 - V;", "V += 0x1.3p-2L;",
	"{ long double t = V; V = t - t; V = t / t; }", "{ long double t = a; a = b; b = t; }",
	"{ long double t = V; if (t > -32768 && t < 32767) V = (short)t; }", "{ long double t = V; if (t > -1e9 && t < 1e9) V = (int)t; }",
	"{ long double t = V; if (t > -9e18 && t < 9e18) V = (long)t; }", "{ long double t = V; if (t > 0 && t < 1e19) V = (unsigned long)t; }",
	"V = V < V ? V : V;", "V = V == V ? V : V;", "V = (V >= V) + 2 * (V != V) + 4 * __builtin_isunordered(V, V);",
	"if (V <= V) { S S } else { S }", "if (V > V) { S return V; }", "for (int i = 0; i < turns; i++) { S S S }",
	"show(V);", "V = show(V) - V;", "V = variadic(3, V, V);", "state();", "cell = V; V = cell;", "cell;",
	"{ _Complex long double z = both(V, V); V = __real__ z; V = __imag__ z; }", "V = __imag__ both(V, V);", "V = __real__ both(V, V);",
	"both(V, V);", "showBoth(pair, V, V);",
}

func x87Program(r *rand.Rand, functions int) string {
	var c strings.Builder
	c.WriteString(`long double show(long double), variadic(int, ...);
_Complex long double both(long double, long double);
void state(void), showBoth(_Complex long double (*)(long double, long double), long double, long double);
volatile long double cell;
int turns = 3;
static _Complex long double pair(long double a, long double b) { return __builtin_complex(a < b ? a : a - b, a / b); }
`)
	holes, names := regexp.MustCompile(`\b[VS]\b`), ""
	for n := range functions {
		variables, budget := "abcdefghjkmn"[:2+r.IntN(11)], 40
		choices := x87Statements[:[]int{len(x87Statements), 23, 6}[n%3]] // without calls and branches, the stack gets deep
		var fill func(hole string) string
		fill = func(hole string) string {
			if hole == "V" {
				return string(variables[r.IntN(len(variables))])
			}
			if budget--; budget < 0 {
				return ";"
			}
			return holes.ReplaceAllStringFunc(choices[r.IntN(len(choices))], fill)
		}
		fmt.Fprintf(&c, "static long double test%d(const long double *in, long double x) {\n", n)
		for i, v := range variables {
			fmt.Fprintf(&c, "  long double %c = in[%d] + x;\n", v, i)
		}
		for range 1 + r.IntN(20) {
			fmt.Fprintf(&c, "  %s\n", fill("S"))
		}
		for _, v := range variables[1:] {
			fmt.Fprintf(&c, "  show(%c);\n", v)
		}
		c.WriteString("  return a;\n}\n")
		names += "test" + strconv.Itoa(n) + ", "
	}
	return c.String() + "long double (*const tests[])(const long double *, long double) = {" + names + "0};\n"
}

// Seeded random functions must give gcc's bits, and leave the stack and the control word as gcc's do.
func TestLongDouble(t *testing.T) {
	x := compiletest.X86
	x.Need(t)
	driver := llvmtest.Write(t, "driver.o", "")
	llvmtest.Run(t, x.Gcc, "-c", objectInput(t, "x87.c"), "-o", driver)
	for seed := range uint64(*x87Programs) {
		source := llvmtest.Write(t, "tests.c", x87Program(rand.New(rand.NewPCG(seed, 87)), 60))
		want := strings.Split(x.Output(t, driver, source, "-fno-math-errno"), "\n")
		plain, optimized := x.IR(t, source, "-O0", "-fno-math-errno"), x.IR(t, source, "-O1", "-fno-math-errno")
		for _, way := range []struct {
			ir string
			compile.Options
		}{{plain, compile.Options{}}, {optimized, compile.Options{}}, {optimized, compile.Options{Form: compile.Assembly, Features: "+sse3"}}} {
			for i, got := range strings.Split(x.Output(t, driver, x.Compile(t, way.ir, way.Options)), "\n") {
				if got != want[i] {
					t.Fatalf("seed %d, optimized %t, %+v: got\n%s\nwant\n%s", seed, way.ir == optimized, way.Options, got, want[i])
				}
			}
		}
	}
}
