package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/importer/rules"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
	"github.com/tblgen/tblgen/td/tablegen"
)

const include = "/usr/include/llvm-22"

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func load(t *testing.T, path string) *tablegen.Records {
	t.Helper()
	llvmtest.NeedFile(t, include+"/llvm/Target/Target.td")
	return must(tablegen.Load(path, tablegen.Options{IncludeDirs: []string{include, "testdata"}}))(t)
}

// translate runs the package alone.
func translate(t *testing.T, records *tablegen.Records, mappingText string) (*rules.Target, *machine.Target) {
	t.Helper()
	m := must(mapping.Parse(&diag.File{Name: "mapping.toml", Text: mappingText}))(t)
	target := must(machine.New(records, m))(t)
	patterns := must(dag.Read(records, target))(t)
	for _, in := range target.Instructions {
		effects := patterns.Effects(in.Record)
		in.Infer(effects.MayLoad, effects.MayStore, effects.HasSideEffects)
	}
	return must(rules.Translate(rules.Input{Records: records, Machine: target, Patterns: patterns, Mapping: m}))(t), target
}

// imported runs the whole importer, and compiles what it writes. The checker must have refused nothing.
func imported(t *testing.T, records *tablegen.Records, mappingText string) *selector.Program {
	t.Helper()
	dir := t.TempDir()
	if mappingText != "" {
		if err := os.WriteFile(filepath.Join(dir, "mapping.toml"), []byte(mappingText), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	must(importer.Import(records, importer.Options{Dir: dir, Builtin: targets.Sources}))(t)
	if _, refused, found := strings.Cut(llvmtest.Read(t, filepath.Join(dir, importer.ReportFile)), "the checker refuses"); found {
		t.Errorf("the checker refuses%.600s", refused)
	}
	p := must(selector.Compile(must(td.Load(dir, targets.Sources))(t)))(t)
	if dropped := tooling.Of(p).Dropped().Error(); dropped != "" {
		t.Errorf("some rules can never match:\n%.2000s", dropped)
	}
	return p
}

// inputs are the values that every function of a test has.
var inputs = []string{
	"%p:_(p0) = COPY $r0", "%a:_(s32) = COPY $r3", "%b:_(s32) = COPY $r4", "%f:_(s32) = COPY $f0", "%d:_(s64) = COPY $d0", "%v:_(<4 x s32>) = COPY $v0",
}

var (
	ofInput    = regexp.MustCompile(`^%[pabfdv] = COPY \$|^USE `)
	decoration = regexp.MustCompile(`:\w+(\([^)]*\))?| ::.*`)
	numbered   = regexp.MustCompile(`%\d+`)
)

// selected returns the instructions that a target selects for some generic ones, without classes and accesses.
func selected(t *testing.T, target *globalisel.Target, features string, generic ...string) ([]string, error) {
	t.Helper()
	lines := slices.Concat(inputs, generic)
	if strings.Contains(strings.Join(generic, " "), "%r:") {
		lines = append(lines, "USE %r")
	}
	text := "---\nname: f\nstack:\n  - { id: 0, size: 4, alignment: 4 }\nbody: |\n  bb.0:\n    " + strings.Join(lines, "\n    ") + "\n...\n"
	var e mirtext.Editor
	var f mir.Function
	must(e.Open(must(mirtext.Parse("input.mir", text))(t), 0))(t)
	must(0, e.Read(target.Machine(), &f))(t)
	must(0, target.Machine().Apply(&f.Features, features))(t)
	if err := globalisel.NewSelector(target).Select(&f); err != nil {
		return nil, err
	}
	var out []string
	numbers := map[string]int{}
	_, body, _ := strings.Cut(string(e.Append(nil, &f)), "bb.0:")
	for line := range strings.Lines(body) {
		line = decoration.ReplaceAllString(strings.TrimSpace(line), "")
		if line == "" || line == "..." || strings.HasPrefix(line, "successors") || ofInput.MatchString(line) {
			continue
		}
		out = append(out, numbered.ReplaceAllStringFunc(line, func(register string) string {
			if _, seen := numbers[register]; !seen {
				numbers[register] = len(numbers)
			}
			return fmt.Sprint("%", numbers[register])
		}))
	}
	return out, nil
}
