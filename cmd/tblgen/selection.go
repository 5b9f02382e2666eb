package main

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

// selection holds the flags of every command that selects instructions.
type selection struct {
	pipeline.Options
	target, regbank, stopAfter string
}

// addFlags adds the flags of the commands that map banks and select.
func (o *selection) addFlags(cmd *cobra.Command) {
	o.addTargetFlags(cmd)
	o.addBankFlag(cmd)
}

func (o *selection) addBankFlag(cmd *cobra.Command) {
	o.regbank = "greedy"
	addChoice(cmd, &o.regbank, "regbank", "the `mode` of bank mapping: fast or greedy", "fast", "greedy")
}

func (o *selection) addStopFlag(cmd *cobra.Command) {
	o.stopAfter = "select"
	addChoice(cmd, &o.stopAfter, "stop-after", "the last `stage` to run: regbank or select", "regbank", "select")
}

func (o *selection) addTargetFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.target, "target", "", "a built-in `target`, a folder that holds target.toml, or a TOML file")
	addCPUFlags(cmd.Flags(), &o.CPU, &o.Features)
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

// check makes sure that the flags fit a machine, and sets the options that follow from them.
func (o *selection) check(m *mir.Machine) error {
	if o.Mode, o.OnlyMap = globalisel.Greedy, o.stopAfter == "regbank"; o.regbank == "fast" {
		o.Mode = globalisel.Fast
	}
	if len(m.Banks) < 2 && o.regbank != "" {
		return fmt.Errorf("%s has no register banks, so it cannot select; combines alone are for tblgen opt --rules", o.target)
	}
	_, err := featuresOf(m, o.CPU, o.Features)
	return err
}

// featuresOf returns what --cpu and --features say.
func featuresOf(m *mir.Machine, cpu, list string) (mir.FeatureSet, error) {
	features, err := m.CPU(cpu)
	if err == nil || cpu == "" {
		err = m.Apply(&features, list)
	}
	if err != nil {
		return features, usageError{err}
	}
	return features, nil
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
	if o.target == "" {
		return nil, usagef("%s needs --target, with a built-in name such as x86, or a folder that holds %s", cmd.Name(), td.RootFile)
	}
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
