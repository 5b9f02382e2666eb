package rules_test

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/rules"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/verify"
	"github.com/tblgen/tblgen/td/tablegen"
)

var llvmDir = flag.String("llvm", "", "LLVM's llvm `folder`, each of whose targets is then imported")

func toy(t *testing.T) (*tablegen.Records, string) {
	return load(t, "testdata/Toy.td"), llvmtest.Read(t, "testdata/mapping.toml")
}

func TestSelections(t *testing.T) {
	records, mapping := toy(t)
	target := imported(t, records, mapping).Target()
	for _, text := range strings.Split(llvmtest.Read(t, "testdata/selections.txt"), "\n\n")[1:] {
		parts := strings.Split(strings.TrimSpace(text), "\n=> ")
		lines, want := strings.Split(parts[0], "\n"), parts[1:]
		t.Run(lines[0], func(t *testing.T) {
			features := ""
			if i := strings.Index(lines[0], " +"); i >= 0 {
				features = lines[0][i+1:]
			}
			if got, err := selected(t, target, features, lines[1:]...); !slices.Equal(got, want) || (err != nil) != (len(want) == 0) {
				t.Errorf("got %q (%v), want %q", got, err, want)
			}
		})
	}
}

func outcome(t *testing.T, target *rules.Target, name string) *rules.Outcome {
	t.Helper()
	i := slices.IndexFunc(target.Outcomes, func(o *rules.Outcome) bool { return o.Pattern.Name == name })
	if i < 0 {
		t.Fatalf("there is no pattern %s", name)
	}
	return target.Outcomes[i]
}

func TestLacks(t *testing.T) {
	records, mapping := toy(t)
	target, _ := translate(t, records, mapping)
	type lack struct {
		kind rules.Kind
		name string // or a part of it
	}
	want := map[string][]lack{
		"LacksAll": {
			{rules.Accessor, "isLucky"}, {rules.Node, "toy_unknown"}, {rules.Complex, "secret"}, {rules.Condition, "odd"}, {rules.Transform, "scrambled"},
		},
		"NoOperation":  {{rules.Unsupported, "no instruction for it"}},
		"Brain":        {{rules.Unsupported, "floating-point type"}},
		"NestedStrict": {{rules.Unsupported, "operation with effects"}},
		"NoStrict":     {{rules.Unsupported, "no strict form"}},
		"FoldsAtomic":  {{rules.Unsupported, "atomic access"}},
		"NoCode":       {{rules.Unsupported, "no condition code"}},
		"Unsupplied":   {{rules.Unsupported, "gives no value"}},
		"PeakInteger":  {{rules.Unsupported, "integers and floats"}},
		"PeakFloat":    {{rules.Unsupported, "integers and floats"}},
		"TEST":         {{rules.Unsupported, "flags"}},
		"OneLane":      {{rules.Unsupported, "one lane"}},
		"Skipped":      {{rules.Skipped, "it is done in a library"}},
		"WideAddress":  {{rules.Impossible, "another size of pointer"}},
	}
	for name := range want {
		outcome(t, target, name)
	}
	for _, o := range target.Outcomes {
		same := slices.EqualFunc(o.Lacks, want[o.Pattern.Name], func(l rules.Lack, w lack) bool { return l.Kind == w.kind && strings.Contains(l.Name, w.name) })
		if !same || (len(o.Rules) == 0) == (len(o.Lacks) == 0) {
			t.Errorf("%s has %d rules and lacks %v, want %v", o.Pattern.Name, len(o.Rules), o.Lacks, want[o.Pattern.Name])
		}
	}
}

func instruction(m *machine.Target, records *tablegen.Records, name string) *machine.Instruction {
	return m.Instruction(records.Def(name))
}

