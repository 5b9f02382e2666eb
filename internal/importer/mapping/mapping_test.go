package mapping

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var update = flag.Bool("update", false, "rewrite the messages in testdata")

var v4f32, i16 = Type{"v4f32", 128, 4, true}, Type{"i16", 16, 0, false}

func parse(t *testing.T, text string) *Mapping {
	t.Helper()
	m, err := Parse(&diag.File{Name: "mapping.toml", Text: "format = 1\n" + text})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestNodesDependOnTypes(t *testing.T) {
	m := parse(t, `
[lists]
extremes = { Min = "min", Max = "max" }

[[node]]
for = { op = "extremes" }
name = ["{op}", "Strict{op}"]
operands = ["a", "b"]
if = "!{root.float}"
match = "(s{op.is}:{root} $a, $b)"

[[node]]
name = "Min"
operands = ["a", "count"]
with = { half = "{a.bits/2}" }
match = "(freeze $a)"
where = '"{a.llvm}" != "" && {a.lanes} * {a.lane} > {half} && {a.vector}'
let = { count = "{count.bits}" }
`)
	for _, c := range []struct {
		name string
		typ  Type
		want string
	}{
		{"StrictMax", i16, "(smax:s16 $a, $b)"},
		{"Max", v4f32, ""},
		{"Min", v4f32, `(freeze $a) "v4f32" != "" && 4 * 32 > 64 && true count=128`},
		{"Min", i16, `(smin:s16 $a, $b) (freeze $a) "i16" != "" && 1 * 16 > 8 && false count=16`},
	} {
		var words []string
		for _, form := range m.Node(c.name, c.typ, []Type{c.typ, c.typ}) {
			words = append(words, form.Match.String())
			for _, where := range form.Where {
				words = append(words, where.Value)
			}
			for _, let := range form.Lets {
				words = append(words, let.Name.Value+"="+let.Is.Value)
			}
		}
		if got := strings.Join(words, " "); got != c.want || m.Faults().Len() > 0 {
			t.Errorf("%s of %s is %s, not %s\n%s", c.name, c.typ.LLVM, got, c.want, m.Faults())
		}
	}
}

func TestTheLongestKeyWins(t *testing.T) {
	m := parse(t, "[skip]\n'*' = 'any'\n'Call*' = 'calls'\n'Call*Tail' = 'tails'\nCal = 'exact'\nCallXTail = 'x'")
	for name, want := range map[string]string{"Jump": "any", "Call": "calls", "CallYTail": "tails", "Cal": "exact", "CallXTail": "x"} {
		if got, _ := m.Skip.Get(name); got != want {
			t.Errorf("%s gives %q, not %q", name, got, want)
		}
	}
}

func TestBanksKeepTheirOrder(t *testing.T) {
	m := parse(t, "[banks]\nz = 'Z'\na = ['A', 'B']")
	if len(m.Banks) != 2 || m.Banks[0].Name.Value != "z" || len(m.Banks[1].Classes) != 2 {
		t.Errorf("the banks are %v", m.Banks)
	}
}

func TestRename(t *testing.T) {
	got := Rename(`value + 0xa + a(a, "a") > a1`, func(name string) string { return fmt.Sprint(map[string]string{"value": "c", "a": "b"}[name], "_") })
	if want := `c_ + 0xa + a(b_, "a") > _`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// TestMessages reads each mapping in testdata/messages.txt, and uses its node N and its transform T at one type. After "===" is what it reports.
func TestMessages(t *testing.T) {
	const path = "testdata/messages.txt"
	archive := txtar.Parse([]byte(llvmtest.Read(t, path)))
	for i, f := range archive.Files {
		text, want, _ := strings.Cut(string(f.Data), "===\n")
		m, err := Parse(&diag.File{Name: f.Name, Text: text})
		if err == nil {
			m.Node("N", v4f32, slices.Repeat([]Type{v4f32}, 2))
			if e, ok := m.Transforms.Get("T"); ok {
				m.Fill(e, v4f32)
			}
		}
		got := m.Faults().Error() + "\n"
		if archive.Files[i].Data = []byte(text + "===\n" + got); m.Faults().Len() == 0 || got != want && !*update {
			t.Errorf("%s gives\n%swant\n%s", f.Name, got, want)
		}
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
