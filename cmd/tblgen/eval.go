package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/eval"
	"github.com/tblgen/tblgen/frontend/expr"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/exprcode"
	"github.com/tblgen/tblgen/internal/lower"
	"github.com/tblgen/tblgen/targets/combines"
	"github.com/tblgen/tblgen/targets/x86"
)

type evalFlags struct {
	env, emit, cpu, features, output string
	overflow, fallback, batch        bool
}

func evalCommand() *cobra.Command {
	var o evalFlags
	cmd := &cobra.Command{
		Use:   "eval [--env JSON] EXPR",
		Short: "Compile an expression to machine code, and run it",
		Long: `Compile an expression in expr's language to machine code, run it on a JSON object whose keys are its
identifiers, and print the result as JSON. Put -- before an expression that starts with a minus sign.
--cpu and --features go with --emit; code that runs uses this machine's features.`,
		Example: `  tblgen eval --env '{"price": 12.5, "count": 10}' 'price * count > 100'
  tblgen eval --env @order.json --emit asm 'price * count > 100'
  tblgen eval --env '{"x": 3}' -- '-x'`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              action(func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.env, "env", "{}", "the record, as a `JSON` object, or @FILE to read one")
	flags.BoolVar(&o.overflow, "overflow", false, "make integer overflow an error")
	flags.BoolVar(&o.fallback, "fallback", false, "run in expr's VM what cannot be compiled")
	addChoice(cmd, &o.emit, "emit", "write the x86-64 code in this `form`, asm or mir, and do not run it", "asm", "mir")
	addCPUFlags(flags, &o.cpu, &o.features)
	addOutputFlag(cmd, &o.output)
	flags.BoolVar(&o.batch, "batch", false, "with --emit, write the loop over many records")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown shorthand") {
			return fmt.Errorf("%w; put -- before an expression that starts with a minus sign", explainFlag(cmd, err))
		}
		return explainFlag(cmd, err)
	})
	return cmd
}

func (o *evalFlags) run(cmd *cobra.Command, source string) error {
	emits := o.emit != ""
	switch {
	case !emits && (o.cpu+o.features != "" || o.batch):
		return usagef("--cpu, --features and --batch go with --emit")
	case emits && o.fallback:
		return usagef("--fallback does not go with --emit, since the VM has no machine code to show")
	}
	env := &diag.File{Name: "--env", Text: o.env}
	if path, ok := strings.CutPrefix(o.env, "@"); ok {
		var err error
		if env.Text, env.Name, err = readInput(cmd, path); err != nil {
			return err
		}
		env.Text = strings.TrimPrefix(env.Text, "\ufeff")
	}
	record, err := recordOf(env)
	if err != nil {
		return err
	}
	if emits {
		return writeTo(cmd, o.output, func(w io.Writer) error { return o.list(w, source, record.Type()) })
	}
	var options []eval.Option
	if o.overflow {
		options = append(options, eval.TrackOverflow())
	}
	if o.fallback {
		options = append(options, eval.Fallback())
	}
	result, err := eval.Eval(source, record.Interface(), options...)
	if shown, ok := errors.AsType[*diag.Error](err); ok {
		if errors.Is(err, eval.ErrUnsupported) && !o.fallback && !o.overflow {
			return shown.Note("--fallback runs this in expr's VM")
		}
		return shown
	} else if err != nil {
		return err
	}
	return writeTo(cmd, o.output, func(w io.Writer) error { return writeResult(w, reflect.ValueOf(result)) })
}

// list needs no JIT, and does not depend on this machine's processor.
func (o *evalFlags) list(w io.Writer, source string, record reflect.Type) error {
	machine := x86.Target.Machine()
	backend, err := backendOf(machine)
	if err != nil {
		return err
	}
	module, f, err := o.build(machine, source, record)
	if err != nil {
		return err
	}
	var listing []byte
	pipeline := lower.New(x86.Target, backend, false, combines.Target)
	if err := pipeline.Run(f, func(stage string) { listing = lower.List(listing, f, stage) }); err != nil {
		return err
	}
	if o.emit == "mir" {
		_, err := w.Write(listing)
		return err
	}
	piece, err := pipeline.Assembler.Print(module, f)
	if err != nil {
		return err
	}
	return codegen.WriteAssembly(w, backend.Encoder, module, []*codegen.Piece{piece})
}

// build puts strings in the module, where code that runs has their addresses in this process.
func (o *evalFlags) build(machine *mir.Machine, source string, record reflect.Type) (*mir.Module, *mir.Function, error) {
	tree, err := expr.Parse(source, record)
	if err != nil {
		return nil, nil, err
	}
	if t := tree.Type(); !exprcode.Word(t) && t.Kind() != reflect.String {
		return nil, nil, diag.Errorf((&diag.File{Name: "expression", Text: source}).At(0), "machine code gives only a bool, a number or a string")
	}
	const name = "expression"
	module := &mir.Module{Globals: []mir.Global{{}, {Name: name, Kind: mir.Procedure, Defined: true}}}
	f, _, err := exprcode.Build(machine, tree, exprcode.Options{
		Name: name, Loop: o.batch, Stride: record.Size(), TrackOverflow: o.overflow,
		StringData: func(b *mir.Builder, text string) mir.Reg {
			id := len(module.Globals)
			g := mir.Global{
				Name: fmt.Sprint("string.", id), Kind: mir.Variable, Linkage: mir.Internal, Defined: true, Constant: true,
				Align: 1, Size: int64(len(text)), Data: []byte(text),
			}
			module.Globals = append(module.Globals, g)
			return b.Global(mir.Symbol{Name: "@" + g.Name, Flags: mir.DSOLocal, Global: mir.GlobalID(id)})
		},
	})
	if err != nil {
		return nil, nil, err
	}
	if f.Global = 1; o.cpu+o.features != "" {
		f.Features, err = featuresOf(machine, cmp.Or(o.cpu, machine.DefaultCPU), o.features)
	}
	return module, f, err
}
