package main

import (
	"cmp"
	"runtime"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
)

// selection holds the flags of every command that selects instructions.
type selection struct {
	pipeline.Options
	target, regbank string
}

func (o *selection) addCPUFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.CPU, "cpu", "", "select for this `CPU`, whatever each function's attributes say")
	flags.StringVar(&o.Features, "features", "", "add and remove features, as in the `list` +bmi,-avx")
}

func (o *selection) addBankFlag(flags *pflag.FlagSet) {
	flags.StringVar(&o.regbank, "regbank", "greedy", "the `mode` of bank mapping: fast or greedy")
}

func (o *selection) addJobsFlag(cmd *cobra.Command) {
	cmd.Flags().IntVarP(&o.Jobs, "jobs", "j", 0, "how many functions to work on at once (default: one for each core)")
}

func (o *selection) checkJobs(cmd *cobra.Command) error {
	if cmd.Flags().Changed("jobs") && o.Jobs < 1 {
		return usagef("-j must be at least 1")
	}
	o.Jobs = cmp.Or(o.Jobs, runtime.GOMAXPROCS(0))
	return nil
}

func (o *selection) addFlags(cmd *cobra.Command) {
	o.addTargetFlags(cmd)
	o.addBankFlag(cmd.Flags())
	complete(cmd, "regbank", cobra.FixedCompletions([]string{"fast", "greedy"}, cobra.ShellCompDirectiveNoFileComp))
}

func (o *selection) addTargetFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.target, "target", "", "a built-in `target`, a folder that holds target.toml, or a TOML file")
	o.addCPUFlags(cmd.Flags())
	cobra.CheckErr(cmd.MarkFlagRequired("target"))
	complete(cmd, "target", completeTarget)
	complete(cmd, "cpu", func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
		if t := builtinTargets[o.target]; t != nil {
			for _, cpu := range t.Machine().CPUs {
				names = append(names, cpu.Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
}

// check makes sure that the flags fit a machine, and sets the mode.
func (o *selection) check(m *mir.Machine) error {
	var known bool
	if o.Mode, known = map[string]globalisel.Mode{"fast": globalisel.Fast, "greedy": globalisel.Greedy}[o.regbank]; !known {
		return usagef("--regbank is fast or greedy, not %q", o.regbank)
	}
	features, err := m.CPU(o.CPU)
	if err == nil || o.CPU == "" {
		err = m.Apply(&features, o.Features)
	}
	if err != nil {
		return usageError{err}
	}
	return nil
}

// runnable returns the target, and checks the flags. The program is nil for a built-in one, which is not compiled.
func (o *selection) runnable(cmd *cobra.Command) (*globalisel.Target, *selector.Program, error) {
	if target := builtinTargets[o.target]; target != nil {
		return target, nil, o.check(target.Machine())
	}
	p, err := o.program(cmd)
	if err != nil {
		return nil, nil, err
	}
	return p.Target(), p, nil
}

// program compiles the target's description, even that of a built-in one, and checks the flags.
func (o *selection) program(cmd *cobra.Command) (*selector.Program, error) {
	p, err := compileTarget(cmd, o.target)
	if err != nil {
		return nil, err
	}
	return p, o.check(p.Target().Machine())
}

// nearestRules returns a function that selects a function again, to add the nearest rules to its error. It
// asks for the program only when that is first needed.
func nearestRules(o pipeline.Options, file *mirtext.File, program func() (*selector.Program, error)) func(int, error) error {
	program = sync.OnceValues(program)
	return func(n int, plain error) error {
		var f mir.Function
		p, err := program()
		if err == nil {
			_, err = o.Read(new(mirtext.Editor), file, n, p.Target().Machine(), &f)
		}
		if err != nil {
			return plain
		}
		return cmp.Or(tooling.Of(p).NewExplainer(o.Mode).Select(file, &f), plain)
	}
}
