package td

import (
	"regexp"
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tomlin"
	"github.com/tblgen/tblgen/internal/wildcard"
)

// Faults says what went wrong in loading. Loading goes on after a fault so that one run shows them all,
// and keeps the names that the fault may have lost, so that their uses are not reported too.
type Faults struct {
	List    diag.List
	Machine bool // registers, classes or banks are incomplete, so widths cannot be checked
	met     bool // some work has stopped at a fault, which may not be listed
	lost    map[string]bool
	partly  []string // lost names that hold a "*"
}

// Lost reports whether a name may be missing only because its definition is faulty.
func (f *Faults) Lost(name string) bool {
	return f.lost[name] || slices.ContainsFunc(f.partly, func(pattern string) bool { return wildcard.Match(pattern, name) })
}

var anyPlaceholder = regexp.MustCompile(`\{[^{}]*\}`)

// lose notes a lost name, in which placeholders may be unfilled.
func (f *Faults) lose(name string) {
	const mostPatterns = 100
	if name = anyPlaceholder.ReplaceAllString(name, "*"); f.lost[name] {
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

// guard runs work, and loses a name if that fails.
func (f *Faults) guard(name string, work func()) {
	if err := diag.Catch(work); err != nil {
		f.lose(name)
		diag.Throw(err)
	}
}

// try runs each piece of work, records the fault at which it stops, and reports whether there was none.
func (l *loader) try(instance string, work ...func()) bool {
	ok := true
	for _, w := range work {
		if err := diag.Catch(w); err != nil {
			l.report(instance, err)
			ok = false
		}
	}
	return ok
}

// report records a fault, unless it only follows from another.
func (l *loader) report(instance string, err *diag.Error) {
	if l.faults.met = true; err != diag.Reported && (err.Missing == "" || !l.faults.Lost(err.Missing)) {
		l.faults.List.Add(err.In(instance))
	}
}

// only reports the keys that a table may not have.
func (l *loader) only(instance string, v *value, form *form) bool {
	if !l.try(instance, func() { v.Want(tomlin.Table) }) {
		diag.Throw(diag.Reported)
	}
	ok := true
	for _, e := range v.Entries {
		if !slices.ContainsFunc(form.keys, func(k key) bool { return k.name == e.Key.Value }) {
			l.faults.List.Add(tomlin.UnknownKey(e.Key, form.what, form.names()).In(instance))
			ok = false
		}
	}
	return ok
}

// loseAll notes the names under a table or record that is not going to be read.
func (l *loader) loseAll(v *value) {
	if name := v.Get("name"); name != nil {
		l.faults.lose(name.Text.Value)
	} else if v.Get("template") != nil || v.Get("extends") != nil {
		l.faults.lose("*")
	}
}
