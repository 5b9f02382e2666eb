package verify

import (
	"fmt"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// Report is what "tblgen verify --json" prints.
type Report struct {
	Solver      string          `json:"solver"` // its version, or "" if the rules were only tested
	Interrupted bool            `json:"interrupted,omitempty"`
	Targets     []*TargetReport `json:"targets"`
}

// TargetReport is the part of a Report for one target.
type TargetReport struct {
	Name    string  `json:"name"`
	Summary Summary `json:"summary"`
	Rules   []Entry `json:"rules"`
}

// Summary counts verdicts.
type Summary struct {
	Rules        Counts `json:"rules"`
	Combines     Counts `json:"combines"`
	Legalize     Counts `json:"legalize"`
	Alternatives Counts `json:"alternatives"`
	Written      Counts `json:"written"` // all of those
	Derived      Counts `json:"derived"` // the rules made from a does

	Inherited  int `json:"inherited"`  // left out for that
	NotReached int `json:"notReached"` // left out for want of time
}

func (s *Summary) byKind() []*Counts {
	return []*Counts{compiled.Selection: &s.Rules, compiled.Combine: &s.Combines, compiled.Legalization: &s.Legalize, compiled.Alternative: &s.Alternatives}
}

// Counts has the number of rules with each verdict.
type Counts struct {
	Proved    int `json:"proved"`
	Tested    int `json:"tested"`
	Wrong     int `json:"wrong"`
	Unchecked int `json:"notChecked"`
}

// Total returns how many rules were counted.
func (c Counts) Total() int { return c.Proved + c.Tested + c.Wrong + c.Unchecked }

// Add counts a rule.
func (c *Counts) Add(v Verdict) {
	*[...]*int{Proved: &c.Proved, Tested: &c.Tested, Wrong: &c.Wrong, Unchecked: &c.Unchecked}[v]++
}

// Share returns the percentage that is proved, rounded down so that only all is 100.
func (c Counts) Share() float64 { return float64(1000*c.Proved/max(1, c.Total())) / 10 }

// Entry is the result of one rule.
type Entry struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Derived  bool   `json:"derived,omitempty"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Template string `json:"template,omitempty"` // which expansion of one it is
	Meaning  string `json:"meaning"`
	Result
	Seconds float64 `json:"seconds"` // that it took when it was proved
	Cached  bool    `json:"cached,omitempty"`
}

// NewTargetReport reports on some tasks of a target.
func NewTargetReport(name string, tasks []*Task) *TargetReport {
	r := &TargetReport{Name: name, Rules: []Entry{}}
	s := &r.Summary
	for _, t := range tasks {
		switch {
		case !t.Done:
			s.NotReached++
			continue
		case t.Rule.Derived:
			s.Derived.Add(t.Result.Verdict)
		default:
			s.Written.Add(t.Result.Verdict)
			s.byKind()[t.Rule.Kind].Add(t.Result.Verdict)
		}
		at := (&diag.Error{Pos: t.Rule.Pos}).Report()
		r.Rules = append(r.Rules, Entry{
			Name: t.Rule.Name, Kind: t.Rule.Kind.String(), Derived: t.Rule.Derived, File: at.File, Line: at.Line, Column: at.Column,
			Template: t.Rule.Instance, Meaning: t.Meaning, Result: t.Result, Seconds: float64(t.Took.Milliseconds()) / 1000, Cached: t.Cached,
		})
	}
	return r
}

// Table returns the summary as text.
func (r *TargetReport) Table() string {
	var text strings.Builder
	name, s := diag.Printable(r.Name), r.Summary
	width := max(len(name), 18)
	fmt.Fprintf(&text, "%-*s  proved  tested  wrong  not checked\n", width, name)
	row := func(label string, c Counts, more string) {
		if c.Total() > 0 || more != "" {
			fmt.Fprintf(&text, "  %-*s%8d%8d%7d%13d%s\n", width-2, label, c.Proved, c.Tested, c.Wrong, c.Unchecked, more)
		}
	}
	for kind, c := range s.byKind() {
		row(groups[kind], *c, "")
	}
	if s.Written.Total() > 0 {
		row("all written", s.Written, fmt.Sprintf("   %.1f%% proved", s.Written.Share()))
	}
	row(derivedGroup, s.Derived, "")
	if len(r.Rules)+s.NotReached == 0 {
		text.WriteString("  no rules\n")
	}
	if s.Inherited > 0 {
		fmt.Fprintf(&text, "  left out: %d inherited, which --inherited takes in\n", s.Inherited)
	}
	if s.NotReached > 0 {
		fmt.Fprintf(&text, "  left out: %d not reached\n", s.NotReached)
	}
	return text.String()
}

// groups names the rows of a summary for the written rules, by their kind.
var groups = [...]string{compiled.Selection: "rules", compiled.Combine: "combines", compiled.Legalization: "legalize records", compiled.Alternative: "alternatives"}

const derivedGroup = "made from a does"

// Group returns the name of the row that counts the rule.
func (t *Task) Group() string {
	if t.Rule.Derived {
		return derivedGroup
	}
	return groups[t.Rule.Kind]
}

// Title returns the kind and the name of the rule.
func (t *Task) Title() string {
	kind := [...]string{compiled.Selection: "rule", compiled.Combine: "combine", compiled.Legalization: "legalize record", compiled.Alternative: "this alternative of"}[t.Rule.Kind]
	return fmt.Sprintf("%s %q", kind, t.Rule.Name)
}

// Diagnostic returns the error for a wrong rule, the warning for one that nothing satisfies, and nil for any other.
func (t *Task) Diagnostic() *diag.Error {
	switch r := t.Result; {
	case r.Verdict == Wrong:
		message := t.Title() + " is wrong"
		if r.Reason != "" {
			message += ": " + r.Reason
		}
		e := diag.Errorf(t.Rule.Pos, "%s", message).In(t.Rule.Instance)
		if r.Counterexample != nil {
			e.Note("a counterexample:")
			for _, line := range r.Counterexample.Lines() {
				e.Note(" " + line)
			}
		}
		return e
	case r.Vacuous:
		at := t.Rule.Pos
		if len(t.Rule.Where) > 0 {
			at = t.Rule.Where[0].Pos()
		}
		return diag.Warningf("never", at, "nothing satisfies the conditions of %s, so it never fires", t.Title()).In(t.Rule.Instance)
	}
	return nil
}
