package jit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/native"
	"github.com/tblgen/tblgen/internal/tooling/image"
)

// Program is compiled code with its variables. It is safe for concurrent use, as far as that code is.
type Program struct {
	compiler     *Compiler
	module       *mir.Module
	names        map[string]mir.GlobalID
	imports      []Import
	procedures   []procedure // by GlobalID
	largestFrame int
	destructors  []mir.Initializer

	memory  []byte
	cleanup runtime.Cleanup // frees that if the program is dropped without Close
	holds   atomic.Int64    // the calls that are running, and one until Close
	closed  atomic.Bool
	direct  atomic.Bool // a Direct has been handed out

	closing atomic.Bool
	mutex   sync.Mutex
	thunks  map[string]*Program // by signature
}

// procedure is what calling a function from Go needs to know of it.
type procedure struct {
	callee     native.Callee
	offset     int
	prototype  mir.Prototype
	call       mir.Call
	arguments  []mir.Arg
	frame      int  // at least the bytes of stack that it takes
	standalone bool // it calls nothing, and its frame has a fixed size
	defined    bool
	described  bool // it starts with G_ARGUMENTS
}

func (p *procedure) describe(f *mir.Function) {
	p.defined, p.prototype.Results = true, slices.Clone(f.Results)
	first := f.Blocks[f.Entry].First
	if in := &f.Instrs[first]; in.Op == mir.GArguments {
		ops := f.Ops(first)
		p.call, p.described = f.Calls[ops[in.NumDefs].Imm], true
		p.arguments = slices.Clone(f.Args[p.call.First:][:in.NumDefs])
		p.prototype.Arguments = passedIn(f, ops[:in.NumDefs], p.arguments)
	}
}

func (p *procedure) measure(f *mir.Function) {
	p.frame = native.NoFrame
	align := 0
	for _, s := range f.Stack {
		p.frame, align = p.frame+s.Size+s.Align+4, max(align, s.Align)
	}
	p.frame += align // what the prologue can lose in aligning the stack pointer
	p.standalone = f.Traits&mir.MovesStackPointer == 0 && f.Frame&mir.HasCalls == 0 && !slices.ContainsFunc(f.Instrs, func(in mir.Instr) bool {
		return in.Block != 0 && isCall(f.Machine, in.Op)
	})
}

func isCall(m *mir.Machine, op mir.Opcode) bool {
	return slices.ContainsFunc(m.Conventions, func(c mir.Convention) bool {
		return op == c.Call || op == c.CallIndirect || op == c.TailCall || op == c.TailCallIndirect
	})
}

func (p *Program) place(laid image.Image) error {
	all, fixed := laid.Size()
	memory, err := native.Map(all)
	if err != nil {
		return err
	}
	address := uintptr(unsafe.Pointer(&memory[0]))
	var names native.PerfMap
	for id := 1; id < len(p.procedures); id++ {
		proc := &p.procedures[id]
		var size int
		if proc.offset, size = laid.Place(mir.GlobalID(id)); proc.defined {
			if proc.callee.Open(address+uintptr(proc.offset), proc.frame, unsafe.Pointer(p)); p.compiler.options.PerfMap {
				names.Add(proc.callee.Entry(), size, p.module.Globals[id].Name)
			}
		}
	}
	if err = laid.Write(memory, uint64(address)); err == nil {
		err = native.Seal(memory[:fixed])
	}
	if err == nil && len(names) > 0 {
		err = names.Write()
	}
	if err != nil {
		native.Unmap(memory)
		return err
	}
	p.memory, p.cleanup = memory, runtime.AddCleanup(p, native.Unmap, memory)
	p.holds.Store(1)
	return nil
}

// Variable returns the bytes of a variable that the program can write. They are gone once it is closed or no longer used.
func (p *Program) Variable(name string) ([]byte, error) {
	id := p.names[name]
	g := &p.module.Globals[id]
	switch {
	case p.closed.Load():
		return nil, ErrClosed
	case id == 0 || g.Kind != mir.Variable || !g.Defined || g.Constant:
		return nil, fmt.Errorf("the program has no variable %q that can be written", name)
	}
	return p.memory[p.procedures[id].offset:][:g.Size:g.Size], nil
}

// hold keeps the code in memory until release, or reports false if it is already gone.
func (p *Program) hold() bool {
	for {
		n := p.holds.Load()
		if n == 0 || p.closed.Load() {
			return false
		}
		if p.holds.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

func (p *Program) release() {
	if p.holds.Add(-1) != 0 {
		return
	}
	p.cleanup.Stop()
	native.Unmap(p.memory)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, thunk := range p.thunks {
		thunk.release()
	}
}

// Close runs the module's destructors, and frees the code. A call that is running ends with ErrClosed when it next comes back
// to Go, and the last of those frees it instead. Later calls return ErrClosed, and a second Close does nothing.
func (p *Program) Close() error {
	if p.closing.Swap(true) {
		return nil
	}
	defer func() { // even if an import panics in a destructor
		p.closed.Store(true)
		for i := range p.procedures {
			p.procedures[i].callee.Close()
		}
		if p.direct.Load() {
			native.Quiesce()
		}
		p.release()
	}()
	return p.runAll(p.destructors, true)
}

// runAll calls constructors by their priority, or destructors the other way round.
func (p *Program) runAll(list []mir.Initializer, backwards bool) error {
	list = slices.SortedStableFunc(slices.Values(list), func(a, b mir.Initializer) int { return cmp.Compare(a.Priority, b.Priority) })
	if backwards {
		slices.Reverse(list)
	}
	nothing := func(*native.Stack) error { return nil }
	for _, in := range list {
		if int(in.Procedure) >= len(p.procedures) || !p.procedures[in.Procedure].defined {
			return errors.New("a constructor or destructor is not a function of the module")
		}
		entry := p.procedures[in.Procedure].callee.Entry()
		if err := p.run(context.Background(), entry, nothing, nothing); err != nil {
			return err
		}
	}
	return nil
}
