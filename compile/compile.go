// Package compile turns LLVM IR into an object file, with no LLVM. It only wires the steps together: package llvmir
// reads, package globalisel optimizes, legalizes and selects, and package codegen does the rest.
//
// Functions are compiled in parallel, and neither the output nor the errors depend on how many at once. Nothing is
// written unless all of them compile.
package compile

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/frontend/llvmir"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/internal/jobs"
	"github.com/tblgen/tblgen/internal/lower"
)

// Form is what to write.
type Form uint8

// The forms of output.
const (
	Object   Form = iota // a position-independent ELF object
	Assembly             // text for GNU as
	MIR                  // each function after each stage, for people to read
)

// Options say how to compile. The zero Options writes an object, using every core.
type Options struct {
	Form     Form
	CPU      string // if set, it takes the place of each function's CPU and features
	Features string // applied last, such as "+bmi,-avx"
	Jobs     int    // how many functions are compiled at once; 0 for as many as there are cores

	// Stages lists the stages after which the form MIR shows a function, of those that Stages returns. If it is empty, it
	// shows all.
	Stages []string
	// Verify checks each function after each stage, and the allocation of its registers. It takes about twice as long.
	Verify bool
	// Fired, unless it is nil, gets how often each selection rule fired added to it.
	Fired map[string]int
}

// Stages returns the names of the stages that a function goes through, in order.
func Stages() []string { return lower.Stages() }

// IR compiles the text of a file of LLVM IR. The name is for errors, which say where in the text the fault lies.
func IR(w io.Writer, name, text string, target *globalisel.Target, backend codegen.Backend, o Options) error {
	for _, stage := range o.Stages {
		if !slices.Contains(Stages(), stage) {
			return fmt.Errorf("there is no stage %q", stage)
		}
	}
	if backend.Encoder == nil || backend.NewMechanics == nil || o.Form > MIR {
		return errors.New("compiling needs a back end, and one of the forms Object, Assembly and MIR")
	}
	file, err := llvmir.Parse(name, text, target.Machine())
	if err != nil {
		return err
	}
	if err := file.CheckPlatform(backend.Architecture, backend.ABI); err != nil {
		return err
	}
	if o.Jobs <= 0 {
		o.Jobs = runtime.GOMAXPROCS(0)
	}
	batches, out := batchesOf(file), newResults(file.Len())
	workers := make([]*worker, jobs.Count(o.Jobs, len(batches)))
	jobs.Run(len(batches), len(workers), func(job, n int) {
		if workers[job] == nil {
			workers[job] = newWorker(file, target, backend, &o, out)
		}
		workers[job].compile(batches[n])
	})
	err = jobs.Report(out.errs, func(_ int, err error) error { return file.Locate(err) })
	for _, w := range workers {
		if w != nil && o.Fired != nil {
			for name, n := range w.Selector.Fired() {
				o.Fired[name] += n
			}
		}
	}
	switch {
	case err != nil:
		return err
	case o.Form == Object:
		err = codegen.WriteObject(w, backend.Encoder, &file.Module, out.pieces)
	case o.Form == Assembly:
		err = codegen.WriteAssembly(w, backend.Encoder, &file.Module, out.pieces)
	default:
		_, err = w.Write(slices.Concat(out.listings...))
	}
	if err != nil {
		return file.Locate(err)
	}
	return nil
}
