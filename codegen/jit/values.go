package jit

import (
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/tblgen/tblgen/codegen/internal/guard"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/native"
)

// Int128 is how Go passes an s128, signed or not.
type Int128 struct{ Low, High uint64 }

var (
	pointer     = mir.Pointer(0, 64)
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()
)

// signature is a Go function type, without the context that may come first and the error that may come last.
type signature struct {
	prototype          mir.Prototype
	arguments, results []reflect.Type
	context, fails     bool
}

func signatureOf(t reflect.Type) (s signature, err error) {
	if t.Kind() != reflect.Func || t.IsVariadic() {
		return s, fmt.Errorf("%s is not the type of a function with a fixed number of arguments", t)
	}
	for i := range t.NumIn() {
		if i == 0 && t.In(0) == contextType {
			s.context = true
		} else {
			s.arguments = append(s.arguments, t.In(i))
		}
	}
	for i := range t.NumOut() {
		if i == t.NumOut()-1 && t.Out(i) == errorType {
			s.fails = true
		} else {
			s.results = append(s.results, t.Out(i))
		}
	}
	if s.prototype.Arguments, err = allPassed(s.arguments); err == nil {
		s.prototype.Results, err = allPassed(s.results)
	}
	return s, err
}

func allPassed(types []reflect.Type) ([]mir.Passed, error) {
	if len(types) > native.Slots {
		return nil, fmt.Errorf("at most %d values can pass between Go and machine code", native.Slots)
	}
	list := make([]mir.Passed, len(types))
	for i, t := range types {
		if list[i] = passed(t); list[i].Type == 0 {
			return nil, fmt.Errorf("a %s cannot pass between Go and machine code; booleans, numbers, pointers, Int128 and arrays of 2 to %d bytes of numbers can",
				t, native.SlotSize)
		}
	}
	return list, nil
}

// passed returns how a Go type passes, which has no Type if it cannot.
func passed(t reflect.Type) mir.Passed {
	switch k := t.Kind(); {
	case k == reflect.Bool:
		return mir.Passed{Type: mir.S1, Flags: mir.ZeroExtended}
	case k >= reflect.Int && k <= reflect.Int64:
		return mir.Passed{Type: mir.Scalar(t.Bits()), Flags: mir.SignExtended}
	case k >= reflect.Uint && k <= reflect.Uintptr:
		return mir.Passed{Type: mir.Scalar(t.Bits()), Flags: mir.ZeroExtended}
	case k == reflect.Float32, k == reflect.Float64:
		return mir.Passed{Type: mir.Scalar(t.Bits()), Flags: mir.FloatArg}
	case isPointer(t):
		return mir.Passed{Type: pointer}
	case t == reflect.TypeFor[Int128]():
		return mir.Passed{Type: mir.Scalar(128)}
	case k == reflect.Array && t.Len() > 1 && t.Size() <= native.SlotSize && t.Elem().Kind() >= reflect.Int && t.Elem().Kind() <= reflect.Float64:
		lane := passed(t.Elem())
		return mir.Passed{Type: mir.Vector(t.Len(), lane.Type), Flags: lane.Flags & mir.FloatArg}
	}
	return mir.Passed{}
}

func isPointer(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.UnsafePointer
}

func slot[T any](c *native.Stack, i int) *T { return (*T)(unsafe.Pointer(&c.Slots[i])) }

func put(c *native.Stack, values []reflect.Value) {
	for i, v := range values {
		if isPointer(v.Type()) { // as a number, or the write barrier would follow whatever the slot held
			*slot[uintptr](c, i) = v.Pointer()
		} else {
			reflect.NewAt(v.Type(), unsafe.Pointer(&c.Slots[i])).Elem().Set(v)
		}
	}
}

// get refuses a pointer that is nearly nil, such as one to a field of nil, since Go's runtime dies on finding one in a frame.
func get(values []reflect.Value, c *native.Stack, types []reflect.Type) ([]reflect.Value, error) {
	for i, t := range types {
		if address := *slot[uintptr](c, i); isPointer(t) && address != 0 && address < guard.NilPage {
			return values[:0], fmt.Errorf("%w: Go cannot hold the address %#x", ErrNilPointer, address)
		}
		v := reflect.New(t).Elem()
		v.Set(reflect.NewAt(t, unsafe.Pointer(&c.Slots[i])).Elem())
		values = append(values, v)
	}
	return values, nil
}
