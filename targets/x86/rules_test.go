package x86_test

import (
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/targettest"
)

type level struct {
	name, features string
	cpuFlags       []string
	mode           globalisel.Mode
}

var levels = []level{
	{"baseline", "+sse2", nil, globalisel.Greedy},
	{"baseline-fast", "+sse4.1,+popcnt", []string{"sse4_1", "popcnt"}, globalisel.Fast},
	{"bmi", "+bmi", []string{"bmi1"}, globalisel.Greedy},
	{"v3", "+avx2,+bmi,+bmi2,+lzcnt,+popcnt", []string{"avx2", "bmi2", "abm"}, globalisel.Greedy},
	{"v4", "+avx512f,+avx512vl,+bmi,+bmi2,+lzcnt,+popcnt", []string{"avx512f", "avx512vl"}, globalisel.Greedy},
}

func (l level) suite() *suite {
	su := newSuite()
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
		su.shortForms(w)
	}
	su.conversions()
	su.state()
	su.addresses()
	su.pointerUpdates()
	su.jumpTable()
	su.floats(32, l.name == "v4")
	su.floats(64, l.name == "v4")
	su.floatIdioms(32, l.name != "baseline")
	su.floatIdioms(64, l.name != "baseline")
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
			su := l.suite()
			selected, _ := target.Select(t, su.MIR(l.features), pipeline.Options{Mode: l.mode})
			object := llvmtest.Finish(t, selected)
			if l.name == "v4" && !llvmtest.HasCPU("avx512vl") {
				t.Log("this CPU has no AVX-512, so llc verified and assembled the code, but it was not run")
				return
			}
			llvmtest.NeedCPU(t, l.cpuFlags...)
			target.RunSuite(t, &su.Suite, object)
		})
	}
}

func inputs(t *testing.T) []targettest.Input {
	list := []targettest.Input{{Text: threadedMIR()}, {Text: llvmtest.Read(t, "testdata/traps.mir")}}
	for _, l := range levels {
		list = append(list, targettest.Input{Text: l.suite().MIR(l.features), Mode: l.mode})
	}
	return list
}

func TestEveryRuleIsRun(t *testing.T) { target.CheckEveryRuleFires(t, inputs(t)) }

func TestGeneratedPackageIsCurrent(t *testing.T) { target.CheckCurrent(t) }

func TestFolderSelectsLikeThePackage(t *testing.T) { target.CheckFolderSelectsAlike(t, inputs(t)) }

func TestTraps(t *testing.T) {
	target.RunTraps(t, "testdata/traps.mir", map[string]string{"trap": "illegal instruction", "ubsan": "illegal instruction", "debug": "breakpoint", "jump": "exit status 42"})
}
