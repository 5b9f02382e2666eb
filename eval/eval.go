// Package eval compiles an expression over a struct to machine code, and runs it in this process, with no cgo.
//
// The source is that of github.com/expr-lang/expr, and means what it means to expr's VM. What is outside the subset that
// compiles is refused, unless Fallback leaves it to the VM. On any platform but linux/amd64 the same expressions are
// accepted, and all of them run in the VM.
package eval

import (
	"reflect"
	"unsafe"

	"github.com/tblgen/tblgen/frontend/expr"
	"github.com/tblgen/tblgen/internal/exprcode"
)

// Program is a compiled expression over the struct T, which gives an R. It is safe for concurrent use.
type Program[T, R any] struct{ program program }

// Compile compiles source whose identifiers are the fields of T.
//
// R is a bool, a number or a string, named or not, that holds every value of the expression's type; a float64 also takes
// any integer, and rounds it. If R is any, a result has the type that the VM gives it.
func Compile[T, R any](source string, options ...Option) (*Program[T, R], error) {
	p := new(Program[T, R])
	if err := p.program.fromSource(source, reflect.TypeFor[T](), reflect.TypeFor[R](), options); err != nil {
		return nil, err
	}
	return p, nil
}

// CompileTree is like Compile, for a tree whose only parameter is expr.Param(0, t), where t is T or *T. R can also be
// expr.Int128 or expr.Uint128. The VM cannot run a tree, so this fails with ErrUnsupported on any platform but linux/amd64.
//
// A tree that divides 128-bit integers, or converts between those and floats, calls back into Go. Each call then
// allocates, and the tree sees a copy of the record, at another address.
func CompileTree[T, R any](tree *expr.Node, options ...Option) (*Program[T, R], error) {
	p := new(Program[T, R])
	if err := p.program.fromTree(tree, reflect.TypeFor[T](), reflect.TypeFor[R](), options); err != nil {
		return nil, err
	}
	return p, nil
}

// Eval compiles source for a struct or a pointer to one, and runs it once. It serves where the type is known only at run time.
func Eval(source string, record any, options ...Option) (any, error) {
	v := reflect.Indirect(reflect.ValueOf(record))
	if !v.IsValid() {
		return nil, nilRecord()
	}
	var p program
	if err := p.fromSource(source, v.Type(), anyType, options); err != nil {
		return nil, err
	}
	defer p.close()
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	if p.form == onCopy {
		return p.runCopy(copied.UnsafePointer())
	}
	return p.runBoxed(copied.UnsafePointer())
}

// Run gives the value of the expression for a record. A native program takes no lock, and allocates only for an error or to
// put a result in an any. The record can stay on the caller's stack.
func (p *Program[T, R]) Run(record *T) (result R, err error) {
	if p.program.form == inWord && record != nil {
		var outcome exprcode.Outcome
		open := p.program.value.direct.Call(unsafe.Pointer(record), unsafe.Pointer(&outcome))
		if open && outcome.Site == 0 {
			return *(*R)(unsafe.Pointer(&outcome.Value)), nil
		}
		// This use of p also keeps alive the strings that the code points to.
		return result, p.program.failure(&p.program.value, open, &outcome)
	}
	return p.runOther(record)
}

func (p *Program[T, R]) runOther(record *T) (result R, err error) {
	var boxed any
	switch form := p.program.form; {
	case record == nil:
		err = nilRecord()
	case form == inMemory:
		err = p.program.runInto(unsafe.Pointer(record), unsafe.Pointer(&result))
		return result, err
	case form == inBox:
		boxed, err = p.program.runBoxed(unsafe.Pointer(record))
	case form == onCopy:
		// The copy keeps the record itself from escaping. It also makes all that the record points to escape, which is
		// what lets machine code, unseen by the compiler, return one of its strings.
		boxed, err = p.program.runCopy(unsafe.Pointer(new(*record)))
	default:
		err = notCompiled()
	}
	result, _ = boxed.(R)
	return result, err
}

// Native reports whether the program is machine code, rather than running in the VM.
func (p *Program[T, R]) Native() bool { return p.program.form != uncompiled && p.program.vm == nil }

// Close frees the machine code, after waiting for calls that are in it; that stops the world for some microseconds. Later
// calls fail with ErrClosed, and a second Close does nothing. The collector frees a program that is dropped without Close.
func (p *Program[T, R]) Close() error {
	if p != nil {
		p.program.close()
	}
	return nil
}
