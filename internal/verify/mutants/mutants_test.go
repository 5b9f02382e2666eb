package mutants

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/verify"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/td"
)

var (
	seed    = flag.Int("seed", 1, "choose the mutants by this")
	perKind = flag.Int("mutants", 6, "how many mutants of each kind to make of each target")
)

func load(t *testing.T, name string) *td.Target {
	llvmtest.Need(t, "z3")
	target, err := td.LoadFS(targets.Sources, name)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

// changesAccesses reports whether a kind of mutation changes how memory is read or ordered. No run would show that, and it is never
// harmless, so none of these may survive.
func changesAccesses(kind string) bool { return kind == widened || kind == weakened }

// choose returns some mutants of each kind, each of another rule. Their order is that of a hash, so that a change to one rule
// leaves the choice among the others as it was.
func choose(rules []*model.Rule, usable func(*mutant) bool, kinds ...string) (chosen []*mutant) {
	type ranked struct {
		*mutant
		rank string
	}
	var all []ranked
	for _, r := range rules {
		for _, m := range mutantsOf(r) {
			hash := sha256.Sum256(fmt.Append(nil, *seed, m))
			all = append(all, ranked{m, string(hash[:])})
		}
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	taken := map[*model.Rule]bool{}
	for _, kind := range kinds {
		for i, n := 0, 0; i < len(all) && n < *perKind; i++ {
			if m := all[i].mutant; m.kind == kind && !taken[m.of] && m.parse() && usable(m) {
				chosen, taken[m.of], n = append(chosen, m), true, n+1
			}
		}
	}
	return chosen
}

// compile puts mutants in the places of their rules, and returns those that the generator does not refuse.
func compile(t *testing.T, target *td.Target, mutants []*mutant) (*selector.Program, []*mutant) {
	for {
		changed := *target
		model.Of(&changed).Rules, model.Of(&changed).Combines = slices.Clone(model.Of(target).Rules), slices.Clone(model.Of(target).Combines)
		for _, m := range mutants {
			for _, list := range [][]*model.Rule{model.Of(&changed).Rules, model.Of(&changed).Combines} {
				if i := slices.Index(list, m.of); i >= 0 {
					list[i] = m.rule
				}
			}
		}
		p, err := selector.Compile(&changed)
		if err == nil {
			return p, mutants
		}
		faults, before := diag.Flatten(err), len(mutants)
		mutants = slices.DeleteFunc(mutants, func(m *mutant) bool {
			return slices.ContainsFunc(faults, func(e *diag.Error) bool {
				return e.Warning == "" && (e.Pos.File == m.rule.Pos.File || strings.Contains(e.Error(), " at "+m.rule.Pos.String()))
			})
		})
		if len(mutants) == before {
			t.Fatal(err)
		}
	}
}

// sift verifies some mutants. It demands that one of each kind is caught, and all that change an access.
func sift(t *testing.T, target *td.Target, mutants []*mutant, kinds ...string) (caught, survivors []*mutant, results map[*mutant]verify.Result) {
	made := len(mutants)
	program, mutants := compile(t, target, mutants)
	solver, err := smt.New(t.Context(), "z3")
	if err != nil {
		t.Fatal(err)
	}
	prover, subject := solver.NewProver(), verify.NewTarget(program)
	defer prover.Close()
	results = map[*mutant]verify.Result{}
	for _, r := range slices.Concat(subject.Program.Rules, subject.Program.Combines) {
		i := slices.IndexFunc(mutants, func(m *mutant) bool { return m.rule == r.Rule })
		if i < 0 {
			continue
		}
		m := mutants[i]
		m.widen(subject.Program.Table.Machine, r)
		if results[m], err = subject.Prove(t.Context(), prover, r); err != nil {
			t.Fatal(err)
		}
		switch result := results[m]; {
		case result.Verdict == verify.Wrong:
			caught = append(caught, m)
		case changesAccesses(m.kind):
			t.Errorf("%s\nis %s: %s", m, result.Verdict, result.Reason)
		default:
			survivors = append(survivors, m)
		}
	}
	for _, kind := range kinds {
		if !slices.ContainsFunc(caught, func(m *mutant) bool { return m.kind == kind }) {
			t.Errorf("no mutant with %s was caught", kind)
		}
	}
	t.Logf("%d mutants: %d do not compile, %d are caught, %d survive", made, made-len(mutants), len(caught), len(survivors))
	return caught, survivors, results
}

// reaches reports whether the oracle can judge a rule, and so most likely its mutants. That is settled before any verdict is known.
func (o *oracle) reaches(r *model.Rule) bool {
	_, compared, err := o.try(r, 2, 120)
	return err == nil && compared > 0
}

// acquit demands that the oracle runs each survivor, and finds that it keeps the meaning.
func (o *oracle) acquit(t *testing.T, survivors []*mutant, results map[*mutant]verify.Result) {
	for _, m := range survivors {
		switch fired, _, err := o.try(m.rule, 30, 3000); {
		case err != nil:
			t.Errorf("%s\nis %s (%s), but %v", m, results[m].Verdict, results[m].Reason, err)
		case fired == 0 && !results[m].Vacuous:
			t.Errorf("%s\nis %s, and the oracle cannot make it fire", m, results[m].Verdict)
		case fired > 0 && results[m].Vacuous:
			t.Errorf("%s\nfires, though nothing is said to satisfy it", m)
		}
	}
}

// convict demands that the oracle finds a good part of some wrong mutants wrong too, or it would acquit anything. It cannot find
// all, since it makes no input poison and tries few constants.
func (o *oracle) convict(t *testing.T, caught []*mutant) {
	convicted := 0
	for _, m := range caught {
		if _, _, err := o.try(m.rule, 30, 600); errors.Is(err, errChanged) {
			convicted++
		}
	}
	if t.Logf("the oracle finds %d of %d wrong too", convicted, len(caught)); convicted == 0 || 2*convicted < len(caught) {
		t.Error("that is too few")
	}
}

var floats = regexp.MustCompile(`\(f[^rs]|\(fs[^h]|\(fr[^e]|fp|fimm`)

func TestCombines(t *testing.T) {
	target := load(t, "combines")
	o, kinds := interpreter(t, target), []string{signedness, dropped, offByOne, swapped}
	mutants := choose(model.Of(target).Combines, func(m *mutant) bool { return !floats.MatchString(m.lines[0].text) && o.reaches(m.of) }, kinds...)
	caught, survivors, results := sift(t, target, mutants, kinds...)
	o.acquit(t, survivors, results)
	o.convict(t, caught)
}

func TestX86(t *testing.T) {
	target := load(t, "x86")
	// Vectors take most of the time to compile, and the oracle makes none.
	isVector := func(r model.Record) bool { return strings.HasPrefix(r.Pos.File.Base, "vector/") }
	model.Of(target).Rules = slices.DeleteFunc(model.Of(target).Rules, func(r *model.Rule) bool { return isVector(r.Record) })
	for _, in := range model.Of(target).Instrs {
		in.Selects = in.Selects && !isVector(in.Record)
	}
	whole, kinds := processor(t, target, x86.Target), []string{weakened, widened, signedness, dropped, offByOne, swapped}
	mutants := choose(model.Of(target).Rules, func(m *mutant) bool {
		return changesAccesses(m.kind) || !floats.MatchString(m.lines[0].text) && whole.reaches(m.of)
	}, kinds...)
	caught, survivors, results := sift(t, target, mutants, kinds...)
	program, _ := compile(t, target, survivors)
	processor(t, target, program.Target()).acquit(t, survivors, results)

	// A wrong division or access could end this process, and a wrong conversion would spoil the code around every sample.
	unsafe := regexp.MustCompile(`div|rem|\$p\b|^\((trunc|zext)`)
	caught = slices.DeleteFunc(caught, func(m *mutant) bool { return changesAccesses(m.kind) || unsafe.MatchString(m.of.Match.String()) })
	program, _ = compile(t, target, caught)
	processor(t, target, program.Target()).convict(t, caught)
}

func TestRISCVAccesses(t *testing.T) {
	target := load(t, "riscv64")
	sift(t, target, choose(model.Of(target).Rules, func(*mutant) bool { return true }, weakened, widened), weakened, widened)
}
