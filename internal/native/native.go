// Package native runs machine code in this process, with no cgo. No page is ever both writable and executable.
//
// Go can neither preempt such code nor walk its frames. So code that may run for long does so on a Stack of its own, and
// comes back to Go now and then; only short code borrows a goroutine's.
package native

import (
	"errors"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// Supported is whether code can run on this platform. Where it is false, whatever would map memory returns ErrUnsupported.
const Supported = runtime.GOOS == "linux" && runtime.GOARCH == "amd64"

// Architecture is that of the code, as a triple starts.
const Architecture = "x86_64"

// ErrUnsupported says that code cannot run on this platform.
var ErrUnsupported = errors.New("machine code can run in process only on linux/amd64, not on " + runtime.GOOS + "/" + runtime.GOARCH)

// The stack that Call lends to code, in bytes.
const (
	NoFrame    = 128 // for a return address, saved registers and padding; not aligned
	smallFrame = 768
	LargeFrame = 64 << 10
)

// Callee is a function for Call.
type Callee struct {
	entry     atomic.Uintptr // 0 once it is gone
	frameless atomic.Uintptr // the same, if it needs no more than NoFrame
	frame     int
	owner     unsafe.Pointer // stays alive until a call can no longer be stopped
}

// Open says where the function is, how many bytes of stack it takes, and whose memory it lies in.
func (c *Callee) Open(entry uintptr, frame int, owner unsafe.Pointer) {
	c.frame, c.owner = frame, owner
	if c.entry.Store(entry); frame <= NoFrame {
		c.frameless.Store(entry)
	}
}

// Close makes later calls report false. Quiesce waits for the earlier ones.
func (c *Callee) Close() {
	c.entry.Store(0)
	c.frameless.Store(0)
}

// Entry returns the function's address, or 0 once it is closed.
func (c *Callee) Entry() uintptr { return c.entry.Load() }

// Quiesce returns once every Call that had read its entry has ended.
//
// Those are assembly, in which a goroutine cannot be stopped; and ReadMemStats stops every goroutine, for some
// microseconds. That spares each call the two locked instructions of a reference count.
func Quiesce() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
}
