package verify

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

const keyed = `format = 1
name = "keyed"
pointer_size = 32
register = [{ for = { n = "0..3" }, name = "r{n}", size = 32 }]
classes.int = { size = 32, registers = "r0..3" }
banks.gpr = { classes = "int" }
immediates.small = { size = 32, where = "fits(value)" }
conditions."fits(v)" = "isInt(v, 12)"
conditions."step(v)" = "v == 4"
yields.addr = { operands = "int:$base, small:$offset", does = "(add $base, $offset)" }
fragment = [
  { name = "addr", match = "(ptr_add int:$base, small:$offset)", emit = ["$base", "$offset"] },
  { name = "bumped", match = "(add $x, 1)" },
]
instruction = [
  { name = "ADDI", outs = "int:$dst", ins = "int:$a, small:$b", does = "(add $a, $b)" },
  { name = "STEP", outs = "int:$dst", ins = "int:$a, small:$b", let.n = "step(b) ? 1 : 2", does = "(add $a, $n)", selects = false },
  { name = "LOAD", outs = "int:$dst", ins = "addr:$p", does = "(load $p)", ordering = "acquire" },
]
intrinsic = [{ match = "(intrinsic:s32 llvm.keyed.next, s32:$a)", does = "(add $a, 1)" }]
rule = [ # first
  { name = "minus", match = "(sub $x, imm:$c)", where = "c in 1..9", let.n = "-c", emit = "(ADDI $x, $n)" },
  { name = "step", match = "(bumped (bumped $x))", emit = "(STEP $x, 0)" },
  { name = "get", match = "(atomic_load_nonext addr:$p)", emit = "(LOAD $p)" },
  { name = "next", match = "(intrinsic:int llvm.keyed.next, int:$a)", emit = "(STEP $a, 4)" },
]
`

func tasksOf(t *testing.T, text string) []*Task {
	t.Helper()
	target, err := td.LoadFS(fstest.MapFS{"t/target.toml": {Data: []byte(text)}}, "t", targets.Sources)
	if err != nil {
		t.Fatal(err)
	}
	p, err := selector.Compile(target)
	if err != nil {
		t.Fatal(err)
	}
	return Tasks(p)
}

func TestAMeaningChangesWithWhatAProofDependsOn(t *testing.T) {
	rules := []string{"minus", "step", "get", "next"}
	before := map[string]string{}
	for _, task := range tasksOf(t, keyed) {
		before[task.Rule.Name] = task.Meaning
	}
	for _, c := range []struct{ old, new, changed string }{
		{`name = "minus"`, `name = "renamed", doc = "Other words."`, ""},
		{"format = 1", "\n\n# moved\nformat = 1", ""},
		{"instruction = [", `instruction = [{ name = "AAA", outs = "int:$d", ins = "int:$a", does = "(ctpop $a)" },`, ""},
		{"# first", `{ name = "a", match = "(or $x, imm:$c)", let.n = "c + 7", emit = "(ADDI $x, $n)" },`, ""},
		{"1..9", "1..8", "minus"},
		{`"-c"`, `"c"`, "minus"},
		{`"(add $a, $b)"`, `"(xor $a, $b)"`, "minus"},
		{"(add $x, 1)", "(add $x, 2)", "step"},
		{"v == 4", "v == 5", "step next"},
		{`"acquire"`, `"monotonic"`, "get"},
		{`["$base", "$offset"]`, `["$base", 0]`, "get"},
		{"(add $a, 1)", "(add $a, 2)", "next"},
		{"(add $base, $offset)", "(sub $base, $offset)", "get"},
		{"isInt(v, 12)", "isInt(v, 11)", "minus step get next"},
		{"pointer_size = 32", "pointer_size = 32\nacquire_is_seq_cst = true", "minus step get next"},
	} {
		after := tasksOf(t, strings.Replace(keyed, c.old, c.new, 1))
		changed := slices.DeleteFunc(slices.Clone(rules), func(name string) bool {
			return slices.ContainsFunc(after, func(task *Task) bool { return task.Meaning == before[name] })
		})
		if got := strings.Join(changed, " "); got != c.changed {
			t.Errorf("%s for %s changes the meanings of %q, not of %q", c.new, c.old, got, c.changed)
		}
	}
}

func TestARuleThatReliesOnOthersDependsOnThem(t *testing.T) {
	const text = `format = 1
name = "parts"
subregs.low = { size = 32 }
register = [{ name = "w", size = 32 }, { name = "x", size = 64, subs.low = "w" }]
classes = { word = { size = 32, registers = "w", clears = true }, long = { size = 64, registers = "x" } }
banks.gpr = { classes = ["word", "long"] }
instruction = [{ name = "MOVE", outs = "word:$dst", ins = "word:$a", does = "$a", selects = false }]
rule = [
  { name = "relies", match = "(zext:long (freeze:word:$v $a))", emit = "(SUBREG_TO_REG 0, $v, low)" },
  { name = "alone", match = "(zext:long word:$a)", emit = "(SUBREG_TO_REG 0, (MOVE $a), low)" },
  { name = "freeze", match = "(freeze:word $a)", emit = "(MOVE $a)" },
]`
	before, after := tasksOf(t, text), tasksOf(t, strings.Replace(text, `emit = "(MOVE $a)"`, `emit = "$a"`, 1))
	for i, task := range before {
		if changed := task.Meaning != after[i].Meaning; task.Own && changed == (task.Rule.Name == "alone") {
			t.Errorf("that the meaning of %s has changed is %t", task.Rule.Name, changed)
		}
	}
}

// A wrong length would take an index for an operation, and leave what it stands for out of the meaning.
func TestActionsAreReadWhole(t *testing.T) {
	for _, name := range []string{"x86", "combines"} {
		target, _ := td.LoadFS(targets.Sources, name)
		p, err := selector.Compile(target)
		if err != nil {
			t.Fatal(err)
		}
		c := tooling.Of(p).Compiled()
		for _, r := range slices.Concat(c.Rules, c.Combines, c.Legalizations) {
			for _, candidate := range r.Candidates {
				code, at, last := candidate.Actions, 0, bytecode.Done
				for ; at < len(code) && bytecode.Op(code[at]) > bytecode.Accept; at += compiled.ActionLength(code[at:]) {
					last = bytecode.Op(code[at])
				}
				if at != len(code) || last != bytecode.Done && last != bytecode.Constant {
					t.Fatalf("%s: the actions %x end with %s at %d", r.Name, code, last, at)
				}
			}
		}
	}
}
