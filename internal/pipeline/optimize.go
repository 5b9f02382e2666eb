package pipeline

import (
	"errors"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/jobs"
)

// Pass is a method of an Optimizer.
type Pass func(*globalisel.Optimizer, *mir.Function) error

// Optimize returns the text of a file in pieces, after some passes, and how often each combine fired. A
// function that already has banks, or that LLVM gave up on, passes through.
func (o Options) Optimize(m *mir.Machine, file *mirtext.File, newOptimizer func() *globalisel.Optimizer, passes ...Pass) ([]string, map[string]int, error) {
	workers := make([]struct {
		*globalisel.Optimizer
		editor   mirtext.Editor
		f        mir.Function
		verifier mir.Verifier
		buffer   []byte
	}, jobs.Count(o.Jobs, file.Len()))
	for i := range workers {
		workers[i].Optimizer = newOptimizer()
	}
	pieces, err := eachFunction(file, len(workers), func(job, n int) (string, error) {
		j := &workers[job]
		if skip, err := o.Read(&j.editor, file, n, m, &j.f); skip || err != nil || j.f.Mapped {
			return file.Text(n), err
		}
		for _, pass := range passes {
			if err := pass(j.Optimizer, &j.f); err != nil {
				return "", err
			}
		}
		if fault, ok := errors.AsType[*mir.Error](j.verifier.Verify(&j.f)); ok {
			fault.Notes = append(fault.Notes, "this is in what a combine made of the instruction; it needs more types or conditions in its match")
			return "", fault
		}
		j.buffer = j.editor.Append(j.buffer[:0], &j.f)
		return string(j.buffer), nil
	}, nil)
	fired := map[string]int{}
	for i := range workers {
		for name, n := range workers[i].Fired() {
			fired[name] += n
		}
	}
	return pieces, fired, err
}
