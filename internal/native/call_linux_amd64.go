package native

import (
	"sync/atomic"
	"unsafe"
)

// Call calls the C function whose address entry holds, with SmallFrame bytes of this goroutine's stack. If that address is 0,
// it reports false. The function must not keep p or q.
//
//go:noescape
func Call(entry *atomic.Uintptr, p, q unsafe.Pointer, n int) (a, b uint64, ok bool)

// CallLarge is Call with LargeFrame bytes.
//
//go:noescape
func CallLarge(entry *atomic.Uintptr, p, q unsafe.Pointer, n int) (a, b uint64, ok bool)

//go:noescape
func start(c *Context, entry uintptr)

//go:noescape
func resume(c *Context)

func cpuid(leaf uint32) (eax, ebx, ecx uint32)

func xgetbv() uint32
