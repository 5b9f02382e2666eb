package native

import "unsafe"

// Call calls a C function on this goroutine's stack, or reports false if it has no entry. The function must not keep p or q.
//
//go:noescape
func Call(c *Callee, p, q unsafe.Pointer) (ok bool)

// Call jumps to one of these three. Their declarations tell the collector where the arguments are.
//
//nolint:unused // by Go
func callSmall(c *Callee, p, q unsafe.Pointer) (ok bool)

//nolint:unused // by Go
func callLarge(c *Callee, p, q unsafe.Pointer) (ok bool)

//nolint:unused // by Go
func refuse(c *Callee, p, q unsafe.Pointer) (ok bool)

//go:noescape
func start(c *Context, entry uintptr)

//go:noescape
func resume(c *Context)

func cpuid(leaf uint32) (eax, ebx, ecx uint32)

func xgetbv() uint32
