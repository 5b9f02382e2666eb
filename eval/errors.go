package eval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/frontend/expr"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/exprcode"
)

// The kinds of error in compiling, for errors.Is.
var (
	ErrInvalid     = errors.New("the expression is invalid")
	ErrUnsupported = errors.New("the expression is valid, but cannot be compiled to machine code")
	ErrResultType  = errors.New("the result does not fit its type") // with Fallback, this may show only in running
)

// The kinds of error in running, for errors.Is.
var (
	ErrDivisionByZero   = errors.New(expr.DivisionByZero.String())
	ErrInexactDivision  = errors.New(expr.InexactDivision.String())
	ErrNegativeDividend = errors.New(expr.NegativeDividend.String())
	ErrNegativeShift    = errors.New(expr.NegativeShift.String())
	ErrIndex            = errors.New(expr.IndexOutOfRange.String())
	ErrNilPointer       = errors.New(expr.NilPointer.String()) // also for a nil record
	ErrOverflow         = errors.New(expr.Overflow.String())
	ErrClosed           = errors.New("the program is closed")
)

var faults = [...]error{
	expr.DivisionByZero: ErrDivisionByZero, expr.InexactDivision: ErrInexactDivision, expr.NegativeDividend: ErrNegativeDividend,
	expr.NegativeShift: ErrNegativeShift, expr.IndexOutOfRange: ErrIndex, expr.NilPointer: ErrNilPointer, expr.Overflow: ErrOverflow,
}

// Error is what every error of this package is, or wraps.
type Error struct {
	Line, Column int // from 1, with columns counting characters; or 0 if the fault has no place in source
	Offset       int // in bytes of source, or what Node.At gave a tree; or -1
	Message      string

	kind, cause error
	shown       *diag.Error
}

// Error gives the message with its place, and the line of source with a caret under it.
func (e *Error) Error() string {
	switch {
	case e.shown != nil:
		return e.shown.Error()
	case e.Offset >= 0:
		return fmt.Sprintf("at %d: %s", e.Offset, e.Message)
	}
	return e.Message
}

// Unwrap returns the kind of the error, and its cause, such as what a method that the VM called has returned.
func (e *Error) Unwrap() []error {
	list := []error{e.kind, e.cause}
	if e.shown != nil {
		list = append(list, e.shown)
	}
	return slices.DeleteFunc(list, func(err error) bool { return err == nil })
}

func closed() error { return &Error{Offset: -1, Message: ErrClosed.Error(), kind: ErrClosed} }

func nilRecord() error { return &Error{Offset: -1, Message: "the record is nil", kind: ErrNilPointer} }

func notCompiled() error {
	return &Error{Offset: -1, Message: "the program has not been compiled", kind: ErrInvalid}
}

func (p *program) errorf(kind error, offset int, format string, args ...any) *Error {
	e := &Error{Offset: offset, Message: fmt.Sprintf(format, args...), kind: kind}
	if p.file != nil && offset >= 0 {
		e.shown = &diag.Error{Pos: p.file.At(offset), Message: e.Message}
		report := e.shown.Report()
		e.Line, e.Column = report.Line, report.Column
	}
	return e
}

// located keeps the place of another package's error, if it has one.
func (p *program) located(kind, err error) *Error {
	if d, ok := errors.AsType[*diag.Error](err); ok && p.file != nil {
		e := p.errorf(kind, d.Pos.Offset, "%s", d.Message)
		e.shown.Notes = d.Notes
		return e
	}
	if mistake, ok := errors.AsType[*expr.Error](err); ok {
		return p.errorf(kind, mistake.Pos, "%s", mistake.Message)
	}
	return &Error{Offset: -1, Message: err.Error(), kind: kind, cause: err}
}

// failure returns the error of a call of machine code, or nil.
func (p *program) failure(r *routine, open bool, o *exprcode.Outcome) error {
	switch {
	case !open:
		return closed()
	case o.Site == 0:
		return nil
	}
	s := r.sites[o.Site-1]
	message := s.Kind.String()
	switch s.Kind {
	case expr.IndexOutOfRange:
		message += fmt.Sprintf(": %d, with a length of %d", o.Index, o.Length)
	case expr.NegativeShift:
		message += fmt.Sprintf(": %d", o.Index)
	}
	return p.errorf(faults[s.Kind], s.Pos, "%s", message)
}
