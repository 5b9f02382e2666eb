package main

import (
	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/selector"
)

type selectFlags struct {
	selection
	stats, output string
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
		Args:              takes(1, 1),
		ValidArgsFunction: completeMIR,
		RunE:              action(func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) }),
	}
	o.addFlags(cmd)
	o.addStopFlag(cmd)
	cmd.Flags().StringVar(&o.stats, "stats", "", "write counts, times and the rules that fired to this `file`, as JSON")
	addJobsFlag(cmd, &o.Jobs)
	addOutputFlag(cmd, &o.output)
	return cmd
}

func (o *selectFlags) run(cmd *cobra.Command, input string) error {
	target, p, err := o.runnable(cmd)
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
