package compile

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/frontend/llvmir"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/lower"
	"github.com/tblgen/tblgen/internal/reuse"
	"github.com/tblgen/tblgen/targets/combines"
)

// The limits of a batch. Within them, its MIR stays in the processor's cache from one stage to the next.
const (
	batchBytes     = 32 << 10
	batchFunctions = 32
)

// batchesOf groups the functions of a file, from the largest down. So a worker's arrays need not grow again and again, and no
// core is left with a large function at the end.
func batchesOf(file *llvmir.File) (batches [][]int) {
	order := make([]int, file.Len())
	for n := range order {
		order[n] = n
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(file.Size(b)-file.Size(a), a-b) })
	for len(order) > 0 {
		n := min(max(1, batchBytes/(1+file.Size(order[0]))), batchFunctions, len(order))
		batches, order = append(batches, order[:n]), order[n:]
	}
	return batches
}

// results has what became of each function. Workers share it, and each writes only the places of its own.
type results struct {
	pieces   []*codegen.Piece
	listings [][]byte
	errs     []error
}

func newResults(functions int) *results {
	return &results{make([]*codegen.Piece, functions), make([][]byte, functions), make([]error, functions)}
}

// worker compiles one batch at a time.
type worker struct {
	*Options
	*lower.Pipeline
	file       *llvmir.File
	out        *results
	translator llvmir.Translator
	functions  [batchFunctions]mir.Function
	errs       [batchFunctions]error
}

func newWorker(file *llvmir.File, target *globalisel.Target, backend codegen.Backend, o *Options, out *results) *worker {
	return &worker{
		Options: o, Pipeline: lower.New(target, backend, o.Verify, combines.Target),
		file: file, out: out, translator: llvmir.Translator{CPU: o.CPU, Features: o.Features},
	}
}

// compile compiles a batch. If a function turns out large, the others start again one at a time, in its arrays. So only the first
// of a worker's functions keeps large arrays, and the limits on one function bound the worker's memory.
func (w *worker) compile(batch []int) {
	large := w.together(batch)
	if large < 0 {
		return
	}
	if large > 0 {
		w.functions[0], w.functions[large] = w.functions[large], mir.Function{}
	}
	for i, n := range batch {
		if i != large {
			w.out.listings[n] = nil
			w.together(batch[i : i+1])
		}
	}
}

// together compiles all of a batch and returns -1, or only the first function to become large and returns its index.
func (w *worker) together(batch []int) (large int) {
	for i, n := range batch {
		reserve(&w.functions[i], w.file.Size(n))
		if w.errs[i] = w.translator.Translate(w.file, n, &w.functions[i]); lower.IsLarge(&w.functions[i]) {
			batch = batch[:i+1]
			break
		}
	}
	large = w.SelectAll(w.functions[:len(batch)], w.errs[:], func(i int, stage string) { w.list(batch[i], &w.functions[i], stage) })
	for i, n := range batch {
		if large >= 0 && i != large {
			continue
		}
		if w.out.errs[n] = w.errs[i]; w.errs[i] == nil {
			w.out.pieces[n], w.out.errs[n] = w.finish(n, &w.functions[i])
		}
	}
	return large
}

// finish makes a piece of a selected function.
func (w *worker) finish(n int, f *mir.Function) (*codegen.Piece, error) {
	switch err := w.Run(f, func(stage string) { w.list(n, f, stage) }); {
	case err != nil || w.Form == MIR:
		return nil, err
	case w.Form == Assembly:
		return w.Assembler.Print(&w.file.Module, f)
	}
	return w.Assembler.Assemble(&w.file.Module, f)
}

func (w *worker) list(n int, f *mir.Function, stage string) {
	if w.Form == MIR && (len(w.Stages) == 0 || slices.Contains(w.Stages, stage)) {
		w.out.listings[n] = lower.List(w.out.listings[n], f, stage)
	}
}

// reserve makes room for about what a function's text becomes, since growing by steps would copy it many times over. Memory that is
// fresh from the system costs nothing until it is touched, which slices.Grow would do.
func reserve(f *mir.Function, bytes int) {
	f.Instrs, f.Operands, f.Regs = reuse.Emptied(f.Instrs, bytes/12), reuse.Emptied(f.Operands, bytes/3), reuse.Emptied(f.Regs, bytes/24)
	f.Blocks, f.Mems, f.Succs = reuse.Emptied(f.Blocks, bytes/128), reuse.Emptied(f.Mems, bytes/96), reuse.Emptied(f.Succs, bytes/32)
}
