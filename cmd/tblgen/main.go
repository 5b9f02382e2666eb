// Command tblgen checks target descriptions, generates selectors from them, and runs those on MIR.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// The exit statuses.
const (
	exitInput = 1 // the input is at fault
	exitUsage = 2 // the command line is

	exitInterrupted = 130 // as a shell gives it for Ctrl-C
)

// failure is an error that a command met after its command line was accepted.
type failure struct{ error }

// usageError is a fault in the command line that shows only once a command runs.
type usageError struct{ error }

// errQuiet ends a command with exitInput and no message.
var errQuiet = errors.New("")

// errInterrupted ends a command that was stopped by a signal, and has cleaned up.
var errInterrupted = errors.New("interrupted")

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func rootCommand(stdout io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "tblgen",
		Short: "Generate and run instruction selectors from a target described in TOML",
		Long: `tblgen turns a target described in TOML into one match table, which maps register banks and selects
instructions for LLVM's generic MIR. With that table, it also compiles LLVM IR to object files.

A target is a built-in name (x86, riscv64) or a folder that holds target.toml. A file named - is standard input.
The exit status is 0 if all is well, 1 if the input is at fault, and 2 if the command line is.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(stdout)
	root.AddCommand(checkCommand(), verifyCommand(), genCommand(), selectCommand(), explainCommand(), coverageCommand(), testCommand(),
		optCommand(), compileCommand(), evalCommand(), matchCommand(), dumpCommand(), docsCommand(), schemaCommand(), initCommand(),
		recordsCommand(), importCommand(), versionCommand())
	addColourFlag(root)
	root.SetFlagErrorFunc(explainFlag)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() { // cobra's own would take any word, and succeed
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			cmd.RunE = func(*cobra.Command, []string) error { return usagef("name the shell: bash, fish, powershell or zsh") }
		}
	}
	return root
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand(stdout)
	root.SetArgs(respell(root, args))
	root.SetIn(stdin)
	root.SetErr(stderr)
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if f, ok := errors.AsType[failure](err); !ok {
		_, _ = fmt.Fprintf(stderr, "tblgen: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	} else if !errors.Is(f.error, errQuiet) {
		printError(cmd, f.error)
		if errors.Is(f.error, errInterrupted) {
			return exitInterrupted
		}
	}
	return exitInput
}

// action makes the errors of a command's work count against its input, unless they are usage errors.
func action(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := work(cmd, args)
		if _, usage := errors.AsType[usageError](err); err == nil || usage {
			return err
		}
		return failure{err}
	}
}

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }
