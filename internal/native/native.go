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
	SmallFrame = 768
	LargeFrame = 64 << 10
)

// Callee is a function for Call.
type Callee struct {
	Entry *atomic.Uintptr // holds its address, or 0 once it is gone
	Large bool            // it needs LargeFrame, not SmallFrame
	Owner unsafe.Pointer  // stays alive until the call can no longer be stopped
}

// Quiesce returns once every Call that had read its entry has ended.
//
// Those are assembly, in which a goroutine cannot be stopped; and ReadMemStats stops every goroutine, for some
// microseconds. That spares each call the two locked instructions of a reference count.
func Quiesce() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
}
