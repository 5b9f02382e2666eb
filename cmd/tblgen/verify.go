package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/jobs"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/verify"
)

// verifyRun is one run of tblgen verify.
type verifyRun struct {
	rules, files                               []string
	jobs                                       int
	timeout, budget                            time.Duration
	minProved                                  float64
	cacheDir, output                           string
	asJSON, list, noCache, inherited, hardware bool

	cmd     *cobra.Command
	targets []*verified
}

func verifyCommand() *cobra.Command {
	var r verifyRun
	cmd := &cobra.Command{
		Use:   "verify TARGET|FILE...",
		Short: "Prove that each rule emits what it matches",
		Long: `Prove that what each rule, combine and legalize record emits refines what it matches, at each width. A rule ends
as proved, tested, wrong or not checked, and a wrong one is shown with a counterexample. The solver is z3, found on
PATH; without it, rules are only tested. Results are cached by what each rule means.`,
		Example: `  tblgen verify ./mytarget
  tblgen verify x86 --rule 'add*' --list
  tblgen verify x86 riscv64 combines --json -o proofs.json
  tblgen verify x86 --hardware`,
		Args:              takes(1, many),
		ValidArgsFunction: completeTarget,
		RunE:              action(func(cmd *cobra.Command, args []string) error { r.cmd = cmd; return r.run(args) }),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&r.rules, "rule", nil, "verify only the rules of this `name`, in which * is any text; it can be repeated")
	flags.StringArrayVar(&r.files, "file", nil, "verify only the rules in the files or folders that match this `glob`; it can be repeated")
	flags.BoolVar(&r.inherited, "inherited", false, "also verify the rules that the target inherits unchanged")
	addJobsFlag(cmd, &r.jobs)
	addOutputFlag(cmd, &r.output)
	flags.DurationVar(&r.timeout, "timeout", 30*time.Second, "the `time` that each rule may take")
	flags.DurationVar(&r.budget, "budget", 0, "take the rules in a shuffled order, and begin no more after this `time`")
	flags.Float64Var(&r.minProved, "min-proved", 0, "exit with status 1 unless this `percentage` of the written rules is proved")
	flags.BoolVar(&r.list, "list", false, "list each rule that is not proved, with its reason and time")
	flags.BoolVar(&r.asJSON, "json", false, "write the result of every rule as JSON")
	flags.StringVar(&r.cacheDir, "cache", "", "keep results in this `folder`, and not in $TBLGEN_CACHE or the user's cache folder")
	flags.BoolVar(&r.noCache, "no-cache", false, "neither read nor write the cache")
	flags.BoolVar(&r.hardware, "hardware", false, "check each instruction's does against the CPU or QEMU, in the place of the rules")
	return cmd
}

