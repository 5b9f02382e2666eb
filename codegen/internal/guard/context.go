package guard

import (
	"unsafe"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/native"
)

// Event is why code went back to Go: a Reason, and a number that says whom it is about.
type Event uint64

// Reason is the kind of an Event.
type Reason uint8

// The reasons. Only after the first three can the code go on. All but Import are about a function, by its GlobalID.
const (
	Returned Reason = iota
	OutOfFuel
	Import
	StackOverflow
	DivisionByZero
	DivisionOverflow
	NilPointer
	Trap
	Unreachable
	reasons
)

// NewEvent returns an event.
func NewEvent(r Reason, about int) Event { return Event(about)<<8 | Event(r) }

// Reason returns the kind of e.
func (e Event) Reason() Reason { return Reason(e) }

// About returns the number of e's function or import.
func (e Event) About() int { return int(e >> 8) }

var pointer = mir.Pointer(0, 64)

const (
	fuelAt  = int64(unsafe.Offsetof(native.Context{}.Fuel))
	limitAt = int64(unsafe.Offsetof(native.Context{}.Limit))
	leaveAt = int64(unsafe.Offsetof(native.Context{}.Leave))
)

// Context adds the instructions that find the native.Context, given the stack pointer. They keep no register for it.
func Context(c *cursor.Cursor, sp mir.PhysReg) mir.Reg {
	top := c.Binary(mir.GOr, c.Value(mir.Copy, mir.S64, sp.Operand(0)), c.Constant(mir.S64, native.StackSize-1))
	return c.Offset(c.Unary(mir.GInttoptr, pointer, top), 1-int64(unsafe.Sizeof(native.Context{})))
}

// Leave adds the call that goes back to Go with an event.
func Leave(c *cursor.Cursor, context mir.Reg, e Event) {
	var call mir.Call
	if e.Reason() > Import {
		call.Flags = mir.NoReturn
	}
	callee, event := c.Load(pointer, c.Offset(context, leaveAt), 8), c.Constant(mir.S64, int64(e))
	c.Instr(mir.GCall, 0, c.F.NewCall(call, mir.Arg{}), callee.Use(), event.Use())
}
