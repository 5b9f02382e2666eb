package main

import (
	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/internal/starter"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init FOLDER",
		Short: "Write a tiny working target to start from",
		Long: `Write a tiny, commented, working target into a folder, with a test, a go:generate line and a schema for
editors. The target is named after the folder. No file is overwritten.`,
		Example:           "  tblgen init mytarget && tblgen test mytarget",
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			if isStandard(args[0]) {
				return usagef(`give the folder to write; "." is the current one`)
			}
			paths, err := starter.Write(args[0])
			var lines []string
			for _, path := range paths {
				lines = append(lines, "wrote "+path+"\n")
			}
			if err != nil {
				return cannot("write", err)
			}
			return writeOutput(cmd, "", append(lines, builtinNote(args[0]))...)
		}),
	}
}
