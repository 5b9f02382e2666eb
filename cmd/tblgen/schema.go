package main

import (
	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/td"
)

func schemaCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a target file",
		Long: `Print the JSON Schema of a target file, with which TOML editors complete and validate one.
Start each file with the line "#:schema ./tblgen.schema.json" to use it.`,
		Example: "  tblgen schema -o mytarget/tblgen.schema.json",
		Args:    takes(0, 0),
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			text, err := td.Schema()
			if err != nil {
				return err
			}
			return writeOutput(cmd, output, string(text))
		}),
	}
	addOutputFlag(cmd, &output)
	return cmd
}
