// Package jit compiles MIR into this process's memory and runs it, with no cgo. It works on linux/amd64; elsewhere it builds,
// and NewCompiler returns ErrUnsupported.
//
// The code runs on a stack of its own, and comes back to Go often enough for the scheduler and the collector. A division by
// zero, a nil pointer, a full stack or a cancelled context ends the call with an error. It is no sandbox: any other bad
// address ends the process, as it would in C.
//
// The collector does not see into the code. What the arguments of a call point to stays alive until that returns. The code must
// keep no Go pointer after that, and store none in Go's memory. Nor may it call the code of another program, but through an import.
package jit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/lower"
	"github.com/tblgen/tblgen/internal/native"
	"github.com/tblgen/tblgen/internal/tooling/image"
)

// ErrUnsupported is the error of NewCompiler on any platform but linux/amd64.
var ErrUnsupported = native.ErrUnsupported

// Options say how to compile. The zero Options use all of the processor's features, and guard the code.
type Options struct {
	// Combines are applied after the target's own. They are usually the Target of package targets/combines.
	Combines *globalisel.Target
	// CPU, if set, limits the code to that CPU's features, and Features, such as "-avx2", is applied last. It is an error
	// to ask for one that this processor lacks.
	CPU, Features string
	// Imports are the Go functions that the code can call, by name. They hide those that are built in.
	Imports map[string]Import
	// PerfMap names each function in the file that Linux's perf reads, /tmp/perf-PID.map.
	PerfMap bool
	// Unchecked leaves out every guard. It is for code that makes its own tests and ends soon, for until it does, it cannot be
	// cancelled, and it holds up the collector.
	Unchecked bool
	// Verify checks each function after each stage.
	Verify bool
}

// Compiler makes programs. It is safe for concurrent use, and is faster from its second program on.
type Compiler struct {
	options  Options
	machine  *mir.Machine
	encoder  codegen.Encoder
	features mir.FeatureSet
	sp       mir.PhysReg
	workers  workers
}

// NewCompiler returns a compiler for the x86 target, or for one that extends it.
func NewCompiler(target *globalisel.Target, backend codegen.Backend, o Options) (*Compiler, error) {
	switch {
	case !native.Supported:
		return nil, ErrUnsupported
	case target == nil || backend.Encoder == nil || backend.NewMechanics == nil:
		return nil, errors.New("a JIT needs a target and its back end")
	case backend.Architecture != native.Architecture:
		return nil, fmt.Errorf("code for %s cannot run on this %s processor", backend.Architecture, native.Architecture)
	}
	c := &Compiler{options: o, machine: target.Machine(), encoder: backend.Encoder, sp: backend.NewMechanics().StackPointer()}
	var err error
	if c.features, err = chooseFeatures(c.machine, o.CPU, o.Features); err != nil {
		return nil, err
	}
	c.options.Imports = make(map[string]Import, len(o.Imports))
	for name, i := range o.Imports {
		if c.options.Imports[name] = i; i.call == nil {
			return nil, fmt.Errorf("import %s: %w", name, i.fault())
		}
	}
	var combines []*globalisel.Target
	if o.Combines != nil {
		combines = append(combines, o.Combines)
	}
	c.workers.others.New = func() any { return &worker{Pipeline: lower.New(target, backend, o.Verify, combines...)} }
	return c, nil
}

// Features returns the features for which the compiler makes code.
func (c *Compiler) Features() mir.FeatureSet { return c.features }

// Compile loads some functions, with the variables of a module, and runs its constructors. It uses the functions up, and leaves
// the module as it was. A function or a symbol that has no place in the module is known by its name, so m can be nil.
//
// Each function gets the compiler's features. One that is already selected keeps its own, and needs Options.Unchecked.
func (c *Compiler) Compile(m *mir.Module, functions ...*mir.Function) (*Program, error) {
	p, err := c.load(m, functions, !c.options.Unchecked)
	if err != nil || m == nil {
		return p, err
	}
	if err := p.runAll(m.Constructors, false); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.destructors = slices.Clone(m.Destructors)
	return p, nil
}

