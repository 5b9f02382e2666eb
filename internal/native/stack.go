package native

import "unsafe"

const (
	// StackSize is that of a Stack, which is also aligned to it. So code finds its Context from the stack pointer alone.
	StackSize = 8 << 20
	// GuardSize is how much of the low end of a Stack cannot be touched.
	GuardSize = 64 << 10
	// SlotSize is how many bytes a value can have that passes between Go and code.
	SlotSize = 64
	// Slots is how many such values can pass at once.
	Slots = 62
)

// Context lies at the top of a Stack, and is what code and Go share.
type Context struct {
	Slots  [Slots][SlotSize]byte
	Fuel   int64   // code counts it down, and leaves when it is negative
	Limit  uintptr // the stack pointer must stay above it
	Leave  uintptr // a C function of one integer, which makes Start or Resume return that
	Callee uintptr

	event             uint64
	goSP, goBP, sp    uintptr
	saved             [6]uintptr
	goMXCSR, ownMXCSR uint32
	_                 uint64 // the stack below must be aligned to 16 bytes
}

// Stack is memory outside Go's heap for one call at a time. Only the pages that it touches take room.
type Stack struct {
	*Context
	Bottom uintptr // the lowest address that can be used

	base unsafe.Pointer
	kept map[unsafe.Pointer]struct{}
}

// Keep keeps what p points to alive until the stack is given back.
func (s *Stack) Keep(p unsafe.Pointer) {
	if s.kept == nil {
		s.kept = map[unsafe.Pointer]struct{}{}
	}
	s.kept[p] = struct{}{}
}

// Start calls a C function, whose argument is the Context. It returns 0 once that returns, or else what it gives to Leave.
func (s *Stack) Start(entry uintptr) uint64 {
	start(s.Context, entry)
	return s.event
}

// Resume returns from Leave, and then is like Start. It may be called from another thread than that was.
func (s *Stack) Resume() uint64 {
	resume(s.Context)
	return s.event
}
