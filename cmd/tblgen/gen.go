package main

import (
	"cmp"
	"go/token"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/internal/tooling"
)

func genCommand() *cobra.Command {
	var dir, pkg string
	cmd := &cobra.Command{
		Use:               "gen TARGET",
		Short:             "Write a target's selector as a Go package",
		Long:              "Write a target's selector as a Go package: to selector_gen.go in the folder that -o names, or to standard output.",
		Example:           "  tblgen gen ./mytarget -o internal/mytarget\n  tblgen gen x86 -o amd64 --package amd64",
		Args:              takes(1, 1),
		ValidArgsFunction: completeTarget,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			if pkg != "" && (!token.IsIdentifier(pkg) || pkg == "_") {
				return usagef("%q cannot be the name of a Go package", pkg)
			}
			t, err := loadTarget(cmd, args[0])
			if t == nil {
				return err
			}
			p, found := tooling.CheckOwn(t)
			if p == nil {
				return found
			} else if found.Len() > 0 {
				printError(cmd, found)
			}
			if pkg = cmp.Or(pkg, p.PackageName()); !isStandard(dir) {
				return cannot("write", p.WritePackage(dir, pkg))
			}
			src, err := p.Go(pkg)
			if err != nil {
				return err
			}
			return writeOutput(cmd, "", string(src))
		}),
	}
	addFolderFlag(cmd, &dir)
	cmd.Flags().StringVar(&pkg, "package", "", "the package's `name`; by default, the target's")
	return cmd
}
