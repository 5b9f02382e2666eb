package instance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

func load(t *testing.T, dir string) *compiled.Program {
	t.Helper()
	target, err := td.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	p, err := selector.Compile(target)
	if err != nil {
		t.Fatal(err)
	}
	return tooling.Of(p).Compiled()
}

func optionsFor(t *testing.T, p *compiled.Program) *Options {
	t.Helper()
	llvmtest.Need(t, "z3")
	path, _ := exec.LookPath("z3")
	solver, err := smt.New(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	o := &Options{Program: p, Prover: solver.NewProver()}
	t.Cleanup(o.Prover.Close)
	return o
}

func each(t *testing.T, o *Options, rule *compiled.Rule, visit func(*Instance) bool) Coverage {
	t.Helper()
	c, err := Each(t.Context(), o, rule, visit)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// The machine of these tests has one class, which holds three widths.
const machine = `
name = "small"
pointer_size = 32
format = 1
register = [{ name = "r0", size = 32 }]
classes.int = { size = 32, narrow = [8, 31], registers = ["r0"] }
banks.ints = { rank = 0, size = 32, classes = ["int"] }
instruction = [
  { name = "ANY", outs = "int:$d", ins = "imm:$n", properties = "effects" },
  { name = "READ", outs = "int:$d", ins = "int:$p", does = "(load $p)", selects = false },
]
`

// visitRecord goes through the instances of one rule or combine on that machine.
func visitRecord(t *testing.T, record string, visit func(*Instance)) Coverage {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "target.toml"), []byte(machine+record), 0o600); err != nil {
		t.Fatal(err)
	}
	o := optionsFor(t, load(t, dir))
	return each(t, o, slices.Concat(o.Program.Rules, o.Program.Combines)[0], func(in *Instance) bool {
		visit(in)
		return true
	})
}

func record(kind, match, where, emit string) string {
	return fmt.Sprintf("[[%s]]\nname = 'it'\nmatch = '%s'\nwhere = '%s'\nemit = '%s'\n", kind, match, where, emit)
}

func TestShapes(t *testing.T) {
	for name, c := range map[string]struct{ record, want string }{
		"each predicate that passes": {
			record("rule", "(icmp:s32 $p, s32:$a, $a)", `p in ["eq", "ult"]`, "(ANY 0)"),
			"(icmp:s32 eq, s32:$a, s32:$a); (icmp:s32 ult, s32:$a, s32:$a)",
		},
		"each width that a class holds": {
			record("rule", "(ctpop:s32 $a)", "true", "(ANY 0)"),
			"(ctpop:s32 s31:$a); (ctpop:s32 s32:$a); (ctpop:s32 s8:$a)",
		},
		"only the widest result, where the others are its low bits": {
			record("rule", "(zext:ints s8:$a)", "bits(root) in 31..32", "(ANY 0)"),
			"(zext:s32 s8:$a)",
		},
		"each result, once a condition asks for its width": {
			record("rule", "(zext:ints s8:$a)", "bits(root) in 31..32 && bits(root) % 5 != 0", "(ANY 0)"),
			"(zext:s31 s8:$a); (zext:s32 s8:$a)",
		},
		"one width for a count that is not negative": {
			record("rule", "(shl:s32 $a, imm:$n)", "n in 0..31", "(ANY 0)"),
			"(shl:s32 s32:$a, s32:$n)",
		},
		"each for one that can be": {
			record("rule", "(shl:s32 $a, imm:$n)", "n < 32", "(ANY 0)"),
			"(shl:s32 s32:$a, s31:$n); (shl:s32 s32:$a, s32:$n); (shl:s32 s32:$a, s8:$n)",
		},
		"each ordering that passes, and volatile": {
			record("rule", "(ld:s32 $p)", "isNonExtLoad(root) && isAcquireOrStronger(root)", "(READ $p)"),
			"(load:s32 p0:$p [32 bits, acquire, volatile]); (load:s32 p0:$p [32 bits, seq_cst, volatile])",
		},
		"the widths that a condition names": {
			record("combine", "(not $a)", "bits(a) in 20..24", "$a"),
			"(xor:s20 s20:$_, s20:$a); (xor:s20 s20:$a, s20:$_); (xor:s24 s24:$_, s24:$a); (xor:s24 s24:$a, s24:$_)",
		},
		"a flag that a condition asks for": {
			record("combine", "(sub:s8 $a, $b)", `hasFlag(root, "nsw") || hasFlag(root, "nuw")`, "$a"),
			"(sub:s8 s8:$a, s8:$b [nsw]); (sub:s8 s8:$a, s8:$b [nuw, nsw]); (sub:s8 s8:$a, s8:$b [nuw])",
		},
		"a flag whose poison a select can stop": {
			record("combine", "(select:s8 s1:$c, (lshr:$t $a, s8:$n), $a)", "true", "$t"),
			"(select:s8 s1:$c, (lshr:s8 s8:$a, s8:$n [exact]), s8:$a); (select:s8 s1:$c, (lshr:s8 s8:$a, s8:$n), s8:$a)",
		},
	} {
		var got []string
		coverage := visitRecord(t, c.record, func(in *Instance) { got = append(got, in.String()) })
		if slices.Sort(got); strings.Join(got, "; ") != c.want || coverage != (Coverage{Instances: len(got)}) {
			t.Errorf("%s: got %q, %+v\nwant %s", name, got, coverage, c.want)
		}
	}
}

