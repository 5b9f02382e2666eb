package td

import (
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tomlin"
)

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
	if l.faults.Met = true; err != diag.Reported && (err.Missing == "" || !l.faults.Lost(err.Missing)) {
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
		l.faults.Lose(name.Text.Value)
	} else if v.Get("template") != nil || v.Get("extends") != nil {
		l.faults.Lose("*")
	}
}
