package hardware

import (
	"context"
	"flag"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	riscv64backend "github.com/tblgen/tblgen/targets/riscv64/backend"
	x86backend "github.com/tblgen/tblgen/targets/x86/backend"
	"github.com/tblgen/tblgen/td"
)

var (
	thorough = flag.Bool("thorough", false, "try as many operands and immediates as the command does")
	only     = flag.String("instructions", "", "check only those that match this regular expression")
)

// fixture is a built-in target with the instructions of testdata/NAME.toml.
type fixture struct {
	name     string
	needs    []string
	build    func(*mir.Machine) (codegen.Backend, error)
	compiled func() (*selector.Program, error)
}

func newFixture(name string, build func(*mir.Machine) (codegen.Backend, error), needs ...string) *fixture {
	return &fixture{name, needs, build, sync.OnceValues(func() (*selector.Program, error) {
		t, err := td.Load("testdata/"+name+".toml", targets.Sources)
		if err != nil {
			return nil, err
		}
		return selector.Compile(t)
	})}
}

var (
	x86     = newFixture("x86", x86backend.New)
	riscv64 = newFixture("riscv64", riscv64backend.New, "qemu-riscv64")
)

func eachTarget(t *testing.T, test func(*testing.T, *fixture)) {
	for _, f := range []*fixture{x86, riscv64} {
		t.Run(f.name, func(t *testing.T) { test(t, f) })
	}
}

func (f *fixture) program(t *testing.T) *selector.Program {
	t.Helper()
	llvmtest.Need(t, f.needs...)
	p, err := f.compiled()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (f *fixture) try(ctx context.Context, t *testing.T, m *compiled.Meanings, o Options) ([]Result, error) {
	t.Helper()
	backend, err := f.build(m.Machine)
	if err != nil {
		t.Fatal(err)
	}
	return check(ctx, m, f.program(t).Target(), backend, o)
}

func (f *fixture) run(t *testing.T, o Options) []Result {
	t.Helper()
	results, err := f.try(t.Context(), t, tooling.Of(f.program(t)).Meanings(), o)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// builtin returns the options that check the target's own instructions, of those that keep gives.
func (f *fixture) builtin(t *testing.T, quick Options, keep func(*compiled.Instr) bool) Options {
	names, wanted := map[string]bool{}, regexp.MustCompile(*only)
	for _, in := range tooling.Of(f.program(t)).Meanings().Instrs {
		names[in.Name] = in.Inherited && wanted.MatchString(in.Name) && keep(in)
	}
	if *thorough {
		quick = Options{}
	}
	quick.Only = func(name string) bool { return names[name] }
	return quick
}

// notRun has every reason for which a built-in instruction may be left out.
var notRun = regexp.MustCompile(`^(it has no "does"|it gives nothing that one thread can see|\$\w+ is a symbol, .*|this processor lacks .*|` +
	`the check cannot watch what it does, which is (G_\w*TRAP|G_F\w+CW16|G_READCYCLECOUNTER|llvm\.x86\.sse2?\.(.fence|pause|clflush|..mxcsr)|llvm\.x86\.avx\.vzeroupper)|` +
	`its meaning is known only by the name .*(rcp|rsqrt).*)$`)

func expectPasses(t *testing.T, results []Result, least int) {
	t.Helper()
	counts, trials := map[Verdict]int{}, 0
	for _, r := range results {
		counts[r.Verdict]++
		if trials += r.Trials; r.Verdict == Failed {
			t.Error(r.Fault)
		} else if r.Verdict == NotRun && !notRun.MatchString(r.Reason) {
			t.Errorf("%s was not run: %s", r.Name, r.Reason)
		} else if r.Verdict == Passed && r.Reason != "" {
			t.Logf("%s: %s", r.Name, r.Reason)
		}
	}
	if t.Logf("%v, in %d trials", counts, trials); counts[Passed] < least && *only == "" {
		t.Errorf("only %d instructions pass, not %d", counts[Passed], least)
	}
}

func TestBuiltinInstructions(t *testing.T) {
	eachTarget(t, func(t *testing.T, f *fixture) {
		least := 250
		if f == x86 && llvmtest.HasCPU("avx2") {
			least = 1700
		}
		expectPasses(t, f.run(t, f.builtin(t, Options{Trials: 96, Immediates: 8}, func(*compiled.Instr) bool { return true })), least)
	})
}

// The doc of each instruction in testdata is a regular expression for its verdict, and its reason or its error.
func TestOwnInstructions(t *testing.T) {
	eachTarget(t, func(t *testing.T, f *fixture) {
		want := map[string]string{}
		for _, in := range tooling.Of(f.program(t)).Meanings().Instrs {
			if !in.Inherited && in.Name != "Endless" {
				want[in.Name] = in.Doc
			}
		}
		results := f.run(t, Options{Only: func(name string) bool { return want[name] != "" }})
		if len(results) != len(want) {
			t.Errorf("there are %d results for %d instructions", len(results), len(want))
		}
		for _, r := range results {
			got := string(r.Verdict) + ": " + r.Reason
			if r.Fault != nil {
				got = string(r.Verdict) + ": " + r.Fault.Error()
			}
			if strings.Contains(got, "this processor lacks") {
				t.Logf("%s: %s", r.Name, got)
			} else if !regexp.MustCompile("(?s)^" + want[r.Name]).MatchString(got) {
				t.Errorf("%s: want %s, got\n%s", r.Name, want[r.Name], got)
			}
		}
	})
}

func TestEndlessInstruction(t *testing.T) {
	eachTarget(t, func(t *testing.T, f *fixture) {
		o := Options{Only: func(name string) bool { return name == "Endless" }, Limit: 300 * time.Millisecond}
		if r := f.run(t, o)[0]; r.Verdict != Failed || !strings.HasPrefix(r.Reason, "Endless does not end") {
			t.Errorf("it ends as %s: %s", r.Verdict, r.Reason)
		}
		o.Limit = 0
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		if _, err := f.try(ctx, t, tooling.Of(f.program(t)).Meanings(), o); err == nil || ctx.Err() == nil {
			t.Errorf("a cancelled check gives %v", err)
		}
	})
}

func TestMissingOrBrokenEmulator(t *testing.T) {
	m, dir := tooling.Of(riscv64.program(t)).Meanings(), t.TempDir()
	backend, err := riscv64.build(m.Machine)
	if err != nil {
		t.Fatal(err)
	}
	target := riscv64.program(t).Target()
	t.Setenv("PATH", dir)
	for _, c := range [][2]string{{"", "is not on PATH"}, {"echo no such CPU >&2; exit 1", "no such CPU"}, {"exit 0", "does not match"}, {"echo nonsense", "does not match"}} {
		if c[0] != "" {
			if err := os.WriteFile(dir+"/qemu-riscv64", []byte("#!/bin/sh\n"+c[0]), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		_, err := check(t.Context(), m, target, backend, Options{Only: func(name string) bool { return name == "ADD" }})
		if err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("with the emulator %q, the error is %v", c[0], err)
		}
	}
}