func TestNumbers(t *testing.T) {
	numbers := func(where string) (got []int64, c Coverage) {
		c = visitRecord(t, record("combine", "(sub:s16 $a, imm:$c)", where, "$a"), func(in *Instance) {
			got = append(got, in.Number(in.Fact(0, table.FactImm, bytecode.At(1, 1))))
		})
		slices.Sort(got)
		return got, c
	}
	if got, c := numbers("isPow2(c) && c < 5"); !slices.Equal(got, []int64{-32768, 1, 2, 4}) || c != (Coverage{Instances: 4}) {
		t.Errorf("few values: got %v, %+v", got, c)
	}
	if got, c := numbers("c > 5"); len(got) == 0 || c.Incomplete == "" {
		t.Errorf("many values: got %d, %+v", len(got), c)
	}
	if got, c := numbers("isPow2(c) && c % 3 == 0"); len(got) > 0 || !c.Unsatisfiable {
		t.Errorf("no value: got %v, %+v", got, c)
	}
}

// Types are only a sample, so to find none does not show that there is none.
func TestMissingTypeIsNotUnsatisfiable(t *testing.T) {
	c := visitRecord(t, record("combine", "(sub $a, $b)", "bits(a) % 100 == 77 && bits(a) / 2 > 40", "$a"), func(*Instance) {})
	if c != (Coverage{}) {
		t.Errorf("got %+v", c)
	}
}

func TestKnownBitsAreTrueUnlessPoison(t *testing.T) {
	where := "bitand(knownZeros(a), 1) == 1 && bitand(knownOnes(a), 2) == 2 && signBits(a) > 5"
	c := visitRecord(t, record("combine", "(sub:s8 $a, $b)", where, "$a"), func(in *Instance) {
		a := in.Operand(0, bytecode.At(0, 1)).Lanes[0]
		for poison, want := range []int{2, 256} { // 2 and -2
			given := in.And(in.Given, in.Eq(a.Poison, in.Bool(poison == 1)))
			values, complete, err := in.options.Prover.Values(t.Context(), in.Builder, given, a.Bits, 256)
			if len(values) != want || !complete || err != nil {
				t.Errorf("with poison %d it has the values %v, %v", poison, values, err)
			}
		}
	})
	if c.Instances != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestSplatCanHaveUndefinedLanes(t *testing.T) {
	c := visitRecord(t, record("combine", "(sub:v2s32 $a, zeros)", "true", "$a"), func(in *Instance) {
		zeros := in.Operand(0, bytecode.At(0, 2))
		one := in.All(in.Given, zeros.Lanes[0].Poison, in.Not(zeros.Lanes[1].Poison))
		if model, _, _ := in.options.Prover.Satisfy(t.Context(), one); model == nil || zeros.Type != mir.Vector(2, mir.S32) || !zeros.Lanes[1].Bits.Is(0) {
			t.Errorf("got %v", zeros)
		}
	})
	if c.Instances != 1 {
		t.Errorf("got %+v", c)
	}
}
