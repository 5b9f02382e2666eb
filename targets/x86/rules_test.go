package x86_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/internal/llvmtest"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

type level struct {
	name, features string
	cpuFlags       []string
	mode           globalisel.Mode
}

var levels = []level{
	{"baseline", "+sse2", nil, globalisel.Greedy},
	{"baseline-fast", "+sse2,+popcnt", []string{"popcnt"}, globalisel.Fast},
	{"bmi", "+bmi", []string{"bmi1"}, globalisel.Greedy},
	{"v3", "+avx2,+bmi,+bmi2,+lzcnt,+popcnt", []string{"avx2", "bmi2", "abm"}, globalisel.Greedy},
	{"v4", "+avx512f,+avx512vl,+bmi,+bmi2,+lzcnt,+popcnt", []string{"avx512f", "avx512vl"}, globalisel.Greedy},
}

func (l level) suite() *suite {
	su := new(suite)
	for _, w := range widths {
		su.bits(w, strings.Contains(l.features, "popcnt"))
	}
	if l.name == "bmi" {
		return su
	}
	for _, w := range widths {
		su.arithmetic(w)
		su.shifts(w)
		su.comparisons(w)
		su.atomics(w)
	}
	su.conversions()
	su.addresses()
	su.floats(32, l.name == "v4")
	su.floats(64, l.name == "v4")
	su.floatComparisons()
	su.longDoubles()
	su.vectors(max(128, map[string]int{"v3": 256, "v4": 512}[l.name]))
	return su
}

// TestRulesOnTheCPU runs MIR that no legalizer has seen, beside the same functions compiled by gcc.
func TestRulesOnTheCPU(t *testing.T) {
	llvmtest.Need(t, "llc-22", "gcc")
	for _, l := range levels {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			mir, oracles := l.suite().sources(l.features)
			selected, _ := selectText(t, mir, pipeline.Options{Mode: l.mode})
			object := llvmtest.Finish(t, selected)
			if l.name == "v4" && !llvmtest.HasCPU("avx512vl") {
				t.Log("this CPU has no AVX-512, so llc verified and assembled the code, but it was not run")
				return
			}
			llvmtest.NeedCPU(t, l.cpuFlags...)
			driver, err := filepath.Abs("testdata/driver.c")
			if err != nil {
				t.Fatal(err)
			}
			program := llvmtest.Link(t, "-fwrapv", "-I", filepath.Dir(llvmtest.Write(t, "oracles.h", oracles)), driver, object)
			if _, err := llvmtest.Try(t, time.Minute, program); err != nil {
				t.Fatal(err)
			}
		})
	}
}

// TestEveryRuleIsRun keeps the probes complete. It needs no outside tool.
func TestEveryRuleIsRun(t *testing.T) {
	fired := map[string]int{}
	texts := []string{threadedMIR(), llvmtest.Read(t, "testdata/traps.mir")}
	for _, text := range texts {
		_, stats := selectText(t, text, pipeline.Options{})
		maps.Copy(fired, stats.Rules)
	}
	for _, l := range levels {
		mir, _ := l.suite().sources(l.features)
		_, stats := selectText(t, mir, pipeline.Options{Mode: l.mode})
		maps.Copy(fired, stats.Rules)
	}
	var unfired []string
	rules := regexp.MustCompile(`(?m)^rule (\S+)`).FindAllSubmatch(compile(t).Records(), -1)
	for _, m := range rules {
		if fired[string(m[1])] == 0 {
			unfired = append(unfired, string(m[1]))
		}
	}
	if len(rules) < len(fired) || len(unfired) > 0 {
		t.Errorf("of %d rules, no probe fires: %s", len(rules), strings.Join(slices.Compact(unfired), " "))
	}
}

func compile(t *testing.T) *selector.Program {
	t.Helper()
	target, err := td.LoadFS(targets.Sources, "x86")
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

func TestGeneratedPackageIsCurrent(t *testing.T) {
	want, err := compile(t).Go("x86")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("selector_gen.go"); err != nil || string(got) != string(want) {
		t.Error("selector_gen.go is stale; run go generate ./...")
	}
}

// TestFolderSelectsLikeThePackage holds the closures of a loaded target equal to the generated Go.
func TestFolderSelectsLikeThePackage(t *testing.T) {
	loaded := compile(t).Target()
	for _, l := range levels {
		mir, _ := l.suite().sources(l.features)
		want, _ := selectText(t, mir, pipeline.Options{Mode: l.mode, Jobs: 1})
		if got, _ := selectWith(t, loaded, mir, pipeline.Options{Mode: l.mode, Jobs: 7}); got != want {
			t.Errorf("at %s, the folder on seven threads and the package on one give different text", l.name)
		}
	}
}

func TestTraps(t *testing.T) {
	llvmtest.Need(t, "llc-22", "gcc")
	selected, _ := selectText(t, llvmtest.Read(t, "testdata/traps.mir"), pipeline.Options{})
	object := llvmtest.Finish(t, selected)
	for function, want := range map[string]string{"trap": "illegal instruction", "ubsan": "illegal instruction", "debug": "breakpoint", "jump": "exit status 42"} {
		main := llvmtest.Write(t, "main.c", "int answer(void) { return 42; } int "+function+"(void *); int main(void) { return "+function+"(answer); }")
		if _, err := llvmtest.Try(t, time.Minute, llvmtest.Link(t, main, object)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s ends with %v, not %s", function, err, want)
		}
	}
}
