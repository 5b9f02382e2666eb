// Package lower takes a generic function through every stage that lies before encoding. Compiling to a file and compiling
// into memory share it, so they make the same code.
package lower

import (
	"bytes"
	"fmt"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
)

// Pipeline lowers one function at a time. It reuses its arrays, and belongs to one goroutine.
type Pipeline struct {
	Selector  *globalisel.Selector
	Assembler *codegen.Assembler

	optimizer *globalisel.Optimizer
	legalizer *globalisel.Legalizer
	generator *codegen.Generator
	verifier  mir.Verifier
}

// New returns a pipeline that applies the target's own combines, and then the given ones. If verify is set, it checks each
// function after each stage.
func New(target *globalisel.Target, backend codegen.Backend, verify bool, combines ...*globalisel.Target) *Pipeline {
	p := &Pipeline{
		Selector: globalisel.NewSelector(target), Assembler: codegen.NewAssembler(backend.Encoder), generator: codegen.NewGenerator(backend),
		optimizer: globalisel.NewOptimizer(target, append([]*globalisel.Target{target}, combines...)...), legalizer: globalisel.NewLegalizer(target),
	}
	p.optimizer.FoldConstants, p.optimizer.Quick, p.generator.Verify = true, true, verify
	return p
}

var stages = [...]struct {
	name     string
	selected bool // it works on selected functions, and takes them out of SSA form
	run      func(*Pipeline, *mir.Function) error
}{
	{"read", false, func(*Pipeline, *mir.Function) error { return nil }},
	{"combine", false, func(p *Pipeline, f *mir.Function) error { return p.optimizer.Combine(f) }},
	{"sccp", false, func(p *Pipeline, f *mir.Function) error { return p.optimizer.Propagate(f) }},
	{"legalize", false, func(p *Pipeline, f *mir.Function) error {
		p.generator.Prepare(f)
		if err := p.legalizer.Legalize(f); err != nil {
			return err
		}
		return p.optimizer.Combine(f)
	}},
	{"regbank", false, func(p *Pipeline, f *mir.Function) error { return p.Selector.MapBanks(f) }},
	{"select", false, func(p *Pipeline, f *mir.Function) error { return p.Selector.Select(f) }},
	{"allocate", true, func(p *Pipeline, f *mir.Function) error { return p.generator.Allocate(f) }},
	{"finish", true, func(p *Pipeline, f *mir.Function) error { return p.generator.Finish(f) }},
}

// Stages returns the names of the stages, in order. The first leaves the function as it was given.
func Stages() []string {
	names := make([]string, len(stages))
	for i, s := range stages {
		names[i] = s.name
	}
	return names
}

// Run makes f ready for the Assembler, and calls after, unless that is nil, after each stage. A function that is already
// selected starts with allocation.
func (p *Pipeline) Run(f *mir.Function, after func(stage string)) error {
	selected := f.Selected
	for i, stage := range stages {
		if selected && !stage.selected {
			continue
		}
		if err := p.runStage(i, f); err != nil {
			return err
		}
		if after != nil {
			after(stage.name)
		}
	}
	return nil
}

// SelectAll takes some generic functions up to where Run starts with a selected one, and passes over each that has an error. It takes
// them all through one stage before the next, so that a stage's code and tables are still in the processor's caches.
//
// Once a function is large, it goes on alone, and its index is returned. No rule has then been counted as fired for the others, which
// are of no further use. Otherwise the result is -1.
func (p *Pipeline) SelectAll(functions []mir.Function, errs []error, after func(n int, stage string)) (alone int) {
	alone = -1
	for i := 0; !stages[i].selected; i++ {
		for n := range functions {
			if alone >= 0 && n != alone {
				continue
			}
			if errs[n] == nil {
				errs[n] = p.runStage(i, &functions[n])
			}
			if errs[n] == nil {
				after(n, stages[i].name)
			}
			if f := &functions[n]; !f.Mapped && IsLarge(f) { // from its banks on, it grows only in step with its size
				alone = n
			}
		}
	}
	return alone
}

// IsLarge reports whether a function takes too much memory to be one of many. A line of text can become that large.
func IsLarge(f *mir.Function) bool { return len(f.Operands) > 1<<15 }

func (p *Pipeline) runStage(i int, f *mir.Function) error {
	stage := &stages[i]
	if err := stage.run(p, f); err != nil || !p.generator.Verify || stage.selected {
		return err
	}
	if err := p.verifier.Verify(f); err != nil {
		return fmt.Errorf("after stage %s: %w", stage.name, err)
	}
	return nil
}

// List appends a function's body as it is after a stage. The fields before that are for llc, and would mislead.
func List(listing []byte, f *mir.Function, stage string) []byte {
	_, body, _ := bytes.Cut(mirtext.Append(nil, f), []byte("\nbody:"))
	return fmt.Appendf(listing, "---\nname:            %q\nafter:           %s\nbody:%s", f.Name, stage, body)
}
