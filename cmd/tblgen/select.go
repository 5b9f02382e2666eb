package main

import (
	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/selector"
)

type selectFlags struct {
	selection
	stopAfter, stats, output string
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
	o.addFlags(cmd)
	flags.StringVar(&o.stopAfter, "stop-after", "select", "the last `stage` to run: regbank or select")
	flags.StringVar(&o.stats, "stats", "", "write counts, times and the rules that fired to this `file`, as JSON")
	o.addJobsFlag(cmd)
	flags.StringVarP(&o.output, "output", "o", "", "the `file` to write")
	complete(cmd, "stop-after", cobra.FixedCompletions([]string{"regbank", "select"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// resolve checks the flags, and returns the target. The program is nil for a built-in one.
func (o *selectFlags) resolve(cmd *cobra.Command) (*globalisel.Target, *selector.Program, error) {
	if o.stopAfter != "regbank" && o.stopAfter != "select" {
		return nil, nil, usagef("--stop-after is regbank or select, not %q", o.stopAfter)
	}
	if err := o.checkJobs(cmd); err != nil {
		return nil, nil, err
	}
	o.OnlyMap = o.stopAfter == "regbank"
	return o.runnable(cmd)
}

func (o *selectFlags) run(cmd *cobra.Command, input string) error {
	target, p, err := o.resolve(cmd)
	if err != nil {
		return err
	}
	var stats pipeline.Stats
	stop := pipeline.Time(&stats.Seconds.Parse)
	file, _, err := readMIR(cmd, input)
	if stop(); err != nil {
		return err
	}
	o.Explain = nearestRules(o.Options, file, func() (*selector.Program, error) {
		if p == nil { // a generated package does not know why its rules fail
			return builtinPrograms[o.target]()
		}
		return p, nil
	})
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
