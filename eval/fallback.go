package eval

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	exprlang "github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/tblgen/tblgen/frontend/expr"
	"github.com/tblgen/tblgen/internal/diag"
)

// The limits on what expr's own compiler is given. Its parser recurses on parentheses without counting them, and its checker
// takes exponential time over nested chains of comparisons.
const (
	maxSource = 64 << 10
	maxVisits = 100_000
)

// outsideSubset deals with source that cannot become machine code. Only expr can say whether that is valid.
func (p *program) outsideSubset(refusal *Error) error {
	if p.fallback {
		return p.useVM(refusal)
	}
	if _, invalid := p.compileForVM(); invalid != nil {
		refusal.kind = ErrInvalid
	}
	return refusal
}

// useVM is given the reason why there is no machine code.
func (p *program) useVM(refusal *Error) error {
	code, invalid := p.compileForVM()
	switch {
	case invalid != nil && invalid.Offset == refusal.Offset: // the same fault, and ours suggests a remedy
		refusal.kind = ErrInvalid
		return refusal
	case invalid != nil:
		return invalid
	case p.trackOverflow:
		return p.errorf(ErrUnsupported, refusal.Offset, "%s; and the VM cannot track overflow", refusal.Message)
	case p.result.Kind() == reflect.Struct:
		return p.errorf(ErrUnsupported, refusal.Offset, "%s; and the VM has no integers of 128 bits", refusal.Message)
	}
	if t := code.Node().Type(); !p.typed && !mayFit(t, p.result) {
		return p.misfit(t.String())
	}
	p.form, p.vm = onCopy, code
	return nil
}

type visitCounter int

func (n *visitCounter) Visit(*ast.Node) {
	if *n++; *n > maxVisits {
		diag.Fail(diag.Pos{}, "the expression has more than %d parts", maxVisits)
	}
}

func (p *program) compileForVM() (*vm.Program, *Error) {
	source := p.file.Text
	if len(source) > maxSource {
		return nil, p.errorf(ErrInvalid, 0, "the expression is longer than %d bytes", maxSource)
	}
	if tree, err := parser.Parse(source); err == nil {
		if large := diag.Catch(func() { ast.Walk(&tree.Node, new(visitCounter)) }); large != nil {
			return nil, p.errorf(ErrInvalid, 0, "%s", large.Message)
		}
	}
	// The optimizer changes what some expressions mean.
	options := append([]exprlang.Option{exprlang.Env(reflect.Zero(p.record).Interface()), exprlang.Optimize(false)}, expr.Functions()...)
	code, err := exprlang.Compile(source, options...)
	if err != nil {
		return nil, p.fromVM(ErrInvalid, err)
	}
	return code, nil
}

func (p *program) runVM(record any) (any, error) {
	if p.closed.Load() {
		return nil, closed()
	}
	result, err := vm.Run(p.vm, record)
	if err != nil {
		e := p.fromVM(nil, err)
		e.kind = kindOfMessage(e.Message)
		return nil, e
	}
	if p.result == anyType {
		return result, nil
	}
	v := reflect.Indirect(reflect.ValueOf(result))
	if !holds(p.result, v) && (!p.typed || !v.IsValid() || !v.CanConvert(p.result)) {
		if v.IsValid() && isNumber(v.Type()) {
			return nil, p.misfit(fmt.Sprintf("the %s %v", v.Type(), v))
		}
		return nil, p.misfit(fmt.Sprintf("%T", result))
	}
	return v.Convert(p.result).Interface(), nil
}

func (p *program) fromVM(kind, err error) *Error {
	fault, ok := errors.AsType[*file.Error](err)
	if !ok {
		return p.located(kind, err)
	}
	offset, runes := len(p.file.Text), 0
	for at := range p.file.Text {
		if runes++; runes > fault.From {
			offset = at
			break
		}
	}
	e := p.errorf(kind, offset, "%s", fault.Message)
	e.cause = err
	return e
}

// kindOfMessage goes by words, since most of the VM's faults are panics with a string. It returns nil for a fault that
// machine code cannot have.
func kindOfMessage(message string) error {
	has := func(words string) bool { return strings.Contains(message, words) }
	switch {
	case has("integer divide by zero"):
		return ErrDivisionByZero
	case has("<nil>"), has("is nil, not bool"), has("on zero Value"), has("cannot get "), has("cannot fetch ") && has(" from *"),
		has("index out of range [-1]"): // which is the VM's own slip, as it words the error for a nil embedded pointer
		return ErrNilPointer
	}
	for _, kind := range faults[1:] {
		if has(kind.Error()) {
			return kind
		}
	}
	return nil
}
