package selector_test

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

const bytesMachine = `format = 1
name = "bytes"
register = [{ name = "r0", size = 8 }]
classes.byte = { size = 8, registers = "r0" }
banks.gpr = { classes = "byte" }
features = { a = { unused = "maybe" }, b = { implies = "a", unused = "maybe" } }
instruction = [
  { name = "LI", outs = "byte:$d", ins = "imm:$c", does = "$c", selects = false },
  { name = "RET", properties = "terminator" },
]
`

func check(tb testing.TB, text string) (*selector.Program, *diag.List) {
	tb.Helper()
	target, _ := td.LoadFS(fstest.MapFS{"t/target.toml": {Data: []byte(text)}}, "t")
	p, err := selector.Check(target)
	found := tooling.Findings(p, err)
	if p == nil {
		tb.Fatalf("%v\nin\n%s", found, text)
	}
	return p, found
}

// input is a constant on a CPU that has no feature, a, or a and b.
type input struct{ c, level int }

var inputs = func() (all []input) {
	for n := range 3 * 256 {
		all = append(all, input{n%256 - 128, n / 256})
	}
	return all
}()

type randomRule struct {
	name  string
	place []int // its complexity negated, its cost and its rank
	takes map[input]bool
}

func (a randomRule) within(b randomRule) bool {
	return !slices.ContainsFunc(inputs, func(in input) bool { return a.takes[in] && !b.takes[in] })
}

func randomCondition(r *rand.Rand) (string, func(input) bool) {
	n := []int{-128, -1, 0, 1, 4, 8, 127}[r.IntN(7)]
	switch r.IntN(10) {
	case 0, 1:
		return fmt.Sprint("c >= ", n), func(in input) bool { return in.c >= n }
	case 2, 3:
		return fmt.Sprint("c < ", n), func(in input) bool { return in.c < n }
	case 4:
		return fmt.Sprint("c != ", n), func(in input) bool { return in.c != n }
	case 5:
		return fmt.Sprintf("c in [%d, 2]", n), func(in input) bool { return in.c == n || in.c == 2 }
	case 6:
		return "isPow2(c)", func(in input) bool { return bits.OnesCount8(uint8(in.c)) == 1 }
	case 7:
		return fmt.Sprint("bitand(c, 1) == ", n&1), func(in input) bool { return in.c&1 == n&1 }
	case 8:
		return `(hasFeature("b") || isUInt(c, 3))`, func(in input) bool { return in.level == 2 || uint8(in.c) < 8 }
	}
	return "true", func(input) bool { return true }
}

func randomRules(r *rand.Rand) (text string, rules []randomRule) {
	for i := range 2 + r.IntN(4) {
		x, holdsX := randomCondition(r)
		y, holdsY := randomCondition(r)
		need := r.IntN(8)
		rarely := func() int { return []int{-1, 1, 0}[min(r.IntN(16), 2)] }
		added, cost, rank := rarely(), r.IntN(2), rarely()
		rule := randomRule{fmt.Sprint("r", i), []int{-added, cost, rank}, map[input]bool{}}
		for _, in := range inputs {
			rule.takes[in] = holdsX(in) && holdsY(in) && []bool{in.level > 0, in.level > 1, in.level == 0, true}[min(need, 3)]
		}
		text += fmt.Sprintf("[[rule]]\nname = %q\nmatch = '(constant:byte $c)'\nwhere = '%s && %s'\nrequires = %s\ncost = %d\nemit = '(LI $c)'\n",
			rule.name, x, y, []string{"'a'", "'b'", "'!a'", "[]"}[min(need, 3)], cost)
		text += fmt.Sprintf("added_complexity = %d\nrank = %d\n", added, rank)
		rules = append(rules, rule)
	}
	return text, rules
}

// winner runs the selector, and returns the name of the rule that it takes, or "".
func winner(t *testing.T, target *globalisel.Target, in input) string {
	t.Helper()
	b := mir.NewBuilder(target.Machine(), "f")
	b.Target("RET", b.Result(b.Constant(mir.S8, int64(in.c)), "r0"))
	f, err := b.Finish()
	if err == nil {
		err = target.Machine().Apply(&f.Features, []string{"", "+a", "+b"}[in.level])
	}
	if err != nil {
		t.Fatal(err)
	}
	s := globalisel.NewSelector(target)
	_ = s.Select(f) // it fails where no rule fires
	for name := range s.Fired() {
		return name
	}
	return ""
}

var exampleConstant = regexp.MustCompile(`G_CONSTANT i8 (-?\d+)`)

func exampleOf(w *diag.Error) input {
	notes := strings.Join(w.Notes, "\n")
	c, _ := strconv.Atoi(exampleConstant.FindStringSubmatch(notes)[1])
	return input{c, slices.IndexFunc([]string{"with a", "with b"}, func(s string) bool { return strings.Contains(notes, ", "+s) }) + 1}
}

