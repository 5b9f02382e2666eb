package model

import (
	"regexp"
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/wildcard"
)

// Faults says what went wrong in loading. Loading goes on after a fault so that one run shows them all,
// and keeps the names that the fault may have lost, so that their uses are not reported too.
type Faults struct {
	List    diag.List
	Machine bool // registers, classes or banks are incomplete, so widths cannot be checked
	Met     bool // some work has stopped at a fault, which may not be listed
	lost    map[string]bool
	partly  []string // lost names that hold a "*"
}

// Lost reports whether a name may be missing only because its definition is faulty.
func (f *Faults) Lost(name string) bool {
	return f.lost[name] || slices.ContainsFunc(f.partly, func(pattern string) bool { return wildcard.Match(pattern, name) })
}

// LostByName is Lost without the names that hold a placeholder.
func (f *Faults) LostByName(name string) bool { return f.lost[name] }

// AnyPlaceholder matches a placeholder of a template.
var AnyPlaceholder = regexp.MustCompile(`\{[^{}]*\}`)

// Lose notes a lost name, in which placeholders may be unfilled.
func (f *Faults) Lose(name string) {
	const mostPatterns = 100
	if name = AnyPlaceholder.ReplaceAllString(name, "*"); f.lost[name] {
		return
	}
	if f.lost == nil {
		f.lost = map[string]bool{}
	}
	if f.lost[name] = true; len(f.partly) == mostPatterns {
		f.partly = []string{"*"}
	} else if wildcard.In(name) {
		f.partly = append(f.partly, name)
	}
}

// Guard runs work, and loses a name if that fails.
func (f *Faults) Guard(name string, work func()) {
	if err := diag.Catch(work); err != nil {
		f.Lose(name)
		diag.Throw(err)
	}
}

// Any reports whether anything has gone wrong.
func (f *Faults) Any() bool { return f.Met || f.List.Len() > 0 }
