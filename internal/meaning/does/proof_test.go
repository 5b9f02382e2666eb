package does_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/verify"
)

// outcome is a verdict, and a part of its reason.
type outcome struct {
	verdict verify.Verdict
	reason  string
}

var proved = outcome{verdict: verify.Proved}

func wrong(reason string) outcome     { return outcome{verify.Wrong, reason} }
func unchecked(reason string) outcome { return outcome{verify.Unchecked, reason} }

// expect proves some rules of a target. The name of a fragment stands for its last alternative.
func expect(t *testing.T, text string, want map[string]outcome) {
	t.Helper()
	llvmtest.Need(t, "z3")
	solver, err := smt.New(t.Context(), "z3")
	if err != nil {
		t.Fatal(err)
	}
	prover := solver.NewProver()
	prover.Patience = time.Minute
	defer prover.Close()
	target := verify.NewTarget(programOf(t, llvmtest.Write(t, "target.toml", text)))
	rules := slices.Clone(target.Program.Rules)
	for _, f := range target.Program.Fragments {
		rules = append(rules, slices.DeleteFunc(slices.Clone(f.Alternatives), func(r *compiled.Rule) bool { return r.Inherited })...)
	}
	slices.Reverse(rules)
	for name, want := range want {
		i := slices.IndexFunc(rules, func(r *compiled.Rule) bool { return r.Name == name })
		if i < 0 {
			t.Fatalf("there is no rule %s", name)
		}
		got, err := target.Prove(t.Context(), prover, rules[i])
		if err != nil || got.Verdict != want.verdict || !strings.Contains(got.Reason, want.reason) {
			t.Errorf("%s is %v (%s, %v), want %v (%s)", name, got.Verdict, got.Reason, err, want.verdict, want.reason)
		}
	}
}

func TestOrderingsOfX86(t *testing.T) {
	expect(t, `extends = "x86"
rule = [
  { name = "plain-store", match = "(atomic_store_32 s32:$b, addr:$p)", where = 'ordering(root) == "seq_cst"', emit = "(MOV32mr $p, $b)" },
  { name = "fenced-store", match = "(atomic_store_32 s32:$b, addr:$p)", emit = ["(MOV32mr $p, $b)", "(MFENCE)"] },
  { name = "early-fence", match = "(atomic_store_32 s32:$b, addr:$p)", emit = ["(MFENCE)", "(MOV32mr $p, $b)"] },
  { name = "float-load", match = "(atomic_load_nonext:s32 addr:$p)", emit = "(MOVSSrm_alt $p)" },
  { name = "weak-fence", match = "(fence $_, 1)", emit = "(MEMBARRIER)" },
  { name = "no-barrier", match = "(fence $_, 0)", emit = [] },
]
fragment = [
  { name = "addr", match = "(ptr_add:p256 gr64:$b, simm32:$d)", emit = ["$b", 1, "noreg", "$d", "fs"] },
  { name = "lea", match = "(inttoptr:p0 simm32:$d)", emit = ["rip", 1, "noreg", "$d", "noreg"] },
]`, map[string]outcome{
		"atomic-load32":          proved,
		"atomic-store32":         proved,
		"atomic-store32-seq-cst": proved,
		"atomic-nand32-loop":     proved,
		"fenced-store":           proved,
		"LXADD32":                proved,
		"thread-initial-exec":    proved,
		"plain-store":            wrong("can be seq_cst, but emit gives only release"),
		"early-fence":            wrong("can be seq_cst, but emit gives only release"),
		"float-load":             wrong("emit gives no ordering"),
		"weak-fence":             wrong("can be seq_cst, but emit gives only acq_rel"),
		"no-barrier":             wrong("leaves out a fence"),
		"addr":                   wrong("differs"),
		"lea":                    wrong("differs"),
		"global-through-got":     proved,
	})
}

func TestOrderingsOfRISCV(t *testing.T) {
	expect(t, `extends = "riscv64"
[[rule]]
for = { "k(name, ordering, before, after)" = [
  ["no-fence", "acquire", [], []],
  ["early-fence", "acquire", "(FENCE r, rw)", []],
  ["other-fence", "acquire", [], "(FENCE rw, w)"],
  ["no-leading-fence", "seq_cst", [], "(FENCE rw, rw)"],
  ["tso", "acquire", [], "(FENCE_TSO)"],
] }
name = "{k}"
match = "(atomic_load_64:$v:s64 addr:$p)"
where = 'ordering(root) == "{k.ordering}"'
emit = ["{k.before}", "(LD:$v $p)", "{k.after}"]

[[rule]]
name = "no-trailing-fence"
match = "(atomic_store_64 s64:$v, addr:$p)"
emit = ["(FENCE rw, w)", "(SD $v, $p)"]

[[rule]]
name = "only-acquires"
match = "(atomicrmw_add:s64 $p, $v)"
emit = "(AMOADD_D_AQ $v, $p)"

[[rule]]
name = "weak-operand"
match = "(atomicrmw_nand:s64 $p, $v)"
emit = "(PseudoAtomicLoadNand64 $p, $v, 6)"`, map[string]outcome{
		"ld-seq-cst":        proved,
		"sd-seq-cst":        proved,
		"cmpxchg32-seq_cst": proved,
		"fence-release":     proved,
		"thread-local-exec": proved,
		"sdiv":              proved,
		"tso":               proved,
		"no-fence":          wrong("can be acquire, but emit gives only monotonic"),
		"early-fence":       wrong("can be acquire, but emit gives only monotonic"),
		"other-fence":       wrong("can be acquire, but emit gives only monotonic"),
		"no-leading-fence":  wrong("can be seq_cst, but emit gives only acquire"),
		"no-trailing-fence": wrong("can be seq_cst, but emit gives only release"),
		"only-acquires":     wrong("can be release, but emit gives only acquire"),
		"weak-operand":      wrong("can be seq_cst, but emit gives only acq_rel"),
		"jump":              unchecked("JALR clears bit 0"),
	})
}

func TestSmallTarget(t *testing.T) {
	toy, err := os.ReadFile("../../../examples/toy32/target.toml")
	if err != nil {
		t.Fatal(err)
	}
	text := string(toy)
	expect(t, text, map[string]outcome{"addr": proved, "LW": proved, "SW": proved, "multiply-by-power-of-two": proved})
	expect(t, strings.Replace(text, "(add $base, $offset)", "(sub $base, $offset)", 1), map[string]outcome{"addr": wrong("differs")})
	expect(t, strings.Replace(text, "int:$base, offset:$offset)", "int:$base, word:$offset)", 1), map[string]outcome{"addr": wrong("undefined")})

	expect(t, text+`
[[instruction]]
name = "ANY"
outs = "int:$dst"
ins = "int:$a"
does = "(xor $a, $_)"
selects = false

[[rule]]
name = "open"
match = "(bswap $a)"
emit = "(ANY $a)"`, map[string]outcome{"open": unchecked("the meaning of ANY cannot be written out: it leaves an operand of xor open")})

	without, _, _ := strings.Cut(text, "[yields.addr]")
	expect(t, without, map[string]outcome{"LW": unchecked(`add [yields.addr], with keys such as operands = "int:$a, imm:$b" and does = "(add $a, $b)"`)})
}
