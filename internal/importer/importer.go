// Package importer turns an LLVM target into the folder of a tblgen target.
//
// What it writes passes the checker, and accounts for every pattern: as a rule, or with a reason in the report. It writes
// nothing unless all is well, and never changes a file that the author wrote. The same input gives the same bytes, wherever it lies.
package importer

import (
	"errors"
	"io/fs"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/importer/rules"
	"github.com/tblgen/tblgen/td/tablegen"
)

// Options say where an import reads and writes.
type Options struct {
	Source  string   // the .td file, for errors that are about all of it
	Dir     string   // the target's folder
	Mapping string   // a mapping file to read in the place of the folder's, or ""
	Roots   []string // the folders in which .td files were looked for; positions are given from there
	Builtin fs.FS    // the built-in targets, with the mappings that are shipped; usually targets.Sources
}

// Result is what an import has done.
type Result struct {
	Patterns, Imported int
	Instructions       int
	Headline           string   // the first line of the report
	Started            []string // the author's files that were not there before
	Warnings           diag.List
}

// job is one import.
type job struct {
	Options
	*Result
	records *tablegen.Records
	folder  *folder

	mapping     *mapping.Mapping
	mappingFile *diag.File
	shipped     *shipped // or nil

	machine *machine.Target
	rules   *rules.Target
	files   map[string]*file  // those under imported/
	sources map[string]string // the short name of each .td file
}

// Import writes the target that the records describe, or brings an earlier import of it up to date.
func Import(records *tablegen.Records, o Options) (*Result, error) {
	j := &job{Options: o, Result: new(Result), records: records, sources: map[string]string{}}
	for _, stage := range []func() error{j.open, j.readMapping, j.translate, j.check, j.write} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return j.Result, nil
}

func (j *job) open() (err error) {
	j.folder, err = openFolder(j.Dir)
	return err
}

func (j *job) translate() (err error) {
	if j.machine, err = machine.New(j.records, j.mapping); err != nil {
		if fault, ok := errors.AsType[*diag.Error](err); ok && fault.Pos.File == nil {
			fault.Pos = (&diag.File{Name: j.Source}).At(0)
		}
		return err
	}
	j.start()
	patterns, err := dag.Read(j.records, j.machine)
	if err != nil {
		return err
	}
	for _, in := range j.machine.Instructions {
		effects := patterns.Effects(in.Record)
		in.Infer(effects.MayLoad, effects.MayStore, effects.HasSideEffects)
	}
	if j.rules, err = rules.Translate(rules.Input{Records: j.records, Machine: j.machine, Patterns: patterns, Mapping: j.mapping}); err != nil {
		return err
	}
	for _, warning := range j.machine.Warnings() {
		j.Warnings.Add(warning)
	}
	j.warnOfUnknownNames()
	return j.mapping.Faults().Err()
}

func (j *job) write() error {
	for _, in := range j.machine.Instructions {
		if in.LeftOut == "" && !in.Own {
			j.Instructions++
		}
	}
	j.Patterns = len(j.rules.Outcomes)
	for _, o := range j.rules.Outcomes {
		if len(o.Rules) > 0 {
			j.Imported++
		}
	}
	text := j.report()
	j.folder.put(ReportFile, text+stamp(text))
	return j.folder.write(&j.Warnings)
}

func (j *job) warn(at diag.Pos, format string, args ...any) {
	warning := diag.Warningf("import", at, format, args...)
	warning.Subject = warning.Message // one entry can name several records
	j.Warnings.Add(warning)
}
