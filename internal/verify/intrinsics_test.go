package verify_test

import (
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/verify"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

const withIntrinsics = `
format = 1
name = "toy"
register = [{ for = { n = [0, 1] }, name = "r{n}", size = 32 }]
classes.gr = { size = 32, registers = "r0..1" }
banks.gpr = { classes = "gr" }
instruction = [
  { name = "SHL", outs = "gr:$d", ins = "gr:$a, gr:$n", does = "(shl $a, $n)", otherwise = 0 },
  { name = "SHR", outs = "gr:$d", ins = "gr:$a, gr:$n", does = "(lshr $a, $n)" },
  { name = "TRAP", does = "(trap)" },
  { for = { o = ["acquire", "seq_cst"] }, name = "SWAP_{o}", outs = "gr:$d", ins = "gr:$p, gr:$v", does = "(atomicrmw_xchg $p, $v)", ordering = "{o}", selects = false },
]
pointer_size = 32
intrinsic = [
  { for = { k = ["shl", "lshr"], n = [1, 2] }, match = "(intrinsic:s32 {k}{n}, s32:$a, s32:$n)", does = "(select (icmp ult, $n, 32), ({k} $a, $n), 0)" },
  { for = { n = [1, 2] }, match = "(intrinsic_w_side_effects:s32 swap{n}, p0:$p, s32:$v)", ordering = "acq_rel", does = "(atomicrmw_xchg $p, $v)" },
]
rule = [
  { name = "right", match = "(intrinsic:s32 shl1, s32:$a, s32:$n)", emit = "(SHL $a, $n)" },
  { name = "swapped", match = "(intrinsic:s32 shl2, s32:$a, s32:$n)", emit = "(SHL $n, $a)" },
  { name = "partial", match = "(intrinsic:s32 lshr1, s32:$a, s32:$n)", emit = "(SHR $a, $n)" },
  { name = "mistyped", match = "(intrinsic:s32 lshr2, s32:$a)", emit = "(SHR $a, $a)" },
  { name = "strong", match = "(intrinsic_w_side_effects:s32 swap1, gr:$p, s32:$v)", emit = "(SWAP_seq_cst $p, $v)" },
  { name = "weak", match = "(intrinsic_w_side_effects:s32 swap2, gr:$p, s32:$v)", emit = "(SWAP_acquire $p, $v)" },
  { name = "undeclared", match = "(intrinsic_w_side_effects stop)", emit = "(TRAP)" },
]
`

func TestRulesOnIntrinsics(t *testing.T) {
	llvmtest.Need(t, "z3")
	source, err := td.Load(llvmtest.Write(t, "toy.toml", withIntrinsics))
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
	prover, target := solver.NewProver(), verify.NewTarget(program)
	defer prover.Close()
	wanted := map[string]verify.Result{
		"right": {Verdict: verify.Proved}, "strong": {Verdict: verify.Proved},
		"swapped": {Verdict: verify.Wrong}, "partial": {Verdict: verify.Wrong}, "weak": {Verdict: verify.Wrong, Reason: "acq_rel"},
		"mistyped": {Verdict: verify.Unchecked}, "undeclared": {Verdict: verify.Unchecked, Reason: "stop has no [[intrinsic]]"},
	}
	for _, rule := range target.Program.Rules {
		want, ok := wanted[rule.Name]
		if delete(wanted, rule.Name); !ok {
			continue
		}
		if got, err := target.Prove(t.Context(), prover, rule); err != nil || got.Verdict != want.Verdict || !strings.Contains(got.Reason, want.Reason) {
			t.Errorf("%s is %s (%s, %v), want %s (%s)", rule.Name, got.Verdict, got.Reason, err, want.Verdict, want.Reason)
		}
	}
	if len(wanted) > 0 {
		t.Errorf("there are no such rules as %v", wanted)
	}
}
