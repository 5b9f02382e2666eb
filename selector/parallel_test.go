package selector_test

import (
	"bytes"
	"fmt"
	"go/format"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

// outcome returns all that comes of a target: its messages, and its package if it has one.
func outcome(t *testing.T, files fstest.MapFS) string {
	t.Helper()
	target, _ := td.LoadFS(files, "t", targets.Sources)
	p, err := selector.Check(target)
	found := tooling.Findings(p, err)
	var text strings.Builder
	for _, d := range found.Sorted() {
		text.WriteString(d.Error())
	}
	if err := tooling.Validate(target); (err == nil) != (p != nil) {
		t.Errorf("Validate gives %v, and Check\n%s", err, &text)
	}
	if p != nil {
		src, err := p.Go("t")
		if err != nil {
			t.Fatal(err)
		}
		text.Write(src)
	}
	return text.String()
}

func TestCoresChangeNothing(t *testing.T) {
	const rules = `extends = "riscv64"
[[rule]]
for = { op = ["add", "mul", "xor", "and", "shl"], n = "2..40" }
name = "{op}-{n}"
match = "({op}:s64 $a, imm:$c)"
where = "c %% {n} == 1"
let = { k = "c + {n}" }
emit = "(ADDI $a, %s)"
`
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for operand, want := range map[string]string{"$k": "ties with", "$k{n}": "$k10 is not bound", "{m}": `is named "m"`} {
		files := fstest.MapFS{"t/target.toml": {Data: fmt.Appendf(nil, rules, operand)}}
		runtime.GOMAXPROCS(1)
		alone := outcome(t, files)
		runtime.GOMAXPROCS(7)
		if together := outcome(t, files); together != alone || !strings.Contains(alone, want) {
			t.Errorf("with %s, one core gives\n%.2000s\nand seven give\n%.2000s", operand, alone, together)
		}
	}
}

// Two rules that read one condition alike share what it compiles to. These have it stand for different things.
func TestSameConditionOfOtherOperands(t *testing.T) {
	p, _ := check(t, bytesMachine+`[[rule]]
for.k = [{ n = 1, value = "c" }, { n = 2, value = "c + 1" }, { n = 3, value = "-c" }]
name = "r{k.n}"
match = "(constant:byte $c)"
let = { v = "{k.value}" }
where = "v == 5"
emit = "(LI $v)"
`)
	for c, want := range map[int]string{5: "r1", 4: "r2", -5: "r3", 6: ""} {
		if got := winner(t, p.Target(), input{c: c}); got != want {
			t.Errorf("%d goes to %q, not to %q", c, got, want)
		}
	}
}

// randomExpression returns a number or a condition.
func randomExpression(r *rand.Rand, depth int, boolean bool) string {
	forms := []string{
		"(N + N)", "(N - N)", "(N * N)", "(N % N)", "-(N)", "bitnot(N)", "bitand(N, N)", "bitnand(N, N)", "bitxor(N, N)", "bitshl(N, N)", "bitushr(N, N)",
		"max(N, N)", "abs(N)", "log2(N)", "(B ? N : N)", "len(map([N, N], # + N))", "[N, N][c]",
	}
	switch {
	case boolean && depth <= 0:
		return "isPow2(c)"
	case boolean:
		forms = []string{"(N < N)", "(N == N)", "(N / N <= -(N * 1.5))", "!(B)", "(B && B)", "(B || B)", "(B ? B : B)", "all([N], # < N)"}
	case depth <= 0:
		return []string{"c", "c", "3", "-7"}[r.IntN(4)]
	}
	var text strings.Builder
	for _, c := range forms[r.IntN(len(forms))] {
		if c == 'N' || c == 'B' {
			text.WriteString(randomExpression(r, depth-1-r.IntN(2), c == 'B'))
		} else {
			text.WriteRune(c)
		}
	}
	return text.String()
}

func TestExpressionsAreLaidOutAsByGofmt(t *testing.T) {
	r, text := rand.New(rand.NewPCG(5, 6)), bytesMachine
	for i := range 400 {
		text += fmt.Sprintf("[[rule]]\nname = 'r%d'\nmatch = '(constant:byte $c)'\nwhere = '%s'\nlet.v = '%s'\nemit = '(LI $v)'\ncost = %[1]d\n",
			i, randomExpression(r, 1+i%5, true), randomExpression(r, 1+i%5, false))
	}
	target, _ := td.LoadFS(fstest.MapFS{"t/target.toml": {Data: []byte(text)}}, "t")
	p, err := selector.Compile(target)
	if err != nil {
		t.Fatal(err)
	}
	src, err := p.Go("t")
	if err != nil || bytes.Count(src, []byte("func(m *table.Match)")) < 400 {
		t.Fatal(err, len(src))
	}
	want, err := format.Source(src)
	if err != nil {
		t.Fatal(err)
	}
	got := bytes.Split(src, []byte("\n"))
	for i, line := range bytes.Split(want, []byte("\n")) {
		if !bytes.Equal(line, got[i]) {
			t.Fatalf("line %d is\n%s\nand gofmt makes it\n%s", i+1, got[i], line)
		}
	}
}
