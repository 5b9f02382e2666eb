package verify_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/verify"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

// Each rule's name starts with its verdict. Most of the wrong ones are wrong only for what is known of the inputs.
const withMasks = `
format = 1
name = "toy"
register = [{ for = { n = [0, 1] }, name = "v{n}", size = 64 }]
classes.vr = { size = 64, registers = "v0..1", vectors = true }
banks.vector = { classes = "vr" }
conditions = { "field(n, i)" = "bitand(bitshr(n, 2 * i), 3)" }

[[instruction]]
for = { "k(name, entry)" = [["PERMUTE", "field(n, #)"], ["MIX", "field(n, #) + quotient(#, 2) * 4"], ["ALIGN", "# + bitand(n, 3)"]] }
name = "{k}"
outs = "vr:$d"
ins = "vr:$a, vr:$b, imm:$n"
let = { m = "map(0..3, {k.entry})" }
does = "(shuffle_vector:v4s16 $a, $b, $m)"

[[instruction]]
name = "SHL"
outs = "vr:$d"
ins = "vr:$a, imm:$n"
does = "(shl:v2s32 $a, splat:$n)"
selects = false

[[rule]]
for."k(name, where, n, emit)" = [
  ["proved-permute", "isUnary(m)", "fields(scale(m, 16), 2)", "(PERMUTE $a, $a, $n)"],
  ["wrong-binary", "true", "fields(scale(m, 16), 2)", "(PERMUTE $a, $a, $n)"],
  ["wrong-unscaled", "isUnary(m)", "fields(m, 2)", "(PERMUTE $a, $a, $n)"],
  ["wrong-zeros-are-anywhere", "isUnary(zeroing(m))", "fields(scale(zeroing(m), 16), 2)", "(PERMUTE $a, $a, $n)"],
  ["proved-mix", "takesFrom(scale(m, 16), [0, 0, 1, 1])", "fields(scale(m, 16), 2)", "(MIX $a, $b, $n)"],
  ["wrong-only-for-one-register", "takesFrom(scale(m, 16), [1, 1, 1, 1]) && isUnary(m) && !isUndefined(m)", "0", "(MIX $a, $b, $n)"],
  ["proved-align", "true", "rotation(scale(m, 16))", "(ALIGN $a, $b, $n)"],
  ["proved-rotate", "true", "rotation(scale(twice(m), 16))", "(ALIGN $a, $a, $n)"],
  ["wrong-rotate", "true", "rotation(scale(twice(m), 16))", "(ALIGN $a, $b, $n)"],
  ["wrong-only-for-equal-lanes", "isIdentity(m) && len(m) == 4 && undefinedLanes(m) == 0 && m[1] == 0", "0", "(PERMUTE $a, $a, $n)"],
  ["proved-shift", "n > 0", "shift(repeated(scale(zeroing(m), 8), 32)) * 8", "(SHL $a, $n)"],
  ["wrong-shift", "n > 0", "shift(scale(zeroing(m), 8)) * 8", "(SHL $a, $n)"],
  ["tested-beyond-the-contract", "!isIdentity(m) && len(m) == 4 && all(m, # == #index || #index == 0) && m[0] < 2", "0xE5", "(PERMUTE $a, $a, $n)"],
]
name = "{k}"
match = "(shuffle_vector:vr vr:$a, $b, mask:$m)"
where = "{k.where}"
let = { n = "{k.n}" }
emit = "{k.emit}"

[[rule]]
for."k(name, first, then)" = [
  ["proved-steps", "gather(m, 32, 32, 0)", "after(m, first, laneBits(m), 32)"],
  ["wrong-steps", "gather(m, 32, 32, 0)", "after(m, indices(m), laneBits(m), 32)"],
  ["proved-before", "before(m, then, 0)", "map(m, # % len(m))"],
  ["wrong-before", "before(m, then, 1)", "map(m, # % len(m))"],
]
name = "{k}"
match = "(shuffle_vector:vr vr:$a, $b, mask:$m)"
let = { first = "{k.first}", then = "{k.then}" }
emit = ["(shuffle_vector:$t $a, $b, $first)", "(shuffle_vector $t, $t, $then)"]
cost = 9

[[combine]]
for = { k = { proved = 1, wrong = 0 } }
name = "{k}-inner"
match = "(sext:v2s32 (shuffle_vector v4s16:$a, $_, mask:$m))"
where = "all(indices(m), # == 2 * #index + {k.is})"
emit = "(ashr (bitcast:v2s32 (freeze $a)), 16)"
`

func TestRulesOnMasks(t *testing.T) {
	llvmtest.Need(t, "z3")
	source, err := td.Load(llvmtest.Write(t, "toy.toml", withMasks))
	if err != nil {
		t.Fatal(err)
	}
	program, err := selector.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	solver, err := smt.New(t.Context(), "z3")
	if err != nil {
		t.Fatal(err)
	}
	prover, target, seen := solver.NewProver(), verify.NewTarget(program), 0
	defer prover.Close()
	verdicts := map[string]verify.Verdict{"proved": verify.Proved, "tested": verify.Tested, "wrong": verify.Wrong}
	for _, rule := range slices.Concat(target.Program.Rules, target.Program.Combines) {
		word, _, _ := strings.Cut(rule.Name, "-")
		if want, ours := verdicts[word]; ours {
			seen++
			if got, err := target.Prove(t.Context(), prover, rule); err != nil || got.Verdict != want {
				t.Errorf("%s is %v (%s, %v)", rule.Name, got.Verdict, got.Reason, err)
			}
		}
	}
	if seen != 19 {
		t.Errorf("only %d rules were found", seen)
	}
}
