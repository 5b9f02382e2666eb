package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/td/tablegen"
)

// llvmSpelling is the annotation of a command whose flags take one dash or two, as those of LLVM's tools do.
const llvmSpelling = "llvm-spelling"

// addTablegenFlags gives a command llvm-tblgen's flags for reading a .td file, and LLVM's spelling of all its flags.
func addTablegenFlags(cmd *cobra.Command, o *tablegen.Options) {
	cmd.Annotations = map[string]string{llvmSpelling: "yes"}
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.IncludeDirs, "include-dir", "I", nil, "look for included files in this `folder` too; it can be repeated")
	flags.StringArrayVarP(&o.Defines, "define", "D", nil, "define a `macro` for #ifdef; it can be repeated")
	flags.BoolVar(&o.NoWarnOnUnusedTemplateArgs, "no-warn-on-unused-template-args", false, "do not warn of template arguments that are never used")
	complete(cmd, "include-dir", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"td"}, cobra.ShellCompDirectiveFilterFileExt)
}

// loadRecords evaluates a .td file, or standard input. Warnings and dumps go to standard error.
func loadRecords(cmd *cobra.Command, name string, o tablegen.Options) (*tablegen.Records, error) {
	if err := o.Validate(); err != nil {
		return nil, usageError{err}
	}
	putOffCollecting(128 << 20) // nearly all that evaluation allocates stays live
	o.Notes = cmd.ErrOrStderr()
	if name != "-" {
		records, err := tablegen.Load(name, o)
		return records, cannot("read", err)
	}
	text, name, err := readInput(cmd, name)
	if err != nil {
		return nil, err
	}
	return tablegen.Parse(name, text, o)
}

// respell turns LLVM's spellings of flags into ours, for the commands that take them.
func respell(root *cobra.Command, args []string) []string {
	cmd, _, err := root.Find(args)
	if err != nil || cmd.Annotations[llvmSpelling] == "" {
		return args
	}
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if len(args[i]) < 2 || args[i][0] != '-' {
			continue
		}
		text := strings.TrimPrefix(args[i][1:], "-")
		name, _, hasValue := strings.Cut(text, "=")
		flag := cmd.Flag(name)
		switch {
		case len(name) == 1 && name != "-":
			args[i], flag = "-"+text, cmd.Flags().ShorthandLookup(name)
		case text[0] == 'I' || text[0] == 'D': // only these two join their value, so a misspelt -dump-json is no -d
			args[i] = "-" + text
		default:
			args[i] = "--" + text
		}
		if flag != nil && flag.NoOptDefVal == "" && !hasValue {
			i++
		}
	}
	return args
}
