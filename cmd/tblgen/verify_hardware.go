package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/hardware"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/wildcard"
)

type hardwareReports struct {
	Targets []hardwareReport `json:"targets"`
}

// hardwareReport is what --hardware found of one target.
type hardwareReport struct {
	Target       string                   `json:"target"`
	Summary      map[hardware.Verdict]int `json:"summary"`
	Inherited    int                      `json:"inherited,omitempty"` // how many instructions were left out for that
	Instructions []hardwareEntry          `json:"instructions"`
}

type hardwareEntry struct {
	hardware.Result
	Error *diag.Report `json:"error,omitempty"`
}

func (r *verifyRun) checkHardware(ctx context.Context) error {
	for _, flag := range []string{"timeout", "budget", "min-proved"} {
		if r.cmd.Flags().Changed(flag) {
			return usagef("--%s is for rules, and does not go with --hardware", flag)
		}
	}
	chosen, err := r.chooseInstructions()
	if err != nil {
		return err
	}
	var reports []hardwareReport
	var faults diag.List
	var text []string
	for i, v := range r.targets {
		report, err := r.runInstructions(ctx, v, chosen[i])
		if ctx.Err() != nil {
			return errInterrupted
		} else if err != nil {
			return err
		}
		for _, e := range report.Instructions {
			if e.Fault != nil {
				faults.Add(e.Fault)
			}
		}
		reports, text = append(reports, report), append(text, report.text(r.list))
	}
	if r.asJSON {
		err = writeJSON(r.cmd, r.output, hardwareReports{reports})
	} else {
		if faults.Len() > 0 {
			printError(r.cmd, &faults)
		}
		err = writeOutput(r.cmd, r.output, text...)
	}
	if err == nil && faults.Len() > 0 {
		return errQuiet
	}
	return err
}

// chooseInstructions returns, for each target, the names of those that the flags ask for.
func (r *verifyRun) chooseInstructions() ([]map[string]bool, error) {
	filters := []struct {
		patterns []string
		of       func(*compiled.Instr) string
		fits     func(pattern, s string) bool
		none     string
	}{
		{r.rules, func(in *compiled.Instr) string { return in.Name }, wildcard.Match, "no instruction is named %q%s"},
		{r.files, func(in *compiled.Instr) string { return in.Pos.File.Name }, inFile, "no instruction is in a file that matches %q%s"},
	}
	var all []*compiled.Instr
	for _, v := range r.targets {
		all = append(all, tooling.Of(v.program).Meanings().Instrs...)
	}
	misses := map[*compiled.Instr]bool{}
	for _, f := range filters {
		fit := map[string]bool{}
		for _, in := range all {
			fit[f.of(in)] = f.patterns == nil
		}
		for _, pattern := range f.patterns {
			found := false
			for s := range fit {
				if f.fits(pattern, s) {
					fit[s], found = true, true
				}
			}
			if !found {
				return nil, usagef(f.none, pattern, diag.Suggest(pattern, maps.Keys(fit)))
			}
		}
		for _, in := range all {
			misses[in] = misses[in] || !fit[f.of(in)]
		}
	}
	chosen := make([]map[string]bool, len(r.targets))
	for i, v := range r.targets {
		chosen[i] = map[string]bool{}
		for _, in := range tooling.Of(v.program).Meanings().Instrs {
			if in.Inherited && !r.inherited && r.rules == nil && r.files == nil {
				v.inherited++
			} else if !misses[in] {
				chosen[i][in.Name] = true
			}
		}
	}
	return chosen, nil
}

func (r *verifyRun) runInstructions(ctx context.Context, v *verified, chosen map[string]bool) (hardwareReport, error) {
	report := hardwareReport{
		Target: v.name, Inherited: v.inherited, Instructions: []hardwareEntry{},
		Summary: map[hardware.Verdict]int{hardware.Passed: 0, hardware.Failed: 0, hardware.NotRun: 0},
	}
	m := v.program.Target().Machine()
	if m.Backend == "" {
		return report, fmt.Errorf("target %s names no backend, so its instructions cannot be run; it can extend %s", m.Name, diag.And(slices.Sorted(maps.Keys(backends)), "or"))
	}
	backend, err := backendOf(m)
	if err != nil {
		return report, err
	}
	bar := progress{total: len(chosen)}
	hide := bar.show(r.cmd.ErrOrStderr())
	results, err := hardware.Check(ctx, v.program, backend, hardware.Options{
		Only: func(name string) bool { return chosen[name] }, Jobs: r.jobs, Progress: func(done int) { bar.done.Store(int64(done)) },
	})
	hide()
	for _, result := range results {
		e := hardwareEntry{Result: result}
		if report.Summary[e.Verdict]++; e.Fault != nil {
			e.Error = new(e.Fault.Report())
		}
		report.Instructions = append(report.Instructions, e)
	}
	return report, err
}

// text has a line for each instruction that did not pass if list is set, and otherwise one for each reason why some were not run.
func (h *hardwareReport) text(list bool) string {
	var b strings.Builder
	names, trials := map[string][]string{}, 0
	for _, e := range h.Instructions {
		if trials += e.Trials; e.Reason != "" && (list || e.Verdict == hardware.Passed) {
			fmt.Fprintf(&b, "%s\n", diag.Printable(fmt.Sprintf("%s: %s: %s", e.Name, e.Verdict, e.Reason)))
		} else if e.Verdict == hardware.NotRun {
			names[e.Reason] = append(names[e.Reason], e.Name)
		}
	}
	fmt.Fprintf(&b, "%s: %s: %d passed, %d failed, %d not run (%s)\n", diag.Printable(h.Target), diag.Count(len(h.Instructions), "instruction"),
		h.Summary[hardware.Passed], h.Summary[hardware.Failed], h.Summary[hardware.NotRun], diag.Count(trials, "trial"))
	commonest := func(x, y string) int { return cmp.Or(len(names[y])-len(names[x]), cmp.Compare(x, y)) }
	for _, reason := range slices.SortedFunc(maps.Keys(names), commonest) {
		who := diag.And(names[reason], "and")
		if len(names[reason]) > 3 {
			who = fmt.Sprintf("%s and %d others", names[reason][0], len(names[reason])-1)
		}
		fmt.Fprintf(&b, "  %s\n", diag.Printable("not run, as "+reason+": "+who))
	}
	if h.Inherited > 0 {
		fmt.Fprintf(&b, "  --inherited also checks the %s that it inherits\n", diag.Count(h.Inherited, "instruction"))
	}
	return b.String()
}
