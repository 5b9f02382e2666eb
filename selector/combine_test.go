package selector_test

import (
	"flag"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/td"
)

var updateCombines = flag.Bool("update-combines", false, "rewrite what testdata/combines.txt expects")

func compileCombines(text string) (*selector.Program, error) {
	t, _ := td.LoadFS(fstest.MapFS{"target.toml": {Data: []byte("format = 1\nname = 't'\n" + text)}}, ".")
	return selector.Compile(t)
}

func readBody(tb testing.TB, m *mir.Machine, body string) *mir.Function {
	tb.Helper()
	var editor mirtext.Editor
	var f mir.Function
	file, err := mirtext.Parse("in.mir", "---\nname: f\nbody: |\n  bb.0:\n    "+strings.ReplaceAll(body, "\n", "\n    ")+"\n...\n")
	if err == nil {
		_, err = editor.Open(file, 0)
	}
	if err == nil {
		err = editor.Read(m, &f)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return &f
}

// TestCombines runs cases of rules, a block and what becomes of it. Those with "x86" in their name have that target.
func TestCombines(t *testing.T) {
	const path = "testdata/combines.txt"
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range archive.Files {
		parts := strings.Split(string(c.Data), "===\n")
		p, err := compileCombines(parts[0])
		if err != nil {
			t.Fatal(c.Name, err)
		}
		var target *globalisel.Target
		if strings.Contains(c.Name, "x86") {
			target = x86.Target
		}
		f, o := readBody(t, x86.Target.Machine(), parts[1]), globalisel.NewOptimizer(target, p.Target())
		o.FoldConstants = strings.Contains(c.Name, "fold")
		var got []byte
		if err := o.Combine(f); err != nil {
			got = []byte(err.Error() + "\n")
		} else {
			for b := f.Entry; b != 0; b = f.Blocks[b].Next {
				for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
					got = append(mirtext.AppendInstr(got, f, id), '\n')
				}
			}
		}
		if err := new(mir.Verifier).Verify(f); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
		if archive.Files[i].Data = []byte(parts[0] + "===\n" + parts[1] + "===\n" + string(got)); string(got) != parts[2] && !*updateCombines {
			t.Errorf("%s gives\n%s", c.Name, got)
		}
	}
	if *updateCombines {
		if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// TestCombineDoesNotDependOnEarlierFunctions has a combine that matches and is passed over, beside one that fails.
func TestCombineDoesNotDependOnEarlierFunctions(t *testing.T) {
	p, err := compileCombines(`
[[combine]]
name = "again"
match = "(sub $x, $y)"
emit = "(sub $x, $y)"
[[combine]]
name = "zero"
match = "(sub $x, $y)"
where = "knownZeros(y) == -1"
emit = "$x"`)
	if err != nil {
		t.Fatal(err)
	}
	o := globalisel.NewOptimizer(nil, p.Target())
	var texts [2]string
	for i := range texts {
		f := readBody(t, x86.Target.Machine(), `%p:_(p0) = COPY $rdi
%x:_(s32) = G_LOAD %p :: (load (s32))
%y:_(s32) = G_LOAD killed %p :: (load (s32))
%r:_(s32) = G_SUB %x, %y
$eax = COPY %r`)
		if err := o.Combine(f); err != nil {
			t.Fatal(err)
		}
		texts[i] = string(mirtext.Append(nil, f))
	}
	if texts[0] != texts[1] {
		t.Errorf("one function gives\n%s\nand then\n%s", texts[0], texts[1])
	}
}

func TestCombineCannotCompareAddressesThroughAFragment(t *testing.T) {
	_, err := compileCombines(`
[[fragment]]
for = { form = ["(load $p)", "(ptrtoint $p)"] }
name = "from"
match = "{form}"
[[combine]]
name = "same"
match = "(sub (from $p), (from $p))"
emit = "0"`)
	if err == nil || !strings.Contains(err.Error(), "cannot compare the address of an access") {
		t.Errorf("got %v", err)
	}
}
