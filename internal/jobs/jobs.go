// Package jobs works through the functions of a file, or the records of a target, in parallel, with errors that do not depend on how many work at once.
package jobs

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// MaxErrors is how many functions' errors are reported.
const MaxErrors = 20

// Count returns how many jobs to use for some functions, if the given number is asked for.
func Count(asked, functions int) int { return max(1, min(asked, functions, 256)) }

// Cores returns how many jobs to use for some pieces of work, so that all cores are busy.
func Cores(pieces int) int { return Count(runtime.GOMAXPROCS(0), pieces) }

// Run calls work for each of some pieces, which cannot fail. A job takes a few neighbours at a time, in order.
func Run(pieces, jobs int, work func(job, n int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	batch := 1 + pieces/(512*jobs)
	for job := range jobs {
		group.Go(func() {
			for end := 0; end < pieces; {
				end = int(next.Add(int64(batch)))
				for n := end - batch; n < min(end, pieces); n++ {
					work(job, n)
				}
			}
		})
	}
	group.Wait()
}

// Each calls work for each function, in order within a job. Its error has those of the first functions that failed,
// after describe has been called on each from one goroutine.
func Each(functions, jobs int, work func(job, n int) error, describe func(n int, err error) error) error {
	errs := make([]error, functions)
	var next, failed atomic.Int64
	var group sync.WaitGroup
	for job := range jobs {
		group.Go(func() {
			for failed.Load() <= MaxErrors {
				n := int(next.Add(1) - 1)
				if n >= functions {
					return
				}
				if errs[n] = work(job, n); errs[n] != nil {
					failed.Add(1)
				}
			}
		})
	}
	group.Wait()
	return Report(errs, describe)
}

// Report joins the first few of some functions' errors, after describe has been called on each.
func Report(errs []error, describe func(n int, err error) error) error {
	var shown []error
	for n, err := range errs {
		if err != nil && len(shown) == MaxErrors {
			shown = append(shown, fmt.Errorf("stopped after %d errors", MaxErrors))
			break
		} else if err != nil {
			shown = append(shown, describe(n, err))
		}
	}
	return errors.Join(shown...)
}