func (c *Compiler) load(m *mir.Module, functions []*mir.Function, guarded bool) (*Program, error) {
	w := c.workers.get()
	for _, f := range functions {
		if err := w.admit(c, f, guarded); err != nil {
			return nil, err
		}
	}
	b, err := bind(c, m, functions)
	if err != nil {
		return nil, err
	}
	p := &Program{compiler: c, procedures: make([]procedure, len(b.module.Globals))}
	pieces := make([]image.Piece, 0, len(functions))
	add := func(f *mir.Function, guarded bool) error {
		piece, err := w.compile(c, p, &b.module, f, guarded)
		pieces = append(pieces, piece)
		return err
	}
	for _, f := range functions {
		if err := add(f, guarded); err != nil {
			return nil, err
		}
		if err := b.addLibraryCalls(f); err != nil {
			return nil, err
		}
	}
	p.procedures = append(p.procedures, make([]procedure, len(b.module.Globals)-len(p.procedures))...)
	for i, id := range b.imported {
		if err := add(c.stub(&b.module.Globals[id], id, b.imports[i].prototype, i), false); err != nil {
			return nil, err
		}
	}
	c.workers.put(w) // after an error it is dropped, with whatever that left in it
	p.module, p.names, p.imports = &b.module, b.names, b.imports
	laid, err := image.New(c.encoder, &b.module, pieces)
	if err == nil {
		err = p.place(laid)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// admit checks a function before anything else reads it.
func (w *worker) admit(c *Compiler, f *mir.Function, guarded bool) error {
	switch {
	case f == nil || f.Entry == 0:
		return errors.New("a function is nil or empty; a function can be compiled only once")
	case f.Machine != c.machine:
		return f.Errorf(0, "it was made for another target than the compiler's")
	case guarded && (f.Legalized || f.Mapped || f.Selected):
		return f.Errorf(0, "a function that is already legalized or selected cannot be guarded; set Options.Unchecked")
	case f.Selected:
		if err := checkFeatures(c.machine, &f.Features); err != nil {
			return f.Errorf(0, "%v", err)
		}
	}
	for _, o := range f.Operands { // MIR's text names these, but its reader leaves their sizes and values to llc
		if o.Kind == mir.KindFrame && (o.Imm < 1 || o.Imm > int64(len(f.Stack))) || o.Kind == mir.KindPool && (o.Imm < 1 || o.Imm > int64(len(f.Pool))) {
			return f.Errorf(0, "it names a stack object or a constant that is not in Function.Stack or Function.Pool")
		}
	}
	return w.verifier.Verify(f)
}

func (w *worker) compile(c *Compiler, p *Program, m *mir.Module, f *mir.Function, guarded bool) (*codegen.Piece, error) {
	defer w.reclaim(f, w.lend(f))
	if !f.Selected {
		f.Features = c.features
	}
	proc := &p.procedures[f.Global]
	if proc.describe(f); guarded {
		w.guard.Run(f, c.sp)
	}
	if err := w.Run(f, nil); err != nil {
		return nil, err
	}
	proc.measure(f)
	p.largestFrame = max(p.largestFrame, proc.frame)
	return w.Assembler.Assemble(m, f)
}

func chooseFeatures(m *mir.Machine, cpu, list string) (set mir.FeatureSet, err error) {
	if cpu != "" {
		set, err = m.CPU(cpu)
	} else {
		for _, f := range m.Features {
			// A virtual machine can hide a feature and show one that implies it.
			if native.Features()[f.Name] && !slices.ContainsFunc(f.Implies, func(i uint16) bool { return !native.Features()[m.Features[i].Name] }) {
				err = errors.Join(err, m.Apply(&set, f.Name))
			}
		}
	}
	if err == nil {
		err = m.Apply(&set, list)
	}
	if err == nil {
		err = checkFeatures(m, &set)
	}
	return set, err
}

// checkFeatures takes the caller's word for a feature that only a target of theirs knows.
func checkFeatures(m *mir.Machine, set *mir.FeatureSet) error {
	for i, f := range m.Features {
		if has, known := native.Features()[f.Name]; set.Has(uint16(i)) && known && !has {
			return fmt.Errorf("this processor does not have %s", f.Name)
		}
	}
	return nil
}