func (r *verifyRun) run(names []string) error {
	switch {
	case r.noCache && r.cacheDir != "":
		return usagef("--cache does not go with --no-cache")
	case r.timeout <= 0:
		return usagef("--timeout must be more than 0")
	case r.budget < 0:
		return usagef("--budget cannot be negative")
	case !(r.minProved >= 0 && r.minProved <= 100):
		return usagef("--min-proved is a percentage, from 0 to 100")
	}
	if !r.noCache && !r.hardware {
		go verify.Build() //nolint:errcheck // it keeps its answer, which openCache asks for
	}
	if err := r.load(names); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(r.cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C does not wait
	if r.hardware {
		return r.checkHardware(ctx)
	}
	if err := r.choose(); err != nil {
		return err
	}
	solver, err := r.findSolver(ctx)
	if ctx.Err() != nil {
		return errInterrupted
	} else if err != nil {
		return err
	}
	r.prove(ctx, solver)
	return r.report(solver, ctx.Err() != nil)
}

func (r *verifyRun) warn(format string, args ...any) {
	printError(r.cmd, diag.Warningf("verify", diag.Pos{}, format, args...))
}

func (r *verifyRun) findSolver(ctx context.Context) (*smt.Solver, error) {
	path, err := exec.LookPath("z3")
	if err != nil {
		path = ""
		r.warn("there is no z3 on PATH, so rules are only tested, and none is proved")
	}
	return smt.New(ctx, path)
}

func (r *verifyRun) openCache(solver *smt.Solver) (*verify.Cache, error) {
	if r.noCache {
		return nil, nil
	}
	dir := cmp.Or(r.cacheDir, os.Getenv("TBLGEN_CACHE"))
	build, err := verify.Build()
	if dir == "" && err == nil {
		dir, err = os.UserCacheDir()
		dir = filepath.Join(dir, "tblgen", "proofs")
	}
	if err != nil {
		return nil, err
	}
	return verify.OpenCache(dir, build, solver.Version)
}

func (r *verifyRun) prove(ctx context.Context, solver *smt.Solver) {
	var tasks []*verify.Task
	for _, v := range r.targets {
		tasks = append(tasks, v.tasks...)
	}
	if r.budget > 0 { // a digest is as good as a random number, and the same on each run
		slices.SortStableFunc(tasks, func(a, b *verify.Task) int { return cmp.Compare(a.Meaning, b.Meaning) })
	}
	cache, err := r.openCache(solver)
	if err != nil {
		r.warn("going on without a cache: %v", cannot("write", err))
		cache = nil
	}
	bar := progress{total: len(tasks)}
	runner := verify.Runner{Solver: solver, Cache: cache, Jobs: jobs.Count(r.jobs, len(tasks)), Timeout: r.timeout, Budget: r.budget}
	runner.Finished = func(t *verify.Task) {
		if bar.done.Add(1); t.Result.Verdict == verify.Wrong {
			bar.wrong.Add(1)
		}
	}
	hide := bar.show(r.cmd.ErrOrStderr())
	err = runner.Run(ctx, tasks)
	if hide(); err != nil {
		r.warn("the cache could not be saved: %v", err)
	}
}

// report prints the results, and returns what decides the exit status.
func (r *verifyRun) report(solver *smt.Solver, interrupted bool) error {
	report := verify.Report{Solver: solver.Version, Interrupted: interrupted}
	var found diag.List
	var text []string
	var written verify.Counts
	var failed []*verify.Task
	for _, v := range r.targets {
		for _, t := range v.tasks {
			if d := t.Diagnostic(); d != nil {
				found.Add(d)
			}
			if t.Failed != nil {
				failed = append(failed, t)
			}
			if t.Done && !t.Rule.Derived {
				written.Add(t.Result.Verdict)
			}
			if r.list && t.Done && t.Result.Verdict != verify.Proved {
				text = append(text, listed(t))
			}
		}
		part := verify.NewTargetReport(v.name, v.tasks)
		part.Summary.Inherited, report.Targets = v.inherited, append(report.Targets, part)
		text = append(text, part.Table())
	}
	var errs []error
	if r.asJSON {
		errs = append(errs, writeJSON(r.cmd, r.output, report))
	} else {
		if found.Len() > 0 {
			printError(r.cmd, &found)
		}
		errs = append(errs, writeOutput(r.cmd, r.output, text...))
	}
	if len(failed) > 0 {
		errs = append(errs, diag.Errorf(failed[0].Rule.Pos, "%v", failed[0].Failed).Note(fmt.Sprintf("that leaves %s not checked", diag.Count(len(failed), "rule"))))
	}
	if interrupted {
		return errInterrupted
	} else if float64(100*written.Proved) < r.minProved*float64(max(1, written.Total())) {
		errs = append(errs, fmt.Errorf("%.1f%% of the written rules are proved, which is less than %v%%", written.Share(), r.minProved))
	}
	if err := errors.Join(errs...); err != nil || found.Err() == nil {
		return err
	}
	return errQuiet
}

// listed returns the line of --list for a rule.
func listed(t *verify.Task) string {
	name := t.Rule.Name
	if t.Rule.Instance != "" && t.Rule.Legalization != nil || t.Rule.Instance != "" && t.Rule.Fragment != nil { // these share names
		name += " (" + t.Rule.Instance + ")"
	}
	line := fmt.Sprintf("%s: %s: %s (%.2fs)", t.Rule.Pos.FileLine(), name, t.Result.Verdict, t.Took.Seconds())
	if t.Result.Reason != "" {
		line += ": " + t.Result.Reason
	}
	return diag.Printable(line) + "\n"
}
