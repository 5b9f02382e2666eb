package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets/combines"
)

var optPasses = map[string]pipeline.Pass{"combine": (*globalisel.Optimizer).Combine, "sccp": (*globalisel.Optimizer).Propagate}

type optFlags struct {
	selection
	passes               []string
	rules, stats, output string
}

type optStats struct {
	Combines map[string]int `json:"combines"`
}

func optCommand() *cobra.Command {
	var o optFlags
	cmd := &cobra.Command{
		Use:   "opt IN.mir",
		Short: "Rewrite generic MIR by algebraic rules, and propagate constants",
		Long: `Rewrite generic MIR that is not yet legalized. The pass combine applies algebraic rules until none matches, and sccp
propagates constants and copies, folds branches and removes dead code. A function that has banks passes through.`,
		Example: `  llc -global-isel -global-isel-abort=2 -stop-after=irtranslator in.ll -o in.mir
  tblgen opt in.mir -o out.mir
  tblgen opt --target x86 --cpu x86-64-v3 --passes sccp,combine in.mir
  tblgen opt --passes combine --rules mine.toml in.mir`,
		Args:              takes(1, 1),
		ValidArgsFunction: completeMIR,
		RunE:              action(func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) }),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&o.passes, "passes", []string{"combine", "sccp"}, "the `list` of passes to run, in order")
	flags.StringVar(&o.rules, "rules", "", "use the combines in this `file` or folder in the place of the built-in ones")
	flags.StringVar(&o.target, "target", "", "also use the combines of this `target`, and the rarer opcodes that it selects")
	addCPUFlags(flags, &o.CPU, &o.Features)
	addJobsFlag(cmd, &o.Jobs)
	flags.StringVar(&o.stats, "stats", "", "write how often each combine fired to this `file`, as JSON")
	addOutputFlag(cmd, &o.output)
	complete(cmd, "target", completeTarget)
	complete(cmd, "passes", cobra.FixedCompletions(slices.Sorted(maps.Keys(optPasses)), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// library returns the combines that are not the target's, and whether they hold the built-in ones.
func (o *optFlags) library(cmd *cobra.Command) (rules *globalisel.Target, builtin bool, err error) {
	if o.rules == "" {
		return combines.Target, true, nil
	}
	t, err := loadTarget(cmd, o.rules)
	if t == nil {
		return nil, false, err
	}
	p, err := selector.Compile(t)
	if err != nil {
		return nil, false, err
	}
	if m := model.Of(t).Machine; len(m.Generic)+len(m.Features) > 0 {
		return nil, false, usagef("%s has opcodes or features of its own, so give it as --target", o.rules)
	}
	if tooling.Of(p).Dropped().Len() > 0 {
		printError(cmd, tooling.Of(p).Dropped())
	}
	waiting := tooling.Of(p).NeedTarget()
	for _, r := range model.Of(t).Combines {
		if builtin = builtin || r.Inherited; !r.Inherited && o.target == "" && slices.Contains(waiting, r.Name) {
			printError(cmd, diag.Warningf("unused", r.Pos, "%s brings in an opcode that not every target has, so it fires only with --target", r.Name))
		}
	}
	return p.Target(), builtin, nil
}

func (o *optFlags) run(cmd *cobra.Command, input string) error {
	var passes []pipeline.Pass
	for _, name := range o.passes {
		if passes = append(passes, optPasses[name]); optPasses[name] == nil {
			return usagef("the passes are combine and sccp, not %q%s", name, diag.Suggest(name, maps.Keys(optPasses)))
		}
	}
	if o.target == "" && o.CPU+o.Features != "" {
		return usagef("--cpu and --features need --target")
	}
	library, builtin, err := o.library(cmd)
	if err != nil {
		return err
	}
	var target *globalisel.Target
	rules, machine := []*globalisel.Target{library}, combines.Target.Machine()
	if o.target != "" {
		if target, _, err = o.runnable(cmd); err != nil {
			return err
		}
		rules, machine = []*globalisel.Target{target, library}, target.Machine()
	}
	file, _, err := readMIR(cmd, input)
	if err != nil {
		return err
	}
	pieces, fired, err := o.Optimize(machine, file, func() *globalisel.Optimizer {
		optimizer := globalisel.NewOptimizer(target, rules...)
		optimizer.FoldConstants = builtin
		return optimizer
	}, passes...)
	if err == nil {
		err = writeOutput(cmd, o.output, pieces...)
	}
	if err != nil || o.stats == "" {
		return err
	}
	return writeJSON(cmd, o.stats, optStats{fired})
}
