package main

// A flag that several commands take is defined once, here or in selection.go, so that it means the same in all.

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tblgen/tblgen/internal/diag"
)

// choice is a flag that takes one of some words.
type choice struct {
	value *string
	words []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "word" }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("is %s, not %q", diag.And(c.words, "or"), word)
	}
	*c.value = word
	return nil
}

// addChoice adds a flag whose default is what value holds.
func addChoice(cmd *cobra.Command, value *string, name, usage string, words ...string) {
	cmd.Flags().Var(choice{value, words}, name, usage)
	complete(cmd, name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func addOutputFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVarP(name, "output", "o", "", "the `file` to write")
}

func addFolderFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVarP(name, "output", "o", "", "the `folder` to write to")
	complete(cmd, "output", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
}

func addJobsFlag(cmd *cobra.Command, jobs *int) {
	*jobs = runtime.GOMAXPROCS(0)
	cmd.Flags().FuncP("jobs", "j", "the `number` of threads; by default, one for each core", func(text string) (err error) {
		if *jobs, err = strconv.Atoi(text); err != nil || *jobs < 1 {
			return fmt.Errorf("is a number from 1 on, not %q", text)
		}
		return nil
	})
}

// addCPUFlags adds --cpu and --features. The lists of several --features are joined.
func addCPUFlags(flags *pflag.FlagSet, cpu, features *string) {
	flags.StringVar(cpu, "cpu", "", "use the features of this `CPU`, whatever a function's attributes say")
	flags.Func("features", "add and remove features, as in the `list` +bmi,-avx; it can be repeated", func(list string) error {
		*features = strings.TrimPrefix(*features+","+list, ",")
		return nil
	})
}

// many is the most arguments of a command that takes any number.
const many = math.MaxInt

// takes checks the number of a command's arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; write %s", usage)
		case len(args) > most:
			return fmt.Errorf("%q is one argument too many; write %s", args[most], usage)
		}
		return nil
	}
}

// explainFlag puts a fault in a flag in the words of our other messages.
func explainFlag(cmd *cobra.Command, err error) error {
	if e, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		flag := e.GetFlag()
		if what, ok := flagTypes[flag.Value.Type()]; ok {
			return fmt.Errorf("--%s is %s, not %q", flag.Name, what, e.GetValue())
		}
		return fmt.Errorf("--%s %w", flag.Name, e.Unwrap())
	}
	e, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	typed := "--" + e.GetSpecifiedName()
	if e.GetSpecifiedShortnames() != "" {
		typed = "-" + e.GetSpecifiedShortnames()
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			names = append(names, "--"+f.Name)
		}
	})
	return fmt.Errorf("%s has no flag %s%s", cmd.Name(), typed, diag.Suggest(typed, slices.Values(names)))
}

// flagTypes describes the values that pflag parses itself.
var flagTypes = map[string]string{
	"bool": "true or false", "int": "an integer", "float64": "a number", "duration": "a time such as 30s or 2m", "stringSlice": "a list with commas",
}

// complete registers the completion of a flag, which can fail only if the flag is misnamed.
func complete(cmd *cobra.Command, flag string, f cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, f))
}

func completeMIR(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"mir"}, cobra.ShellCompDirectiveFilterFileExt
}
