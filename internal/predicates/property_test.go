package predicates_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/expr-lang/expr"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/typed"
)

// Three constants of these widths, a, b and c, are in scope. Each has a register and an immediate.
var widths = []int{8, 32, 64}

var edges = []int64{0, 1, 2, 3, 7, 8, 31, 63, 64, 127, 255, 1 << 31, 1<<32 - 1, math.MaxInt64, math.MinInt64, -1, -2, -128}

// generator writes a random expression twice: as a condition, and for the VM, whose functions must be told
// the width that a condition infers.
type generator struct{ *rand.Rand }

type written struct {
	ours, theirs string
	width        int
}

func form(format string, args ...written) written {
	var ours, theirs []any
	width := 0
	for _, a := range args {
		ours, theirs, width = append(ours, a.ours), append(theirs, a.theirs), max(width, a.width)
	}
	return written{fmt.Sprintf(format, ours...), fmt.Sprintf(format, theirs...), width}
}

func (g generator) pick(list ...string) string { return list[g.IntN(len(list))] }

func (g generator) sized(name string, x written, more ...written) written {
	w := form(name+"(%s"+strings.Repeat(", %s", len(more))+")", append([]written{x}, more...)...)
	if x.width == 0 {
		x.width = 64
	}
	w.theirs = fmt.Sprintf("%s, %d)", strings.TrimSuffix(w.theirs, ")"), x.width)
	return w
}

func (g generator) integer(depth int) written {
	if depth <= 0 && g.IntN(2) == 0 {
		i := g.IntN(3)
		return written{"abc"[i : i+1], "abc"[i : i+1], widths[i]}
	} else if depth <= 0 {
		return form(fmt.Sprintf("(%d)", max(edges[g.IntN(len(edges))], -math.MaxInt64)))
	}
	x, y := g.integer(depth-1-g.IntN(2)), g.integer(depth-1-g.IntN(3))
	switch g.IntN(7) {
	case 0:
		return form(g.pick("-", "abs", "bitnot", "inverse")+"(%s)", x)
	case 1:
		return g.sized(g.pick("log2", "popcount", "cttz", "unsigned", "udivMultiplier", "udivShift", "sdivMultiplier", "sdivShift"), x)
	case 2:
		return form("(%s ? %s : %s)", g.boolean(depth-1), x, y)
	case 3, 4:
		return form(g.pick("bitand", "bitor", "bitxor", "bitnand", "bitshl", "bitshr", "bitushr", "min", "max", "quotient")+"(%s, %s)", x, y)
	}
	return form("(%s "+g.pick("+", "-", "*", "%%")+" %s)", x, y)
}

func (g generator) boolean(depth int) written {
	x, y := g.integer(depth-1-g.IntN(2)), g.integer(depth-2)
	compare := g.pick("==", "!=", "<", "<=", ">", ">=")
	switch n := g.IntN(11); {
	case n < 3 && depth > 0:
		return form(g.pick("", "!")+"(%s "+g.pick("&&", "||", "and", "==")+" %s)", g.boolean(depth-1), g.boolean(depth-1))
	case n == 3:
		return g.sized(g.pick("isPow2", "isMask"), x)
	case n == 4:
		return g.sized("isUInt", x, y)
	case n == 5:
		return form("isInt(%s, %s)", x, y)
	case n == 6:
		return form("(%s "+g.pick("in", "not in")+" "+g.pick("[1, 2, -1]", "0..7", "-3..127")+")", x)
	case n == 7:
		return form("(%s / %s * 0.1 + 0.5 "+compare+" %s)", x, y, g.integer(0))
	}
	return form("(%s "+compare+" %s)", x, y)
}

