package main

import "github.com/spf13/cobra"

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "check TARGET|FILE",
		Short:             "Report the errors and warnings in a target",
		Example:           "  tblgen check x86\n  tblgen check ./mytarget\n  tblgen check combines.toml",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeTarget,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			p, err := compileTarget(cmd, args[0])
			if err != nil {
				return err
			}
			return writeOutput(cmd, "", p.Summary(), "\n")
		}),
	}
}
