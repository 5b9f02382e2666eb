// Package verify proves that what the rules of a target emit refines what they match. It proves the compiled candidates, and so the
// generator's work too.
//
// A rule is proved only if every instance of it is. A timeout, a sample and a solver that fails each give less.
package verify

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/selector"
)

// Task is a rule to prove, and then what came of it.
type Task struct {
	Rule    *compiled.Rule
	Meaning string // a digest of all that its verdict depends on
	Own     bool   // it is not inherited, or names something that is not

	Done   bool
	Result Result
	Took   time.Duration
	Cached bool
	Failed error // how the solver failed on it, or nil

	target *Target
}

// Tasks returns a task for each rule, combine, legalize record and alternative of a program.
func Tasks(p *selector.Program) []*Task {
	target := NewTarget(p)
	c := target.Program
	rules := slices.Concat(c.Rules, c.Combines, c.Legalizations)
	for _, f := range c.Fragments {
		if target.StandsAlone(f) {
			rules = append(rules, f.Alternatives...)
		}
	}
	m, tasks := newMeanings(c), make([]*Task, len(rules))
	for i, r := range rules {
		tasks[i] = &Task{Rule: r, target: target}
		tasks[i].Meaning, tasks[i].Own = m.of(r)
	}
	return tasks
}

// Runner proves rules in parallel.
type Runner struct {
	Solver  *smt.Solver
	Cache   *Cache // or nil
	Jobs    int
	Timeout time.Duration // for each rule
	// Budget, unless it is 0, is the time after which no more rules are begun.
	Budget time.Duration
	// Finished, if it is set, is told of each task that is done, from any goroutine.
	Finished func(*Task)
}

// saveEvery bounds the work that is lost if the process is killed.
const saveEvery = 15 * time.Second

// Run does tasks, in order, until ctx is cancelled. When it returns, no solver is running. Its error is that of saving the cache.
func (r *Runner) Run(ctx context.Context, tasks []*Task) error {
	var waiting []*Task
	for _, t := range tasks {
		if e, ok := r.Cache.get(t.Meaning, r.Timeout); ok {
			t.Result, t.Took, t.Cached = e.Result, e.Took, true
			r.finish(t)
		} else {
			waiting = append(waiting, t)
		}
	}
	var next atomic.Int64
	var group sync.WaitGroup
	start := time.Now()
	for range min(max(r.Jobs, 1), len(waiting)) {
		group.Go(func() {
			p := r.Solver.NewProver()
			defer p.Close()
			p.Patience = max(p.Patience, r.Timeout/5) // one hard query must leave time for the other instances
			for ctx.Err() == nil && (r.Budget == 0 || time.Since(start) < r.Budget) {
				n := int(next.Add(1) - 1)
				if n >= len(waiting) {
					return
				}
				r.do(ctx, p, waiting[n])
			}
		})
	}
	idle, ticker := make(chan struct{}), time.NewTicker(saveEvery)
	defer ticker.Stop()
	go func() { group.Wait(); close(idle) }()
	for {
		select {
		case <-ticker.C:
			_ = r.Cache.Save() // the last save tries the same results again
		case <-idle:
			return r.Cache.Save()
		}
	}
}

func (r *Runner) do(ctx context.Context, p *smt.Prover, t *Task) {
	start, unanswered := time.Now(), p.Unanswered
	limited, cancel := context.WithTimeout(ctx, r.Timeout)
	result, err := t.target.Prove(limited, p, t.Rule)
	took, late := time.Since(start), p.Unanswered > unanswered || errors.Is(limited.Err(), context.DeadlineExceeded)
	result.TimedOut = (result.TimedOut || late) && result.Verdict != Proved && result.Verdict != Wrong
	if cancel(); err != nil || result.TimedOut {
		// Ctrl-C reaches the solver too, and perhaps first. That is no fault of the solver's, or of the rule's.
		select {
		case <-ctx.Done():
		case <-time.After(50 * time.Millisecond):
		}
	}
	switch {
	case ctx.Err() != nil:
		return
	case err != nil:
		t.Result, t.Failed = Result{Verdict: Unchecked, Reason: err.Error()}, err
	default:
		t.Result = result
		r.Cache.put(t.Meaning, entry{Result: result, Took: took, Limit: r.Timeout})
	}
	t.Took = took
	r.finish(t)
}

func (r *Runner) finish(t *Task) {
	if t.Done = true; r.Finished != nil {
		r.Finished(t)
	}
}
