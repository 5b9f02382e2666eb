package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tooling"
)

// coverageReport is what coverage --json prints.
type coverageReport struct {
	Fired        int             `json:"fired"`
	Unfired      []string        `json:"unfired"`
	Rules        []tooling.Count `json:"rules"`
	Alternatives []tooling.Count `json:"alternatives"`
}

func reportOf(c tooling.Coverage) coverageReport {
	r := coverageReport{Unfired: []string{}, Rules: c.Rules(), Alternatives: c.Alternatives()}
	for _, rule := range r.Rules {
		if rule.Fired == 0 {
			r.Unfired = append(r.Unfired, rule.Name)
		}
	}
	r.Fired = len(r.Rules) - len(r.Unfired)
	return r
}

// text lists the counts, those of zero last, where they are seen.
func (r coverageReport) text(withFired bool) string {
	var b strings.Builder
	summary := ""
	for _, part := range []struct {
		what   string
		counts []tooling.Count
	}{{"alternative", r.Alternatives}, {"rule", r.Rules}} {
		never := slices.DeleteFunc(slices.Clone(part.counts), func(c tooling.Count) bool { return c.Fired > 0 })
		for _, c := range part.counts {
			if c.Fired > 0 && withFired {
				fmt.Fprintf(&b, "%s:%d: %s %s fired %s\n", c.File, c.Line, part.what, title(c, part.what), diag.Count(c.Fired, "time"))
			}
		}
		for _, c := range never {
			fmt.Fprintf(&b, "%s:%d: %s %s never fired\n", c.File, c.Line, part.what, title(c, part.what))
		}
		if n := len(part.counts); n > 0 || part.what == "rule" {
			summary = strings.TrimSuffix(fmt.Sprintf("%d of %s and %s", n-len(never), diag.Count(n, part.what), summary), " and ")
		}
	}
	return b.String() + summary + " fired\n"
}

func title(c tooling.Count, what string) string {
	if what == "rule" {
		return c.Name
	} else if c.Instance != "" {
		return "of " + c.Name + " (" + diag.Printable(c.Instance) + ")"
	}
	return "of " + c.Name
}

func coverageCommand() *cobra.Command {
	var o selection
	var output string
	var asJSON, onlyUnfired bool
	cmd := &cobra.Command{
		Use:               "coverage --target TARGET IN.mir...",
		Short:             "Show which rules some MIR files fire, and which they never do",
		Example:           "  tblgen coverage --target x86 --unfired *.mir\n  tblgen coverage --target ./mytarget --json -o coverage.json *.mir",
		Args:              takes(1, many),
		ValidArgsFunction: completeMIR,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			p, err := o.program(cmd)
			if err != nil {
				return err
			}
			coverage := tooling.Of(p).NewCoverage()
			var errs []error
			for _, name := range args {
				file, _, err := readMIR(cmd, name)
				if err == nil {
					_, err = o.Serial(p.Target(), coverage.NewSelector(), file)
				}
				errs = append(errs, err)
			}
			if asJSON {
				err = writeJSON(cmd, output, reportOf(coverage))
			} else {
				err = writeOutput(cmd, output, reportOf(coverage).text(!onlyUnfired))
			}
			return errors.Join(append(errs, err)...)
		}),
	}
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "write the counts as JSON")
	cmd.Flags().BoolVar(&onlyUnfired, "unfired", false, "list only what never fired")
	addOutputFlag(cmd, &output)
	return cmd
}
