package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tblgen/tblgen/internal/diag"
)

// choice is a flag that takes one of some words.
type choice struct {
	value string
	words []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "when" }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("it is %s", diag.And(c.words, "or"))
	}
	c.value = word
	return nil
}

func addColourFlag(root *cobra.Command) {
	when := &choice{"auto", []string{"auto", "always", "never"}}
	root.PersistentFlags().Var(when, "color", "colour errors and warnings: always, never, or auto for on a terminal")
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
	if when == "always" || when == "auto" && terminal {
		cmd.PrintErrln(diag.Coloured(err))
	} else {
		cmd.PrintErrln(err)
	}
}
