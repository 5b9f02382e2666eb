package main

import (
	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
)

// checkReport is what check --json prints.
type checkReport struct {
	Errors      int           `json:"errors"`
	Warnings    int           `json:"warnings"`
	Diagnostics []diag.Report `json:"diagnostics"`
}

func checkCommand() *cobra.Command {
	var output string
	var asJSON, strict bool
	cmd := &cobra.Command{
		Use:   "check TARGET|FILE",
		Short: "Report the errors and warnings in a target",
		Long: `Report every error in a target, and warn of rules that never fire, rules that tie, holes, and what
nothing uses. A file of only [[combine]] tables is valid alone.`,
		Example:           "  tblgen check x86\n  tblgen check --strict ./mytarget\n  tblgen check --json combines.toml",
		Args:              takes(1, 1),
		ValidArgsFunction: completeTarget,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			t, err := loadTarget(cmd, args[0])
			if t == nil {
				return err
			}
			p, err := selector.Check(t)
			found := tooling.Findings(p, err)
			if p != nil {
				if checkEncodings(t, p.Target().Machine(), found); found.Err() != nil {
					p = nil
				}
			}
			report := checkReport{Diagnostics: []diag.Report{}}
			for _, d := range found.Sorted() {
				if report.Diagnostics = append(report.Diagnostics, d.Report()); d.Warning != "" {
					report.Warnings++
				}
			}
			report.Errors = found.Len() - report.Warnings
			if asJSON {
				err = writeJSON(cmd, output, report)
			} else {
				err = report.print(cmd, output, p, found)
			}
			if err == nil && (p == nil || strict && report.Warnings > 0) {
				return errQuiet
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write the errors and warnings as JSON, in the place of the summary")
	addOutputFlag(cmd, &output)
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with status 1 if there is a warning")
	return cmd
}

func (r checkReport) print(cmd *cobra.Command, output string, p *selector.Program, found *diag.List) error {
	if found.Len() > 0 {
		printError(cmd, found)
	}
	if found.Len() > 1 {
		cmd.PrintErrln(diag.Count(r.Errors, "error") + ", " + diag.Count(r.Warnings, "warning"))
	}
	if p == nil {
		return nil
	}
	return writeOutput(cmd, output, tooling.Of(p).Summary(), "\n")
}
