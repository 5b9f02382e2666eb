package main

// Every error goes to standard error in one of two shapes: "file:line:col: message", or "tblgen: message" if it has no place.

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tblgen/tblgen/internal/diag"
)

func addColourFlag(root *cobra.Command) {
	when := choice{new("auto"), []string{"auto", "always", "never"}}
	root.PersistentFlags().Var(when, "color", "`when` to colour errors and warnings: always, never, or auto for on a terminal")
	complete(root, "color", cobra.FixedCompletions(when.words, cobra.ShellCompDirectiveNoFileComp))
}

func isTerminal(w io.Writer) bool {
	file, _ := w.(*os.File)
	return file != nil && term.IsTerminal(int(file.Fd()))
}

// printError writes errors or warnings to standard error.
func printError(cmd *cobra.Command, err error) {
	when := cmd.Root().PersistentFlags().Lookup("color").Value.String()
	terminal := isTerminal(cmd.ErrOrStderr()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	cmd.PrintErrln(diag.Render(err, "tblgen", when == "always" || when == "auto" && terminal))
}

// cannot puts the system's error about a file in the words of our other messages. It leaves any other as it is.
func cannot(verb string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Error() == err.Error() {
		return fmt.Errorf("cannot %s %s: %w", verb, e.Path, e.Err)
	}
	return err
}