// TestAnalysisAgainstTheSelector holds the warnings about random rules to what the selector does with every
// input, and the order of rules to what the manual says.
func TestAnalysisAgainstTheSelector(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	seen := map[string]int{}
	for range 200 {
		text, rules := randomRules(r)
		p, found := check(t, bytesMachine+text)
		named := func(name string) randomRule {
			return rules[slices.IndexFunc(rules, func(r randomRule) bool { return r.name == name })]
		}
		fired, tied := map[string]bool{}, false
		for _, in := range inputs {
			name := winner(t, p.Target(), in)
			fired[name] = true
			for _, other := range rules {
				if !other.takes[in] || other.name == name {
					continue
				}
				if name == "" || !named(name).takes[in] {
					t.Fatalf("%v goes to %q, not to %s, in\n%s", in, name, other.name, text)
				}
				order := slices.Compare(other.place, named(name).place)
				if order < 0 || order == 0 && other.within(named(name)) && !named(name).within(other) {
					t.Fatalf("%v goes to %q, not to %s, in\n%s", in, name, other.name, text)
				}
				tied = tied || order == 0 && named(name).within(other) == other.within(named(name))
			}
		}
		warned := map[string]bool{}
		for _, w := range found.Sorted() {
			words := strings.Fields(w.Message)
			seen[w.Warning]++
			switch warned[w.Warning] = true; {
			case w.Warning == "hole":
				if in := exampleOf(w); winner(t, p.Target(), in) != "" {
					t.Fatalf("a rule takes the example of\n%v\nin\n%s", w, text)
				}
			case strings.Contains(w.Message, "they overlap"):
				if in := exampleOf(w); !named(words[0]).takes[in] || winner(t, p.Target(), in) != words[3] {
					t.Fatalf("the example is wrong in\n%v\nof\n%s", w, text)
				}
			default:
				if warned[words[0]] = true; fired[words[0]] {
					t.Fatalf("%v\nbut it fires, in\n%s", w, text)
				}
			}
		}
		for _, rule := range rules {
			if !fired[rule.name] && !warned[rule.name] {
				t.Fatalf("%s never fires, but the warnings are\n%v\nin\n%s", rule.name, found, text)
			}
		}
		silent := fired[""] && len(fired) == 1 // no rule fires, so it may or may not count as a hole
		if warned["hole"] != fired[""] && !silent || tied && !warned["tie"] && !warned["shadowed"] {
			t.Fatalf("the selector fires %v, and a tie is %t, but the warnings are\n%v\nin\n%s", fired, tied, found, text)
		}
	}
	for _, kind := range []string{"contradiction", "shadowed", "tie", "hole"} {
		if seen[kind] < 20 {
			t.Errorf("too few warnings of kind %s were met: %v", kind, seen)
		}
	}
}

// BenchmarkCheck10000Rules measures "tblgen check" on rules for one opcode, which differ in several ways.
func TestATieDoesNotHideAUsedBeats(t *testing.T) {
	rule := "[[rule]]\nname = '%s'\nmatch = '(add $x, imm:$c)'\nwhere = 'c in %s'\nemit = '(LI $c)'\n"
	_, found := check(t, bytesMachine+fmt.Sprintf(rule+rule+"beats = 'c'\n"+rule, "a", "0..9", "b", "5..19", "c", "7..29"))
	if text := found.Error(); !strings.Contains(text, "c ties with a") && !strings.Contains(text, "b ties with a") || strings.Contains(text, "decides nothing") {
		t.Error(text)
	}
}

// An example of this tie needs a folded load, so the search for it is long.
func TestATieWithALargeTargetIsFound(t *testing.T) {
	target, err := td.LoadFS(fstest.MapFS{"t/target.toml": {Data: []byte(`format = 1
name = "mine"
extends = "x86"

[[rule]]
name = "mine"
match = "(and:v2s1 (or $a, ones), $b)"
requires = "avx512f"
cost = 1
emit = "(asMask2 (KANDWkk (asMask16 $b), (asMask16 $b)))"
`)}}, "t", targets.Sources)
	if err != nil {
		t.Fatal(err)
	}
	p, err := selector.Check(target)
	found := tooling.Findings(p, err)
	if all := found.Sorted(); len(all) != 1 || all[0].Warning != "tie" || !strings.HasPrefix(all[0].Message, "mine ties with kcompare-") {
		t.Errorf("want only a tie with a masked compare, and got:\n%v", found)
	}
}

func BenchmarkCheck1000Rules(b *testing.B)  { benchmarkRules(b, 1000) }
func BenchmarkCheck10000Rules(b *testing.B) { benchmarkRules(b, 10000) }

// benchmarkRules checks rules for one opcode that overlap in several ways.
func benchmarkRules(b *testing.B, rules int) {
	for name, where := range map[string]string{"constants": "c == {n}", "ranges": "c in {n*10}..{n*10}+9", "nested": "c in 0..{n}", "remainders": "c % 10000 == {n}", "same": "true"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, found := check(b, strings.ReplaceAll(bytesMachine, "size = 8", "size = 32")+
					"[[rule]]\nfor = { n = '0.."+fmt.Sprint(rules-1)+"' }\nname = 'r{n}'\nmatch = '(add $x, imm:$c)'\nwhere = '"+where+"'\nemit = '(LI $c)'")
				b.ReportMetric(float64(len(slices.DeleteFunc(found.Sorted(), func(w *diag.Error) bool { return w.Warning != "incomplete" }))), "incomplete")
			}
		})
	}
}

func TestOnlyCheckSearchesInheritedRules(t *testing.T) {
	const never = "[[rule]]\nname = '%s'\nmatch = '(constant:byte $c)'\nwhere = 'isPow2(c) && c %% 3 == 0'\nemit = '(LI $c)'\n"
	files := fstest.MapFS{
		"base/target.toml": {Data: fmt.Appendf([]byte(bytesMachine), never, "inherited")},
		"t/target.toml":    {Data: fmt.Appendf([]byte("extends = '../base'\n"), never, "own")},
	}
	checkAll := func(target *td.Target) (tooling.Public, *diag.List) {
		p, err := selector.Check(target)
		return p, tooling.Findings(p, err)
	}
	for i, check := range []func(*td.Target) (tooling.Public, *diag.List){checkAll, tooling.CheckOwn} {
		target, _ := td.LoadFS(files, "t")
		_, found := check(target)
		if text := found.Error(); !strings.Contains(text, "own can never fire") || strings.Contains(text, "inherited can never fire") != (i == 0) {
			t.Errorf("check %d gives\n%s", i, text)
		}
	}
}
