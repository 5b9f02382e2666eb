package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/td"
)

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return fmt.Sprintf("%s, target format %d, table version %d", release, td.Format, table.Version)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version of tblgen and of its formats",
		Args:  takes(0, 0),
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			return writeOutput(cmd, "", "tblgen version ", version(), "\n")
		}),
	}
}
