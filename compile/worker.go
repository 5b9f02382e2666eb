package compile

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/frontend/llvmir"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/targets/combines"
)

// worker compiles one function at a time.
type worker struct {
	*Options
	file *llvmir.File
	n    int
	f    mir.Function

	translator llvmir.Translator
	optimizer  *globalisel.Optimizer
	legalizer  *globalisel.Legalizer
	selector   *globalisel.Selector
	generator  *codegen.Generator
	assembler  *codegen.Assembler
	verifier   mir.Verifier
}

func newWorker(file *llvmir.File, target *globalisel.Target, backend codegen.Backend, o *Options) *worker {
	w := &worker{
		Options: o, file: file, translator: llvmir.Translator{CPU: o.CPU, Features: o.Features},
		optimizer: globalisel.NewOptimizer(target, target, combines.Target), legalizer: globalisel.NewLegalizer(target),
		selector: globalisel.NewSelector(target), generator: codegen.NewGenerator(backend), assembler: codegen.NewAssembler(backend.Encoder),
	}
	w.optimizer.FoldConstants, w.optimizer.Quick, w.generator.Check = true, true, o.Verify
	return w
}

var stages = [...]struct {
	name string
	ssa  bool // it leaves the function in SSA form
	run  func(*worker) error
}{
	{"read", true, func(w *worker) error { return w.translator.Translate(w.file, w.n, &w.f) }},
	{"combine", true, func(w *worker) error { return w.optimizer.Combine(&w.f) }},
	{"sccp", true, func(w *worker) error { return w.optimizer.Propagate(&w.f) }},
	{"legalize", true, func(w *worker) error {
		w.generator.Prepare(&w.f)
		if err := w.legalizer.Legalize(&w.f); err != nil {
			return err
		}
		return w.optimizer.CombineShuffles(&w.f)
	}},
	{"regbank", true, func(w *worker) error { return w.selector.MapBanks(&w.f) }},
	{"select", true, func(w *worker) error { return w.selector.Select(&w.f) }},
	{"allocate", false, func(w *worker) error { return w.generator.Allocate(&w.f) }},
	{"finish", false, func(w *worker) error { return w.generator.Finish(&w.f) }},
}

func (w *worker) function(n int) (piece *codegen.Piece, listing []byte, err error) {
	w.n = n
	w.reserve(w.file.Size(n))
	for _, stage := range stages {
		if err = stage.run(w); err == nil && w.Verify && stage.ssa {
			if err = w.verifier.Verify(&w.f); err != nil {
				err = fmt.Errorf("after stage %s: %w", stage.name, err)
			}
		}
		if err != nil {
			return nil, nil, err
		}
		if w.Form == MIR && (len(w.Stages) == 0 || slices.Contains(w.Stages, stage.name)) {
			listing = w.list(listing, stage.name)
		}
	}
	switch w.Form {
	case Object:
		piece, err = w.assembler.Assemble(&w.file.Module, &w.f)
	case Assembly:
		piece, err = w.assembler.Print(&w.file.Module, &w.f)
	}
	return piece, listing, err
}

// reserve makes room for about what a function's text becomes, since growing by steps would copy it many times over.
func (w *worker) reserve(bytes int) {
	f := &w.f
	f.Instrs, f.Operands, f.Regs = slices.Grow(f.Instrs[:0], bytes/16), slices.Grow(f.Operands[:0], bytes/4), slices.Grow(f.Regs[:0], bytes/32)
}

// list appends the function's body. The fields before that are for llc, and would mislead.
func (w *worker) list(listing []byte, stage string) []byte {
	_, body, _ := bytes.Cut(mirtext.Append(nil, &w.f), []byte("\nbody:"))
	return fmt.Appendf(listing, "---\nname:            %q\nafter:           %s\nbody:%s", w.f.Name, stage, body)
}