func TestText(t *testing.T) {
	records, mapping := toy(t)
	target, m := translate(t, records, mapping)
	for name, does := range map[string]string{
		"ADDri": "(add gpr:$a, simm12:$b)", "SW": "(store gpr:$v, address:$p)", "SRLr1": "(lshr gpr:$a, gpr:$r1)",
		"VADDm": "(add:v4s32 $a, (aligned gpr:$p))", "FADD": "(fadd fpr:$a, fpr:$b)", "LEADING": "(ctlz:s32 gpr:$a)", "DIVREM": "",
		// An element is not widened on its way to a lane.
		"VINSERTm": "(insert_vector_elt:v8s16 $a, (load:s16 gpr:$p), 1)", "VMOVE": "(insert_vector_elt:v8s16 $a, (extract_vector_elt:s16 $a, 0), 2)",
	} {
		if got := instruction(m, records, name).Meaning; got.Does != does || got.Selects != (does != "") {
			t.Errorf("%s has %+v, want it to do %q", name, got, does)
		}
	}
	if got := instruction(m, records, "MIN").Meaning; !got.Selects || len(got.Requires) > 0 {
		t.Errorf("MIN has %+v, which binds other rules", got)
	}
	text := outcome(t, target, "Invert").Rules[0].Text
	for _, want := range []string{"# Toy.td:", `name = "Invert"`, `match = "(and gpr:$a, (not gpr:$b))"`, `emit = "(XORrr (ANDrr $a, $b), $a)"`} {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %s", text, want)
		}
	}
	var names []string
	for _, d := range target.Definitions {
		names = append(names, d.Name)
	}
	// The prelude has load and not, and nothing uses LLVM's own truncstorevi8.
	for name, want := range map[string]bool{"aligned": true, "simm12": true, "sextloadvi8": true, "twice": true, "load": false, "not": false, "truncstorevi8": false} {
		if slices.Contains(names, name) != want {
			t.Errorf("whether %s is defined is not %v: %v", name, want, names)
		}
	}
}

func TestRefuse(t *testing.T) {
	records, mapping := toy(t)
	target, m := translate(t, records, mapping)
	if !target.Refuse("SUB", "") || instruction(m, records, "SUB").Meaning.Does != "" || !strings.Contains(outcome(t, target, "SUB").Rules[0].Text, "(SUB $a, $b)") {
		t.Error("a does that is refused does not become a rule")
	}
	for refused, pattern := range map[string]string{"SUB": "SUB", "aligned": "VADDm"} {
		changed, o := target.Refuse(refused, "why"), outcome(t, target, pattern)
		if !changed || len(o.Rules) > 0 || o.Lacks[0].Kind != rules.Refused || o.Lacks[0].Detail != "why" || instruction(m, records, pattern).Meaning.Does != "" {
			t.Errorf("without %s, %s has %v and lacks %v", refused, pattern, o.Rules, o.Lacks)
		}
	}
	if target.Refuse("nothing", "") {
		t.Error("an unknown name changes something")
	}
}

// The Pats that emit only instructions with patterns of their own follow from those.
func TestProofs(t *testing.T) {
	llvmtest.Need(t, "z3")
	records, mapping := toy(t)
	names := []string{"SubtractConstant", "Absolute", "ExtendByte", "Invert", "Greater", "ADDrr-pointer"}
	tasks := slices.DeleteFunc(verify.Tasks(imported(t, records, mapping)), func(task *verify.Task) bool { return !slices.Contains(names, task.Rule.Name) })
	runner := verify.Runner{Solver: must(smt.New(t.Context(), "z3"))(t), Jobs: 1, Timeout: time.Minute}
	if must(0, runner.Run(t.Context(), tasks))(t); len(tasks) != len(names) {
		t.Errorf("only %d of %v are rules", len(tasks), names)
	}
	for _, task := range tasks {
		if task.Result.Verdict != verify.Proved {
			t.Errorf("%s is %v: %s", task.Rule.Name, task.Result.Verdict, task.Result.Reason)
		}
	}
}

func TestLLVMTargets(t *testing.T) {
	for _, target := range llvmtest.Targets(*llvmDir) {
		t.Run(target.Name, func(t *testing.T) {
			imported(t, must(tablegen.Load(target.Path, tablegen.Options{IncludeDirs: target.Includes}))(t), "")
		})
	}
}