// vmEnv defines the functions of conditions afresh, on big integers.
func vmEnv(values [3]int64) map[string]any {
	power := func(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
	digits := func(v, width int) string {
		return strings.TrimLeft(new(big.Int).Mod(big.NewInt(int64(v)), power(width)).Text(2), "0")
	}
	wrap := func(v *big.Int, width int) int {
		return int(mir.SignExtend(int64(new(big.Int).Mod(v, power(64)).Uint64()), width))
	}
	unsigned := func(v, width int) *big.Int { return new(big.Int).Mod(big.NewInt(int64(v)), power(width)) }
	magnitude := func(v, width int) *big.Int { return new(big.Int).Abs(big.NewInt(mir.SignExtend(int64(v), width))) }
	reciprocal := func(d *big.Int, width, spare int) [2]int {
		for shift := 0; d.BitLen() > 1; shift++ {
			m, excess := new(big.Int).DivMod(new(big.Int).Neg(power(width+shift)), d, new(big.Int))
			if excess.Cmp(power(shift+spare)) <= 0 {
				return [2]int{wrap(m.Neg(m), width), shift}
			}
		}
		return [2]int{}
	}
	return map[string]any{
		"quotient":       func(a, b int) int { return a / b },
		"unsigned":       func(v, w int) int { return wrap(unsigned(v, w), 64) },
		"cttz":           func(v, w int) int { return int(new(big.Int).Or(unsigned(v, w), power(w)).TrailingZeroBits()) },
		"udivMultiplier": func(v, w int) int { return reciprocal(unsigned(v, w), w, 0)[0] },
		"udivShift":      func(v, w int) int { return reciprocal(unsigned(v, w), w, 0)[1] },
		"sdivMultiplier": func(v, w int) int { return reciprocal(magnitude(v, w), w, 1)[0] },
		"sdivShift":      func(v, w int) int { return reciprocal(magnitude(v, w), w, 1)[1] },
		"inverse": func(v int) int {
			if v%2 == 0 {
				return 0
			}
			return wrap(new(big.Int).ModInverse(unsigned(v, 64), power(64)), 64)
		},

		"a": int(values[0]), "b": int(values[1]), "c": int(values[2]),
		"log2":     func(v, w int) int { return len(digits(v, w)) - 1 },
		"popcount": func(v, w int) int { return strings.Count(digits(v, w), "1") },
		"isPow2":   func(v, w int) bool { return strings.Count(digits(v, w), "1") == 1 },
		"isMask":   func(v, w int) bool { return digits(v, w) != "" && !strings.Contains(digits(v, w), "0") },
		"isUInt":   func(v, n, w int) bool { return len(digits(v, w)) <= n },
		"isInt":    func(v, n int) bool { return len(digits(max(v, ^v), 64)) < n },
	}
}

const matchSource = `func match(values [3]int64) *table.Match {
	f := &mir.Function{Regs: []mir.VReg{{Type: mir.S8}, {Type: mir.S32}, {Type: mir.S64}}}
	for i, v := range values {
		f.Operands = append(f.Operands, mir.Reg(i).Use(), mir.Imm(v))
	}
	return &table.Match{Func: f}
}`

func match(values [3]int64) *table.Match {
	f := new(mir.Function)
	for i, v := range values {
		f.Regs, f.Operands = append(f.Regs, mir.VReg{Type: mir.Scalar(widths[i])}), append(f.Operands, mir.Reg(i).Use(), mir.Imm(v))
	}
	return &table.Match{Func: f}
}

func holds(e *typed.Expr, m *table.Match) bool {
	m.Fault = false
	return e.Closure()(m) != 0 && !m.Fault
}

func checksHold(e *typed.Expr, m *table.Match) bool {
	checks, all := e.Checks()
	for _, c := range checks {
		if c.Free != nil {
			all = all && holds(c.Free, m)
		} else {
			all = all && m.Fact(c.Fact, c.Ref) >= c.Low && m.Fact(c.Fact, c.Ref) <= c.High
		}
	}
	return all
}

func compile(t *testing.T, text string) *typed.Expr {
	t.Helper()
	env := predicates.Env{Vars: map[string]predicates.Var{}}
	for i, name := range []string{"a", "b", "c"} {
		env.Vars[name] = predicates.Var{InReg: true, Reg: bytecode.At(0, 2*i), Kind: mir.KindConst, Imm: bytecode.At(0, 2*i+1)}
	}
	src, err := predicates.Parse(diag.NewText("where", text))
	if err != nil {
		t.Fatal(err)
	}
	e, err := env.Condition(src)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// TestCompiledFormsEqualTheVM holds closures, table checks and generated Go to expr's VM. Where the VM
// fails, a condition must not hold.
func TestCompiledFormsEqualTheVM(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	inputs := make([][3]int64, 24)
	for n := range inputs {
		for i, w := range widths {
			inputs[n][i] = mir.SignExtend(edges[g.IntN(len(edges))], w)
		}
	}
	var functions, expected strings.Builder
	for n := range 3000 {
		w := g.boolean(n % 5)
		program, err := expr.Compile(w.theirs, expr.Env(vmEnv(inputs[0])), expr.Optimize(false))
		if err != nil {
			t.Fatal(err)
		}
		e := compile(t, w.ours)
		bound := e.Bind(func(f table.Fact, r table.Ref) (int64, bool) { return int64(widths[r/2]), f == table.FactBits })
		for _, in := range inputs {
			result, err := expr.Run(program, vmEnv(in))
			want, m := err == nil && result == true, match(in)
			if got := [3]bool{holds(e, m), checksHold(e, m), checksHold(bound, m)}; got != [3]bool{want, want, want} {
				t.Fatalf("%s on %v: the VM gives %v (%v), but the closure, the checks and those with known widths give %v", w.ours, in, result, err, got)
			}
			if n < 600 {
				fmt.Fprintln(&expected, n, want)
			}
		}
		if n < 600 {
			fmt.Fprintf(&functions, "func(m *table.Match) bool { return %s },\n", e.Go())
		}
	}
	path := filepath.Join(t.TempDir(), "main.go")
	source := fmt.Sprintf(`package main
import ("fmt"; "github.com/tblgen/tblgen/globalisel/mir"; "github.com/tblgen/tblgen/globalisel/table")
%s
func main() {
	for n, f := range []func(*table.Match) bool{%s} {
		for _, in := range %#v { m := match(in); fmt.Println(n, f(m) && !m.Fault) }
	}
}`, matchSource, &functions, inputs)
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), "go", "run", path).CombinedOutput(); err != nil || string(out) != expected.String() {
		t.Fatalf("the generated Go disagrees with the VM (%v)\n%.2000s", err, out)
	}
}

func TestKnownShapesBecomeTableChecks(t *testing.T) {
	for text, want := range map[string]int{"true": 0, "1 < 2 || a == 1": 0, "isInt(c, 64)": 0, "isInt(c, 12) && b != 0 == true": -1, "isInt(c, 12) && b > 0 && hasOneUse(a)": 3} {
		checks, possible := compile(t, text).Checks()
		got := len(checks)
		for _, c := range checks {
			if c.Free != nil {
				got = -1
			}
		}
		if got != want || !possible {
			t.Errorf("%s gives %d table checks, not %d", text, got, want)
		}
	}
}
