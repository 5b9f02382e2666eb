package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tooling"
)

type explainFlags struct {
	selection
	function, output string
	all              bool
}

func explainCommand() *cobra.Command {
	var o explainFlags
	cmd := &cobra.Command{
		Use:   "explain --target TARGET IN.mir",
		Short: "Show which rule won for each instruction, which lost, and why",
		Long: `For each instruction, show the banks and mask sizes that it was given and what they cost, the rule that
won, and the first check that each better rule failed. Where no rule matches, show the nearest.`,
		Example:           "  tblgen explain --target x86 examples/sum.mir\n  tblgen explain --target ./mytarget --function main --all in.mir",
		Args:              takes(1, 1),
		ValidArgsFunction: completeMIR,
		RunE:              action(func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) }),
	}
	o.addFlags(cmd)
	cmd.Flags().StringVar(&o.function, "function", "", "explain only the function of this `name`")
	cmd.Flags().BoolVar(&o.all, "all", false, "list every better rule and alternative, even those for other types")
	addOutputFlag(cmd, &o.output)
	return cmd
}

func (o *explainFlags) run(cmd *cobra.Command, input string) error {
	p, err := o.program(cmd)
	if err != nil {
		return err
	}
	file, name, err := readMIR(cmd, input)
	if err != nil {
		return err
	}
	x := tooling.Of(p).NewExplainer(o.Mode)
	x.ShowAll(o.all)
	var editor mirtext.Editor
	var f mir.Function
	var pieces, names []string
	var errs []error
	for n := range file.Len() {
		header, err := editor.Open(file, n)
		if names = append(names, header.Name); err == nil && o.function != "" && header.Name != o.function {
			continue
		}
		skip, err := o.Read(&editor, file, n, p.Target().Machine(), &f)
		if err != nil {
			return err
		}
		text := "function " + diag.Printable(header.Name) + " passes through: it is marked failedISel or selected\n"
		if !skip {
			text, err = x.Explain(file, &f)
			errs = append(errs, file.Locate(err))
		}
		pieces = append(pieces, "\n", text)
	}
	if o.function != "" && len(pieces) == 0 {
		return usagef("%s has no function %q%s", name, o.function, diag.Suggest(o.function, slices.Values(names)))
	}
	return errors.Join(append(errs, writeOutput(cmd, o.output, pieces[min(1, len(pieces)):]...))...)
}
