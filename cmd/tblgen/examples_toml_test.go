package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// checkExample demands that a target has no error and no warning, and returns its path. It may extend machine.toml.
func checkExample(t *testing.T, e example, target string) string {
	t.Helper()
	path := llvmtest.Write(t, "example.toml", target)
	appendTo(t, filepath.Join(filepath.Dir(path), "machine.toml"), llvmtest.Read(t, "testdata/examples/machine.toml"))
	if status, _, errs := tblgen("", "check", "--strict", path); status != 0 {
		t.Errorf("%s: check --strict says\n%sof\n%s", e, errs, target)
	}
	return path
}

// checkInScaffolds checks each example inside its scaffold, or as a whole target if it has none.
func checkInScaffolds(t *testing.T, examples []example) {
	scaffolds := make([]string, len(examples))
	for _, f := range txtar.Parse([]byte(llvmtest.Read(t, "testdata/examples/scaffolds.txtar"))).Files {
		if mark, ok := strings.CutPrefix(f.Name, examples[0].page+" "); ok {
			i := slices.IndexFunc(examples, func(e example) bool { return strings.Contains(e.text, mark) })
			if i < 0 {
				t.Fatalf("no example is left for the scaffold %q", f.Name)
			}
			scaffolds[i] = string(f.Data)
		}
	}
	for i, e := range examples {
		before, after, eachLine := strings.Cut(scaffolds[i], "EACH LINE\n")
		if !eachLine {
			before, after, _ = strings.Cut(scaffolds[i], "EXAMPLE\n")
			checkExample(t, e, before+e.text+after)
			continue
		}
		var dumps []string
		for line := range strings.Lines(e.text) {
			_, dump, _ := tblgen("", "dump", checkExample(t, e, before+line+after))
			dumps = append(dumps, regexp.MustCompile(`#.*`).ReplaceAllString(dump, ""))
		}
		if dumps = slices.Compact(dumps); len(dumps) != 1 || dumps[0] == "" {
			t.Errorf("%s: the lines do not mean the same:\n%s", e, strings.Join(dumps, "\n----\n"))
		}
	}
}

// findInToy32 takes examples whose records are quoted from examples/toy32.
func findInToy32(t *testing.T, examples []example) {
	target := llvmtest.Read(t, "../../examples/toy32/target.toml")
	checkExample(t, examples[0], target)
	for _, e := range examples {
		for record := range strings.SplitSeq(strings.TrimSpace(e.text), "\n\n") {
			if !strings.Contains(target, "\n"+record+"\n\n") {
				t.Errorf("%s: toy32 does not have\n%s", e, record)
			}
		}
	}
}

// testAsOneTarget joins the examples into a target, every rule of which toy.mir must fire.
func testAsOneTarget(t *testing.T, examples []example) {
	var target strings.Builder
	for _, e := range examples {
		target.WriteString(e.text + "\n")
	}
	args := []string{"test", "--coverage", checkExample(t, examples[0], target.String()), filepath.FromSlash("testdata/examples/toy.mir")}
	if *update {
		args = append(args, "--update")
	}
	if status, out, errs := tblgen("", args...); status != 0 {
		t.Error(errs + out)
	}
}
