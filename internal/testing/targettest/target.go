// Package targettest holds the tests that every built-in target runs, and the probes with which a target
// tests its rules. The oracle is always gcc's build of the same computation, never another selector.
package targettest

import (
	"os"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

// Target is a built-in target, with the tools that run what it selects.
type Target struct {
	Package *globalisel.Target
	llvmtest.Toolchain
}

// Input is a .mir file, and how to select it.
type Input struct {
	Text string
	Mode globalisel.Mode
}

// Select selects a whole .mir file.
func (x Target) Select(t *testing.T, text string, o pipeline.Options) (string, pipeline.Stats) {
	t.Helper()
	var stats pipeline.Stats
	file, err := mirtext.Parse("in.mir", text)
	if err != nil {
		t.Fatal(err)
	}
	pieces, err := pipeline.Run(x.Package, file, o, &stats)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(pieces, ""), stats
}

// Compile compiles the target's TOML, which must give no warning.
func (x Target) Compile(t *testing.T) *selector.Program {
	t.Helper()
	target, err := td.LoadFS(targets.Sources, x.Package.Machine().Name)
	if err != nil {
		t.Fatal(err)
	}
	p, err := selector.Compile(target)
	if err != nil {
		t.Fatal(err)
	}
	if p.Warnings() != "" {
		t.Error(p.Warnings())
	}
	return p
}

// CheckCurrent fails if the generated file in the working folder is not what the TOML gives.
func (x Target) CheckCurrent(t *testing.T) {
	want, err := x.Compile(t).Go(x.Package.Machine().Name)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("selector_gen.go"); err != nil || string(got) != string(want) {
		t.Error("selector_gen.go is stale; run go generate ./...")
	}
}

// CheckEveryRuleFires fails if some rule, or some alternative of a fragment, selects nothing in the inputs. It
// needs no outside tool.
func (x Target) CheckEveryRuleFires(t *testing.T, inputs []Input) {
	p := x.Compile(t)
	coverage := tooling.Of(p).NewCoverage()
	for _, in := range inputs {
		file, err := mirtext.Parse("in.mir", in.Text)
		if err == nil {
			_, err = pipeline.Options{Mode: in.Mode}.Serial(p.Target(), coverage.NewSelector(), file)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range append(coverage.Rules(), coverage.Alternatives()...) {
		if c.Fired == 0 && !strings.Contains(c.File, "/vector/") && !strings.Contains(c.File, "/intrinsics/") { // those have suites of their own
			t.Errorf("%s:%d: no probe fires %s %s", c.File, c.Line, c.Name, c.Instance)
		}
	}
}

// CheckFolderSelectsAlike holds the closures of the loaded target equal to the generated Go.
func (x Target) CheckFolderSelectsAlike(t *testing.T, inputs []Input) {
	loaded := Target{Package: x.Compile(t).Target()}
	for i, in := range inputs {
		want, _ := x.Select(t, in.Text, pipeline.Options{Mode: in.Mode, Jobs: 1})
		if got, _ := loaded.Select(t, in.Text, pipeline.Options{Mode: in.Mode, Jobs: 7}); got != want {
			t.Errorf("for input %d, the folder on seven threads and the package on one give different text", i)
		}
	}
}
