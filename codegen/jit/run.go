package jit

import (
	"context"
	"errors"
	"fmt"

	"github.com/tblgen/tblgen/codegen/internal/guard"
	"github.com/tblgen/tblgen/internal/native"
)

// The errors with which a call can end. It wraps them with the name of the function at fault, so test for them with errors.Is.
var (
	ErrClosed           = errors.New("the program is closed")
	ErrStackOverflow    = errors.New("stack overflow")
	ErrDivisionByZero   = errors.New("integer division by zero")
	ErrDivisionOverflow = errors.New("the least integer was divided by -1")
	ErrNilPointer       = errors.New("nil pointer")
	ErrTrap             = errors.New("trap")
	ErrUnreachable      = errors.New("reached the end of a block that has no successor")
)

var faults = [...]error{
	guard.StackOverflow: ErrStackOverflow, guard.DivisionByZero: ErrDivisionByZero, guard.DivisionOverflow: ErrDivisionOverflow,
	guard.NilPointer: ErrNilPointer, guard.Trap: ErrTrap, guard.Unreachable: ErrUnreachable,
}

const (
	// fuel is about how many instructions run between two visits to Go.
	fuel = 1 << 20
	// reserve is the stack that the thunk of a call takes, and the stub of an import beneath a callee.
	reserve = 32 << 10
)

// run calls code on a stack of its own, and serves it until it returns. Only a call that succeeds gets to finish.
func (p *Program) run(ctx context.Context, entry uintptr, prepare, finish func(*native.Stack) error) error {
	if !p.hold() {
		return ErrClosed
	}
	defer p.release()
	if err := ctx.Err(); err != nil {
		return err
	}
	if p.largestFrame > native.StackSize-native.GuardSize-2*reserve {
		return fmt.Errorf("%w: one frame takes %d bytes", ErrStackOverflow, p.largestFrame)
	}
	stack, err := native.GetStack()
	if errors.Is(err, native.ErrNoStack) { // as when an import and the code call each other without end
		return fmt.Errorf("%w: %w", ErrStackOverflow, err)
	} else if err != nil {
		return err
	}
	defer stack.Put()
	stack.Fuel, stack.Limit = fuel, stack.Bottom+uintptr(p.largestFrame+reserve)
	if err := prepare(stack); err != nil {
		return err
	}
	for e := guard.Event(stack.Start(entry)); e.Reason() != guard.Returned; e = guard.Event(stack.Resume()) {
		if err := p.serve(ctx, stack, e); err != nil {
			return err
		}
	}
	return finish(stack)
}

// serve is also where the scheduler and the collector can stop the goroutine.
func (p *Program) serve(ctx context.Context, c *native.Stack, e guard.Event) error {
	switch e.Reason() {
	case guard.OutOfFuel:
		c.Fuel = fuel
	case guard.Import:
		if err := p.imports[e.About()].call(ctx, c); err != nil {
			return err
		}
	default:
		return fmt.Errorf("in function %s: %w", p.module.Globals[e.About()].Name, faults[e.Reason()])
	}
	if p.closed.Load() {
		return ErrClosed
	}
	return ctx.Err()
}
