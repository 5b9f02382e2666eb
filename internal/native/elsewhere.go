//go:build !(linux && amd64)

package native

import (
	"context"
	"os"
	"syscall"
	"unsafe"
)

// No memory can be mapped here, so there is never any code to call.

const noFollow = 0

// Features returns none.
func Features() map[string]bool { return nil }

// Map returns ErrUnsupported.
func Map(int) ([]byte, error) { return nil, ErrUnsupported }

// Seal returns ErrUnsupported.
func Seal([]byte) error { return ErrUnsupported }

// Guard returns ErrUnsupported.
func Guard([]byte) error { return ErrUnsupported }

// Apart returns ErrUnsupported.
func Apart(context.Context, uintptr, *os.File) (syscall.Signal, error) { return 0, ErrUnsupported }

// Unmap does nothing.
func Unmap([]byte) {}

// Call reports false.
func Call(_ *Callee, _, _ unsafe.Pointer) bool { return false }

func mapStack() (unsafe.Pointer, error) { return nil, ErrUnsupported }
func unmap(unsafe.Pointer, uintptr)     {}
func start(*Context, uintptr)           {}
func resume(*Context)                   {}
