package compile

import (
	"slices"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/frontend/llvmir"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/lower"
	"github.com/tblgen/tblgen/targets/combines"
)

// worker compiles one function at a time.
type worker struct {
	*Options
	*lower.Pipeline
	file       *llvmir.File
	f          mir.Function
	translator llvmir.Translator
}

func newWorker(file *llvmir.File, target *globalisel.Target, backend codegen.Backend, o *Options) *worker {
	return &worker{
		Options: o, Pipeline: lower.New(target, backend, o.Verify, combines.Target),
		file: file, translator: llvmir.Translator{CPU: o.CPU, Features: o.Features},
	}
}

func (w *worker) function(n int) (piece *codegen.Piece, listing []byte, err error) {
	w.reserve(w.file.Size(n))
	if err := w.translator.Translate(w.file, n, &w.f); err != nil {
		return nil, nil, err
	}
	err = w.Run(&w.f, func(stage string) {
		if w.Form == MIR && (len(w.Stages) == 0 || slices.Contains(w.Stages, stage)) {
			listing = lower.List(listing, &w.f, stage)
		}
	})
	switch {
	case err != nil:
	case w.Form == Object:
		piece, err = w.Assembler.Assemble(&w.file.Module, &w.f)
	case w.Form == Assembly:
		piece, err = w.Assembler.Print(&w.file.Module, &w.f)
	}
	return piece, listing, err
}

// reserve makes room for about what a function's text becomes, since growing by steps would copy it many times over.
func (w *worker) reserve(bytes int) {
	f := &w.f
	f.Instrs, f.Operands, f.Regs = slices.Grow(f.Instrs[:0], bytes/16), slices.Grow(f.Operands[:0], bytes/4), slices.Grow(f.Regs[:0], bytes/32)
}
