// Package pipeline selects all functions of a .mir file, in parallel. Its output, and its errors, do not
// depend on how many work at once.
package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
)

// Options say how to select.
type Options struct {
	CPU      string // if set, it takes the place of each function's CPU and features
	Features string // applied last
	Mode     globalisel.Mode
	OnlyMap  bool // stop after bank mapping
	Jobs     int
}

// Stats counts what was done. The times are summed over all jobs.
type Stats struct {
	Functions    int `json:"functions"`
	Skipped      int `json:"skipped"`
	Instructions int `json:"instructions"` // the generic ones in the functions that were not skipped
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

// maxErrors is how many functions' errors are reported.
const maxErrors = 20

// Run returns the text of the selected file in pieces, and adds to stats. Its error has the first fault of
// each function.
func Run(target *globalisel.Target, file *mirtext.File, o Options, stats *Stats) ([]string, error) {
	pieces, errs := make([]string, 1+file.Len()), make([]error, file.Len())
	pieces[0] = file.Head()
	workers := make([]worker, max(1, min(o.Jobs, file.Len(), 256)))
	var next, failed atomic.Int64
	var group sync.WaitGroup
	for i := range workers {
		w := &workers[i]
		w.Options, w.machine, w.file, w.selector = o, target.Machine(), file, globalisel.NewSelector(target)
		w.selector.Mode = o.Mode
		group.Go(func() {
			for failed.Load() <= maxErrors {
				n := int(next.Add(1) - 1)
				if n >= file.Len() {
					return
				}
				if pieces[1+n], errs[n] = w.function(n); errs[n] != nil {
					failed.Add(1)
				}
			}
		})
	}
	group.Wait()
	if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(errs) > maxErrors {
		errs = append(errs[:maxErrors], fmt.Errorf("stopped after %d errors", maxErrors))
	}
	for i := range workers {
		stats.add(&workers[i])
	}
	return pieces, errors.Join(errs...)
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
		return "", w.file.Locate(err)
	}
	defer Time(&seconds.Print)()
	w.buffer = w.editor.Append(slices.Grow(w.buffer[:0], len(w.file.Text(n))), f)
	return string(w.buffer), nil
}

func (w *worker) read(n int) (skip bool, err error) {
	f := &w.f
	header, err := w.editor.Open(w.file, n)
	if err != nil || header.Failed || header.Selected {
		return true, err
	}
	if err := w.editor.Read(w.machine, f); err != nil {
		return false, err
	}
	props := w.machine.Props()
	for i := range f.Instrs {
		if props.Of(f.Instrs[i].Op)&mir.IsGeneric != 0 {
			w.stats.Instructions++
		}
	}
	if w.CPU != "" {
		if f.Features, err = w.machine.CPU(w.CPU); err != nil {
			return false, err
		}
	}
	return false, w.machine.Apply(&f.Features, w.Features)
}
