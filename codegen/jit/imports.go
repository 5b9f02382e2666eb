package jit

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/native"
)

// Import is a Go function that compiled code can call.
type Import struct {
	prototype mir.Prototype
	call      func(context.Context, *native.Stack) error // it finds its arguments in the slots, and leaves its results there
	err       error
}

// NewImport returns a Go function as an import. It passes the same types as one from Func does. It may take the context of
// the call first, and give an error last, which ends that call. If it has another type, NewCompiler says so.
//
// It runs on the goroutine of the call, and may block, panic, or call compiled code itself. What its results point to stays alive
// until that call returns.
func NewImport[F any](f F) Import {
	s, err := signatureOf(reflect.TypeFor[F]())
	function := reflect.ValueOf(f)
	if err != nil || function.IsNil() {
		return Import{err: err}
	}
	return Import{prototype: s.prototype, call: func(ctx context.Context, c *native.Stack) error {
		in := make([]reflect.Value, 0, len(s.arguments)+1)
		if s.context {
			in = append(in, reflect.ValueOf(ctx))
		}
		in, err := get(in, c, s.arguments)
		if err != nil {
			return err
		}
		out := function.Call(in)
		if s.fails && !out[len(s.results)].IsNil() {
			return out[len(s.results)].Interface().(error)
		}
		for _, v := range out {
			if isPointer(v.Type()) {
				c.Keep(v.UnsafePointer())
			}
		}
		put(c, out[:len(s.results)])
		return nil
	}}
}

func (i *Import) fault() error { return cmp.Or(i.err, errors.New("it has no function")) }

// unary and binary are NewImport without reflection in each call, for functions of numbers.
func unary[A, R any](f func(A) R) Import {
	i := NewImport(f)
	i.call = func(_ context.Context, c *native.Stack) error {
		*slot[R](c, 0) = f(*slot[A](c, 0))
		return nil
	}
	return i
}

func binary[A, B, R any](f func(A, B) R) Import {
	i := NewImport(f)
	i.call = func(_ context.Context, c *native.Stack) error {
		*slot[R](c, 0) = f(*slot[A](c, 0), *slot[B](c, 1))
		return nil
	}
	return i
}
