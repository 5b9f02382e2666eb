package td

import (
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/jobs"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// What is reported depends on what earlier faults have lost. So work is done on all cores only in the hope that it
// meets no fault, and what does is done again in order.

// maxJobs bounds the memory that templates can take before their limits are seen to be passed.
const maxJobs = 4

// helpers returns loaders that can work beside each other on some pieces. They only read what they share with l.
func (l *loader) helpers(pieces int) []*loader {
	list := make([]*loader, min(jobs.Cores(pieces), maxJobs))
	for i := range list {
		h := *l
		h.faults, h.expander, h.sources = new(model.Faults), l.newExpander(), new(predicates.Cache)
		list[i] = &h
	}
	return list
}

func (l *loader) newExpander() *tomlin.Expander {
	return tomlin.NewExpander(func(name diag.Text) *value { return l.lookup("lists", "list", name) })
}

// parsed is a file that has been read ahead of its turn.
type parsed struct {
	file model.File
	root *value
}

// parseAhead parses those of some files that are yet to be included.
func (l *loader) parseAhead(s *source, names []string) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return l.loaded[s.idOf(name)] || l.ahead[s.idOf(name)].root != nil })
	if len(names) < 2 || len(l.loaded)+len(l.ahead)+len(names) > maxFiles {
		return
	}
	found := make([]parsed, len(names))
	jobs.Run(len(names), min(jobs.Cores(len(names)), maxJobs), func(_, n int) {
		h := loader{dir: l.dir, target: new(model.Target)}
		_ = diag.Catch(func() { // a fault is met again in its turn
			file := h.read(s, names[n], diag.Pos{})
			found[n] = parsed{model.File{File: file, Builtin: s.builtin}, tomlin.Parse(file)}
		})
	})
	for n, name := range names {
		l.ahead[s.idOf(name)] = found[n]
	}
}

// parse reads a file in its turn.
func (l *loader) parse(s *source, name string, from diag.Pos) *value {
	p := l.ahead[s.idOf(name)]
	if delete(l.ahead, s.idOf(name)); p.root == nil || p.file.Name != name {
		return tomlin.Parse(l.read(s, name, from))
	}
	l.target.Files = append(l.target.Files, p.file)
	return p.root
}

// expandInParallel expands the records of all files, unless one has a fault, and reports whether it has.
func (l *loader) expandInParallel() bool {
	helpers, found := l.helpers(len(l.files)), make([]map[string][]record, len(l.files))
	jobs.Run(len(l.files), len(helpers), func(job, n int) {
		if h := helpers[job]; !h.faults.Any() {
			found[n] = map[string][]record{}
			h.records = found[n]
			h.try("", func() { h.expandRecords(l.files[n].value, scope{level: l.files[n].level}) })
		}
	})
	total := l.newExpander()
	for _, h := range helpers {
		if h.faults.Any() || !total.Absorb(h.expander) {
			return false
		}
	}
	for _, records := range found {
		for kind, list := range records {
			l.records[kind] = append(l.records[kind], list...)
		}
	}
	return true
}

// readAll reads the records of a kind, and passes each to keep, in order.
func readAll[T any](l *loader, kind string, read func(*loader, record) *T, keep func(*T)) {
	records := l.records[kind]
	helpers, sound := l.helpers(len(records)), make([]*T, len(records))
	jobs.Run(len(records), len(helpers), func(job, n int) {
		h := helpers[job]
		if h.try("", func() { sound[n] = read(h, records[n]) }); h.faults.Any() {
			sound[n], h.faults = nil, new(model.Faults)
		}
	})
	for n, r := range records {
		if !l.try(r.instance, func() {
			if sound[n] == nil {
				sound[n] = read(l, r)
			}
			keep(sound[n])
		}) {
			l.loseAll(r.value)
		}
	}
}
