package main

import (
	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/internal/tooling"
)

func dumpCommand() *cobra.Command {
	var output string
	var listing bool
	cmd := &cobra.Command{
		Use:               "dump TARGET",
		Short:             "Print a target's records, or its match table",
		Example:           "  tblgen dump x86 | grep -A8 'instruction ADC32rr'\n  tblgen dump --table ./mytarget",
		Args:              takes(1, 1),
		ValidArgsFunction: completeTarget,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			p, err := compileTarget(cmd, args[0])
			if err != nil {
				return err
			}
			if listing {
				return writeOutput(cmd, output, string(tooling.Of(p).Listing()))
			}
			return writeOutput(cmd, output, string(tooling.Of(p).Records()))
		}),
	}
	cmd.Flags().BoolVar(&listing, "table", false, "print the match table, with comments, instead of the records")
	addOutputFlag(cmd, &output)
	return cmd
}
