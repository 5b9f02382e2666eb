package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tblgen/tblgen/td/tablegen"
)

// recordsOutput says what the records command writes, and where.
type recordsOutput struct {
	backEnd      func(*tablegen.Records, io.Writer) error
	file         string
	dependencies string
	ifChanged    bool
}

func recordsCommand() *cobra.Command {
	var options tablegen.Options
	out := recordsOutput{backEnd: (*tablegen.Records).WriteText}
	cmd := &cobra.Command{
		Use:   "records [FILE.td]",
		Short: "Evaluate a TableGen file, and print what llvm-tblgen prints",
		Long: `Evaluate a TableGen file, or standard input, and print its classes and records as llvm-tblgen does.
Flags take one dash or two.`,
		Example: "  tblgen records -I llvm/include -I llvm/lib/Target/X86 llvm/lib/Target/X86/X86.td\n  tblgen records --dump-json -DDEBUG Toy.td -o toy.json",
		Args:    takes(0, 1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			if out.dependencies != "" && isStandard(out.file) {
				return usagef("-d needs -o, which names the file that depends on the includes")
			}
			records, err := loadRecords(cmd, append(args, "-")[0], options)
			if err != nil {
				return err
			}
			return out.write(cmd, records)
		}),
	}
	addTablegenFlags(cmd, &options)
	flags := cmd.Flags()
	backEnd := func(name, usage string, write func(*tablegen.Records, io.Writer) error) {
		flags.BoolFunc(name, usage, func(value string) error {
			if value != "true" {
				return errors.New("takes no value")
			}
			out.backEnd = write
			return nil
		})
	}
	backEnd("print-records", "print the classes and records as text, which is the default", (*tablegen.Records).WriteText)
	backEnd("dump-json", "print the records as JSON", (*tablegen.Records).WriteJSON)
	backEnd("null-backend", "print nothing: only evaluate the file", func(*tablegen.Records, io.Writer) error { return nil })
	addOutputFlag(cmd, &out.file)
	flags.StringVarP(&out.dependencies, "depfile", "d", "", "write a make rule, by which the output depends on the included files, to this `file`")
	flags.BoolVar(&out.ifChanged, "write-if-changed", false, "leave the output file untouched if it would not change")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if e, ok := errors.AsType[*pflag.NotExistError](err); ok && strings.HasPrefix(e.GetSpecifiedName(), "gen-") {
			return fmt.Errorf("%w; LLVM's C++ back ends are not here, but tblgen import reads a target", explainFlag(cmd, err))
		}
		return explainFlag(cmd, err)
	})
	return cmd
}

func (o *recordsOutput) write(cmd *cobra.Command, records *tablegen.Records) error {
	if o.dependencies != "" {
		rule := strings.Join(append([]string{o.file + ":"}, records.Included()...), " ")
		if err := writeOutput(cmd, o.dependencies, rule, "\n"); err != nil {
			return err
		}
	}
	write := func(w io.Writer) error { return o.backEnd(records, w) }
	if o.ifChanged && !isStandard(o.file) && holds(o.file, write) {
		return nil
	}
	return writeTo(cmd, o.file, write)
}

// holds reports whether a regular file has just what a function writes. It keeps neither in memory.
func holds(path string, write func(io.Writer) error) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // it was only read
	if write(&comparer{old: f}) != nil {
		return false
	}
	n, _ := f.Read(make([]byte, 1))
	return n == 0
}

// comparer is a writer that fails at the first difference from what it reads.
type comparer struct {
	old    io.Reader
	buffer []byte
}

func (c *comparer) Write(p []byte) (int, error) {
	c.buffer = slices.Grow(c.buffer[:0], len(p))[:len(p)]
	if _, err := io.ReadFull(c.old, c.buffer); err != nil || !bytes.Equal(c.buffer, p) {
		return 0, errors.New("the file differs")
	}
	return len(p), nil
}
