package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/trace"
	"github.com/tblgen/tblgen/td"
)

func matchCommand() *cobra.Command {
	var target, where, output string
	var foldable bool
	cmd := &cobra.Command{
		Use:   "match PATTERN IN.mir...",
		Short: "Find the instructions that match a pattern, like grep for MIR",
		Long: `Print "file:line: function: instruction" for each instruction that matches a pattern.
The exit status is 1 if there is none.`,
		Example: `  tblgen match '(mul $x, imm:$c)' --where 'isPow2(c)' in.mir
  tblgen match '(atomic_store $v, $p)' --where 'isReleaseOrStronger(root)' *.mir
  tblgen match --target x86 --foldable '(add $a, (load addr:$p))' in.mir`,
		Args:              takes(2, many),
		ValidArgsFunction: completeMIR,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			load := tooling.Prelude
			if target != "" {
				load = func() (*td.Target, error) { return loadTarget(cmd, target) }
			}
			t, err := load()
			if err != nil {
				return err
			}
			query, err := tooling.Query(t, args[0], where, foldable)
			if err != nil {
				return err
			}
			var lines []string
			var errs []error
			for _, name := range args[1:] {
				file, name, err := readMIR(cmd, name)
				if err == nil {
					lines, err = appendMatches(lines, query, file, name)
				}
				errs = append(errs, err)
			}
			if len(lines) > 0 || errors.Join(errs...) == nil {
				errs = append(errs, writeOutput(cmd, output, lines...))
			}
			if err := errors.Join(errs...); err != nil || len(lines) > 0 {
				return err
			}
			return errQuiet
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&target, "target", "", "use the fragments, classes and banks of this `target`")
	flags.StringVar(&where, "where", "", "a `condition` that each match must meet")
	flags.BoolVar(&foldable, "foldable", false, "match a load inside the pattern only where selection could fold it")
	addOutputFlag(cmd, &output)
	complete(cmd, "target", completeTarget)
	return cmd
}

func appendMatches(lines []string, query *globalisel.Target, file *mirtext.File, name string) ([]string, error) {
	var editor mirtext.Editor
	var f mir.Function
	s := globalisel.NewSelector(query)
	for i := range file.Len() {
		header, err := editor.Open(file, i)
		if err == nil {
			err = editor.Read(query.Machine(), &f)
		}
		if err != nil && header.Failed { // LLVM leaves such a function half made
			continue
		} else if err != nil {
			return lines, err
		}
		found, err := trace.Find(s, &f)
		if err != nil {
			return lines, err
		}
		for _, id := range found {
			line, text := file.Line(int(f.Instrs[id].Pos))
			lines = append(lines, fmt.Sprintf("%s:%d: %s: %s\n", name, line, f.Name, text))
		}
	}
	return lines, nil
}
