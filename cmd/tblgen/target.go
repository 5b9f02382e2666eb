package main

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

const descriptionBallast = 256 << 20

func loadBuiltin(name string) (*td.Target, error) {
	putOffCollecting(descriptionBallast)
	return td.LoadFS(targets.Sources, name)
}

// loadTarget loads the description of a built-in target, of a folder, in a file or on standard input.
func loadTarget(cmd *cobra.Command, name string) (*td.Target, error) {
	if isBuiltin(name) {
		return loadBuiltin(name)
	}
	putOffCollecting(descriptionBallast)
	if name == "-" {
		text, name, err := readInput(cmd, name)
		if err != nil {
			return nil, err
		}
		return td.LoadFS(fstest.MapFS{name: {Data: []byte(text)}}, name, targets.Sources)
	}
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(name, "./"+string(filepath.Separator)) {
		return nil, usagef("%q is neither a built-in target (%s) nor a folder or file%s", name,
			strings.Join(builtinNames, ", "), diag.Suggest(name, slices.Values(builtinNames)))
	}
	return td.Load(name, targets.Sources)
}

// compileTarget loads and compiles a target. It warns of the rules that are left out of the table.
func compileTarget(cmd *cobra.Command, name string) (*selector.Program, error) {
	t, err := loadTarget(cmd, name)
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

// builtinNote tells how to name a new folder that a built-in name hides, or is "".
func builtinNote(folder string) string {
	if !isBuiltin(folder) {
		return ""
	}
	return "name this target ./" + folder + ", since " + folder + " alone is the built-in one\n"
}
