package selector_test

import (
	"fmt"
	"strings"
	"testing"
)

// scalarRules has a fragment that matches in two ways, and more checks for sub than are translated for one opcode.
const scalarRules = `
[[instruction]]
name = "TWO"
outs = "gr:$dst"
ins = "gr:$a, gr:$b"
properties = "effects"

[[instruction]]
name = "NUMBERED"
outs = "gr:$dst"
ins = "gr:$a, imm:$n"
properties = "effects"

[[rule]]
for = { op = ["mul", "sub", "udiv"] }
name = "{op}"
match = "({op}:s32 $a, $b)"
emit = "(TWO $a, $b)"

[[instruction]]
name = "SET"
outs = "gr:$dst"
ins = "imm:$n"
properties = "effects"

[[rule]]
name = "set"
match = "(constant:s32 $n)"
emit = "(SET $n)"

[[fragment]]
for = { form = ["(udiv $a, $b)", "(udiv (mul $a, $a), $b)"] }
name = "either"
match = "{form}"

[[rule]]
name = "by-constant"
match = "(mul:s32 (either $a, (constant $n)), $a)"
emit = "(NUMBERED $a, $n)"

[[rule]]
for = { n = "0..1099" }
name = "sub-{n}"
match = "(sub:s32 (mul $a, $a), (constant {n}))"
emit = "(NUMBERED $a, {n})"
`

func TestGeneratedChecksSelectTheSame(t *testing.T) {
	var bodies []string
	add := func(n int, lines ...string) {
		bodies = append(bodies, fmt.Sprintf("%%0:_(s32) = COPY $r0\n%%1:_(s32) = G_CONSTANT i32 %d\n%s\n$r0 = COPY %%3(s32)", n, strings.Join(lines, "\n")))
	}
	for _, factor := range []string{"%2", "%0", "%1"} { // the first needs a retry
		add(7, "%2:_(s32) = G_MUL %0, %0", "%4:_(s32) = G_UDIV %2, %1", "%3:_(s32) = G_MUL %4, "+factor)
	}
	for n := 0; n <= 1100; n += 50 {
		add(n, "%2:_(s32) = G_MUL %0, %0", "%3:_(s32) = G_SUB %2, %1")
		add(n, "%2:_(s32) = G_MUL %0, %1", "%3:_(s32) = G_SUB %2, %1")
	}
	if selected := compareGenerated(t, vectorMachine(t, scalarRules), bodies); strings.Count(selected, "NUMBERED") != 2+22 {
		t.Errorf("the rules select\n%s", selected)
	}
}
