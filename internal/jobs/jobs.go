// Package jobs works through the functions of a file in parallel, with errors that do not depend on how many work at once.
package jobs

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
)

// MaxErrors is how many functions' errors are reported.
const MaxErrors = 20

// Count returns how many jobs to use for some functions, if the given number is asked for.
func Count(asked, functions int) int { return max(1, min(asked, functions, 256)) }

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
