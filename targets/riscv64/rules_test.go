package riscv64_test

import (
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/targettest"
)

type level struct {
	name, features string
	mode           globalisel.Mode
}

var levels = []level{
	{"baseline", "+m,+a,+f,+d", globalisel.Greedy},
	{"zba-zbb-fast", "+m,+a,+f,+d,+zba,+zbb", globalisel.Fast},
}

func (l level) suite() *suite {
	su := newSuite()
	su.constants()
	su.arithmetic()
	su.shifts()
	su.comparisons()
	su.conversions()
	su.state()
	su.accesses()
	su.addresses()
	su.floats(32)
	su.floats(64)
	if l.name == "baseline" {
		su.atomics()
	} else {
		su.bits()
	}
	return su
}

// TestRulesUnderQEMU runs MIR that no legalizer has seen, beside the same functions compiled by gcc.
func TestRulesUnderQEMU(t *testing.T) {
	target.Need(t)
	for _, l := range levels {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			su := l.suite()
			selected, _ := target.Select(t, su.MIR(l.features), pipeline.Options{Mode: l.mode})
			target.RunSuite(t, &su.Suite, target.Finish(t, selected))
			t.Log(len(su.Probes), "probes ran")
		})
	}
}

func inputs(t *testing.T) []targettest.Input {
	list := []targettest.Input{{Text: llvmtest.Read(t, "testdata/endings.mir")}}
	for _, l := range levels {
		list = append(list, targettest.Input{Text: l.suite().MIR(l.features), Mode: l.mode})
	}
	return list
}

func TestEveryRuleIsRun(t *testing.T) { target.CheckEveryRuleFires(t, inputs(t)) }

func TestGeneratedPackageIsCurrent(t *testing.T) { target.CheckCurrent(t) }

func TestFolderSelectsLikeThePackage(t *testing.T) { target.CheckFolderSelectsAlike(t, inputs(t)) }

func TestTrapsAndLabels(t *testing.T) {
	const answer = "exit status 42"
	target.RunTraps(t, "testdata/endings.mir", map[string]string{
		"trap": "illegal instruction", "ubsan": "illegal instruction", "debug": "breakpoint", "jump": answer, "slot": answer, "label": answer, "table": answer, "pool": answer,
	})
}
