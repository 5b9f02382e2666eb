// Package pipeline selects or optimizes all functions of a .mir file, in parallel. Its output, and its errors, do not
// depend on how many work at once.
package pipeline

import (
	"errors"
	"slices"
	"time"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/jobs"
)

// Options say how to select.
type Options struct {
	CPU      string // if set, it takes the place of each function's CPU and features
	Features string // applied last
	Mode     globalisel.Mode
	OnlyMap  bool // stop after bank mapping
	Jobs     int

	// Explain, if set, may give a fuller error for a function that was read but could not be selected. It is
	// called from one goroutine.
	Explain func(n int, err error) error
}

// Stats counts what was done. The times are summed over all jobs.
type Stats struct {
	Target       string `json:"target"`
	Functions    int    `json:"functions"`
	Skipped      int    `json:"skipped"`
	Instructions int    `json:"instructions"` // the generic ones in the functions that were not skipped
	Seconds      struct {
		Parse   float64 `json:"parse"`
		RegBank float64 `json:"regbank"`
		Select  float64 `json:"select"`
		Print   float64 `json:"print"`
	} `json:"seconds"`
	Rules map[string]int `json:"rules"`
}

// Time returns a function that adds the time since now to seconds.
func Time(seconds *float64) func() {
	start := time.Now()
	return func() { *seconds += time.Since(start).Seconds() }
}

// Run returns the text of the selected file in pieces, and adds to stats. Its error has the first fault of
// each function.
func Run(target *globalisel.Target, file *mirtext.File, o Options, stats *Stats) ([]string, error) {
	selectors := make([]*globalisel.Selector, jobs.Count(o.Jobs, file.Len()))
	for i := range selectors {
		selectors[i] = globalisel.NewSelector(target)
	}
	return o.run(target, selectors, file, stats)
}

// Serial is Run with one given selector.
func (o Options) Serial(target *globalisel.Target, s *globalisel.Selector, file *mirtext.File) ([]string, error) {
	return o.run(target, []*globalisel.Selector{s}, file, new(Stats))
}

func (o Options) run(target *globalisel.Target, selectors []*globalisel.Selector, file *mirtext.File, stats *Stats) ([]string, error) {
	stats.Target = target.Machine().Name
	workers := make([]worker, len(selectors))
	for i := range workers {
		w := &workers[i]
		w.Options, w.machine, w.file, w.selector = o, target.Machine(), file, selectors[i]
		w.selector.Mode = o.Mode
	}
	pieces, err := eachFunction(file, len(workers), func(job, n int) (string, error) { return workers[job].function(n) }, o.Explain)
	for i := range workers {
		stats.add(&workers[i])
	}
	return pieces, err
}

// eachFunction returns the head of a file, and the text that some jobs make of each function.
func eachFunction(file *mirtext.File, count int, work func(job, n int) (string, error), explain func(int, error) error) ([]string, error) {
	pieces := make([]string, 1+file.Len())
	pieces[0] = file.Head()
	return pieces, jobs.Each(file.Len(), count, func(job, n int) (err error) {
		pieces[1+n], err = work(job, n)
		return err
	}, func(n int, err error) error {
		if _, selecting := errors.AsType[*mir.Error](err); selecting && explain != nil {
			err = explain(n, err)
		}
		return file.Locate(err)
	})
}

func (s *Stats) add(w *worker) {
	s.Functions += w.stats.Functions
	s.Skipped += w.stats.Skipped
	s.Instructions += w.stats.Instructions
	s.Seconds.Parse += w.stats.Seconds.Parse
	s.Seconds.RegBank += w.stats.Seconds.RegBank
	s.Seconds.Select += w.stats.Seconds.Select
	s.Seconds.Print += w.stats.Seconds.Print
	if s.Rules == nil {
		s.Rules = map[string]int{}
	}
	for name, n := range w.selector.Fired() {
		s.Rules[name] += n
	}
}

type worker struct {
	Options
	machine  *mir.Machine
	file     *mirtext.File
	selector *globalisel.Selector
	editor   mirtext.Editor
	f        mir.Function
	buffer   []byte
	stats    Stats
}

func (w *worker) function(n int) (string, error) {
	f, seconds := &w.f, &w.stats.Seconds
	w.stats.Functions++
	stop := Time(&seconds.Parse)
	skip, err := w.read(n)
	if stop(); skip || err != nil {
		w.stats.Skipped++
		return w.file.Text(n), err
	}
	stop = Time(&seconds.RegBank)
	err = w.selector.MapBanks(f)
	if stop(); err == nil && !w.OnlyMap {
		stop = Time(&seconds.Select)
		err = w.selector.Select(f)
		stop()
	}
	if err != nil {
		return "", err
	}
	defer Time(&seconds.Print)()
	w.buffer = w.editor.Append(slices.Grow(w.buffer[:0], len(w.file.Text(n))), f)
	return string(w.buffer), nil
}

func (w *worker) read(n int) (skip bool, err error) {
	f := &w.f
	if skip, err := w.Read(&w.editor, w.file, n, w.machine, f); skip || err != nil {
		return skip, err
	}
	props := w.machine.Props()
	for i := range f.Instrs {
		if props.Of(f.Instrs[i].Op)&mir.IsGeneric != 0 {
			w.stats.Instructions++
		}
	}
	return false, nil
}

// Read reads a function of a file, with the features that the options give it. It reads no more than the
// name of one that is to be skipped.
func (o Options) Read(e *mirtext.Editor, file *mirtext.File, n int, m *mir.Machine, f *mir.Function) (skip bool, err error) {
	header, err := e.Open(file, n)
	if f.Name = header.Name; err != nil || header.Failed || header.Selected {
		return true, err
	}
	if err := e.Read(m, f); err != nil {
		return false, err
	}
	if o.CPU != "" {
		if f.Features, err = m.CPU(o.CPU); err != nil {
			return false, err
		}
	}
	return false, m.Apply(&f.Features, o.Features)
}
