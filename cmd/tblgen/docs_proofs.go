package main

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/site"
	"github.com/tblgen/tblgen/internal/verify"
)

// readJSON decodes a file. Where that fails, or complete is false afterwards, the error has the given message.
func readJSON[T verify.Report | pipeline.Stats](cmd *cobra.Command, name string, into *T, complete func() bool, message string) (*diag.File, error) {
	text, name, err := readInput(cmd, name)
	if err != nil {
		return nil, err
	}
	file, fault := diag.Decode(name, text)
	if fault != nil {
		return nil, fault
	}
	if err = json.Unmarshal([]byte(file.Text), into); err == nil && complete() {
		return file, nil
	}
	at := 0
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		at = int(e.Offset) - 1
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		at = int(e.Offset) - 1
	}
	return nil, diag.Errorf(file.At(max(at, 0)), "%s", message)
}

// addProofs gives each target what the files of --proofs say of its rules. It goes by meaning and not by name, so the site never
// shows a proof of what a rule used to be.
func (r *docsRun) addProofs(described []site.Target, tasks [][]*verify.Task) error {
	results := map[string]verify.Result{}
	for _, name := range r.proofs {
		var report verify.Report
		complete := func() bool { return report.Targets != nil && !slices.Contains(report.Targets, nil) }
		if _, err := readJSON(r.cmd, name, &report, complete, "this is not what verify --json prints"); err != nil {
			return err
		}
		for _, t := range report.Targets {
			for _, e := range t.Rules {
				results[e.Meaning] = e.Result
			}
		}
	}
	used := false
	for i := range described {
		var proofs []site.Proof
		known := false
		for _, t := range tasks[i] {
			p := site.Proof{Rule: t.Rule.Rule, Kind: t.Group()}
			if result, ok := results[t.Meaning]; ok {
				p.Verdict, p.Reason, known = result.Verdict.String(), result.Reason, true
			}
			proofs = append(proofs, p)
		}
		if known {
			described[i].Proofs, used = proofs, true
		}
	}
	if !used && len(r.proofs) > 0 {
		printError(r.cmd, diag.Warningf("proofs", diag.Pos{}, "--proofs has nothing on the site's rules as they are now; run verify --json again"))
	}
	return nil
}
