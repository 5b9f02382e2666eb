package main

import (
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td/tablegen"
)

func importCommand() *cobra.Command {
	var reading tablegen.Options
	o := importer.Options{Builtin: targets.Sources}
	cmd := &cobra.Command{
		Use:   "import FILE.td -o FOLDER",
		Short: "Turn an LLVM target into a tblgen target",
		Long: `Write the registers, features, instructions and patterns of an LLVM target into a folder, as TOML that passes check.
The folder's mapping.toml says what the target's C++ parts mean, and left-out.txt lists each pattern that became no rule.
Importing again rewrites only imported/ and left-out.txt. Flags take one dash or two, as LLVM's do.`,
		Example: "  tblgen import -I llvm/include llvm/lib/Target/X86/X86.td -o myx86",
		Args:    takes(1, 1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			if isStandard(o.Dir) {
				return usagef("give the folder to write, as -o FOLDER")
			}
			if mayTuneHeap() { // most of what an import allocates lives to its end
				defer debug.SetGCPercent(debug.SetGCPercent(250))
			}
			if own := filepath.Dir(args[0]); !slices.Contains(reading.IncludeDirs, own) {
				reading.IncludeDirs = append(reading.IncludeDirs, own)
			}
			records, err := loadRecords(cmd, args[0], reading)
			if err != nil {
				return err
			}
			o.Source, o.Roots = inputName(args[0]), reading.IncludeDirs
			result, err := importer.Import(records, o)
			if err != nil {
				return cannot("write", err)
			}
			if result.Warnings.Len() > 0 {
				printError(cmd, &result.Warnings)
			}
			return writeOutput(cmd, "", importSummary(o.Dir, result)...)
		}),
	}
	addTablegenFlags(cmd, &reading)
	addFolderFlag(cmd, &o.Dir)
	cmd.Flags().StringVar(&o.Mapping, "mapping", "", "read this `file` in the place of the folder's mapping.toml")
	complete(cmd, "mapping", cobra.FixedCompletions([]string{"toml"}, cobra.ShellCompDirectiveFilterFileExt))
	return cmd
}

func importSummary(dir string, r *importer.Result) []string {
	lines := []string{fmt.Sprintf("imported %d of %s, and %s\n", r.Imported, diag.Count(r.Patterns, "pattern"), diag.Count(r.Instructions, "instruction"))}
	if len(r.Started) > 0 {
		lines = append(lines, fmt.Sprintf("yours to edit in %s: %s\n", dir, diag.And(r.Started, "and")))
	}
	if r.Imported < r.Patterns {
		lines = append(lines, filepath.Join(dir, importer.ReportFile)+": "+r.Headline+"\n")
	}
	return append(lines, builtinNote(dir))
}
