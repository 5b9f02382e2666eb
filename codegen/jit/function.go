package jit

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/native"
)

func (p *Program) procedure(name string) (*procedure, error) {
	id := p.names[name]
	switch proc := &p.procedures[id]; {
	case p.closed.Load():
		return nil, ErrClosed
	case !proc.defined:
		return nil, fmt.Errorf("the program has no function %q", name)
	default:
		return proc, nil
	}
}

// Func returns a function of a program as a Go function of type F, such as
//
//	func(ctx context.Context, n int64, scale *float64) (float64, error)
//
// The context can be left out, but not the error. The other types must be those of the function: bool for s1, integers and
// floats of the same width, any pointer for a pointer, Int128 for s128, and an array of numbers for a vector.
//
// A call goes through reflection, which allocates; see Direct for one that does not.
func Func[F any](p *Program, name string) (f F, err error) {
	proc, err := p.procedure(name)
	if err != nil {
		return f, err
	}
	t := reflect.TypeFor[F]()
	s, err := signatureOf(t)
	switch {
	case err != nil:
		return f, err
	case !s.fails:
		return f, fmt.Errorf("%s must have an error as its last result", t)
	case !proc.described:
		return f, fmt.Errorf("%s has no prototype; start it with Builder.Arguments", name)
	case !callable(proc.prototype, s.prototype):
		return f, fmt.Errorf("%s is %s, but %s is %s", name, describe(proc.prototype), t, describe(s.prototype))
	}
	thunk, err := p.thunk(proc, len(s.results) > 0)
	if err != nil {
		return f, err
	}
	entry := proc.callee.Entry()
	return reflect.MakeFunc(t, func(in []reflect.Value) []reflect.Value { return p.call(&s, proc, thunk, entry, in) }).Interface().(F), nil
}

func (p *Program) call(s *signature, proc *procedure, thunk, entry uintptr, in []reflect.Value) []reflect.Value {
	ctx := context.Background()
	if s.context {
		if !in[0].IsNil() {
			ctx = in[0].Interface().(context.Context)
		}
		in = in[1:]
	}
	out := make([]reflect.Value, 0, len(s.results)+1)
	// The goroutine's stack can move during the call, but no argument points there: MakeFunc makes them all escape.
	err := p.run(ctx, thunk, func(c *native.Stack) error {
		c.Callee = entry
		put(c, in)
		for i, a := range proc.arguments {
			if a.Flags&mir.ByValue != 0 && *slot[uintptr](c, i) == 0 { // the thunk, which has no guards, would copy from it
				return ErrNilPointer
			}
		}
		return nil
	}, func(c *native.Stack) (err error) {
		out, err = get(out, c, s.results)
		return err
	})
	runtime.KeepAlive(in)
	if err == nil {
		return append(out, reflect.Zero(errorType))
	}
	for _, t := range s.results {
		out = append(out, reflect.Zero(t))
	}
	return append(out, reflect.ValueOf(new(err)).Elem())
}

// Direct is the fastest way to call a short function: it allocates nothing, and takes a few nanoseconds.
type Direct struct{ callee *native.Callee }

// Direct returns a function that takes up to two pointers, and stores whatever it gives through them. It must call nothing,
// not even for a guard, so it usually needs Options.Unchecked; and its frame can have at most 64 KiB. If it is already selected,
// what it takes and gives is not checked.
//
// Once this has been called, Close stops the world for some microseconds, to be sure that no such call is still running.
func (p *Program) Direct(name string) (Direct, error) {
	p.direct.Store(true) // before the test of closed, so that a Close which that misses will see it
	proc, err := p.procedure(name)
	if err != nil {
		return Direct{}, err
	}
	arguments, pointers := proc.prototype.Arguments, []mir.Passed{{Type: pointer}, {Type: pointer}}
	switch {
	case !alike(arguments, pointers[:min(len(arguments), 2)]) || slices.ContainsFunc(arguments, isByValue) || len(proc.prototype.Results) > 0:
		return Direct{}, fmt.Errorf("%s is %s, but a direct call takes up to two pointers and gives nothing", name, describe(proc.prototype))
	case !proc.standalone:
		return Direct{}, fmt.Errorf("%s cannot be called directly, since it has guards, calls or a frame that grows", name)
	case proc.frame > native.LargeFrame:
		return Direct{}, fmt.Errorf("%s cannot be called directly, since its frame takes more than %d bytes", name, native.LargeFrame)
	}
	return Direct{&proc.callee}, nil
}

// Call calls the function, and reports false if the program is closed. What p and q point to need not escape to the heap.
func (d Direct) Call(p, q unsafe.Pointer) bool {
	return native.Call(d.callee, p, q) // and nothing else, so that this is inlined
}
