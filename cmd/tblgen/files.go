package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/atomicfile"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/verify"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

// loadTarget loads the description of a built-in target, of a folder, or in a file.
func loadTarget(name string) (*td.Target, error) {
	putOffCollecting(256 << 20)
	if isBuiltin(name) {
		return td.LoadFS(targets.Sources, name)
	}
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(name, "./"+string(filepath.Separator)) {
		return nil, usagef("%q is neither a built-in target (%s) nor a folder or file%s", name,
			strings.Join(slices.Sorted(maps.Keys(builtinTargets)), ", "), diag.Suggest(name, maps.Keys(builtinTargets)))
	}
	return td.Load(name, targets.Sources)
}

// compileTarget loads and compiles a target. It warns of the rules that are left out of the table.
func compileTarget(cmd *cobra.Command, name string) (*selector.Program, error) {
	t, err := loadTarget(name)
	if t == nil {
		return nil, err
	}
	p, err := selector.Compile(t)
	if err != nil {
		return nil, err
	}
	var faults diag.List
	if cmd.Name() == "compile" { // no other command encodes
		checkEncodings(t, p.Target().Machine(), &faults)
	}
	if faults.Err() != nil {
		return nil, &faults
	} else if tooling.Of(p).Dropped().Len() > 0 {
		printError(cmd, tooling.Of(p).Dropped())
	}
	return p, nil
}

func completeTarget(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return slices.Sorted(maps.Keys(builtinTargets)), cobra.ShellCompDirectiveDefault
}

func completeMIR(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"mir"}, cobra.ShellCompDirectiveFilterFileExt
}

// complete registers the completion of a flag, which can fail only if the flag is misnamed.
func complete(cmd *cobra.Command, flag string, f cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, f))
}

// readMIR reads a .mir file, or standard input, and returns it with the name that messages use.
func readMIR(cmd *cobra.Command, name string) (*mirtext.File, string, error) {
	text, name, err := readInput(cmd, name)
	if err != nil {
		return nil, name, err
	}
	file, err := mirtext.Parse(name, text)
	return file, name, err
}

// readInput is readMIR for the text alone.
func readInput(cmd *cobra.Command, name string) (string, string, error) {
	var text bytes.Buffer
	in := cmd.InOrStdin()
	if name == "-" {
		name = "<stdin>"
	} else {
		f, err := os.Open(name)
		if err != nil {
			return "", name, err
		}
		defer f.Close() //nolint:errcheck // it was only read
		if info, err := f.Stat(); err == nil && info.Size() > mirtext.MaxSize {
			return "", name, fmt.Errorf("%s:1:1: the file is larger than %d MiB", name, mirtext.MaxSize>>20)
		} else if err == nil {
			text.Grow(int(info.Size()) + bytes.MinRead)
		}
		in = f
	}
	_, err := text.ReadFrom(io.LimitReader(in, mirtext.MaxSize+1))
	// A copy would take a thirtieth of the time to compile. The bytes can be a string since nothing else refers to them.
	return unsafe.String(unsafe.SliceData(text.Bytes()), text.Len()), name, err //nolint:gosec // see above
}

// writeOutput writes pieces of text to a file, or to standard output if the name is "" or "-".
func writeOutput(cmd *cobra.Command, name string, pieces ...string) error {
	return writeTo(cmd, name, func(w io.Writer) error {
		out := bufio.NewWriterSize(w, 1<<18)
		for _, p := range pieces {
			if _, err := out.WriteString(p); err != nil {
				return err
			}
		}
		return out.Flush()
	})
}

// writeTo is writeOutput for what a function writes.
func writeTo(cmd *cobra.Command, name string, write func(io.Writer) error) error {
	if name == "" || name == "-" {
		return write(cmd.OutOrStdout())
	}
	return atomicfile.Write(name, write)
}

// writeJSON is writeOutput for a value.
func writeJSON[T checkReport | coverageReport | pipeline.Stats | optStats | verify.Report | hardwareReports](cmd *cobra.Command, name string, value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return writeOutput(cmd, name, text.String())
}
