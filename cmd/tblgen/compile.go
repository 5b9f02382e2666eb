package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/diag"
)

var forms = map[string]compile.Form{"obj": compile.Object, "asm": compile.Assembly, "mir": compile.MIR}

type compileFlags struct {
	selection
	emit, output string
	stages       []string
	verify       bool
}

func compileCommand() *cobra.Command {
	o := compileFlags{emit: "obj"}
	cmd := &cobra.Command{
		Use:   "compile --target TARGET IN.ll",
		Short: "Compile LLVM IR to an object file",
		Long: `Compile the LLVM IR that clang writes for C to a position-independent ELF object, with no LLVM.
Nothing is written unless every function compiles.`,
		Example: `  clang -O2 -S -emit-llvm in.c -o in.ll
  tblgen compile --target x86 in.ll -o in.o
  tblgen compile --target x86 --cpu x86-64-v3 --emit asm in.ll
  tblgen compile --target riscv64 --emit mir --after select,allocate in.ll`,
		Args: takes(1, 1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return []string{"ll"}, cobra.ShellCompDirectiveFilterFileExt
		},
		RunE: action(func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) }),
	}
	flags := cmd.Flags()
	o.addTargetFlags(cmd)
	addChoice(cmd, &o.emit, "emit", "the `form` to write: obj, asm or mir", "obj", "asm", "mir")
	flags.StringSliceVar(&o.stages, "after", nil, "show MIR only after these `stages`: "+strings.Join(compile.Stages(), ", "))
	flags.BoolVar(&o.verify, "verify", false, "check each function after each stage, and the allocation of its registers")
	addJobsFlag(cmd, &o.Jobs)
	addOutputFlag(cmd, &o.output)
	complete(cmd, "after", cobra.FixedCompletions(compile.Stages(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *compileFlags) options(cmd *cobra.Command) (compile.Options, error) {
	form := forms[o.emit]
	switch {
	case len(o.stages) > 0 && form != compile.MIR:
		return compile.Options{}, usagef("--after goes with --emit mir")
	case form == compile.Object && isStandard(o.output) && isTerminal(cmd.OutOrStdout()):
		return compile.Options{}, usagef("an object file is not for a terminal; name a file with -o, or try --emit asm")
	}
	for _, stage := range o.stages {
		if !slices.Contains(compile.Stages(), stage) {
			return compile.Options{}, usagef("there is no stage %q; the stages are %s", stage, diag.And(compile.Stages(), "and"))
		}
	}
	return compile.Options{Form: form, CPU: o.CPU, Features: o.Features, Jobs: o.Jobs, Stages: o.stages, Verify: o.verify}, nil
}

func (o *compileFlags) run(cmd *cobra.Command, input string) error {
	options, err := o.options(cmd)
	if err != nil {
		return err
	}
	skipEarlyCollections()
	target, _, err := o.runnable(cmd)
	if err != nil {
		return err
	}
	backend, err := backendOf(target.Machine())
	if err != nil {
		return err
	}
	text, name, err := readIR(cmd, input)
	if err != nil {
		return err
	}
	return writeTo(cmd, o.output, func(w io.Writer) error { return compile.IR(w, name, text, target, backend, options) })
}

// readIR is readInput, but maps a large file into memory.
func readIR(cmd *cobra.Command, name string) (string, string, error) {
	if info, err := os.Stat(name); name != "-" && err == nil && info.Mode().IsRegular() && info.Size() >= 1<<20 && info.Size() <= mirtext.MaxSize {
		if text := mapped(name, int(info.Size())); text != "" {
			return text, name, nil
		}
	}
	return readInput(cmd, name)
}

func backendOf(m *mir.Machine) (codegen.Backend, error) {
	if build := backends[m.Backend]; build != nil {
		return build(m)
	}
	names := diag.And(slices.Sorted(maps.Keys(backends)), "or")
	if m.Backend == "" {
		return codegen.Backend{}, fmt.Errorf("target %s names no backend, so it can select but not compile; it can extend %s", m.Name, names)
	}
	return codegen.Backend{}, fmt.Errorf("target %s names the backend %q, but this command has only %s; a Go program can pass its own to package compile", m.Name, m.Backend, names)
}
