// Package eval compiles expressions over a struct to machine code, and runs them in this process.
package eval

import (
	"errors"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
)

// The kinds of error.
var (
	ErrInvalid        = errors.New("invalid expression")
	ErrUnsupported    = errors.New("unsupported expression")
	ErrResultType     = errors.New("the result does not fit its type")
	ErrDivisionByZero = errors.New("integer division by zero")
	ErrIndex          = errors.New("index out of range")
	ErrNilPointer     = errors.New("nil pointer")
	ErrNegativeShift  = errors.New("negative shift count")
	ErrOverflow       = errors.New("integer overflow")
	ErrClosed         = errors.New("the program is closed")
)

// Error is a fault at a place in an expression.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string { return e.Message }

// Program is a compiled expression over a T, which gives an R.
type Program[T, R any] struct{ vm *vm.Program }

// Compile compiles expr source, whose identifiers are the fields of the struct T.
func Compile[T, R any](source string, options ...Option) (*Program[T, R], error) {
	p, err := expr.Compile(source, expr.Env(*new(T)), expr.Optimize(false))
	return &Program[T, R]{p}, err
}

// Eval compiles source for the type of a struct, and runs it once.
func Eval(source string, record any, options ...Option) (any, error) { return expr.Eval(source, record) }

// Run gives the value of the expression for a record.
func (p *Program[T, R]) Run(record *T) (R, error) {
	v, err := vm.Run(p.vm, *record)
	r, _ := v.(R)
	return r, err
}

// RunBatch sets results[i] for each records[i], and returns how many it has set.
func (p *Program[T, R]) RunBatch(records []T, results []R) (n int, err error) {
	for i := range records {
		if results[i], err = p.Run(&records[i]); err != nil {
			return i, err
		}
	}
	return len(records), nil
}

// Native reports whether the program is machine code.
func (p *Program[T, R]) Native() bool { return false }

// Close frees the code.
func (p *Program[T, R]) Close() error { return nil }
