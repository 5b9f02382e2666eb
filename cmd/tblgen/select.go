package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/internal/pipeline"
)

type selectFlags struct {
	pipeline.Options
	target, regbank, stopAfter, stats, output string
}

func selectCommand() *cobra.Command {
	var o selectFlags
	cmd := &cobra.Command{
		Use:   "select --target TARGET IN.mir",
		Short: "Map register banks and select instructions",
		Long: `Map register banks and select instructions in legalized generic MIR.
A function that LLVM marked failedISel, or that is already selected, passes through and counts as skipped.`,
		Example: `  llc -global-isel -global-isel-abort=2 -stop-after=legalizer in.ll -o in.mir
  tblgen select --target x86 in.mir -o out.mir
  tblgen select --target x86 --cpu x86-64-v3 --features -bmi2 in.mir
  tblgen select --target ./mytarget --stop-after regbank in.mir`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeMIR,
		RunE:              action(func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.target, "target", "", "a built-in `target`, or a folder that holds target.toml")
	flags.StringVar(&o.CPU, "cpu", "", "select for this `CPU`, whatever each function's attributes say")
	flags.StringVar(&o.Features, "features", "", "add and remove features, as in the `list` +bmi,-avx")
	flags.StringVar(&o.regbank, "regbank", "greedy", "the `mode` of bank mapping: fast or greedy")
	flags.StringVar(&o.stopAfter, "stop-after", "select", "the last `stage` to run: regbank or select")
	flags.StringVar(&o.stats, "stats", "", "write counts, times and the rules that fired to this `file`, as JSON")
	flags.IntVarP(&o.Jobs, "jobs", "j", 0, "how many functions to work on at once (default: one for each core)")
	flags.StringVarP(&o.output, "output", "o", "", "the `file` to write")
	cobra.CheckErr(cmd.MarkFlagRequired("target"))
	complete(cmd, "target", completeTarget)
	complete(cmd, "regbank", cobra.FixedCompletions([]string{"fast", "greedy"}, cobra.ShellCompDirectiveNoFileComp))
	complete(cmd, "stop-after", cobra.FixedCompletions([]string{"regbank", "select"}, cobra.ShellCompDirectiveNoFileComp))
	complete(cmd, "cpu", func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
		if t := builtinTargets[o.target]; t != nil {
			for _, cpu := range t.Machine().CPUs {
				names = append(names, cpu.Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}

// resolve checks the flags, and returns the target.
func (o *selectFlags) resolve(cmd *cobra.Command) (*globalisel.Target, error) {
	mode, known := map[string]globalisel.Mode{"fast": globalisel.Fast, "greedy": globalisel.Greedy}[o.regbank]
	switch {
	case !known:
		return nil, usagef("--regbank is fast or greedy, not %q", o.regbank)
	case o.stopAfter != "regbank" && o.stopAfter != "select":
		return nil, usagef("--stop-after is regbank or select, not %q", o.stopAfter)
	case cmd.Flags().Changed("jobs") && o.Jobs < 1:
		return nil, usagef("-j must be at least 1")
	case o.Jobs == 0:
		o.Jobs = runtime.GOMAXPROCS(0)
	}
	o.Mode, o.OnlyMap = mode, o.stopAfter == "regbank"
	target := builtinTargets[o.target]
	if target == nil {
		p, err := compileTarget(cmd, o.target)
		if err != nil {
			return nil, err
		}
		target = p.Target()
	}
	features, err := target.Machine().CPU(o.CPU)
	if err == nil || o.CPU == "" {
		err = target.Machine().Apply(&features, o.Features)
	}
	if err != nil {
		return nil, usageError{err}
	}
	return target, nil
}

func (o *selectFlags) run(cmd *cobra.Command, input string) error {
	target, err := o.resolve(cmd)
	if err != nil {
		return err
	}
	var stats pipeline.Stats
	stop := pipeline.Time(&stats.Seconds.Parse)
	file, _, err := readMIR(cmd, input)
	if stop(); err != nil {
		return err
	}
	pieces, err := pipeline.Run(target, file, o.Options, &stats)
	if err != nil {
		return err
	}
	stop = pipeline.Time(&stats.Seconds.Print)
	err = writeOutput(cmd, o.output, pieces...)
	if stop(); err != nil || o.stats == "" {
		return err
	}
	return writeJSON(cmd, o.stats, stats)
}
