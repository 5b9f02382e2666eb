package verify

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

func toy(t *testing.T, z3 string) (*Target, *smt.Prover) {
	description, err := td.Load("testdata/prove")
	if err != nil {
		t.Fatal(err)
	}
	program, err := selector.Compile(description)
	if err != nil {
		t.Fatal(err)
	}
	solver, err := smt.New(t.Context(), z3)
	if err != nil {
		t.Fatal(err)
	}
	prover := solver.NewProver()
	prover.Patience *= 10
	t.Cleanup(prover.Close)
	return NewTarget(program), prover
}

func toyRule(target *Target, name string) *compiled.Rule {
	return target.Program.Rules[slices.IndexFunc(target.Program.Rules, func(r *compiled.Rule) bool { return r.Name == name })]
}

func TestEachActionHasItsMeaning(t *testing.T) {
	llvmtest.Need(t, "z3")
	target, prover := toy(t, "z3")
	rules := slices.Concat(target.Program.Rules, target.Program.Combines)
	for _, f := range target.Program.Fragments {
		rules = append(rules, f.Alternatives...)
	}
	for _, rule := range rules {
		verdict, _, _ := strings.Cut(rule.Name, "-")
		says := rule.Doc
		if rule.Kind == compiled.Alternative {
			verdict, says = rule.Doc, ""
		}
		got, err := target.Prove(t.Context(), prover, rule)
		text := got.Reason
		if got.Counterexample != nil {
			text = strings.Join(got.Counterexample.Lines(), "\n")
		}
		if err != nil || got.Verdict.String() != verdict || !strings.Contains(text, says) || (got.Verdict == Wrong) != (got.Counterexample != nil) {
			t.Errorf("%s is %s, and should be %s with %q; error %v:\n%s", rule.Name, got.Verdict, verdict, says, err, text)
		}
		var again Result
		if data, err := json.Marshal(got); err != nil || json.Unmarshal(data, &again) != nil || !reflect.DeepEqual(got, again) {
			t.Errorf("%s: %+v comes back from JSON as %+v", rule.Name, got, again)
		}
	}
}

func TestNothingIsProvedWithoutASolver(t *testing.T) {
	target, prover := toy(t, "")
	for name, want := range map[string]Verdict{"proved-add": Tested, "wrong-order": Wrong} {
		if got, err := target.Prove(t.Context(), prover, toyRule(target, name)); err != nil || got.Verdict != want {
			t.Errorf("%s: got %+v, %v; want %s", name, got, err, want)
		}
	}
}

func TestATimeoutIsNoProof(t *testing.T) {
	llvmtest.Need(t, "z3")
	target, prover := toy(t, "z3")
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if got, err := target.Prove(ctx, prover, toyRule(target, "proved-flags")); err != nil || got.Verdict == Proved || !got.TimedOut {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCounterexampleText(t *testing.T) {
	lanes := func(list ...ShownLane) *Shown { return &Shown{Name: "$a", Type: "<2 x s8>", Lanes: list} }
	one, least := ShownLane{Decimal: "1", Hex: "0x1"}, ShownLane{Decimal: "-128", Hex: "0x80"}
	c := Counterexample{
		Instance: "(abs $a)", Inputs: []Shown{*lanes(least, ShownLane{Poison: true})}, What: "the result", Lane: new(0),
		Match: lanes(one, one), Emit: lanes(ShownLane{Decimal: "15360", Hex: "0x3c00", Float: "1.0"}),
	}
	want := []string{
		"for (abs $a)", "$a: <2 x s8> = <-128, poison> (0x80, poison)", "the result differs in lane 0:", "  match gives <1, 1>", "  emit gives  1.0 (0x3c00)",
	}
	if got := c.Lines(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
